/* W as sparse blocks. */
#include "mechanics/delassus_parts.h"

static uint32_t chain_at(const pcs_delassus *d, const pcs_member *member, size_t end) {
    uint32_t place = member->place[end];
    return place == PCS_NO_UNIT ? PCS_NO_UNIT : d->chains[d->matrix->pattern.component[place]];
}

/* A contact's row merges the chains of its two ends. */
static bool find_columns(pcs_delassus *d, const pcs_delassus_island *island) {
    uint32_t *row_start = pcs_island_rows(d, island);
    row_start[0] = 0;
    for (size_t row = 0; row < island->count; row++) {
        const pcs_member *member = &d->members[island->first + row];
        uint32_t chains[2] = {chain_at(d, member, 0), chain_at(d, member, 1)}, last = PCS_NO_UNIT;
        while (chains[0] != PCS_NO_UNIT || chains[1] != PCS_NO_UNIT) {
            uint32_t *lowest = &chains[chains[1] < chains[0]], other = *lowest / 2;
            *lowest = d->members[other].next[*lowest % 2];
            if (other == last)
                continue;
            if (!pcs_delassus_reserve_blocks(d, 1))
                return false;
            d->column[d->block_count++] = (last = other) - island->first;
        }
        row_start[row + 1] = (uint32_t)(d->block_count - island->first_block);
    }
    return true;
}

static double *block_at(const pcs_delassus *d, const pcs_delassus_island *island, size_t row,
                        size_t column) {
    const uint32_t *row_start = pcs_island_rows(d, island) + row;
    size_t first = island->first_block + row_start[0];
    return d->blocks +
           9 * (first + pcs_lower_bound(d->column + first, row_start[1] - row_start[0], column));
}

/* Follows each end's three loads through the factors. */
static bool trace_ends(pcs_delassus *d, size_t first, size_t last) {
    pcs_factor *factor = &d->matrix->factor;
    size_t used = 0;
    for (size_t end = first; end < last; end++) {
        pcs_member *member = &d->members[end / 2];
        uint32_t place = member->place[end % 2];
        if (place == PCS_NO_UNIT)
            continue;
        size_t length = pcs_factor_way_length(factor, place);
        if (!PCS_RESERVE(d->ways, d->way_capacity, used + length))
            return false;
        vec6 loads[3];
        for (size_t axis = 0; axis < 3; axis++)
            loads[axis] =
                v6_load(member->contact->jacobian.rows[axis] + PCS_BLOCK * (end % 2), PCS_BLOCK);
        pcs_factor_trace(factor, place, loads, d->ways + used);
        member->way[end % 2][0] = used;
        member->way[end % 2][1] = used += length;
    }
    return true;
}

/* The ways of two ends on one component are the same from where they meet to the root. */
static void add_coupling(pcs_delassus *d, const pcs_delassus_island *island, size_t first,
                         size_t second) {
    const size_t *a = d->members[first / 2].way[first % 2],
                 *b = d->members[second / 2].way[second % 2];
    vec3 sum[3] = {0};
    for (size_t i = a[1], j = b[1];
         i-- > a[0] && j-- > b[0] && d->ways[i].place == d->ways[j].place;)
        for (size_t k = 0; k < d->ways[i].pivots; k++) {
            vec3 load = d->ways[i].load[k], motion = d->ways[j].motion[k];
            sum[0] = v3_step(sum[0], load.x, motion);
            sum[1] = v3_step(sum[1], load.y, motion);
            sum[2] = v3_step(sum[2], load.z, motion);
        }
    size_t row = first / 2 - island->first, column = second / 2 - island->first;
    double *block = block_at(d, island, row, column);
    for (size_t i = 0; i < 3; i++)
        v3_accumulate(block + 3 * i, sum[i]);
    if (first == second)
        return;
    block = block_at(d, island, column, row);
    v3_accumulate(block, (vec3){sum[0].x, sum[1].x, sum[2].x});
    v3_accumulate(block + 3, (vec3){sum[0].y, sum[1].y, sum[2].y});
    v3_accumulate(block + 6, (vec3){sum[0].z, sum[1].z, sum[2].z});
}

bool pcs_delassus_assemble(pcs_delassus *d, pcs_delassus_island *island) {
    island->first_block = d->block_count;
    size_t first = 2 * (size_t)island->first, last = first + 2 * (size_t)island->count;
    if (!find_columns(d, island) || !trace_ends(d, first, last))
        return false;
    memset(d->blocks + 9 * island->first_block, 0,
           9 * (d->block_count - island->first_block) * sizeof *d->blocks);
    for (size_t end = first; end < last; end++)
        for (size_t other = end;
             d->members[end / 2].place[end % 2] != PCS_NO_UNIT && other != PCS_NO_UNIT;
             other = d->members[other / 2].next[other % 2])
            add_coupling(d, island, end, other);
    return true;
}

/* These blocks serve as scales, so a contact within one mechanism goes without the term between its
 * two ends. */
bool pcs_delassus_find_diagonal(pcs_delassus *d, pcs_delassus_island *island) {
    const pcs_factor *factor = &d->matrix->factor;
    if (!pcs_delassus_reserve_blocks(d, island->count) ||
        !PCS_RESERVE(d->inverse, d->inverse_capacity, pcs_block_count(factor->pattern)))
        return false;
    uint32_t *row_start = pcs_island_rows(d, island);
    island->first_block = d->block_count;
    row_start[0] = 0;
    for (uint32_t i = 0; i < island->count; i++) {
        const pcs_member *member = &d->members[island->first + i];
        double *block = memset(d->blocks + 9 * d->block_count, 0, 9 * sizeof *block);
        d->column[d->block_count++] = i;
        row_start[i + 1] = i + 1;
        for (size_t end = 0; end < 2; end++) {
            uint32_t component = pcs_component_led_by(d, 2 * (size_t)(island->first + i) + end);
            if (component != PCS_NO_UNIT)
                pcs_factor_invert(factor, component, d->inverse);
            for (size_t axis = 0; member->place[end] != PCS_NO_UNIT && axis < 3; axis++) {
                vec6 load =
                    v6_load(member->contact->jacobian.rows[axis] + PCS_BLOCK * end, PCS_BLOCK);
                vec6 motion = m6_transposed_times(&d->inverse[member->place[end]], load);
                v3_accumulate(block + 3 * axis, pcs_end_motion(member, end, motion));
            }
        }
    }
    return true;
}

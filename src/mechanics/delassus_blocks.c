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

/* Pushes on one end along each axis, and reads every end on the same component. */
static void add_responses(pcs_delassus *d, const pcs_delassus_island *island, size_t pushed) {
    pcs_factor *factor = &d->matrix->factor;
    const pcs_member *member = &d->members[pushed / 2];
    uint32_t place = member->place[pushed % 2], component = factor->pattern->component[place];
    for (size_t axis = 0; axis < 3; axis++) {
        pcs_factor_clear_work(factor, component);
        factor->work[place] =
            v6_load(member->contact->jacobian.rows[axis] + PCS_BLOCK * (pushed % 2), PCS_BLOCK);
        pcs_factor_respond(factor, component);
        for (uint32_t end = d->chains[component]; end != PCS_NO_UNIT;) {
            const pcs_member *other = &d->members[end / 2];
            vec3 motion = pcs_end_motion(other, end % 2, factor->work[other->place[end % 2]]);
            double *block =
                block_at(d, island, end / 2 - island->first, pushed / 2 - island->first);
            block[axis] += motion.x;
            block[3 + axis] += motion.y;
            block[6 + axis] += motion.z;
            end = other->next[end % 2];
        }
    }
}

bool pcs_delassus_assemble(pcs_delassus *d, pcs_delassus_island *island) {
    island->first_block = d->block_count;
    if (!find_columns(d, island))
        return false;
    memset(d->blocks + 9 * island->first_block, 0,
           9 * (d->block_count - island->first_block) * sizeof *d->blocks);
    for (size_t end = 2 * (size_t)island->first; end < 2 * (size_t)(island->first + island->count);
         end++)
        if (d->members[end / 2].place[end % 2] != PCS_NO_UNIT)
            add_responses(d, island, end);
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

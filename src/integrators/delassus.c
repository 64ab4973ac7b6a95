#include "integrators/delassus.h"

#include <stdlib.h>
#include <string.h>

void pcs_delassus_init(pcs_delassus *delassus, const pcs_dynamics *dynamics, pcs_pool *pool) {
    size_t order = dynamics->dofs + dynamics->rows;
    *delassus = (pcs_delassus){.order = order,
                               .first = PCS_TAKE(pool, int32_t, dynamics->dofs),
                               .response = PCS_TAKE(pool, double, 3 * order)};
}

void pcs_delassus_free(pcs_delassus *delassus) {
    free(delassus->row_start);
    free(delassus->column);
    free(delassus->blocks);
    free(delassus->ends);
}

/* End e of contact c has index 2 c + e, and chains rise. Returns the longest chain's length. */
static uint32_t chain_ends(pcs_delassus *delassus, const uint32_t *components,
                           const pcs_touch *const *touches, size_t count) {
    pcs_contact_end *ends = delassus->ends;
    for (size_t i = 0; i < 2 * count; i++) {
        const pcs_span *span = &touches[i / 2]->span;
        ends[i].component = span->size[i % 2] ? (int32_t)components[span->dof[i % 2]] : PCS_NONE;
        if (ends[i].component != PCS_NONE)
            delassus->first[ends[i].component] = PCS_NONE;
    }
    uint32_t longest = 0;
    for (size_t i = 2 * count; i-- > 0;) {
        if (ends[i].component == PCS_NONE)
            continue;
        int32_t next = delassus->first[ends[i].component];
        ends[i].next = next;
        ends[i].rank = next == PCS_NONE ? 0 : ends[next].rank + 1;
        delassus->first[ends[i].component] = (int32_t)i;
        if (ends[i].rank >= longest)
            longest = ends[i].rank + 1;
    }
    return longest;
}

static int32_t chain_of(const pcs_delassus *delassus, size_t end) {
    int32_t component = delassus->ends[end].component;
    return component == PCS_NONE ? PCS_NONE : delassus->first[component];
}

/* A contact's row merges the chains of its two ends. */
static bool find_blocks(pcs_delassus *delassus, size_t count) {
    size_t blocks = 0;
    for (size_t row = 0; row < count; row++) {
        delassus->row_start[row] = blocks;
        int32_t chains[2] = {chain_of(delassus, 2 * row), chain_of(delassus, 2 * row + 1)};
        while (chains[0] != PCS_NONE || chains[1] != PCS_NONE) {
            int32_t *lowest = &chains[(uint32_t)chains[1] < (uint32_t)chains[0]];
            uint32_t column = (uint32_t)*lowest / 2;
            *lowest = delassus->ends[*lowest].next;
            if (blocks > delassus->row_start[row] && delassus->column[blocks - 1] == column)
                continue;
            if (!PCS_RESERVE(delassus->column, delassus->column_capacity, blocks + 1))
                return false;
            delassus->column[blocks++] = column;
        }
    }
    delassus->row_start[count] = blocks;
    if (!PCS_RESERVE(delassus->blocks, delassus->block_capacity, 9 * blocks))
        return false;
    memset(delassus->blocks, 0, 9 * blocks * sizeof *delassus->blocks);
    return true;
}

static double *block_at(const pcs_delassus *delassus, size_t row, size_t column) {
    size_t k = delassus->row_start[row];
    while (delassus->column[k] != column)
        k++;
    return delassus->blocks + 9 * k;
}

static pcs_span span_of_end(const pcs_touch *touch, size_t end) {
    pcs_span span = touch->span;
    span.size[1 - end] = 0;
    return span;
}

static void read_responses(pcs_delassus *delassus, const pcs_touch *const *touches, size_t pushed) {
    for (int32_t end = chain_of(delassus, pushed); end != PCS_NONE;
         end = delassus->ends[end].next) {
        const pcs_touch *touch = touches[end / 2];
        pcs_span span = span_of_end(touch, end % 2);
        double *block = block_at(delassus, end / 2, pushed / 2);
        for (size_t i = 0; i < 9; i++)
            block[i] += pcs_span_dot(&span, touch->jacobian[i / 3],
                                     delassus->response + i % 3 * delassus->order);
    }
}

static bool has_rank(const pcs_contact_end *end, uint32_t rank) {
    return end->component != PCS_NONE && end->rank == rank;
}

bool pcs_delassus_build(pcs_delassus *delassus, pcs_matrix *matrix, const pcs_touch *const *touches,
                        size_t count) {
    if (!PCS_RESERVE(delassus->ends, delassus->end_capacity, 2 * count) ||
        !PCS_RESERVE(delassus->row_start, delassus->row_capacity, count + 1))
        return false;
    uint32_t longest = chain_ends(delassus, pcs_matrix_components(matrix), touches, count);
    if (!find_blocks(delassus, count))
        return false;

    /* Components do not feel one another, so one solve pushes on one end in each of them. */
    for (uint32_t rank = 0; rank < longest; rank++) {
        memset(delassus->response, 0, 3 * delassus->order * sizeof *delassus->response);
        for (size_t end = 0; end < 2 * count; end++) {
            if (!has_rank(&delassus->ends[end], rank))
                continue;
            pcs_span span = span_of_end(touches[end / 2], end % 2);
            for (size_t axis = 0; axis < 3; axis++)
                pcs_span_add(&span, touches[end / 2]->jacobian[axis], 1,
                             delassus->response + axis * delassus->order);
        }
        pcs_matrix_solve(matrix, delassus->response, 3);
        for (size_t end = 0; end < 2 * count; end++)
            if (has_rank(&delassus->ends[end], rank))
                read_responses(delassus, touches, end);
    }
    return true;
}

/* The dofs go in AMD's order, and each multiplier just after the last dof that it acts on. Every
 * leading block is then a constrained system in itself, so a pivot is small only if its row is
 * redundant.
 *
 * That alone would make all the rows on a hub, such as a chassis, one dense block. A joint's rows
 * are independent on either of its bodies, so those by which a leaf hangs need not wait for the
 * hub. The leaf's other rows then must. */
#include "integrators/pivots.h"

#include <amd.h>

static int latest(const int *turn, const pcs_span *span, size_t end, int last) {
    for (size_t i = 0; i < span->size[end]; i++)
        last = turn[span->dof[end] + i] > last ? turn[span->dof[end] + i] : last;
    return last;
}

/* The turn of the dof that the row must follow. */
static int turn_of_row(const pcs_dynamics *dynamics, size_t row, const int *turn,
                       const int *ready) {
    const pcs_span *hanging = &dynamics->row_info[row].hanging;
    if (hanging->size[0] > 0)
        return latest(turn, hanging, 0, 0);
    int last = 0;
    for (size_t k = dynamics->row_start[row]; k < dynamics->row_start[row + 1]; k++)
        last = ready[dynamics->row_dof[k]] > last ? ready[dynamics->row_dof[k]] : last;
    return last;
}

int *pcs_order_pivots(const pcs_dynamics *dynamics, const int *column_start, const int *row_index,
                      pcs_pool *pool) {
    int dofs = (int)dynamics->dofs, order = dofs + (int)dynamics->rows;
    int *suggested = PCS_TAKE(pool, int, order), *pivots = PCS_TAKE(pool, int, order);
    int *turn = PCS_TAKE(pool, int, order), *ready = PCS_TAKE(pool, int, order);
    int *follower = PCS_TAKE(pool, int, order); /* the next row to go after each unknown, or 0 */
    if (pool->failed || amd_order(order, column_start, row_index, suggested, NULL, NULL) != AMD_OK)
        return NULL;
    for (int k = 0; k < order; k++)
        turn[suggested[k]] = ready[suggested[k]] = k;
    for (size_t row = 0; row < dynamics->rows; row++) {
        const pcs_span *hanging = &dynamics->row_info[row].hanging;
        for (size_t i = hanging->dof[0]; i < hanging->dof[0] + hanging->size[0]; i++)
            ready[i] = latest(turn, hanging, 1, ready[i]);
    }
    for (int row = order; row-- > dofs;) {
        int dof = suggested[turn_of_row(dynamics, row - dofs, turn, ready)];
        follower[row] = follower[dof];
        follower[dof] = row;
    }
    for (int k = 0, count = 0; k < order; k++) {
        if (suggested[k] >= dofs)
            continue;
        pivots[count++] = suggested[k];
        for (int row = follower[suggested[k]]; row != 0; row = follower[row])
            pivots[count++] = row;
    }
    return pivots;
}

/* An order of elimination for a constrained system that needs no search for pivots. */
#ifndef PCS_INTEGRATORS_PIVOTS_H
#define PCS_INTEGRATORS_PIVOTS_H

#include "mechanics/dynamics.h"

/* The pattern is symmetric and stored by columns: the dofs, then the rows. NULL if memory ran out.
 */
int *pcs_order_pivots(const pcs_dynamics *dynamics, const int *column_start, const int *row_index,
                      pcs_pool *pool);

#endif

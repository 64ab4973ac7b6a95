/* Chooses the joints along which the matrix is factorised in joint coordinates. */
#ifndef PCS_MECHANICS_TREE_H
#define PCS_MECHANICS_TREE_H

#include "mechanics/dynamics.h"
#include "mechanics/factor.h"

/* The units of the matrix: the parts, then the constraints that no part hangs by. */
typedef struct pcs_tree {
    size_t unit_count;
    pcs_unit *units;
    uint32_t *part_of_dof;
    uint32_t *unit_of_constraint; /* the part that hangs by it, or its own unit */
    pcs_edges couplings, precedence;
} pcs_tree;

/* False if memory ran out. `pool` owns all but the edges. */
bool pcs_tree_init(pcs_tree *tree, const pcs_dynamics *dynamics, pcs_pool *pool);

#endif

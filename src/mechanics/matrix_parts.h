/* The inside of the iteration matrix, for the files of this folder. */
#ifndef PCS_MECHANICS_MATRIX_PARTS_H
#define PCS_MECHANICS_MATRIX_PARTS_H

#include "mechanics/matrix.h"
#include "mechanics/tree.h"

/* A constraint that is a unit has its rows stored as -G, which makes the matrix symmetric. */
struct pcs_matrix {
    pcs_sink sink;
    pcs_dynamics *dynamics;
    pcs_tree tree;
    pcs_pattern pattern;
    pcs_block *assembled;
    pcs_factor factor;
    bool *redundant; /* of each equation */
    bool final;      /* the factors are those of every pose and weight */
    pcs_pool pool;
};

static inline uint32_t pcs_matrix_place(const pcs_matrix *matrix, size_t dof) {
    return matrix->pattern.place[matrix->tree.part_of_dof[dof]];
}

/* Resolves the tree's joints, and adds the other constraints to `assembled`. */
void pcs_matrix_add_constraints(pcs_matrix *matrix, const pcs_matrix_constraints *constraints);

#endif

/* The iteration matrix of a constrained system, [A, -D'; G, e], factorised by KLU. D is the
 * direction of the constraint forces, mostly G itself, and the small diagonal e keeps redundant
 * constraints solvable. The pivots are chosen once, from the pattern alone, so a factorisation
 * allocates nothing and does not depend on earlier ones. */
#ifndef PCS_INTEGRATORS_MATRIX_H
#define PCS_INTEGRATORS_MATRIX_H

#include "base/memory.h"
#include "mechanics/dynamics.h"

typedef struct pcs_matrix pcs_matrix;

typedef enum pcs_row_use { PCS_ROW_NORMAL, PCS_ROW_OBLIQUE, PCS_ROW_OFF } pcs_row_use;

typedef struct pcs_matrix_rows {
    const double *gradient;
    const double *direction; /* read for oblique rows only */
    const pcs_row_use *use;
} pcs_matrix_rows;

/* `at` is any instant. */
pcs_status pcs_matrix_create(pcs_dynamics *dynamics, const pcs_instant *at, pcs_matrix **result,
                             pcs_error *error);
void pcs_matrix_free(pcs_matrix **matrix);

/* Finds the rows that the others imply, and has them carry no load while that holds. Returns a flag
 * for each row. */
const bool *pcs_matrix_relieve_redundant(pcs_matrix *matrix, const pcs_matrix_rows *rows);

pcs_status pcs_matrix_factor(pcs_matrix *matrix, const pcs_instant *at,
                             const pcs_matrix_weights *weights, const pcs_matrix_rows *rows,
                             pcs_error *error);

/* In place, for `count` vectors of dofs + rows numbers each. */
void pcs_matrix_solve(pcs_matrix *matrix, double *x, size_t count);

/* A row's entry of e, as last factorised. */
double pcs_matrix_softness(const pcs_matrix *matrix, size_t row);

/* A label below dofs for each degree of freedom; two are coupled only if their labels agree. */
const uint32_t *pcs_matrix_components(const pcs_matrix *matrix);

#endif

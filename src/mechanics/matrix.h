/* The iteration matrix of a constrained system, [A, -D'; G, 0], and its factors. D is the direction
 * of the constraint forces, mostly G itself. The order of the pivots is chosen once, so a
 * factorisation allocates nothing and does not depend on earlier ones. On a tree its cost, and that
 * of a solution, is linear in the bodies. */
#ifndef PCS_MECHANICS_MATRIX_H
#define PCS_MECHANICS_MATRIX_H

#include "mechanics/dynamics.h"

typedef struct pcs_matrix pcs_matrix;

typedef enum pcs_constraint_use {
    PCS_CONSTRAINT_NORMAL,
    PCS_CONSTRAINT_OBLIQUE,
    PCS_CONSTRAINT_OFF
} pcs_constraint_use;

typedef struct pcs_matrix_constraints {
    const double *gradient;
    const double *direction;       /* read for oblique constraints only */
    const pcs_constraint_use *use; /* of each; only those that switch may be other than normal */
} pcs_matrix_constraints;

/* `at` is any instant. */
pcs_status pcs_matrix_create(pcs_dynamics *dynamics, const pcs_instant *at, pcs_matrix **result,
                             pcs_error *error);
void pcs_matrix_free(pcs_matrix **matrix);

/* Whether any equation can be redundant. None can on a tree. */
bool pcs_matrix_has_loops(const pcs_matrix *matrix);

/* Finds the equations that the others imply in this pose, and leaves them out of later
 * factorisations. An equation counts as implied if the square of the sine of its angle to those
 * others is below `margin`, or too small to tell. Returns the least such square that is kept. */
double pcs_matrix_rank(pcs_matrix *matrix, const pcs_equations *equations, double margin);

/* A flag for each equation. */
const bool *pcs_matrix_redundant(const pcs_matrix *matrix);

/* The largest square of the relative change from one gradient to another. */
double pcs_matrix_turning(const pcs_matrix *matrix, const double *from, const double *to);

pcs_status pcs_matrix_factor(pcs_matrix *matrix, const pcs_instant *at,
                             const pcs_matrix_weights *weights,
                             const pcs_matrix_constraints *constraints, pcs_error *error);

/* In place: from impulses on the dofs and the rates that the equations lack, to the change of
 * velocity and the constraints' reactions. */
void pcs_matrix_solve(pcs_matrix *matrix, double *x);
/* The same for impulses alone. */
void pcs_matrix_respond(pcs_matrix *matrix, double *x);

/* A label below dofs for each degree of freedom; two are coupled only if their labels agree. */
uint32_t pcs_matrix_component(const pcs_matrix *matrix, size_t dof);

/* y += A x for the given weights, without assembling A. */
void pcs_matrix_times(const pcs_matrix *matrix, const pcs_instant *at,
                      const pcs_matrix_weights *weights, const double *x, double *y);

#endif

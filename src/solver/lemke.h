/* Pivoting methods for an LCP, which must be scaled to order one unless stated. */
#ifndef PCS_SOLVER_LEMKE_H
#define PCS_SOLVER_LEMKE_H

#include "solver/lcp.h"

#include <stdint.h>

/* Start from {0}. */
typedef struct pcs_tableau {
    double *numbers;
    uint32_t *indices;
    size_t number_capacity, index_capacity;
} pcs_tableau;

/* False if memory ran out. */
bool pcs_tableau_reserve(pcs_tableau *tableau, size_t size);
void pcs_tableau_free(pcs_tableau *tableau);

/* Lemke's method with a lexicographic ratio test. Path 0 has the covering vector of ones; each
 * other path has its own. Fills `z` with the last point, for the caller to check, and returns the
 * number of pivots. */
uint64_t pcs_lemke(pcs_tableau *tableau, const pcs_lcp *lcp, uint32_t path, double *z);

/* Block principal pivoting, while it gains: exchanges all unknowns that break the law at once.
 * That is much quicker than Lemke's method where it works, as for most positive definite matrices.
 * It needs no scaling. Adds to `steps`, and returns whether there is an answer to check. */
bool pcs_pivot_blocks(pcs_tableau *tableau, const pcs_lcp *lcp, double *z, uint64_t *steps);

/* The point at which w is zero for the unknowns in the bit set `support`, and z for the others.
 * False if there is no single one. */
bool pcs_lcp_vertex(pcs_tableau *tableau, const pcs_lcp *lcp, uint32_t support, double *z);

#endif

/* Linear complementarity problems: 0 <= z, complementary to w = M z + q >= 0. */
#ifndef PCS_SOLVER_LCP_H
#define PCS_SOLVER_LCP_H

#include "solver/verdict.h"

/* The most unknowns, since the matrix is dense. */
enum { PCS_LCP_LIMIT = 3000 };

typedef struct pcs_lcp {
    size_t size;
    double *matrix; /* by columns */
    double *q;
} pcs_lcp;

/* Fills `w`. The residual is the largest min(z_i m_i, w_i) over the largest q, where m_i is the
 * largest entry of column i, all in magnitude. */
pcs_verdict pcs_lcp_judge(const pcs_lcp *lcp, const double *z, double *w);

/* Scales rows and columns alike, so that the diagonal and q are of order one. The answer of
 * `scaled` times `factors` is that of `lcp`. */
void pcs_lcp_scale(const pcs_lcp *lcp, pcs_lcp *scaled, double *factors);

#endif

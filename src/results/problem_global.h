/* Siconos's global friction problem, M v = H p + f and u = H' v + b, reduced to its contacts. */
#ifndef PCS_RESULTS_PROBLEM_GLOBAL_H
#define PCS_RESULTS_PROBLEM_GLOBAL_H

#include "results/problem_scan.h"

/* Fills `delassus` with H' M^-1 H, and adds H' M^-1 f to b, which makes it the free velocity. */
pcs_status pcs_reduce_global(const pcs_scan *scan, const pcs_stored_matrix *mass,
                             const pcs_stored_matrix *h, const double *f, double *b,
                             pcs_stored_matrix *delassus);

#endif

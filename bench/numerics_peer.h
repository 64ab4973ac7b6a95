/* Siconos Numerics, called directly on a problem that it reads itself. */
#ifndef PCS_BENCH_NUMERICS_PEER_H
#define PCS_BENCH_NUMERICS_PEER_H

#include "bench.h"
#include "results/problem.h"

#define CHECKED_RESIDUAL 1e-8

typedef struct peer_result {
    const char *solver; /* NULL if none solved the problem */
    double seconds, our_seconds;
} peer_result;

/* The residual of an answer by Percuss's measure, which judges both sides. */
double residual_of(const pcs_problem_file *problem, const double *answer);

/* The fastest solver whose answer passes, each at the loosest tolerance that gives one. Each
 * races `ours`, and the ratio of their times decides. */
peer_result best_siconos_solver(const char *path, const pcs_problem_file *problem, contender ours);

#endif

/* The solver `auto` on one island: the cheapest way that gives a checked answer. */
#ifndef PCS_SOLVER_AUTOMATIC_H
#define PCS_SOLVER_AUTOMATIC_H

#include "solver/scaled.h"
#include "solver/search.h"

/* Turns the guess in `answer` into the best answer found. False if memory ran out. */
bool pcs_solve_automatically(pcs_search_space *search, pcs_scaled_space *scaled,
                             const pcs_island *island, pcs_solution *answer);

/* The tries at an LCP that need no scaling. Returns whether one gave a checked answer. */
bool pcs_solve_lcp_quickly(pcs_tableau *tableau, const pcs_lcp *lcp, double tolerance,
                           pcs_solution *answer);

#endif

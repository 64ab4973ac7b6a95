/* One solver's try at a stored problem, and the ways to print it. */
#ifndef PCS_CLI_SOLVE_TRIAL_H
#define PCS_CLI_SOLVE_TRIAL_H

#include "results/problem.h"

typedef struct solve_trial {
    const pcs_problem_file *problem;
    pcs_solver_options options;
    double time_limit; /* 0: the solver's default */

    bool solved;
    pcs_error failure;
    double residual, seconds;
    uint64_t iterations;
    double *solution, *velocity;
    pcs_contact_state *states;
    pcs_pool pool;
} solve_trial;

/* Fills the rest from the first three. A solver that finds no answer is a result, not an error.
 * Free the trial in either case. */
pcs_status solve_trial_run(solve_trial *trial, pcs_error *error);
void solve_trial_free(solve_trial *trial);

void solve_print_problem(const pcs_problem_file *problem);
void solve_print_heading(void);
void solve_print_row(const solve_trial *trial);
void solve_print_answer(const solve_trial *trial);
pcs_status solve_print_json(const solve_trial *trial, pcs_error *error);

#endif

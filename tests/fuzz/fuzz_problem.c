/* Reads a problem file and, if it is small, solves it. */
#include "results/problem.h"

#include <stdlib.h>

enum { MOST_SOLVED = 9 };

static void solve(const pcs_problem_file *file) {
    double answer[MOST_SOLVED] = {0}, velocity[MOST_SOLVED];
    pcs_contact_state states[MOST_SOLVED];
    pcs_solver_tally tally = {0};
    pcs_solver_options options = {.name = "auto", .facets = file->facets, .tolerance = 1e-10};
    pcs_solver *solver;
    if (pcs_solver_create(&options, &solver, NULL) != PCS_OK)
        abort();
    pcs_status status =
        file->is_friction
            ? pcs_solver_solve(solver, &file->friction, answer, velocity, states, &tally, NULL)
            : pcs_solver_solve_lcp(solver, &file->lcp, answer, velocity, &tally, NULL);
    if (status == PCS_OK && (pcs_first_not_finite(answer, file->unknowns) < file->unknowns ||
                             pcs_first_not_finite(velocity, file->unknowns) < file->unknowns))
        abort();
    pcs_solver_free(&solver);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    pcs_problem_file file;
    pcs_error error;
    if (pcs_problem_parse(size ? (const char *)data : "", size, "input", &file, &error) != PCS_OK)
        return 0;
    if (file.unknowns <= MOST_SOLVED && file.facets <= 32)
        solve(&file);
    pcs_problem_free(&file);
    return 0;
}

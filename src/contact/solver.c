#include "contact/solver.h"

#include "base/memory.h"
#include "contact/islands.h"
#include "contact/search.h"

#include <stdlib.h>
#include <string.h>

struct pcs_solver {
    pcs_cone cone;
    double tolerance;
    pcs_islands islands;
    pcs_search_space search;
    double *numbers;
    size_t capacity;
    double normals[][2];
};

pcs_status pcs_solver_check_name(const char *name, uint32_t facets, pcs_error *error) {
    (void)facets;
    return strcmp(name, "auto") == 0 ? PCS_OK
                                     : pcs_fail(error, PCS_BAD_INPUT, "unknown solver '%s'", name);
}

pcs_status pcs_solver_create(const pcs_solver_options *options, pcs_solver **solver,
                             pcs_error *error) {
    PCS_TRY(pcs_solver_check_name(options->name, options->facets, error));
    pcs_solver *s = *solver = calloc(1, sizeof *s + options->facets * sizeof *s->normals);
    if (!s)
        return pcs_out_of_memory(error);
    s->cone = pcs_cone_make(options->facets, s->normals);
    s->tolerance = options->tolerance;
    return PCS_OK;
}

void pcs_solver_free(pcs_solver **solver) {
    if (!*solver)
        return;
    pcs_islands_free(&(*solver)->islands);
    pcs_search_space_free(&(*solver)->search);
    free((*solver)->numbers);
    free(*solver);
    *solver = NULL;
}

pcs_status pcs_solver_select(pcs_solver *solver, const char *name, pcs_error *error) {
    return pcs_solver_check_name(name, solver->cone.facets, error);
}

const char *pcs_solver_name(const pcs_solver *solver) {
    (void)solver;
    return "auto";
}

bool pcs_solver_is_auto(const pcs_solver *solver) {
    (void)solver;
    return true;
}

const pcs_cone *pcs_solver_cone(const pcs_solver *solver) {
    return &solver->cone;
}

const char *pcs_solver_failed_problem(const pcs_solver *solver) {
    (void)solver;
    return NULL;
}

pcs_status pcs_solver_solve(pcs_solver *solver, const pcs_contact_problem *problem, double *impulse,
                            double *velocity, pcs_contact_state *states, pcs_solver_tally *tally,
                            pcs_error *error) {
    if (problem->count == 0)
        return PCS_OK;
    if (!pcs_islands_find(&solver->islands, problem) ||
        !PCS_RESERVE(solver->numbers, solver->capacity, 7 * problem->count))
        return pcs_out_of_memory(error);
    for (size_t k = 0; k < solver->islands.count; k++) {
        const uint32_t *members = solver->islands.members + solver->islands.start[k];
        pcs_island island = {pcs_islands_extract(&solver->islands, problem, k), &solver->cone,
                             solver->numbers, 0, solver->tolerance};
        size_t n = island.problem.count;
        double *p = solver->numbers + n, *u = p + 3 * n;
        for (size_t i = 0; i < n; i++) {
            const double *w = pcs_diagonal_block(&island.problem, i);
            double mobility = pcs_max(w[0], pcs_max(w[4], w[8]));
            solver->numbers[i] = mobility > 0 ? mobility : 1;
            v3_store(p + 3 * i, v3_load(impulse + 3 * members[i]));
        }
        for (size_t i = 0; i < 3 * n; i++)
            island.speed = pcs_max(island.speed, fabs(island.problem.free_velocity[i]));
        tally->calls++;
        if (island.speed == 0)
            memset(p, 0, 3 * n * sizeof *p);
        else if (!pcs_search(&solver->search, &island, p, &tally->iterations))
            return pcs_out_of_memory(error);
        pcs_make_admissible(&island, p);
        double residual = pcs_residual(&island, p, u);
        if (!pcs_residual_passes(residual, pcs_residual_floor(&island, p), island.tolerance))
            return pcs_fail(error, PCS_SOLVER_FAILED, "no answer for %zu contacts: residual %.2g",
                            n, residual);
        for (size_t i = 0; i < n; i++) {
            bool slides = island.problem.friction[i] == 0 ||
                          hypot(u[3 * i + 1], u[3 * i + 2]) > 2 * island.tolerance * island.speed;
            v3_store(impulse + 3 * members[i], v3_load(p + 3 * i));
            v3_store(velocity + 3 * members[i], v3_load(u + 3 * i));
            states[members[i]] = p[3 * i] == 0 ? PCS_OPEN : slides ? PCS_SLIP : PCS_STICK;
        }
    }
    return PCS_OK;
}

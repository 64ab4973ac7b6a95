/* The public face of a user's own system. */
#include "integrators/integrator.h"
#include "mechanics/custom.h"

#include <stdlib.h>
#include <string.h>

/* Dense matrices of this order already take 128 MB each. */
enum { MOST_UNKNOWNS = 4096 };

struct pcs_system {
    pcs_pool pool;
    pcs_notes notes;
    pcs_dynamics *dynamics;
    pcs_step *step;
    pcs_state states[2];
    pcs_state *now;
    double t, initial_energy;
    double *impulse;
    pcs_energy energy;
    pcs_totals totals;
};

pcs_system_definition pcs_system_defaults(void) {
    return (pcs_system_definition){
        .gradient = 1, .method = "nsga", .theta = 0.5, .rho = 0.8, .tolerance = 1e-10};
}

static pcs_status check_range(const char *name, double value, double low, double high,
                              pcs_error *error) {
    if (value >= low && value <= high)
        return PCS_OK;
    return pcs_fail(error, PCS_BAD_INPUT, "`%s` is %g; it must be from %g to %g", name, value, low,
                    high);
}

static pcs_status check_definition(const pcs_system_definition *d, pcs_error *error) {
    PCS_TRY(check_range("coordinates", (double)d->coordinates, 1, MOST_UNKNOWNS, error));
    PCS_TRY(check_range("constraints", (double)d->constraints, 0, MOST_UNKNOWNS, error));
    PCS_TRY(check_range("switching", (double)d->switching, 0, (double)d->constraints, error));
    PCS_TRY(check_range("gradient", d->gradient, 0.5, 1, error));
    PCS_TRY(check_range("theta", d->theta, 0.5, 1, error));
    PCS_TRY(check_range("tolerance", d->tolerance, 0, 1e-2, error));
    const char *missing = !d->mass                               ? "mass"
                          : d->constraints > 0 && !d->constraint ? "constraint"
                          : d->switching > 0 && !d->mode         ? "mode"
                                                                 : NULL;
    return missing ? pcs_fail(error, PCS_BAD_INPUT, "the callback `%s` is missing", missing)
                   : PCS_OK;
}

static pcs_status choose_scheme(const pcs_system_definition *d, pcs_scheme *scheme,
                                pcs_error *error) {
    size_t method = 0;
    while (pcs_method_names[method] &&
           (!d->method || strcmp(d->method, pcs_method_names[method]) != 0))
        method++;
    if (!pcs_method_names[method])
        return pcs_fail(error, PCS_BAD_INPUT,
                        "`method` is \"%.100s\"; it must be moreau-jean, nsga, nsga-pva, hht or "
                        "multistep",
                        d->method ? d->method : "");
    *scheme = pcs_scheme_of(&(pcs_integrator_settings){.method = (pcs_method)method,
                                                       .theta = d->theta,
                                                       .rho = d->rho,
                                                       .project = true,
                                                       .max_iterations = 100,
                                                       .tolerance = d->tolerance});
    return check_range("rho", d->rho, method == PCS_HHT ? 0.5 : 0, 1, error);
}

static pcs_status start(pcs_system *system, const pcs_system_definition *definition,
                        const double *q, const double *v, pcs_error *error) {
    size_t n = definition->coordinates;
    pcs_scheme scheme = {0};
    PCS_TRY(check_definition(definition, error));
    PCS_TRY(choose_scheme(definition, &scheme, error));
    if (!q || !v || pcs_first_not_finite(q, n) < n || pcs_first_not_finite(v, n) < n)
        return pcs_fail(error, PCS_BAD_INPUT, "the initial q and v must be given and finite");

    pcs_dynamics *dynamics = system->dynamics = pcs_custom_build(definition, &system->pool);
    system->impulse = PCS_TAKE(&system->pool, double, definition->constraints);
    for (size_t i = 0; dynamics && i < 2; i++)
        pcs_state_init(&system->states[i], dynamics, &scheme, &system->pool);
    if (!dynamics || system->pool.failed)
        return pcs_out_of_memory(error);
    if (!pcs_custom_mass_is_definite(dynamics, q))
        return pcs_fail(error, PCS_BAD_INPUT, "the mass matrix is not positive definite");

    pcs_state *state = system->now = &system->states[0];
    memcpy(state->q, q, n * sizeof *q);
    memcpy(state->v, v, n * sizeof *v);
    pcs_instant at = {.q = state->q, .v = state->v};
    dynamics->methods->select_modes(dynamics, &at, state->q);
    PCS_TRY(pcs_step_create(dynamics, &scheme, NULL, &at, &system->step, error));
    PCS_TRY(pcs_step_start(system->step, at, 1e-3, state, &system->notes, error));
    dynamics->methods->energy(dynamics, &at, &system->energy.kinetic, &system->energy.potential);
    system->initial_energy = system->energy.kinetic + system->energy.potential;
    return PCS_OK;
}

pcs_status pcs_system_open(const pcs_system_definition *definition, const double *q,
                           const double *v, pcs_system **system, pcs_error *error) {
    *system = calloc(1, sizeof **system);
    if (!*system)
        return pcs_out_of_memory(error);
    (*system)->notes.pool = &(*system)->pool;
    pcs_status status = start(*system, definition, q, v, error);
    if (status != PCS_OK)
        pcs_system_close(system);
    return status;
}

void pcs_system_close(pcs_system **system) {
    if (!*system)
        return;
    pcs_step_free(&(*system)->step);
    pcs_pool_free(&(*system)->pool);
    free(*system);
    *system = NULL;
}

pcs_status pcs_system_step(pcs_system *system, double h, pcs_error *error) {
    if (!isfinite(h) || h <= 0)
        return pcs_fail(error, PCS_BAD_INPUT, "h is %g; it must be positive and finite", h);
    pcs_state *next = &system->states[system->now == system->states];
    pcs_interval interval = {.start.t = system->t, .end.t = system->t + h, .h = h};
    PCS_TRY(pcs_step_advance(system->step, &interval, system->now, next, error));
    pcs_step_book(system->step, &system->energy, &system->totals);
    pcs_energy_balance(&system->energy, system->initial_energy);
    for (size_t e = 0; e < system->dynamics->equations; e++)
        system->impulse[e] = h * next->effort[e];
    system->now = next;
    system->t += h;
    return PCS_OK;
}

pcs_system_state pcs_system_now(const pcs_system *system) {
    const pcs_state *state = system->now;
    return (pcs_system_state){.t = system->t,
                              .q = state->q,
                              .v = state->v,
                              .impulse = system->impulse,
                              .mode = (int)state->q[system->dynamics->dofs],
                              .energy = system->energy,
                              .warning_count = system->notes.count,
                              .warnings = system->notes.items};
}

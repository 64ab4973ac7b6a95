/* The schemes: each is a formula and an order of the three parts. */
#include "integrators/step.h"

/* After so many sweeps no contact may join the smooth motion, so that the set settles. */
enum { OPEN_SWEEPS = 3 };

pcs_scheme pcs_scheme_of(const pcs_integrator_settings *settings) {
    static const struct {
        pcs_splitting splitting;
        pcs_formula_kind formula;
    } methods[] = {[PCS_MOREAU_JEAN] = {PCS_SPLIT_JOINED, PCS_FORMULA_THETA},
                   [PCS_HHT] = {PCS_SPLIT_JOINED, PCS_FORMULA_HHT},
                   [PCS_MULTISTEP] = {PCS_SPLIT_JOINED, PCS_FORMULA_TWO_STEP},
                   [PCS_NSGA] = {PCS_SPLIT_DECOUPLED, PCS_FORMULA_ALPHA},
                   [PCS_NSGA_PVA] = {PCS_SPLIT_ITERATED, PCS_FORMULA_ALPHA}};
    pcs_method method = settings->method;
    return (pcs_scheme){.splitting = methods[method].splitting,
                        .formula = methods[method].formula,
                        .parameter = method == PCS_MOREAU_JEAN ? settings->theta : settings->rho,
                        .gamma = settings->gamma,
                        .project = settings->project,
                        .acceleration_level = method == PCS_NSGA_PVA && !settings->velocity_level,
                        .tolerance = settings->tolerance,
                        .max_iterations = settings->max_iterations};
}

static void select_modes(pcs_step *step) {
    step->dynamics->methods->select_modes(step->dynamics, &step->interval.end, step->to->q);
}

/* The scale of a contact's velocities. */
static double speed_of(const pcs_step *step, const pcs_candidate *candidate) {
    return v3_sum_abs(v3_load(candidate->before)) + v3_sum_abs(v3_load(candidate->start.carried)) +
           2 * candidate->memory.reach / step->interval.h;
}

static bool was_resting(const pcs_step *step, const pcs_candidate *candidate) {
    const pcs_touch *start = &candidate->start;
    bool exact = start->linear && step->scheme.formula == PCS_FORMULA_THETA;
    double reach = exact ? pcs_drift_factor * start->rounding : candidate->memory.reach;
    return candidate->was_loaded &&
           pcs_contact_persists(start->gap, reach, candidate->before[0], speed_of(step, candidate));
}

pcs_status pcs_step_project(pcs_step *step, pcs_error *error) {
    double moved = 0;
    if (!step->scheme.project || step->dynamics->rows == 0)
        return PCS_OK;
    return pcs_solve_correction(step, 0, false, &moved, error);
}

static pcs_status advance_joined(pcs_step *step, pcs_error *error) {
    double moved = 0;
    PCS_TRY(pcs_candidates_search(step, &step->interval.start,
                                  step->scheme.gamma * step->interval.h, error));
    for (size_t i = 0; i < step->candidate_count; i++) {
        pcs_candidate *candidate = &step->candidates[i];
        candidate->engaged = candidate->near || was_resting(step, candidate);
    }
    select_modes(step);
    PCS_TRY(pcs_solve_jump(step, step->formula.velocity[PCS_NEW], true, &moved, error));
    return pcs_step_project(step, error);
}

/* The impact law applies to the contacts that the position correction left closed. */
static pcs_status correct_and_jump(pcs_step *step, double h, double *moved, pcs_error *error) {
    PCS_TRY(pcs_solve_correction(step, h * h, true, moved, error));
    for (size_t i = 0; i < step->candidate_count; i++) {
        pcs_candidate *candidate = &step->candidates[i];
        candidate->engaged = candidate->memory.multiplier[PCS_POSITION][0] > 0 ||
                             candidate->touch.gap <= candidate->touch.rounding;
    }
    return pcs_solve_jump(step, h, false, moved, error);
}

static pcs_status advance_decoupled(pcs_step *step, pcs_error *error) {
    double moved = 0;
    PCS_TRY(pcs_solve_smooth(step, false, &moved, error));
    select_modes(step);
    return correct_and_jump(step, step->interval.h, &moved, error);
}

/* A contact acts on the smooth motion if it is loaded and does not part. */
static bool choose_smooth_contacts(pcs_step *step, bool may_join) {
    bool changed = false;
    for (size_t i = 0; i < step->candidate_count; i++) {
        pcs_candidate *candidate = &step->candidates[i];
        double impulse = candidate->memory.multiplier[PCS_VELOCITY][0];
        double rebound = -candidate->touch.material->restitution * candidate->before[0];
        double speed = speed_of(step, candidate) + impulse * candidate->mobility;
        bool smooth = impulse > 0 && pcs_contact_persists(0, 0, rebound, speed) &&
                      (may_join || candidate->smooth);
        changed |= smooth != candidate->smooth;
        candidate->smooth = smooth;
    }
    return changed;
}

static pcs_status advance_iterated(pcs_step *step, pcs_error *error) {
    bool acceleration_level = step->scheme.acceleration_level;
    for (size_t i = 0; acceleration_level && i < step->candidate_count; i++)
        step->candidates[i].smooth = was_resting(step, &step->candidates[i]);
    pcs_convergence sweeps =
        pcs_convergence_begin("the sweep over position, velocity and acceleration", 1);
    while (!sweeps.done) {
        double moved = 0;
        PCS_TRY(pcs_solve_smooth(step, acceleration_level, &moved, error));
        if (sweeps.count == 0)
            select_modes(step);
        PCS_TRY(correct_and_jump(step, 0, &moved, error));
        PCS_TRY(pcs_convergence_assess(step, &sweeps, moved, error));
        if (acceleration_level && choose_smooth_contacts(step, sweeps.count <= OPEN_SWEEPS))
            sweeps.done = false;
    }
    return PCS_OK;
}

pcs_status pcs_step_advance(pcs_step *step, const pcs_interval *interval, const pcs_state *from,
                            pcs_state *to, pcs_error *error) {
    pcs_step_begin(step, interval, from, to);
    PCS_TRY(pcs_candidates_recall(step, error));
    switch (step->scheme.splitting) {
    case PCS_SPLIT_JOINED:
        PCS_TRY(advance_joined(step, error));
        break;
    case PCS_SPLIT_DECOUPLED:
        PCS_TRY(advance_decoupled(step, error));
        break;
    case PCS_SPLIT_ITERATED:
        PCS_TRY(advance_iterated(step, error));
        break;
    }
    return pcs_step_finish(step, error);
}

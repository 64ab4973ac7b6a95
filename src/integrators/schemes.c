/* The schemes: each is a formula and an order of the three parts. */
#include "integrators/step.h"

/* After so many sweeps no contact may join the smooth motion, so that the set settles. */
enum { OPEN_SWEEPS = 3 };

/* From a singular pose Newton's method can land on a far solution. It has, if the joints turn by
 * this much [rad] more than twice what their speed foretold. */
static const double largest_leap = 0.1;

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
                        .max_iterations = settings->max_iterations,
                        .accuracy = settings->adapt ? settings->accuracy : 0};
}

/* The scale of a contact's velocities. */
static double speed_of(const pcs_step *step, const pcs_candidate *candidate) {
    const pcs_row *start = &candidate->start;
    vec3 under = pcs_row_side_velocity(start, 0, &step->start_motions[start->near.ends[0]]);
    return v3_sum_abs(candidate->before) + v3_sum_abs(under) +
           2 * candidate->memory.reach / step->interval.h;
}

static bool was_resting(const pcs_step *step, const pcs_candidate *candidate) {
    if (!candidate->was_loaded)
        return false;
    /* Under the theta method only rounding can make a point's gap to a fixed plane drift. */
    const pcs_proximity *near = &candidate->start.near;
    const pcs_end *ends = step->dynamics->contacts->geometry.ends;
    bool exact = step->scheme.formula == PCS_FORMULA_THETA && near->id.kind == PCS_CONTACT_PLANE &&
                 ends[near->ends[0]].kind == PCS_END_GROUND &&
                 ends[near->ends[1]].kind == PCS_END_POINT;
    double reach = exact ? pcs_drift_factor * near->rounding : candidate->memory.reach;
    return pcs_contact_persists(near->gap, reach, candidate->before.x, speed_of(step, candidate));
}

static pcs_status advance_joined(pcs_step *step, pcs_error *error) {
    double moved = 0, lookahead = step->scheme.gamma * step->interval.h;
    PCS_TRY(pcs_candidates_search(step, step->start_motions, lookahead, error));
    for (size_t i = 0; i < step->candidate_count; i++) {
        pcs_candidate *candidate = &step->candidates[i];
        const pcs_proximity *near = &candidate->start.near;
        candidate->engaged = pcs_forecast_rule(near->gap, near->rounding, candidate->before.x,
                                               lookahead, was_resting(step, candidate));
    }
    pcs_step_select_modes(step);
    PCS_TRY(pcs_solve_jump(step, step->formula.velocity[PCS_NEW], true, &moved, error));
    PCS_TRY(pcs_step_project(step, true, error));
    return step->singular ? pcs_jump_restore(step, error) : PCS_OK;
}

static pcs_status correct_and_jump(pcs_step *step, double h, double *moved, pcs_error *error) {
    if (step->singular)
        pcs_step_rank_end(step);
    size_t dofs = step->dynamics->dofs;
    bool guessed = step->from->steady && step->candidate_count + step->dynamics->equations > 0;
    for (size_t i = 0; guessed && i < dofs; i++)
        step->delta[i] = h * h * step->from->trend[dofs + i];
    if (guessed)
        pcs_step_shift(step);
    PCS_TRY(pcs_solve_correction(step, h * h, true, moved, error));
    if (step->candidate_count > 0)
        pcs_candidates_place(step);
    pcs_candidates_update(step);
    for (size_t i = 0; i < step->candidate_count; i++) {
        pcs_candidate *candidate = &step->candidates[i];
        candidate->engaged =
            pcs_correction_rule(candidate->row.near.gap, candidate->row.near.rounding,
                                candidate->memory.multiplier[PCS_POSITION].x);
    }
    for (size_t i = 0; guessed && i < dofs; i++)
        step->to->v[i] += step->jump[i] = h * step->from->trend[2 * dofs + i];
    return pcs_solve_jump(step, h, false, moved, error);
}

static pcs_status advance_decoupled(pcs_step *step, pcs_error *error) {
    double moved = 0;
    PCS_TRY(pcs_solve_smooth(step, false, &moved, error));
    pcs_step_select_modes(step);
    return correct_and_jump(step, step->interval.h, &moved, error);
}

/* A contact acts on the smooth motion if it is loaded and does not part. */
static bool choose_smooth_contacts(pcs_step *step, bool may_join) {
    bool changed = false;
    for (size_t i = 0; i < step->candidate_count; i++) {
        pcs_candidate *candidate = &step->candidates[i];
        double impulse = candidate->memory.multiplier[PCS_VELOCITY].x;
        double rebound = -pcs_restitution_term(candidate->row.material, candidate->before).x;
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
        if (step->singular && sweeps.count > 0)
            pcs_step_rank_start(step);
        PCS_TRY(pcs_solve_smooth(step, acceleration_level, &moved, error));
        if (sweeps.count == 0)
            pcs_step_select_modes(step);
        PCS_TRY(correct_and_jump(step, 0, &moved, error));
        PCS_TRY(pcs_convergence_assess(step, &sweeps, moved, error));
        if (acceleration_level && choose_smooth_contacts(step, sweeps.count <= OPEN_SWEEPS))
            sweeps.done = false;
    }
    return PCS_OK;
}

static pcs_status attempt(pcs_step *step, const pcs_interval *interval, const pcs_state *from,
                          pcs_state *to, pcs_singularity singular, pcs_error *error) {
    static pcs_status (*const arrangements[])(pcs_step *, pcs_error *) = {
        [PCS_SPLIT_JOINED] = advance_joined,
        [PCS_SPLIT_DECOUPLED] = advance_decoupled,
        [PCS_SPLIT_ITERATED] = advance_iterated};
    step->singular = singular;
    pcs_step_begin(step, interval, from, to);
    PCS_TRY(pcs_candidates_recall(step, error));
    double foreseen = singular ? pcs_step_turn(step) : 0;
    PCS_TRY(arrangements[step->scheme.splitting](step, error));
    if (singular && pcs_step_turn(step) > 2 * foreseen + largest_leap)
        return pcs_fail(error, PCS_NOT_CONVERGED,
                        "the mechanism leaps from a singular pose; a smaller step may help");
    return PCS_OK;
}

pcs_status pcs_step_advance(pcs_step *step, const pcs_interval *interval, const pcs_state *from,
                            pcs_state *to, pcs_error *error) {
    pcs_status status = attempt(step, interval, from, to, PCS_REGULAR, error);
    bool singular = pcs_step_may_be_singular(step, status);
    if (singular)
        status = attempt(step, interval, from, to, PCS_PASSING, error);
    /* If that fails too, the earlier message is the one that names the cause. */
    if (singular && (status == PCS_NOT_CONVERGED || status == PCS_SOLVER_FAILED) &&
        attempt(step, interval, from, to, PCS_STAYING, NULL) == PCS_OK)
        status = PCS_OK;
    return status == PCS_OK ? pcs_step_finish(step, error) : status;
}

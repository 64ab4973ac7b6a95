/* The force to try next: hold, probe, correct, or finish the step. */
#include "coupling/motion/motion.h"

#include <string.h>

/* The proximal term of a step's last force, which is never checked, and the most of the others. */
static const double most_shift = 1e-2;

static const double most_surprise = 10; /* see answer_prediction */

/* An error below this fraction of the tolerance is rounding. */
static const double negligible = 1e-5;

/* The proximal term keeps noise from throwing the redundant forces about. It is as large as still
 * removes nearly all of the error, and larger if the mobility has proved untrustworthy. */
static pcs_proximal proximal_for(const pcs_exchange *x, double worst) {
    const pcs_iteration *iteration = &x->to->iteration;
    bool exact = x->to->given != PCS_NONE && iteration->corrections < 2;
    double usual = x->motion->least_mobility * (exact ? 0.01 : 2);
    double least = pcs_max(iteration->caution, pcs_max(usual * iteration->daring, PCS_LEAST_SHIFT));
    double allowed = pcs_max(x->tolerance / 2, exact && x->last ? 0 : 0.01 * worst);
    double first = pcs_min(0.06 * allowed / worst, most_shift);
    first = pcs_max(first, least);
    /* A prediction need not be a motion that the host can make, which wedged contacts would show.
     */
    return (pcs_proximal){first, x->last ? least : first, allowed, worst};
}

/* A host that answers after one of its own iterations still moves when the force is held. */
static void measure_lag(pcs_exchange *x) {
    const pcs_iteration *before = &x->last->iteration;
    if (before->held && before->moved > before->tolerance && x->to->given == PCS_NONE)
        x->to->host.lag =
            pcs_min(1, pcs_max(x->to->iteration.moved / before->moved, x->to->host.lag / 4));
}

static void remember_response(pcs_motion_state *state) {
    for (pcs_interaction *item = state->items; item < state->items + state->count; item++) {
        memcpy(item->seen, item->velocity, sizeof item->seen);
        memcpy(item->seen_force, item->force, sizeof item->seen_force);
        item->has_seen = true;
    }
}

/* The host never reports its answer to the last force, so the expected one is kept. */
static pcs_status polish(pcs_exchange *x, pcs_error *error) {
    PCS_TRY(pcs_motion_correct(x, (pcs_proximal){most_shift, most_shift, 0, INFINITY}, error));
    const pcs_host_formula *scheme = &x->scheme;
    for (pcs_interaction *item = x->to->items; item < x->to->items + x->to->count; item++) {
        for (size_t k = 0; k < item->known_axes; k++) {
            double change = (item->velocity[k] - item->seen[k]) * scheme->response / scheme->span;
            item->unreported[k] = pcs_trace_advance(scheme, &item->unreported_before[k],
                                                    scheme->travel * change, change);
        }
    }
    return PCS_OK;
}

static bool is_probing(const pcs_motion_state *state) {
    for (size_t i = 0; i < state->count; i++)
        if (state->items[i].group > 0 || v3_sum_abs(v3_load(state->items[i].probed)) > 0)
            return true;
    return false;
}

static pcs_status judge(pcs_exchange *x, double *worst, pcs_error *error) {
    if (!pcs_motion_gather_mobility(x))
        return pcs_out_of_memory(error);
    *worst = pcs_motion_judge(x);
    x->to->iteration.tolerance = x->tolerance;
    x->to->speed = x->speed;
    if (!isfinite(*worst + x->tolerance + x->to->iteration.moved))
        return pcs_motion_too_large(error);
    return PCS_OK;
}

/* How far the response may be from the host's final answer to the same force [m/s]. */
static double lack_of(const pcs_motion_state *state) {
    return state->iteration.moved * state->host.lag / pcs_max(1 - state->host.lag, 0.1);
}

/* The last correction did not lower the error, and its proximal term is not the reason. */
static bool has_misled(const pcs_iteration *iteration, double worst) {
    return worst > iteration->error && worst >= 2 * iteration->restraint;
}

/* Caution cannot reach a solution that sliding friction makes unstable; only a true mobility can.
 * So when it has not helped, what was learned is dropped. */
static pcs_status improve(pcs_exchange *x, double worst, pcs_error *error) {
    pcs_iteration *iteration = &x->to->iteration;
    iteration->corrections++;
    if (has_misled(iteration, worst))
        iteration->caution = pcs_max(5 * iteration->shift, 1e-3);
    else if (worst < 2 * iteration->restraint) {
        /* The term itself is what is left, as when a light body bears a heavy one. */
        iteration->daring /= iteration->caution < iteration->shift ? 10 : 1;
        iteration->caution /= 4;
    }
    if (iteration->caution > 1) {
        iteration->caution = 0;
        if (!pcs_motion_forget(x))
            return pcs_out_of_memory(error);
    }
    if (pcs_motion_probe(x)) {
        iteration->error = INFINITY;
        iteration->restraint = 0;
        return PCS_OK;
    }
    iteration->error = worst;
    return pcs_motion_correct_unjammed(x, proximal_for(x, worst), error);
}

/* The force is held until the response is good enough, first to learn from and then to act on. */
static pcs_status answer_response(pcs_exchange *x, pcs_error *error) {
    pcs_motion_state *state = x->to;
    pcs_iteration *iteration = &state->iteration;
    bool was_held = iteration->held;
    measure_lag(x);
    double lack = lack_of(state), worst;
    iteration->travel = iteration->moved + (was_held ? iteration->travel : 0);
    iteration->held = lack > pcs_max(0.01 * iteration->travel, 0.1 * iteration->tolerance);
    if (iteration->held)
        return PCS_OK;
    if (!pcs_motion_learn(x))
        return pcs_out_of_memory(error);
    PCS_TRY(judge(x, &worst, error));
    remember_response(state);
    iteration->noise = lack;
    bool probing = is_probing(state);
    /* An error that grows may mean that the lag has, and holding the force measures it. */
    bool grew = !was_held && has_misled(iteration, worst) && state->given == PCS_NONE;
    double usable = pcs_max(x->tolerance, iteration->opening ? 0 : worst / 2);
    iteration->held = !probing && (lack > usable || grew);
    if (iteration->held)
        return PCS_OK;
    iteration->opening = false;
    bool is_noise = iteration->wedged && worst <= pcs_min(x->noise, 2 * iteration->restraint);
    if (probing || (worst > x->tolerance && !is_noise))
        return improve(x, worst, error);
    bool lowered;
    PCS_TRY(pcs_motion_make_passive(x, proximal_for(x, x->speed), &lowered, error));
    if (lowered) {
        iteration->corrections++;
        iteration->error = INFINITY;
        return PCS_OK;
    }
    iteration->converged = true;
    if (worst <= negligible * x->tolerance || worst > x->tolerance)
        return PCS_OK;
    return polish(x, error);
}

static pcs_status give_up(const pcs_exchange *x, pcs_error *error) {
    static const char noisy[] = "if the host's answers are that noisy, as an adaptive integrator's "
                                "can be, tighten its tolerances or raise host.tolerance";
    static const char wrong[] = "check that the host applies each force to that point and that the "
                                "point can yield, or shorten the step";
    const pcs_motion_state *state = x->to;
    const pcs_interaction *worst = NULL;
    for (size_t i = 0; i < state->count; i++)
        if (!worst || state->items[i].error > worst->error)
            worst = &state->items[i];
    unsigned exchanges = state->iteration.exchanges;
    if (!worst || state->host.lag > 0.5 || lack_of(state) > worst->error)
        return pcs_fail(error, PCS_NOT_CONVERGED,
                        "no convergence in %u exchanges: the host's own iteration does not settle "
                        "while the force is held (it last moved by %.3g m/s); check that the host "
                        "converges without contact, or shorten the step",
                        exchanges, state->iteration.moved);
    return pcs_fail(error, PCS_NOT_CONVERGED,
                    "no convergence in %u exchanges: the law at node \"%s\" is off by %.3g m/s, "
                    "and %.3g m/s is allowed; %s",
                    exchanges, x->motion->model->nodes[worst->id.a].name, worst->error,
                    x->tolerance, worst->error < 1e-4 ? noisy : wrong);
}

/* The last step's forces are no guess if they would now do far more than they did. That happens
 * when they must pass closely by the centre of a body of little inertia, and it has turned. */
static pcs_status answer_prediction(pcs_exchange *x, pcs_error *error) {
    double worst;
    PCS_TRY(judge(x, &worst, error));
    if (x->from->speed > 0 &&
        x->speed > most_surprise * x->from->speed * x->scheme.h / x->from->h) {
        for (size_t i = 0; i < x->to->count; i++)
            if (x->to->items[i].kind != PCS_INERTIA)
                v3_store(x->to->items[i].force, (vec3){0});
        return PCS_OK;
    }
    if (x->to->iteration.opening || worst <= negligible * x->tolerance)
        return PCS_OK;
    return pcs_motion_correct_unjammed(x, proximal_for(x, worst), error);
}

pcs_status pcs_motion_choose_force(pcs_exchange *x, pcs_error *error) {
    const pcs_iteration *iteration = &x->to->iteration;
    x->tolerance = iteration->tolerance;
    PCS_TRY(pcs_motion_survey(x, error));
    if (!x->last)
        return answer_prediction(x, error);
    PCS_TRY(answer_response(x, error));
    if (iteration->converged)
        return pcs_motion_check_formula(x, error);
    if (iteration->exchanges >= x->motion->model->host.max_iterations)
        return give_up(x, error);
    return PCS_OK;
}

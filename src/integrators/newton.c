/* When an iteration has converged, and when it needs a new matrix. */
#include "integrators/step.h"

#include <float.h>
#include <string.h>

/* A change that has stopped shrinking is rounding if it is within this factor of the goal. */
static const double stall_allowance = 1e3;

/* Contacts keep their geometry across a move smaller than this [m or rad]. */
static const double negligible_move = 1e-9;

double pcs_largest(const double *x, size_t count) {
    double largest = 0, sum = 0;
    for (size_t i = 0; i < count; i++) {
        largest = pcs_max(fabs(x[i]), largest);
        sum += x[i];
    }
    return isfinite(sum) ? largest : INFINITY;
}

double pcs_step_resolution(const pcs_step *step) {
    const pcs_dynamics *dynamics = step->dynamics;
    double h = step->interval.h;
    double speed = pcs_largest(step->to->v, dynamics->dofs) +
                   h * pcs_largest(step->acceleration, dynamics->dofs);
    double rounding = 4 * DBL_EPSILON * pcs_largest(step->to->q, dynamics->positions) / h;
    return step->scheme.tolerance * speed + rounding;
}

static const char *restless_item(const pcs_step *step) {
    size_t worst = 0;
    for (size_t i = 0; i < step->dynamics->dofs && isfinite(step->delta[worst]); i++)
        if (!(fabs(step->delta[i]) <= fabs(step->delta[worst])))
            worst = i;
    return step->dynamics->methods->name_of(step->dynamics, worst);
}

pcs_status pcs_convergence_assess(const pcs_step *step, pcs_convergence *newton, double change,
                                  pcs_error *error) {
    double resolution = pcs_step_resolution(step);
    if (!isfinite(change) || !isfinite(resolution))
        return pcs_fail(error, PCS_NOT_CONVERGED, "%s of \"%s\" is no longer finite", newton->task,
                        restless_item(step));
    bool later = newton->count++ > 0;
    bool stalled = later && change > 0.9 * newton->last && change <= stall_allowance * resolution;
    newton->done = change <= resolution || stalled;
    newton->refresh = (later && change > 0.02 * newton->last) || step->dynamics->soft_count > 0;
    newton->cycling = newton->count > 3 && change > 0.5 * newton->last;
    newton->first = later ? newton->first : change;
    newton->last = change;
    if (!newton->done && newton->count >= step->scheme.max_iterations)
        return pcs_fail(error, PCS_NOT_CONVERGED,
                        "%s did not converge in %u iterations: \"%s\" still changes by %.3g m/s or "
                        "rad/s; a smaller step may help",
                        newton->task, newton->count, restless_item(step), change);
    return PCS_OK;
}

pcs_status pcs_convergence_judge(pcs_step *step, pcs_convergence *newton, pcs_error *error) {
    size_t dofs = step->dynamics->dofs;
    double change = newton->unit * pcs_largest(step->delta, dofs), last = newton->last;
    PCS_TRY(pcs_convergence_assess(step, newton, change, error));
    if (newton->done)
        return PCS_OK;
    if (change * step->interval.h > negligible_move && pcs_candidates_engaged(step))
        newton->refresh = true;

    /* Across a kink of a force law Newton's method can cycle. Halving brings it to the kink. */
    double agreement = 0;
    for (size_t i = 0; newton->cycling && i < dofs; i++)
        agreement += step->delta[i] * step->last_delta[i];
    if (agreement < 0 && !pcs_candidates_engaged(step)) {
        newton->last = 0.5 * last;
        for (size_t i = 0; i < dofs + step->dynamics->rows; i++)
            step->delta[i] *= newton->last / change;
    }
    memcpy(step->last_delta, step->delta, dofs * sizeof *step->delta);
    return PCS_OK;
}

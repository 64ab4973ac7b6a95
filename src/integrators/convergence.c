/* When an iteration has converged, and when it needs a new matrix. */
#include "integrators/step.h"

#include <float.h>

/* Ratios of a change to the one before. Above the first an iteration has stalled, and above the
 * second, once it has had time to find its contacts, it is cycling. What is left after a change is
 * taken to be at least the third, since two changes tell the contraction only roughly. */
static const double stalled_ratio = 0.9, cycling_ratio = 0.5, least_ratio = 1e-3;
enum { SETTLING_ITERATIONS = 3 };

/* Contacts keep their Delassus operator across a move smaller than this [rad, or m]. It costs
 * iterations, not accuracy. */
static const double negligible_move = 1e-4;

/* A change of the multipliers below this share of them is no sign of trouble. */
static const double negligible_stress = 1e-3;

PCS_WIDE double pcs_step_speed(const pcs_step *step) {
    size_t dofs = step->dynamics->dofs;
    return pcs_largest(step->to->v, dofs) +
           step->interval.h * pcs_largest(step->acceleration, dofs);
}

PCS_WIDE double pcs_step_resolution(const pcs_step *step) {
    double size = pcs_largest(step->to->q, step->dynamics->positions);
    return step->scheme.tolerance * pcs_step_speed(step) +
           (4 * DBL_EPSILON * size + pcs_least_gap) / step->interval.h;
}

static const char *restless_item(const pcs_step *step) {
    size_t worst = 0;
    for (size_t i = 0; i < step->dynamics->dofs && isfinite(step->delta[worst]); i++)
        if (!(fabs(step->delta[i]) <= fabs(step->delta[worst])))
            worst = i;
    return step->dynamics->methods->name_of(step->dynamics, worst);
}

/* A joined step's matrix has the gradient in place of the impulses' direction. Near a singular pose
 * the multipliers can then run away in a stress that hardly moves anything, but spoils the history.
 */
static bool stress_is_unsettled(const pcs_step *step, pcs_convergence *progress) {
    if (step->scheme.splitting != PCS_SPLIT_JOINED || !pcs_matrix_has_loops(step->matrix))
        return false;
    size_t count = step->dynamics->equations;
    double last = progress->stress;
    progress->stress = pcs_largest(step->delta + step->dynamics->dofs, count);
    return progress->count > 1 && progress->stress > cycling_ratio * last &&
           progress->stress >
               negligible_stress * pcs_largest(step->multiplier[PCS_VELOCITY], count);
}

pcs_status pcs_convergence_assess(const pcs_step *step, pcs_convergence *progress, double change,
                                  pcs_error *error) {
    double resolution = pcs_step_resolution(step);
    if (!isfinite(change) || !isfinite(resolution))
        return pcs_fail(error, PCS_NOT_CONVERGED, "%s of \"%s\" is no longer finite",
                        progress->task, restless_item(step));
    const pcs_contacts *contacts = step->dynamics->contacts;
    bool later = progress->count++ > 0;
    double ratio = later ? change / progress->last : 0;
    /* nsga-pva is to meet its constraints at three levels, to rounding. */
    bool extrapolates =
        later && ratio < cycling_ratio && step->scheme.splitting != PCS_SPLIT_ITERATED;
    double left = extrapolates ? change * pcs_max(ratio / (1 - ratio), least_ratio) : change;
    progress->done =
        left <= resolution || (ratio > stalled_ratio && change <= pcs_stall_allowance * resolution);
    progress->refresh = ratio > pcs_slow_contraction || (contacts && contacts->soft_count > 0);
    progress->cycling = progress->count > SETTLING_ITERATIONS && ratio > cycling_ratio;
    progress->first = later ? progress->first : change;
    progress->last = change;
    bool stuck = stress_is_unsettled(step, progress) || (!progress->done && ratio > cycling_ratio);
    if (stuck && !step->singular && pcs_step_is_nearly_singular(step))
        return pcs_fail(error, PCS_NOT_CONVERGED, "%s is too near a singular pose", progress->task);
    if (!progress->done && progress->count >= step->scheme.max_iterations)
        return pcs_fail(error, PCS_NOT_CONVERGED,
                        "%s did not converge in %u iterations: \"%s\" still changes by %.3g m/s or "
                        "rad/s",
                        progress->task, progress->count, restless_item(step), change);
    return PCS_OK;
}

pcs_status pcs_convergence_judge(pcs_step *step, pcs_convergence *progress, pcs_error *error) {
    size_t dofs = step->dynamics->dofs;
    double change = progress->unit * pcs_largest(step->delta, dofs), last = progress->last;
    PCS_TRY(pcs_convergence_assess(step, progress, change, error));
    if (progress->done)
        return PCS_OK;
    if (change * step->interval.h > negligible_move && step->engaged_count > 0)
        progress->refresh = true;

    /* Across a kink of a force law Newton's method can cycle. Halving brings it to the kink. */
    double agreement = 0;
    for (size_t i = 0; progress->cycling && i < dofs; i++)
        agreement += step->delta[i] * step->last_delta[i];
    if (agreement < 0 && step->engaged_count == 0) {
        progress->last = 0.5 * last;
        for (size_t i = 0; i < pcs_step_order(step); i++)
            step->delta[i] *= progress->last / change;
    }
    memcpy(step->last_delta, step->delta, dofs * sizeof *step->delta);
    return PCS_OK;
}

/* The velocity jump: M W = weight (change of the smooth forces) + D' Lambda + H' P, such that the
 * constraints hold at velocity level, and Newton's and Coulomb's laws at the engaged contacts. */
#include "integrators/step.h"

#include <string.h>

/* A constraint whose rate is this many resolutions off after convergence cannot be met. */
static const double largest_error = 1e5;

static double rate_of_row(const pcs_step *step, size_t row) {
    return pcs_row_times(step->dynamics, step->rows.gradient, row, step->to->v) +
           step->rows.rate[row];
}

void pcs_jump_residual(pcs_step *step, double weight, bool joined) {
    pcs_dynamics *dynamics = step->dynamics;
    /* When the jump carries the whole constraint force, its direction must be the step's mean. */
    pcs_step_evaluate_rows(step, joined ? step->formula.end_weight : 1);
    pcs_step_imbalance(step, weight);
    pcs_rows_apply(dynamics, step->direction, step->multiplier[PCS_VELOCITY], step->delta);
    dynamics->methods->add_momentum(dynamics, step->to->q, -1, step->jump, step->delta);
    pcs_candidates_discount(step, step->formula.velocity);
    for (size_t row = 0; row < dynamics->rows; row++)
        step->delta[dynamics->dofs + row] = -rate_of_row(step, row);
}

pcs_matrix_weights pcs_jump_weights(const pcs_step *step, double weight, bool joined) {
    if (!joined)
        return (pcs_matrix_weights){.mass = 1, .damping = weight};
    return (pcs_matrix_weights){1, weight, step->formula.position[PCS_NEW],
                                step->formula.end_weight * step->jump_travel,
                                step->multiplier[PCS_VELOCITY]};
}

/* Newton's law applies to u + e u0. */
static void set_offsets(pcs_step *step) {
    for (size_t i = 0; i < step->candidate_count; i++) {
        pcs_candidate *candidate = &step->candidates[i];
        const pcs_touch *touch = &candidate->touch;
        const double *before = candidate->before;
        vec3 sliding = pcs_touch_to_world(&candidate->start, (double[3]){0, before[1], before[2]});
        pcs_touch_velocity(touch, step->to->v, candidate->offset);
        candidate->offset[0] += touch->material->restitution * before[0];
        for (size_t axis = 1; axis < 3; axis++)
            candidate->offset[axis] +=
                touch->material->tangential_restitution * v3_dot(touch->axes[axis], sliding);
    }
}

static void update_multipliers(pcs_step *step) {
    for (size_t row = 0; row < step->dynamics->rows; row++)
        step->multiplier[PCS_VELOCITY][row] += step->delta[step->dynamics->dofs + row];
}

void pcs_jump_update_joined(pcs_step *step, double *impulse) {
    pcs_dynamics *dynamics = step->dynamics;
    update_multipliers(step);
    pcs_rows_apply(dynamics, step->direction, step->multiplier[PCS_VELOCITY], impulse);
    dynamics->methods->divide_by_mass(dynamics, step->to->q, impulse);
    /* The impulses make the jump, and the rest of the change of velocity is smooth. */
    for (size_t i = 0; i < dynamics->dofs; i++) {
        step->acceleration[i] +=
            (step->delta[i] - (impulse[i] - step->jump[i])) / step->formula.velocity[PCS_NEW];
        step->jump[i] = impulse[i];
    }
}

/* H' P, in step->spare. */
static double *contact_impulses(pcs_step *step) {
    memset(step->spare, 0, (step->dynamics->dofs + step->dynamics->rows) * sizeof *step->spare);
    for (size_t i = 0; i < step->candidate_count; i++)
        pcs_touch_apply(&step->candidates[i].touch, 1,
                        step->candidates[i].memory.multiplier[PCS_VELOCITY], step->spare);
    return step->spare;
}

/* Redundant contacts with friction can have several solutions, each of which shifts the geometry in
 * favour of another. Each meets all the laws, at the configuration of the iterate before it. The
 * present one is kept if what it leaves out of balance is far less than the way to the next. */
static bool only_trades_solutions(pcs_step *step, const pcs_convergence *newton) {
    if (!newton->cycling || !pcs_candidates_engaged(step))
        return false;
    double *imbalance = contact_impulses(step);
    pcs_matrix_solve(step->matrix, imbalance, 1);
    for (size_t i = 0; i < step->dynamics->dofs; i++)
        imbalance[i] += step->delta[i];
    return pcs_largest(imbalance, step->dynamics->dofs) <= 0.02 * newton->last;
}

static void update(pcs_step *step, bool joined) {
    if (joined) {
        pcs_jump_update_joined(step, contact_impulses(step));
    } else {
        update_multipliers(step);
        for (size_t i = 0; i < step->dynamics->dofs; i++)
            step->jump[i] += step->delta[i];
    }
    pcs_step_place(step);
}

pcs_status pcs_solve_jump(pcs_step *step, double weight, bool joined, double *moved,
                          pcs_error *error) {
    if (!joined && step->dynamics->rows == 0 && step->candidate_count == 0)
        return PCS_OK;
    pcs_matrix_weights weights = pcs_jump_weights(step, weight, joined);
    pcs_convergence newton = pcs_convergence_begin("the velocity", 1);
    while (!newton.done) {
        /* Unless the jump moves the system, the geometry is final. */
        bool refresh = newton.count == 0 || (newton.refresh && (joined || weight != 0));
        if (refresh)
            pcs_candidates_update(step);
        pcs_jump_residual(step, weight, joined);
        if (refresh)
            PCS_TRY(pcs_step_factor(step, &weights, error));
        pcs_matrix_solve(step->matrix, step->delta, 1);
        if (only_trades_solutions(step, &newton))
            return PCS_OK;
        set_offsets(step);
        PCS_TRY(pcs_candidates_solve(step, PCS_VELOCITY, refresh, error));
        PCS_TRY(pcs_convergence_judge(step, &newton, error));
        update(step, joined);
    }
    *moved = pcs_max(*moved, newton.first);
    for (size_t row = 0; row < step->dynamics->rows; row++)
        step->spare[row] = rate_of_row(step, row);
    return pcs_rows_check(step, step->spare, largest_error * pcs_step_resolution(step),
                          "m/s or rad/s", error);
}

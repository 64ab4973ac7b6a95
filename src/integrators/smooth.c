/* The smooth motion: M a = f + G' lambda, with the constraints that do not switch, at velocity or
 * acceleration level. At acceleration level, closed contacts give a normal force too. */
#include "integrators/step.h"

static void row_residuals(pcs_step *step, bool acceleration_level) {
    const pcs_dynamics *dynamics = step->dynamics;
    const pcs_constraints *rows = &step->rows;
    for (size_t row = 0; row < dynamics->rows; row++) {
        double *residual = step->delta + dynamics->dofs + row;
        if (dynamics->row_info[row].mode != PCS_NONE)
            step->row_use[row] = PCS_ROW_OFF;
        else if (acceleration_level)
            *residual = -pcs_row_times(dynamics, rows->gradient, row, step->acceleration) -
                        rows->curvature[row];
        else
            *residual =
                (pcs_row_times(dynamics, rows->gradient, row, step->jump) -
                 pcs_row_times(dynamics, rows->gradient, row, step->to->v) - rows->rate[row]) /
                step->formula.velocity[PCS_NEW];
    }
}

/* The gap's acceleration, with its curvature taken from the change of geometry over the step. */
static void engage_contacts(pcs_step *step) {
    for (size_t i = 0; i < step->candidate_count; i++) {
        pcs_candidate *candidate = &step->candidates[i];
        const pcs_touch *touch = &candidate->touch;
        double before[3], after[3];
        pcs_touch_velocity(&candidate->start, step->to->v, before);
        pcs_touch_velocity(touch, step->to->v, after);
        double normal = pcs_span_dot(&touch->span, touch->jacobian[0], step->acceleration) +
                        (after[0] - before[0]) / step->interval.h;
        v3_store(candidate->offset, (vec3){.x = normal});
        candidate->engaged = candidate->smooth;
    }
}

pcs_status pcs_solve_smooth(pcs_step *step, bool acceleration_level, double *moved,
                            pcs_error *error) {
    size_t dofs = step->dynamics->dofs;
    double *multiplier = step->multiplier[PCS_ACCELERATION];
    double position_gain = step->formula.position[PCS_NEW];
    pcs_matrix_weights weights = {1, step->formula.velocity[PCS_NEW], position_gain, position_gain,
                                  multiplier};
    pcs_convergence newton = pcs_convergence_begin("the smooth motion", step->interval.h);
    while (!newton.done) {
        pcs_step_evaluate_rows(step, 1);
        pcs_step_imbalance(step, 1);
        row_residuals(step, acceleration_level);
        if (newton.refresh) {
            pcs_candidates_update(step);
            PCS_TRY(pcs_step_factor(step, &weights, error));
        }
        pcs_matrix_solve(step->matrix, step->delta, 1);
        engage_contacts(step);
        PCS_TRY(pcs_candidates_solve(step, PCS_ACCELERATION, newton.refresh, error));
        PCS_TRY(pcs_convergence_judge(step, &newton, error));

        for (size_t i = 0; i < dofs; i++)
            step->acceleration[i] += step->delta[i];
        for (size_t row = 0; row < step->dynamics->rows; row++)
            multiplier[row] += step->delta[dofs + row];
        pcs_step_place(step);
    }
    *moved = pcs_max(*moved, newton.first);
    return PCS_OK;
}

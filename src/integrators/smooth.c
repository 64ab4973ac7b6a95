/* The smooth motion: M a = f + G' lambda, with the constraints that do not switch, at velocity or
 * acceleration level. At acceleration level, closed contacts give a normal force too. */
#include "integrators/step.h"

static void constraint_residuals(pcs_step *step, bool acceleration_level) {
    const pcs_dynamics *dynamics = step->dynamics;
    const pcs_equations *equations = &step->equations;
    double *residual = step->delta + dynamics->dofs, *motion = step->spare;
    double scale = acceleration_level ? -1 : -1 / step->formula.velocity[PCS_NEW];
    for (size_t i = 0; i < dynamics->dofs; i++)
        motion[i] = acceleration_level ? step->acceleration[i] : step->to->v[i] - step->jump[i];
    for (size_t e = 0; e < dynamics->equations; e++)
        residual[e] = scale * (acceleration_level ? step->curvature : equations->rate)[e];
    pcs_equations_times(dynamics, equations->gradient, scale, motion, residual);
    for (size_t i = 0; i < dynamics->constraint_count; i++)
        if (dynamics->constraints[i].mode != PCS_NONE)
            step->use[i] = PCS_CONSTRAINT_OFF;
}

/* The gap's acceleration, with its curvature taken from the change of geometry over the step. */
static void engage_contacts(pcs_step *step) {
    const pcs_contacts *contacts = step->dynamics->contacts;
    pcs_candidates_place(step);
    pcs_candidates_update(step);
    for (size_t i = 0; i < step->candidate_count; i++) {
        pcs_candidate *candidate = &step->candidates[i];
        pcs_jacobian first, last;
        pcs_contacts_jacobian(contacts, step->start_motions, &candidate->start, &first);
        pcs_contacts_jacobian(contacts, step->motions, &candidate->row, &last);
        double before = candidate->before.x + pcs_jacobian_times(&first, step->to->v).x -
                        pcs_jacobian_times(&first, step->from->v).x;
        double after = pcs_row_velocity(&candidate->row, step->motions).x;
        candidate->offset = (vec3){.x = pcs_jacobian_times(&last, step->acceleration).x +
                                        (after - before) / step->interval.h};
        candidate->engaged = candidate->smooth;
    }
}

pcs_matrix_weights pcs_smooth_weights(const pcs_step *step) {
    double position_gain = step->formula.position[PCS_NEW];
    return (pcs_matrix_weights){1, step->formula.velocity[PCS_NEW], position_gain, position_gain,
                                .multiplier = step->multiplier[PCS_ACCELERATION]};
}

pcs_status pcs_solve_smooth(pcs_step *step, bool acceleration_level, double *moved,
                            pcs_error *error) {
    pcs_matrix_weights weights = pcs_smooth_weights(step);
    pcs_convergence progress = pcs_convergence_begin("the smooth motion", step->interval.h);
    step->engaged_count = 0;
    while (!progress.done) {
        step->equations.curvature = acceleration_level ? step->curvature : NULL;
        pcs_step_evaluate(step);
        step->equations.curvature = NULL;
        pcs_step_imbalance(step, 1, PCS_ACCELERATION);
        constraint_residuals(step, acceleration_level);
        if (acceleration_level)
            engage_contacts(step);
        if (progress.refresh)
            PCS_TRY(pcs_step_factor(step, &weights, error));
        if (progress.refresh && acceleration_level)
            PCS_TRY(pcs_impulses_pose(step, PCS_ACCELERATION, error));
        PCS_TRY(pcs_impulses_solve(step, PCS_ACCELERATION, error));
        PCS_TRY(pcs_convergence_judge(step, &progress, error));

        for (size_t i = 0; i < step->dynamics->dofs; i++)
            step->acceleration[i] += step->delta[i];
        pcs_step_add_multipliers(step, PCS_ACCELERATION);
        pcs_step_place(step);
    }
    *moved = pcs_max(*moved, progress.first);
    return PCS_OK;
}

/* The position correction: M U = weight (change of the smooth forces) + D' nu + H' nu_c, such that
 * the constraints hold, no gap is negative, and Coulomb's law holds for the step's slip. */
#include "integrators/step.h"

/* A constraint that is further off than this after convergence cannot be met [m or rad]. */
static const double largest_error = 1e-7;

static pcs_status engage_contacts(pcs_step *step, bool *grew, pcs_error *error) {
    pcs_dynamics *dynamics = step->dynamics;
    size_t count = step->candidate_count;
    PCS_TRY(pcs_candidates_search(step, &step->interval.end, 0, error));
    *grew = step->candidate_count > count;
    pcs_candidates_update(step);
    for (size_t i = 0; i < step->candidate_count; i++) {
        pcs_candidate *candidate = &step->candidates[i];
        candidate->engaged = true;
        candidate->offset[0] = candidate->touch.gap;
        dynamics->methods->slip(dynamics, &step->interval.start, &step->interval.end,
                                &candidate->touch, candidate->offset + 1);
    }
    return PCS_OK;
}

static void correction_residual(pcs_step *step, double weight) {
    pcs_dynamics *dynamics = step->dynamics;
    pcs_step_evaluate_rows(step, 1);
    pcs_step_imbalance(step, weight);
    pcs_rows_apply(dynamics, step->direction, step->multiplier[PCS_POSITION], step->delta);
    dynamics->methods->add_momentum(dynamics, step->to->q, -1, step->shift, step->delta);
    pcs_candidates_discount(step, step->formula.position);
    for (size_t row = 0; row < dynamics->rows; row++)
        step->delta[dynamics->dofs + row] = -step->rows.value[row];
}

pcs_status pcs_solve_correction(pcs_step *step, double weight, bool with_contacts, double *moved,
                                pcs_error *error) {
    size_t dofs = step->dynamics->dofs, rows = step->dynamics->rows;
    pcs_matrix_weights weights = {.mass = 1, .stiffness = weight};
    pcs_convergence newton = pcs_convergence_begin("the position correction", 1 / step->interval.h);
    while (!newton.done) {
        bool grew = false;
        if (with_contacts)
            PCS_TRY(engage_contacts(step, &grew, error));
        if (rows == 0 && step->candidate_count == 0)
            return PCS_OK;
        /* Redundant contacts with friction can have several solutions, which the iteration may
         * go round. Friction here only keeps stuck contacts from creeping, so it can be held. */
        step->friction_frozen |= with_contacts && newton.cycling;
        correction_residual(step, weight);
        pcs_candidates_hold_friction(step, PCS_POSITION);
        if (newton.refresh)
            PCS_TRY(pcs_step_factor(step, &weights, error));
        pcs_matrix_solve(step->matrix, step->delta, 1);
        if (with_contacts)
            PCS_TRY(pcs_candidates_solve(step, PCS_POSITION, newton.refresh || grew, error));
        PCS_TRY(pcs_convergence_judge(step, &newton, error));

        for (size_t i = 0; i < dofs; i++)
            step->shift[i] += step->delta[i];
        for (size_t row = 0; row < rows; row++)
            step->multiplier[PCS_POSITION][row] += step->delta[dofs + row];
        pcs_step_place(step);
    }
    *moved = pcs_max(*moved, newton.first);
    return pcs_rows_check(step, step->rows.value, largest_error, "m or rad", error);
}

/* The bilateral constraints within a step. */
#include "integrators/step.h"

#include <string.h>

double pcs_row_times(const pcs_dynamics *dynamics, const double *gradient, size_t row,
                     const double *x) {
    double sum = 0;
    for (size_t k = dynamics->row_start[row]; k < dynamics->row_start[row + 1]; k++)
        sum += gradient[k] * x[dynamics->row_dof[k]];
    return sum;
}

void pcs_rows_apply(const pcs_dynamics *dynamics, const double *gradient, const double *multiplier,
                    double *x) {
    for (size_t row = 0; row < dynamics->rows; row++)
        for (size_t k = dynamics->row_start[row]; k < dynamics->row_start[row + 1]; k++)
            x[dynamics->row_dof[k]] += gradient[k] * multiplier[row];
}

/* sqrt(G inverse(M) G') for one row. */
static double row_size(pcs_step *step, const double *gradient, size_t row) {
    pcs_dynamics *dynamics = step->dynamics;
    memset(step->spare, 0, dynamics->dofs * sizeof *step->spare);
    for (size_t k = dynamics->row_start[row]; k < dynamics->row_start[row + 1]; k++)
        step->spare[dynamics->row_dof[k]] = gradient[k];
    dynamics->methods->divide_by_mass(dynamics, step->to->q, step->spare);
    return sqrt(pcs_row_times(dynamics, gradient, row, step->spare));
}

void pcs_step_evaluate_rows(pcs_step *step, double end_weight) {
    pcs_dynamics *dynamics = step->dynamics;
    const double *before = step->start_rows.gradient, *after = step->rows.gradient;
    dynamics->methods->constraints(dynamics, &step->interval.end, &step->rows);
    for (size_t row = 0; row < dynamics->rows; row++) {
        const pcs_row_info *info = &dynamics->row_info[row];
        double weight = end_weight, start_weight = 1 - end_weight;
        bool switched =
            info->mode != PCS_NONE && step->to->q[info->mode] != step->from->q[info->mode];
        step->row_use[row] = switched ? PCS_ROW_OBLIQUE : PCS_ROW_NORMAL;
        if (switched) {
            /* Patil and Bruls, equation 45, scaled to the size of the new gradient. */
            double size = row_size(step, before, row);
            weight = info->gradient;
            start_weight = size > 0 ? (1 - weight) * row_size(step, after, row) / size : 0;
        }
        for (size_t k = dynamics->row_start[row]; k < dynamics->row_start[row + 1]; k++)
            step->direction[k] = weight * after[k] + start_weight * before[k];
    }
}

size_t pcs_worst_row(const pcs_dynamics *dynamics, const double *values) {
    size_t worst = 0;
    for (size_t row = 1; row < dynamics->rows; row++)
        if (fabs(values[row]) > fabs(values[worst]))
            worst = row;
    return worst;
}

pcs_status pcs_rows_check(const pcs_step *step, const double *residual, double limit,
                          const char *unit, pcs_error *error) {
    if (step->dynamics->rows == 0)
        return PCS_OK;
    size_t row = pcs_worst_row(step->dynamics, residual);
    if (fabs(residual[row]) <= limit)
        return PCS_OK;
    char label[PCS_LABEL_SIZE];
    return pcs_fail(error, PCS_NOT_CONVERGED,
                    "%s stays off by %.3g %s: the constraints contradict one another, or the "
                    "mechanism has locked",
                    pcs_row_label(&step->dynamics->row_info[row], label), fabs(residual[row]),
                    unit);
}

const char *pcs_row_label(const pcs_row_info *info, char label[PCS_LABEL_SIZE]) {
    if (info->line > 0)
        snprintf(label, PCS_LABEL_SIZE, "%s \"%.100s\" (line %u)", info->kind, info->name,
                 info->line);
    else
        snprintf(label, PCS_LABEL_SIZE, "%s %s", info->kind, info->name);
    return label;
}

#include "contact/law.h"

static double largest_magnitude(vec3 a) {
    return pcs_max(fabs(a.x), pcs_max(fabs(a.y), fabs(a.z)));
}

const double *pcs_diagonal_block(const pcs_contact_problem *problem, size_t contact) {
    for (size_t k = problem->row_start[contact]; k < problem->row_start[contact + 1]; k++)
        if (problem->column[k] == contact)
            return problem->blocks + 9 * k;
    return NULL;
}

double pcs_residual(const pcs_island *island, const double *impulse, double *velocity) {
    const pcs_contact_problem *problem = &island->problem;
    double worst = 0, sum = 0;
    for (size_t i = 0; i < problem->count; i++) {
        vec3 u = pcs_contact_velocity(problem, i, impulse);
        vec3 p = v3_scale(island->mobility[i], v3_load(impulse + 3 * i));
        vec3 error = pcs_law_error(island->cone, problem->friction[i], p, u);
        v3_store(velocity + 3 * i, u);
        worst = pcs_max(worst, largest_magnitude(error));
        sum += v3_sum_abs(u) + v3_sum_abs(p) + v3_sum_abs(error);
    }
    if (!isfinite(sum))
        return INFINITY;
    return worst > 0 ? worst / island->speed : 0;
}

double pcs_residual_floor(const pcs_island *island, const double *impulse) {
    double largest = 0;
    for (size_t i = 0; i < island->problem.count; i++)
        largest =
            pcs_max(largest, island->mobility[i] * largest_magnitude(v3_load(impulse + 3 * i)));
    return PCS_ROUNDING * (largest > island->speed ? largest / island->speed : 1);
}

void pcs_make_admissible(const pcs_island *island, double *impulse) {
    for (size_t i = 0; i < island->problem.count; i++) {
        double *p = impulse + 3 * i, outward[2];
        if (p[0] <= 0)
            p[0] = p[1] = p[2] = 0;
        else
            pcs_cone_project(island->cone, island->problem.friction[i] * p[0], p + 1, outward);
    }
}

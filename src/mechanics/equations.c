/* The constraints' equations, whichever system they belong to. */
#include "mechanics/dynamics.h"

pcs_equations pcs_equations_take(const pcs_dynamics *dynamics, pcs_pool *pool) {
    size_t count = dynamics->equations;
    return (pcs_equations){.value = PCS_TAKE(pool, double, count),
                           .gradient = PCS_TAKE(pool, double, count * dynamics->stride),
                           .rate = PCS_TAKE(pool, double, count)};
}

PCS_WIDE void pcs_equations_times(const pcs_dynamics *dynamics, const double *gradient,
                                  double scale, const double *x, double *result) {
    size_t stride = dynamics->stride;
    for (size_t e = 0; stride > PCS_LOCAL && e < dynamics->equations; e++)
        result[e] += scale * pcs_inner(gradient + e * stride, x, dynamics->dofs);
    for (size_t i = 0; stride == PCS_LOCAL && i < dynamics->constraint_count; i++) {
        const pcs_constraint *c = &dynamics->constraints[i];
        vec6 first = v6_load(x + c->span.dof[0], c->span.size[0]);
        vec6 second = v6_load(x + c->span.dof[1], c->span.size[1]);
        for (size_t e = c->first; e < c->first + c->count; e++) {
            const double *row = gradient + e * PCS_LOCAL;
            vec2 sums = v6_products(v6_load(row, PCS_BLOCK), first) +
                        v6_products(v6_load(row + PCS_BLOCK, PCS_BLOCK), second);
            result[e] += scale * (sums[0] + sums[1]);
        }
    }
}

PCS_WIDE void pcs_equations_apply(const pcs_dynamics *dynamics, const double *gradient,
                                  const double *multiplier, double *x) {
    size_t stride = dynamics->stride;
    for (size_t e = 0; stride > PCS_LOCAL && e < dynamics->equations; e++)
        for (size_t i = 0; i < dynamics->dofs; i++)
            x[i] += multiplier[e] * gradient[e * stride + i];
    for (size_t i = 0; stride == PCS_LOCAL && i < dynamics->constraint_count; i++) {
        const pcs_constraint *c = &dynamics->constraints[i];
        vec6 first = {0}, second = {0};
        for (size_t e = c->first; e < c->first + c->count; e++) {
            const double *row = gradient + e * PCS_LOCAL;
            first = v6_step(first, multiplier[e], v6_load(row, PCS_BLOCK));
            second = v6_step(second, multiplier[e], v6_load(row + PCS_BLOCK, PCS_BLOCK));
        }
        v6_accumulate(x + c->span.dof[0], first, c->span.size[0]);
        v6_accumulate(x + c->span.dof[1], second, c->span.size[1]);
    }
}

size_t pcs_worst_equation(const pcs_dynamics *dynamics, const double *values) {
    size_t worst = 0;
    for (size_t e = 1; e < dynamics->equations; e++)
        if (fabs(values[e]) > fabs(values[worst]))
            worst = e;
    return worst;
}

const char *pcs_equation_label(const pcs_dynamics *dynamics, size_t equation,
                               char label[PCS_LABEL_SIZE]) {
    const pcs_constraint *c = dynamics->constraints;
    while (c->first + c->count <= equation)
        c++;
    if (c->name)
        snprintf(label, PCS_LABEL_SIZE, "%s \"%.100s\" (line %u)", c->kind, c->name, c->line);
    else
        snprintf(label, PCS_LABEL_SIZE, "%s g[%zu]", c->kind, equation);
    return label;
}

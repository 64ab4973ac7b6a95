#include "integrators/formula.h"

static pcs_formula theta_formula(double theta, double h) {
    pcs_formula formula = {.depth = 1, .end_weight = theta};
    formula.velocity[PCS_NEW] = h * theta;
    formula.velocity[0] = h * (1 - theta);
    formula.position[PCS_NEW] = h * theta * formula.velocity[PCS_NEW];
    formula.position[0] = h * theta * formula.velocity[0];
    formula.keep[0][PCS_NEW] = 1;
    return formula;
}

/* p[1] is the pseudo-acceleration A: (1 - am) A + am A0 = (1 - af) a + af a0. */
static pcs_formula alpha_formula(double alpha_m, double alpha_f, double h) {
    double gamma = 0.5 + alpha_f - alpha_m, beta = 0.25 * (gamma + 0.5) * (gamma + 0.5);
    pcs_formula formula = {.depth = 2, .end_weight = 0.5};
    formula.keep[0][PCS_NEW] = 1;
    formula.keep[1][PCS_NEW] = (1 - alpha_f) / (1 - alpha_m);
    formula.keep[1][0] = alpha_f / (1 - alpha_m);
    formula.keep[1][1] = -alpha_m / (1 - alpha_m);
    for (size_t j = 0; j <= PCS_NEW; j++) {
        double pseudo = formula.keep[1][j], last = j == 1;
        formula.velocity[j] = h * (gamma * pseudo + (1 - gamma) * last);
        formula.position[j] = h * h * (beta * pseudo + (0.5 - beta) * last);
    }
    return formula;
}

/* x = (1 - beta) x0 + beta x1 + h (b0 x' + b1 x0' + b2 x1'), of second order and with a double root
 * -rho at infinity; the first step is trapezoidal. p[1] is the acceleration before last, p[2] the
 * last increment of v, and p[3] that of q less h v. */
static pcs_formula two_step_formula(double rho, double h, double previous) {
    double b0 = 0.5, b1 = 0.5, b2 = 0, beta = 0;
    if (previous > 0) {
        double ratio = previous / h;
        b0 = (1 + ratio) / (2 + ratio * (1 + 2 * rho - rho * rho));
        b1 = 2 * rho * b0;
        b2 = rho * rho * b0;
        beta = (b0 + b1 + b2 - 1) / ratio;
    }
    pcs_formula formula = {.depth = 4,
                           .end_weight = 0.5,
                           .velocity = {h * b1, h * b2, -beta, 0, h * b0},
                           .position = {0, 0, -h * b2, -beta, 0}};
    formula.keep[0][PCS_NEW] = 1;
    formula.keep[1][0] = 1;
    for (size_t j = 0; j <= PCS_NEW; j++) {
        formula.position[j] += h * b0 * formula.velocity[j];
        formula.keep[2][j] = formula.velocity[j];
        formula.keep[3][j] = formula.position[j] - h * formula.velocity[j];
    }
    return formula;
}

pcs_formula pcs_formula_make(pcs_formula_kind kind, double parameter, double h, double previous) {
    double rho = parameter;
    switch (kind) {
    case PCS_FORMULA_ALPHA:
        return alpha_formula((2 * rho - 1) / (1 + rho), rho / (1 + rho), h);
    case PCS_FORMULA_HHT:
        return alpha_formula(0, (1 - rho) / (1 + rho), h);
    case PCS_FORMULA_TWO_STEP:
        return two_step_formula(rho, h, previous);
    default:
        return theta_formula(parameter, h);
    }
}

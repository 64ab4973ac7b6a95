#include "linear.h"

void linear_update(linear_blade *linear, const blade *b, blade_state state) {
    const double nudge = 1e-6;
    double *values[] = {state.angle, state.rate, state.acceleration};
    double(*matrices[])[JOINTS] = {linear->stiffness, linear->damping, linear->mass};
    double base[JOINTS], nudged[JOINTS];
    blade_residual(b, &state, 0, base);
    for (int k = 0; k < 3; k++) {
        for (int j = 0; j < JOINTS; j++) {
            double kept = values[k][j];
            values[k][j] += nudge;
            blade_residual(b, &state, 0, nudged);
            values[k][j] = kept;
            for (int i = 0; i < JOINTS; i++)
                matrices[k][i][j] = (nudged[i] - base[i]) / nudge;
        }
    }
}

/* The matrix is close to symmetric and positive definite, so Gauss's method needs no pivoting. */
void linear_solve(const linear_blade *linear, double s, double t, double x[JOINTS]) {
    double a[JOINTS][JOINTS];
    for (int i = 0; i < JOINTS; i++)
        for (int j = 0; j < JOINTS; j++)
            a[i][j] = linear->mass[i][j] + s * linear->damping[i][j] + t * linear->stiffness[i][j];
    for (int k = 0; k < JOINTS; k++) {
        for (int i = k + 1; i < JOINTS; i++) {
            double factor = a[i][k] / a[k][k];
            for (int j = k + 1; j < JOINTS; j++)
                a[i][j] -= factor * a[k][j];
            x[i] -= factor * x[k];
        }
    }
    for (int i = JOINTS - 1; i >= 0; i--) {
        for (int j = i + 1; j < JOINTS; j++)
            x[i] -= a[i][j] * x[j];
        x[i] /= a[i][i];
    }
}

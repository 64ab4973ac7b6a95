/* The blade's equations, linearised. They serve only iterations, so they need not be fresh. */
#ifndef ROTOR_LINEAR_H
#define ROTOR_LINEAR_H

#include "blade.h"

/* The residual's derivatives by angle, rate and acceleration. */
typedef struct linear_blade {
    double stiffness[JOINTS][JOINTS], damping[JOINTS][JOINTS], mass[JOINTS][JOINTS];
} linear_blade;

void linear_update(linear_blade *linear, const blade *b, blade_state state);
/* Replaces `x` by (mass + s damping + t stiffness)^-1 x. */
void linear_solve(const linear_blade *linear, double s, double t, double x[JOINTS]);

#endif

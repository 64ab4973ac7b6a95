/* Quasi-steady blade-element aerodynamics. */
#ifndef ROTOR_AIR_H
#define ROTOR_AIR_H

#include "figures.h"
#include "vector.h"

/* The force [N/m] on a section that moves through the air with `velocity`. Both are in the
 * section's axes: x along the span, y to the leading edge, z up. */
vector air_load(const figures *f, vector velocity);

#endif

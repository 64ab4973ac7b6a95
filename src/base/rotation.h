/* Finite rotations, as matrices stored by rows and as rotation vectors. */
#ifndef PCS_BASE_ROTATION_H
#define PCS_BASE_ROTATION_H

#include "base/vector.h"

void pcs_rotation_exp(vec3 angle, double rotation[9]);
vec3 pcs_rotation_log(const double rotation[9]);

/* `product` must not be one of the factors. */
void pcs_rotation_multiply(const double a[9], const double b[9], double product[9]);

/* The rotation vector d, in the axes of `from`, for which to = from exp(d). */
vec3 pcs_rotation_between(const double from[9], const double to[9]);

/* to = from exp(angle), cleared of the rounding that would otherwise build up. */
void pcs_rotation_advance(const double from[9], vec3 angle, double to[9]);

/* The largest entry of |R R' - I|, or infinity for a reflection. */
double pcs_rotation_defect(const double rotation[9]);

#endif

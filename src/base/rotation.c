#include "base/rotation.h"

#include "base/block.h"

/* Rodrigues: R x = x + a (angle ^ x) + b angle ^ (angle ^ x), with a = sin(t) / t and
 * b = (1 - cos(t)) / t^2. Up to t = 0.1, five terms of their series leave only rounding. */
static inline void find_coefficients(vec3 angle, double *a, double *b) {
    double s = v3_dot(angle, angle);
    if (s <= 0.01) {
        *a = 1 - s * (1.0 / 6 - s * (1.0 / 120 - s * (1.0 / 5040 - s * (1.0 / 362880))));
        *b = 0.5 - s * (1.0 / 24 - s * (1.0 / 720 - s * (1.0 / 40320 - s * (1.0 / 3628800))));
        return;
    }
    double half = 0.5 * sqrt(s), sinc = sin(half) / half;
    *a = sinc * cos(half);
    *b = 0.5 * sinc * sinc;
}

void pcs_rotation_exp(vec3 angle, double rotation[9]) {
    double a, b;
    find_coefficients(angle, &a, &b);
    for (size_t i = 0; i < 3; i++) {
        vec3 turned = v3_cross(angle, v3_axis(i));
        v3_store(rotation + 3 * i,
                 v3_step(v3_step(v3_axis(i), -a, turned), b, v3_cross(angle, turned)));
    }
}

vec3 pcs_rotation_log(const double rotation[9]) {
    const double *r = rotation;
    vec3 skew = {0.5 * (r[7] - r[5]), 0.5 * (r[2] - r[6]), 0.5 * (r[3] - r[1])};
    double sine = v3_norm(skew), cosine = 0.5 * (r[0] + r[4] + r[8] - 1);
    double angle = atan2(sine, cosine);
    if (cosine > -0.5)
        return v3_scale(sine > 0 ? angle / sine : 1, skew);

    /* Near a half turn the skew part vanishes, and the symmetric part gives the axis. */
    size_t k = r[4] > r[0] ? 1 : 0;
    if (r[8] > r[4 * k])
        k = 2;
    vec3 sum = v3_add(v3_load(r + 3 * k), (vec3){r[k], r[3 + k], r[6 + k]});
    vec3 axis = v3_unit(v3_step(sum, -2 * cosine, v3_axis(k)));
    return v3_scale(v3_dot(axis, skew) < 0 ? -angle : angle, axis);
}

void pcs_rotation_multiply(const double a[9], const double b[9], double product[9]) {
    for (size_t i = 0; i < 3; i++)
        v3_store(product + 3 * i, m3_transposed_times(b, v3_load(a + 3 * i)));
}

vec3 pcs_rotation_between(const double from[9], const double to[9]) {
    double relative[9];
    for (size_t i = 0; i < 3; i++)
        v3_store(relative + 3 * i,
                 m3_transposed_times(to, (vec3){from[i], from[3 + i], from[6 + i]}));
    return pcs_rotation_log(relative);
}

PCS_WIDE void pcs_rotation_advance(const double from[9], vec3 angle, double to[9]) {
    double a, b;
    find_coefficients(angle, &a, &b);
    vec3 rows[2];
    for (size_t i = 0; i < 2; i++) {
        vec3 row = v3_load(from + 3 * i), turned = v3_cross(row, angle);
        rows[i] = v3_add(row, v3_step(v3_scale(a, turned), b, v3_cross(turned, angle)));
    }
    /* One Newton step to the nearest pair of unit vectors at right angles. */
    double skew = -0.5 * v3_dot(rows[0], rows[1]);
    vec3 x = v3_step(v3_scale(1.5 - 0.5 * v3_dot(rows[0], rows[0]), rows[0]), skew, rows[1]);
    vec3 y = v3_step(v3_scale(1.5 - 0.5 * v3_dot(rows[1], rows[1]), rows[1]), skew, rows[0]);
    v3_store(to, x);
    v3_store(to + 3, y);
    v3_store(to + 6, v3_cross(x, y));
}

double pcs_rotation_defect(const double rotation[9]) {
    vec3 x = v3_load(rotation), y = v3_load(rotation + 3), z = v3_load(rotation + 6);
    if (!(v3_dot(v3_cross(x, y), z) > 0))
        return INFINITY;
    double defect = 0;
    for (size_t i = 0; i < 3; i++) {
        vec3 row = v3_sub(m3_times(rotation, v3_load(rotation + 3 * i)), v3_axis(i));
        defect = pcs_max(defect, pcs_max(fabs(row.x), pcs_max(fabs(row.y), fabs(row.z))));
    }
    return defect;
}

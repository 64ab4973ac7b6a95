/* Three-vectors, and 3x3 matrices stored by rows. */
#ifndef PCS_BASE_VECTOR_H
#define PCS_BASE_VECTOR_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#define PCS_PI 3.14159265358979323846

typedef struct vec3 {
    double x, y, z;
} vec3;

static inline vec3 v3_load(const double *a) {
    return (vec3){a[0], a[1], a[2]};
}

static inline void v3_store(double *to, vec3 a) {
    to[0] = a.x;
    to[1] = a.y;
    to[2] = a.z;
}

static inline vec3 v3_add(vec3 a, vec3 b) {
    return (vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline vec3 v3_sub(vec3 a, vec3 b) {
    return (vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline vec3 v3_scale(double s, vec3 a) {
    return (vec3){s * a.x, s * a.y, s * a.z};
}

/* a + s b */
static inline vec3 v3_step(vec3 a, double s, vec3 b) {
    return (vec3){a.x + s * b.x, a.y + s * b.y, a.z + s * b.z};
}

static inline void v3_accumulate(double *to, vec3 a) {
    v3_store(to, v3_add(v3_load(to), a));
}

static inline double v3_dot(vec3 a, vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vec3 v3_cross(vec3 a, vec3 b) {
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double v3_norm(vec3 a) {
    return sqrt(v3_dot(a, a));
}

static inline double v3_sum_abs(vec3 a) {
    return fabs(a.x) + fabs(a.y) + fabs(a.z);
}

static inline vec3 v3_unit(vec3 a) {
    double length = v3_norm(a);
    return (vec3){a.x / length, a.y / length, a.z / length};
}

static inline vec3 v3_axis(size_t index) {
    return (vec3){index == 0, index == 1, index == 2};
}

/* A unit vector normal to the unit vector n: the x axis made so, or y if n is close to x. */
static inline vec3 v3_tangent(vec3 n) {
    vec3 axis = v3_axis(fabs(n.x) < 0.9 ? 0 : 1);
    return v3_unit(v3_step(axis, -v3_dot(axis, n), n));
}

/* Of a symmetric matrix, by Sylvester's criterion. */
static inline bool m3_is_positive_definite(const double m[9]) {
    double determinant = v3_dot(v3_load(m), v3_cross(v3_load(m + 3), v3_load(m + 6)));
    return m[0] > 0 && m[0] * m[4] > m[1] * m[3] && determinant > 0;
}

static inline vec3 m3_times(const double *m, vec3 a) {
    return (vec3){v3_dot(v3_load(m), a), v3_dot(v3_load(m + 3), a), v3_dot(v3_load(m + 6), a)};
}

static inline vec3 m3_transposed_times(const double *m, vec3 a) {
    return v3_step(v3_step(v3_scale(a.x, v3_load(m)), a.y, v3_load(m + 3)), a.z, v3_load(m + 6));
}

/* fmax without its care for NaN, so that it compiles to one instruction. */
static inline double pcs_max(double a, double b) {
    return a > b ? a : b;
}

static inline double pcs_min(double a, double b) {
    return a < b ? a : b;
}

static inline double pcs_inner(const double *a, const double *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* In magnitude; infinite if any is not finite. */
static inline double pcs_largest(const double *x, size_t count) {
    enum { LANES = 4 };
    double largest[LANES] = {0}, zeros[LANES] = {0};
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        for (size_t k = 0; k < LANES; k++) {
            largest[k] = pcs_max(fabs(x[i + k]), largest[k]);
            zeros[k] += 0 * x[i + k];
        }
    for (; i < count; i++) {
        largest[0] = pcs_max(fabs(x[i]), largest[0]);
        zeros[0] += 0 * x[i];
    }
    bool finite = zeros[0] + zeros[1] + zeros[2] + zeros[3] == 0;
    return finite ? pcs_max(pcs_max(largest[0], largest[1]), pcs_max(largest[2], largest[3]))
                  : INFINITY;
}

/* The index of the first number that is not finite, or `count`. */
static inline size_t pcs_first_not_finite(const double *values, size_t count) {
    /* 0 x is zero just if x is finite. Long arrays are skimmed a block at a time with that. */
    enum { LANES = 8, BLOCK = 16 * LANES };
    size_t i = 0;
    for (; count - i >= BLOCK; i += BLOCK) {
        double zeros[LANES] = {0}, sum = 0;
        for (const double *x = values + i; x < values + i + BLOCK; x += LANES)
            for (size_t k = 0; k < LANES; k++)
                zeros[k] += 0 * x[k];
        for (size_t k = 0; k < LANES; k++)
            sum += zeros[k];
        if (sum != 0)
            break;
    }
    while (i < count && isfinite(values[i]))
        i++;
    return i;
}

#endif

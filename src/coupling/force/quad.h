/* Four numbers, or four vectors, that one instruction works on. The operators of C apply to each
 * lane, and a comparison gives a mask. */
#ifndef PCS_COUPLING_QUAD_H
#define PCS_COUPLING_QUAD_H

#include "base/vector.h"

#include <stdint.h>
#include <string.h>

enum { QUAD = 4 };

typedef double quad __attribute__((vector_size(QUAD * sizeof(double))));
typedef int64_t quad_mask __attribute__((vector_size(QUAD * sizeof(int64_t))));

typedef struct quad3 {
    quad x, y, z;
} quad3;

static inline quad q_all(double a) {
    return (quad){a, a, a, a};
}

static inline quad q_load(const double *p) {
    quad a;
    memcpy(&a, p, sizeof a);
    return a;
}

static inline void q_store(double *p, quad a) {
    memcpy(p, &a, sizeof a);
}

/* `a` where the mask is set, and zero elsewhere. */
static inline quad q_where(quad_mask mask, quad a) {
    return (quad)(mask & (quad_mask)a);
}

static inline quad q_select(quad_mask mask, quad a, quad b) {
    return (quad)((mask & (quad_mask)a) | (~mask & (quad_mask)b));
}

static inline quad q_max(quad a, quad b) {
    return q_select(a > b, a, b);
}

static inline quad q_min(quad a, quad b) {
    return q_select(a < b, a, b);
}

static inline quad q_abs(quad a) {
    return (quad)((quad_mask)a & INT64_MAX);
}

/* `size` must not be negative. */
static inline quad q_with_sign(quad size, quad sign) {
    return (quad)((quad_mask)size | ((quad_mask)sign & INT64_MIN));
}

static inline quad q_sqrt(quad a) {
    return (quad){sqrt(a[0]), sqrt(a[1]), sqrt(a[2]), sqrt(a[3])};
}

static inline double q_sum(quad a) {
    return (a[0] + a[1]) + (a[2] + a[3]);
}

static inline quad3 q3_all(vec3 a) {
    return (quad3){q_all(a.x), q_all(a.y), q_all(a.z)};
}

/* Picks four of the eight lanes of `a` and `b`. */
#ifdef __clang__
#define Q_PICK(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define Q_PICK(a, b, ...) __builtin_shuffle(a, b, (quad_mask){__VA_ARGS__})
#endif

/* From twelve numbers, a vector after another. Going by pairs takes the fewest instructions. */
static inline quad3 q3_load(const double *p) {
    quad a = q_load(p), b = q_load(p + 4), c = q_load(p + 8);
    quad xy = Q_PICK(a, b, 0, 1, 6, 7), zx = Q_PICK(a, c, 2, 3, 4, 5),
         yz = Q_PICK(b, c, 0, 1, 6, 7);
    return (quad3){Q_PICK(xy, zx, 0, 5, 2, 7), Q_PICK(xy, yz, 1, 4, 3, 6),
                   Q_PICK(zx, yz, 0, 5, 2, 7)};
}

static inline void q3_store(double *p, quad3 v) {
    quad xy = Q_PICK(v.x, v.y, 0, 4, 2, 6), zx = Q_PICK(v.z, v.x, 0, 5, 2, 7),
         yz = Q_PICK(v.y, v.z, 1, 5, 3, 7);
    q_store(p, Q_PICK(xy, zx, 0, 1, 4, 5));
    q_store(p + 4, Q_PICK(yz, xy, 0, 1, 6, 7));
    q_store(p + 8, Q_PICK(zx, yz, 2, 3, 6, 7));
}

static inline quad3 q3_add(quad3 a, quad3 b) {
    return (quad3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline quad3 q3_sub(quad3 a, quad3 b) {
    return (quad3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline quad3 q3_scale(quad s, quad3 a) {
    return (quad3){s * a.x, s * a.y, s * a.z};
}

/* a + s b */
static inline quad3 q3_step(quad3 a, quad s, quad3 b) {
    return q3_add(a, q3_scale(s, b));
}

static inline quad q3_dot(quad3 a, quad3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline quad q3_sum_abs(quad3 a) {
    return q_abs(a.x) + q_abs(a.y) + q_abs(a.z);
}

static inline quad3 q3_select(quad_mask mask, quad3 a, quad3 b) {
    return (quad3){q_select(mask, a.x, b.x), q_select(mask, a.y, b.y), q_select(mask, a.z, b.z)};
}

#endif

#ifndef ROTOR_VECTOR_H
#define ROTOR_VECTOR_H

#include <math.h>

#define DEGREE (M_PI / 180)

typedef struct vector {
    double x, y, z;
} vector;

static inline vector times(double s, vector a) {
    return (vector){s * a.x, s * a.y, s * a.z};
}

/* a + s b */
static inline vector plus(vector a, double s, vector b) {
    return (vector){a.x + s * b.x, a.y + s * b.y, a.z + s * b.z};
}

static inline double dot(vector a, vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vector cross(vector a, vector b) {
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline void store(double *out, vector a) {
    out[0] = a.x;
    out[1] = a.y;
    out[2] = a.z;
}

#endif

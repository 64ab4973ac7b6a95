/* Scalar functions of the poses of two ends, with their derivatives. Every joint, rod and spring is
 * made of two: the dot product of two vectors, and the length of one.
 *
 * A body's velocities are that of its centre, in the world's axes, and its spin, in its own. */
#ifndef PCS_MECHANICS_MEASURE_H
#define PCS_MECHANICS_MEASURE_H

#include "mechanics/dynamics.h"

/* A point mass or a rigid body. q holds its position, then a body's rotation matrix. */
typedef struct pcs_mover {
    const char *name;
    uint32_t q, dof;
    double mass;
    const pcs_body *body; /* NULL for a point mass */
    bool twin;            /* the host's copy of a server node: it has no weight and no energy */
} pcs_mover;

static inline uint32_t pcs_mover_size(const pcs_mover *mover) {
    return !mover ? 0 : mover->body ? 6 : 3;
}

/* A point fixed on a mover, or on the ground. */
typedef struct pcs_point {
    const pcs_mover *mover;
    vec3 local;
} pcs_point;

typedef struct pcs_pose {
    vec3 position, velocity, spin;
    const double *rotation;
} pcs_pose;

typedef struct pcs_ends {
    pcs_span span;
    pcs_pose pose[2];
} pcs_ends;

/* constant + the sum over both ends of (weight position + rotation arm) */
typedef struct pcs_vector {
    vec3 constant;
    double weight[2];
    vec3 arm[2];
} pcs_vector;

typedef struct pcs_measure {
    double value;
    double gradient[PCS_LOCAL];
    double curvature; /* its second derivative in time, at constant velocities */
} pcs_measure;

typedef double pcs_local_matrix[PCS_LOCAL][PCS_LOCAL];

pcs_pose pcs_pose_of(const pcs_mover *mover, const pcs_instant *at);
pcs_ends pcs_ends_of(const pcs_mover *first, const pcs_mover *second, const pcs_instant *at);
vec3 pcs_point_position(const pcs_point *point, const pcs_instant *at);
vec3 pcs_point_velocity(const pcs_point *point, const pcs_instant *at);

/* Adds a force at the point to generalized forces. */
void pcs_point_apply(const pcs_point *point, const pcs_instant *at, vec3 force, double *f);

/* From the first point to the second. */
pcs_vector pcs_vector_between(const pcs_point ends[2]);
vec3 pcs_vector_value(const pcs_ends *ends, const pcs_vector *vector);

/* gradient += the derivative of along . vector */
void pcs_vector_add_gradient(const pcs_ends *ends, const pcs_vector *vector, vec3 along,
                             double gradient[PCS_LOCAL]);

pcs_measure pcs_measure_dot(const pcs_ends *ends, const pcs_vector *a, const pcs_vector *b);
pcs_measure pcs_measure_length(const pcs_ends *ends, const pcs_vector *vector);

/* matrix += scale times the second derivative. That of the length is left out under compression,
 * where it would make the matrix indefinite. */
void pcs_add_dot_hessian(const pcs_ends *ends, const pcs_vector *a, const pcs_vector *b,
                         double scale, pcs_local_matrix matrix);
void pcs_add_length_hessian(const pcs_ends *ends, const pcs_vector *vector, double scale,
                            pcs_local_matrix matrix);

/* matrix += scale a b' */
void pcs_add_outer(const pcs_span *span, double scale, const double *a, const double *b,
                   pcs_local_matrix matrix);
void pcs_sink_local(pcs_sink *sink, const pcs_span *span, pcs_local_matrix matrix);

#endif

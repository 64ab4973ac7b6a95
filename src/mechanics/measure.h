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
    double inverse_inertia[9];
    pcs_block mass_matrix;
    bool twin; /* the host's copy of a server node: it has no weight and no energy */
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

/* A block for each pair of ends. */
typedef pcs_block pcs_local_matrix[2][2];

static inline pcs_pose pcs_pose_of(const pcs_mover *mover, const pcs_instant *at) {
    pcs_pose pose = {.rotation = pcs_ground.rotation};
    if (!mover)
        return pose;
    pose.position = v3_load(at->q + mover->q);
    pose.velocity = v3_load(at->v + mover->dof);
    if (mover->body) {
        pose.rotation = at->q + mover->q + 3;
        pose.spin = v3_load(at->v + mover->dof + 3);
    }
    return pose;
}

static inline pcs_span pcs_span_of(const pcs_mover *first, const pcs_mover *second) {
    return (pcs_span){{first ? first->dof : 0, second ? second->dof : 0},
                      {pcs_mover_size(first), pcs_mover_size(second)}};
}

static inline pcs_ends pcs_ends_of(const pcs_mover *first, const pcs_mover *second,
                                   const pcs_instant *at) {
    return (pcs_ends){pcs_span_of(first, second),
                      {pcs_pose_of(first, at), pcs_pose_of(second, at)}};
}

static inline pcs_frame pcs_mover_frame(const pcs_mover *mover, const pcs_instant *at) {
    pcs_pose pose = pcs_pose_of(mover, at);
    pcs_frame frame;
    v3_store(frame.position, pose.position);
    memcpy(frame.rotation, pose.rotation, sizeof frame.rotation);
    v3_store(frame.velocity, pose.velocity);
    v3_store(frame.angular_velocity, m3_times(pose.rotation, pose.spin));
    return frame;
}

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

/* The second derivative of along . (R arm), for one end. */
void pcs_add_turning_hessian(const pcs_pose *pose, vec3 arm, vec3 along, pcs_block *block);

void pcs_sink_local(pcs_sink *sink, const pcs_span *span, pcs_local_matrix matrix);

#endif

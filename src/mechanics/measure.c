#include "mechanics/measure.h"

#include "base/frame.h"

pcs_pose pcs_pose_of(const pcs_mover *mover, const pcs_instant *at) {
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

pcs_ends pcs_ends_of(const pcs_mover *first, const pcs_mover *second, const pcs_instant *at) {
    return (pcs_ends){{{first ? first->dof : 0, second ? second->dof : 0},
                       {pcs_mover_size(first), pcs_mover_size(second)}},
                      {pcs_pose_of(first, at), pcs_pose_of(second, at)}};
}

vec3 pcs_point_position(const pcs_point *point, const pcs_instant *at) {
    pcs_pose pose = pcs_pose_of(point->mover, at);
    return v3_add(pose.position, m3_times(pose.rotation, point->local));
}

vec3 pcs_point_velocity(const pcs_point *point, const pcs_instant *at) {
    pcs_pose pose = pcs_pose_of(point->mover, at);
    return v3_add(pose.velocity, m3_times(pose.rotation, v3_cross(pose.spin, point->local)));
}

void pcs_point_apply(const pcs_point *point, const pcs_instant *at, vec3 force, double *f) {
    const pcs_mover *mover = point->mover;
    if (!mover)
        return;
    v3_accumulate(f + mover->dof, force);
    if (mover->body)
        v3_accumulate(f + mover->dof + 3,
                      v3_cross(point->local, m3_transposed_times(at->q + mover->q + 3, force)));
}

pcs_vector pcs_vector_between(const pcs_point ends[2]) {
    return (pcs_vector){.weight = {-1, 1}, .arm = {v3_scale(-1, ends[0].local), ends[1].local}};
}

vec3 pcs_vector_value(const pcs_ends *ends, const pcs_vector *vector) {
    /* Positions first: they may be large and nearly cancel. */
    vec3 value = v3_step(v3_scale(vector->weight[0], ends->pose[0].position), vector->weight[1],
                         ends->pose[1].position);
    for (size_t end = 0; end < 2; end++)
        value = v3_add(value, m3_times(ends->pose[end].rotation, vector->arm[end]));
    return v3_add(value, vector->constant);
}

typedef struct vector_motion {
    vec3 value, rate, curvature;
} vector_motion;

static vector_motion motion_of(const pcs_ends *ends, const pcs_vector *vector) {
    vector_motion motion = {.value = pcs_vector_value(ends, vector)};
    for (size_t end = 0; end < 2; end++) {
        const pcs_pose *pose = &ends->pose[end];
        motion.rate = v3_step(motion.rate, vector->weight[end], pose->velocity);
        if (ends->span.size[end] < 6)
            continue;
        vec3 turning = v3_cross(pose->spin, vector->arm[end]);
        motion.rate = v3_add(motion.rate, m3_times(pose->rotation, turning));
        motion.curvature =
            v3_add(motion.curvature, m3_times(pose->rotation, v3_cross(pose->spin, turning)));
    }
    return motion;
}

void pcs_vector_add_gradient(const pcs_ends *ends, const pcs_vector *vector, vec3 along,
                             double gradient[PCS_LOCAL]) {
    for (size_t end = 0; end < 2; end++) {
        v3_accumulate(gradient + 6 * end, v3_scale(vector->weight[end], along));
        if (ends->span.size[end] == 6)
            v3_accumulate(
                gradient + 6 * end + 3,
                v3_cross(vector->arm[end], m3_transposed_times(ends->pose[end].rotation, along)));
    }
}

pcs_measure pcs_measure_dot(const pcs_ends *ends, const pcs_vector *a, const pcs_vector *b) {
    vector_motion x = motion_of(ends, a), y = motion_of(ends, b);
    pcs_measure measure = {.value = v3_dot(x.value, y.value),
                           .curvature = v3_dot(x.curvature, y.value) + 2 * v3_dot(x.rate, y.rate) +
                                        v3_dot(x.value, y.curvature)};
    pcs_vector_add_gradient(ends, a, y.value, measure.gradient);
    pcs_vector_add_gradient(ends, b, x.value, measure.gradient);
    return measure;
}

pcs_measure pcs_measure_length(const pcs_ends *ends, const pcs_vector *vector) {
    vector_motion d = motion_of(ends, vector);
    pcs_measure measure = {.value = v3_norm(d.value)};
    if (measure.value == 0)
        return measure;
    vec3 along = v3_unit(d.value), across = v3_cross(along, d.rate);
    measure.curvature = v3_dot(along, d.curvature) + v3_dot(across, across) / measure.value;
    pcs_vector_add_gradient(ends, vector, along, measure.gradient);
    return measure;
}

void pcs_add_outer(const pcs_span *span, double scale, const double *a, const double *b,
                   pcs_local_matrix matrix) {
    for (size_t end = 0; end < 2; end++)
        for (size_t i = 6 * end; i < 6 * end + span->size[end]; i++) {
            double factor = scale * a[i];
            for (size_t j = 0; factor != 0 && j < PCS_LOCAL; j++)
                matrix[i][j] += factor * b[j];
        }
}

/* The second derivative of along . (R arm) is sym(arm w') - (arm . w) I, with w = R' along. */
static void add_turning_hessian(const pcs_ends *ends, const pcs_vector *vector, vec3 along,
                                pcs_local_matrix matrix) {
    for (size_t end = 0; end < 2; end++) {
        if (ends->span.size[end] < 6)
            continue;
        vec3 arm = vector->arm[end], w = m3_transposed_times(ends->pose[end].rotation, along);
        for (size_t i = 0; i < 3; i++) {
            vec3 axis = v3_axis(i);
            vec3 row = v3_step(v3_scale(0.5 * v3_dot(arm, axis), w), 0.5 * v3_dot(w, axis), arm);
            v3_accumulate(&matrix[6 * end + 3 + i][6 * end + 3],
                          v3_step(row, -v3_dot(arm, w), axis));
        }
    }
}

void pcs_add_dot_hessian(const pcs_ends *ends, const pcs_vector *a, const pcs_vector *b,
                         double scale, pcs_local_matrix matrix) {
    for (size_t i = 0; i < 3; i++) {
        double da[PCS_LOCAL] = {0}, db[PCS_LOCAL] = {0};
        pcs_vector_add_gradient(ends, a, v3_axis(i), da);
        pcs_vector_add_gradient(ends, b, v3_axis(i), db);
        pcs_add_outer(&ends->span, scale, da, db, matrix);
        pcs_add_outer(&ends->span, scale, db, da, matrix);
    }
    add_turning_hessian(ends, a, v3_scale(scale, pcs_vector_value(ends, b)), matrix);
    add_turning_hessian(ends, b, v3_scale(scale, pcs_vector_value(ends, a)), matrix);
}

void pcs_add_length_hessian(const pcs_ends *ends, const pcs_vector *vector, double scale,
                            pcs_local_matrix matrix) {
    vec3 d = pcs_vector_value(ends, vector);
    double length = v3_norm(d);
    if (scale <= 0 || length == 0)
        return;
    vec3 along = v3_unit(d), across = v3_tangent(along);
    for (size_t i = 0; i < 2; i++) {
        double gradient[PCS_LOCAL] = {0};
        pcs_vector_add_gradient(ends, vector, i == 0 ? across : v3_cross(along, across), gradient);
        pcs_add_outer(&ends->span, scale / length, gradient, gradient, matrix);
    }
    add_turning_hessian(ends, vector, v3_scale(scale, along), matrix);
}

void pcs_sink_local(pcs_sink *sink, const pcs_span *span, pcs_local_matrix matrix) {
    for (size_t i = 0; i < 2; i++)
        for (size_t j = 0; j < 2; j++)
            if (span->size[i] > 0 && span->size[j] > 0)
                sink->add(sink, span->dof[i], span->dof[j], span->size[i], span->size[j],
                          &matrix[6 * i][6 * j], PCS_LOCAL);
}

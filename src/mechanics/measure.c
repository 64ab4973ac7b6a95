#include "mechanics/measure.h"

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

/* matrix += scale a b' */
static void add_outer(double scale, const double *a, const double *b, pcs_local_matrix matrix) {
    for (size_t i = 0; i < 2; i++) {
        vec6 left = v6_load(a + PCS_BLOCK * i, PCS_BLOCK);
        for (size_t j = 0; j < 2; j++)
            m6_add_outer(&matrix[i][j], scale, &left, v6_load(b + PCS_BLOCK * j, PCS_BLOCK));
    }
}

/* It is sym(arm w') - (arm . w) I, with w = R' along. */
void pcs_add_turning_hessian(const pcs_pose *pose, vec3 arm, vec3 along, pcs_block *block) {
    vec3 w = m3_transposed_times(pose->rotation, along);
    vec3 beside = {arm.y * w.z + arm.z * w.y, arm.x * w.z + arm.z * w.x, arm.x * w.y + arm.y * w.x};
    vec3 own = {arm.x * w.x, arm.y * w.y, arm.z * w.z};
    beside = v3_scale(0.5, beside);
    v3_accumulate(block->rows[3].at + 3, (vec3){-own.y - own.z, beside.z, beside.y});
    v3_accumulate(block->rows[4].at + 3, (vec3){beside.z, -own.x - own.z, beside.x});
    v3_accumulate(block->rows[5].at + 3, (vec3){beside.y, beside.x, -own.x - own.y});
}

static void add_turning_hessian(const pcs_ends *ends, const pcs_vector *vector, vec3 along,
                                pcs_local_matrix matrix) {
    for (size_t end = 0; end < 2; end++)
        if (ends->span.size[end] == 6)
            pcs_add_turning_hessian(&ends->pose[end], vector->arm[end], along, &matrix[end][end]);
}

void pcs_add_dot_hessian(const pcs_ends *ends, const pcs_vector *a, const pcs_vector *b,
                         double scale, pcs_local_matrix matrix) {
    for (size_t i = 0; i < 3; i++) {
        double da[PCS_LOCAL] = {0}, db[PCS_LOCAL] = {0};
        pcs_vector_add_gradient(ends, a, v3_axis(i), da);
        pcs_vector_add_gradient(ends, b, v3_axis(i), db);
        add_outer(scale, da, db, matrix);
        add_outer(scale, db, da, matrix);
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
        add_outer(scale / length, gradient, gradient, matrix);
    }
    add_turning_hessian(ends, vector, v3_scale(scale, along), matrix);
}

void pcs_sink_local(pcs_sink *sink, const pcs_span *span, pcs_local_matrix matrix) {
    for (size_t i = 0; i < 2; i++)
        for (size_t j = 0; j < 2; j++)
            if (span->size[i] > 0 && span->size[j] > 0)
                sink->add(sink, span->dof[i], span->dof[j], &matrix[i][j]);
}

#include "mechanics/frame.h"

#include "base/rotation.h"

const pcs_frame pcs_ground = {.rotation = {1, 0, 0, 0, 1, 0, 0, 0, 1}};

pcs_frame pcs_prescribed_frame(const pcs_plane_motion *motion, double t) {
    double travel[3], angle[3];
    pcs_drive_at(&motion->translation, t, travel);
    pcs_drive_at(&motion->rotation, t, angle);
    vec3 axis = v3_load(motion->axis), direction = v3_load(motion->direction);
    vec3 centre = v3_load(motion->centre), spin = v3_scale(angle[1], axis);

    pcs_frame frame;
    pcs_rotation_exp(v3_scale(angle[0], axis), frame.rotation);
    vec3 arm = m3_times(frame.rotation, v3_scale(-1, centre));
    v3_store(frame.position, v3_step(v3_add(centre, arm), travel[0], direction));
    v3_store(frame.velocity, v3_step(v3_cross(spin, arm), travel[1], direction));
    v3_store(frame.angular_velocity, spin);
    return frame;
}

static void interpolate(const double *from, const double *to, double fraction, double *result) {
    v3_store(result, v3_step(v3_load(from), fraction, v3_sub(v3_load(to), v3_load(from))));
}

pcs_frame pcs_frame_between(const pcs_frame *from, const pcs_frame *to, double fraction) {
    if (fraction <= 0 || fraction >= 1)
        return fraction <= 0 ? *from : *to;
    pcs_frame frame;
    interpolate(from->position, to->position, fraction, frame.position);
    interpolate(from->velocity, to->velocity, fraction, frame.velocity);
    interpolate(from->angular_velocity, to->angular_velocity, fraction, frame.angular_velocity);
    vec3 turn = pcs_rotation_between(from->rotation, to->rotation);
    pcs_rotation_advance(from->rotation, v3_scale(fraction, turn), frame.rotation);
    return frame;
}

static void move_frame(pcs_frame *frame, vec3 travel, vec3 turn) {
    pcs_frame before = *frame;
    v3_accumulate(frame->position, travel);
    pcs_rotation_advance(before.rotation, m3_transposed_times(before.rotation, turn),
                         frame->rotation);
}

pcs_frame pcs_frame_coast(const pcs_frame *start, double t) {
    pcs_frame frame = *start;
    move_frame(&frame, v3_scale(t, v3_load(start->velocity)),
               v3_scale(t, v3_load(start->angular_velocity)));
    return frame;
}

pcs_frame pcs_plane_carrier(const pcs_plane *plane, double t, const pcs_frame *frames) {
    if (plane->motion)
        return pcs_prescribed_frame(plane->motion, t);
    return plane->frame != PCS_NONE ? frames[plane->frame] : pcs_ground;
}

void pcs_frame_nudge(pcs_frame *frame, size_t which, double change, double time) {
    vec3 linear = v3_scale(change, v3_axis(which)), angular = v3_scale(change, v3_axis(which - 3));
    v3_accumulate(frame->velocity, linear);
    v3_accumulate(frame->angular_velocity, angular);
    move_frame(frame, v3_scale(time, linear), v3_scale(time, angular));
}

void pcs_plane_pose(const pcs_plane *plane, const pcs_frame *carrier, double pose[6]) {
    v3_store(pose, pcs_frame_point(carrier, v3_load(plane->point)));
    v3_store(pose + 3, m3_times(carrier->rotation, v3_load(plane->axes[0])));
}

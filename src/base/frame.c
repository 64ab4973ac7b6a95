#include "base/frame.h"

#include "base/rotation.h"

const pcs_frame pcs_ground = {.rotation = {1, 0, 0, 0, 1, 0, 0, 0, 1}};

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
    v3_accumulate(frame->position, travel);
    if (v3_sum_abs(turn) == 0)
        return;
    pcs_frame before = *frame;
    pcs_rotation_advance(before.rotation, m3_transposed_times(before.rotation, turn),
                         frame->rotation);
}

pcs_frame pcs_frame_coast(const pcs_frame *start, double t) {
    pcs_frame frame = *start;
    move_frame(&frame, v3_scale(t, v3_load(start->velocity)),
               v3_scale(t, v3_load(start->angular_velocity)));
    return frame;
}

void pcs_frame_nudge(pcs_frame *frame, size_t which, double change, double time) {
    vec3 linear = v3_scale(change, v3_axis(which)), angular = v3_scale(change, v3_axis(which - 3));
    v3_accumulate(frame->velocity, linear);
    v3_accumulate(frame->angular_velocity, angular);
    move_frame(frame, v3_scale(time, linear), v3_scale(time, angular));
}

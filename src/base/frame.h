/* The motion of something rigid, and of the points that it carries. */
#ifndef PCS_BASE_FRAME_H
#define PCS_BASE_FRAME_H

#include "base/vector.h"

#include <percuss/exchange.h>

extern const pcs_frame pcs_ground;

/* The world position of a point given in the frame's axes. */
static inline vec3 pcs_frame_point(const pcs_frame *frame, vec3 local) {
    return v3_add(v3_load(frame->position), m3_times(frame->rotation, local));
}

/* The reverse. */
static inline vec3 pcs_frame_local(const pcs_frame *frame, vec3 point) {
    return m3_transposed_times(frame->rotation, v3_sub(point, v3_load(frame->position)));
}

/* The frame's velocity at a point of the world. */
static inline vec3 pcs_frame_velocity_at(const pcs_frame *frame, vec3 point) {
    vec3 arm = v3_sub(point, v3_load(frame->position));
    return v3_add(v3_load(frame->velocity), v3_cross(v3_load(frame->angular_velocity), arm));
}

/* Linear in position, rotation angle and both velocities; exact at fractions 0 and 1. */
pcs_frame pcs_frame_between(const pcs_frame *from, const pcs_frame *to, double fraction);

/* Where a frame gets to in time t, at constant velocities. */
pcs_frame pcs_frame_coast(const pcs_frame *start, double t);

/* Adds to a frame's velocities (which 0 to 5), and to its pose what that gives in `time`. */
void pcs_frame_nudge(pcs_frame *frame, size_t which, double change, double time);

#endif

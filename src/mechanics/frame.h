/* The motion of points and planes that something rigid carries. */
#ifndef PCS_MECHANICS_FRAME_H
#define PCS_MECHANICS_FRAME_H

#include "base/vector.h"
#include "model/model.h"

extern const pcs_frame pcs_ground;

/* The world position of a point given in the frame's axes. */
static inline vec3 pcs_frame_point(const pcs_frame *frame, vec3 local) {
    return v3_add(v3_load(frame->position), m3_times(frame->rotation, local));
}

/* The frame's velocity at a point of the world. */
static inline vec3 pcs_frame_velocity_at(const pcs_frame *frame, vec3 point) {
    vec3 arm = v3_sub(point, v3_load(frame->position));
    return v3_add(v3_load(frame->velocity), v3_cross(v3_load(frame->angular_velocity), arm));
}

/* The frame that carries a plane with a prescribed motion. */
pcs_frame pcs_prescribed_frame(const pcs_plane_motion *motion, double t);

/* Linear in position, rotation angle and both velocities; exact at fractions 0 and 1. */
pcs_frame pcs_frame_between(const pcs_frame *from, const pcs_frame *to, double fraction);

/* Where a frame gets to in time t, at constant velocities. */
pcs_frame pcs_frame_coast(const pcs_frame *start, double t);

/* What carries the plane at time t, unless a body does: the ground, its own motion or a frame. */
pcs_frame pcs_plane_carrier(const pcs_plane *plane, double t, const pcs_frame *frames);

/* Adds to a frame's velocities (which 0 to 5), and to its pose what that gives in `time`. */
void pcs_frame_nudge(pcs_frame *frame, size_t which, double change, double time);

/* The plane's point and normal in the world, as in pcs_snapshot. */
void pcs_plane_pose(const pcs_plane *plane, const pcs_frame *carrier, double pose[6]);

#endif

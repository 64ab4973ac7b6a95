/* Planes: where they are, and how far a node is from one. */
#ifndef PCS_GEOMETRY_PLANES_H
#define PCS_GEOMETRY_PLANES_H

#include "geometry/geometry.h"

/* From the plane through `origin` to a sphere; negative inside. */
static inline double pcs_plane_gap(vec3 normal, vec3 origin, vec3 centre, double radius) {
    return v3_dot(normal, v3_sub(centre, origin)) - radius;
}

static inline double pcs_plane_rounding(vec3 origin, vec3 centre, double radius) {
    return pcs_gap_rounding(v3_sum_abs(centre) + v3_sum_abs(origin) + radius);
}

/* The frame that carries a plane with a prescribed motion. */
pcs_frame pcs_prescribed_frame(const pcs_plane_motion *motion, double t);

/* What carries the plane at time t, unless a body does: the ground, its own motion or a frame. */
pcs_frame pcs_plane_carrier(const pcs_plane *plane, double t, const pcs_frame *frames);

/* The plane's point and normal in the world, as in pcs_snapshot. */
void pcs_plane_pose(const pcs_plane *plane, const pcs_frame *carrier, double pose[6]);

#endif

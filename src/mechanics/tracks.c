/* A node on a polyline: a constraint that switches from segment to segment. */
#include "mechanics/elements.h"

static vec3 segment_of(const pcs_track *track, size_t index) {
    return v3_sub(v3_load(track->points[index + 1]), v3_load(track->points[index]));
}

bool pcs_track_prepare(pcs_track_element *element, pcs_pool *pool) {
    const pcs_track *track = element->track;
    element->axes = pcs_pool_take(pool, track->point_count - 1, sizeof *element->axes);
    if (!element->axes)
        return false;
    vec3 before = v3_unit(segment_of(track, 0)), normal = v3_tangent(before);
    for (size_t i = 0; i + 1 < track->point_count; i++) {
        /* The normals turn with the kink, so that those of its two sides can be blended. A
         * reflection in the kink's bisecting plane does that. */
        vec3 along = v3_unit(segment_of(track, i)), mean = v3_add(before, along);
        if (v3_dot(mean, mean) > 1e-20)
            normal = v3_step(normal, -2 * v3_dot(normal, mean) / v3_dot(mean, mean), mean);
        element->axes[i][0] = normal;
        element->axes[i][1] = v3_cross(along, normal);
        element->axes[i][2] = along;
        before = along;
    }
    return true;
}

size_t pcs_track_nearest_segment(const pcs_track *track, vec3 position) {
    size_t nearest = 0, last = track->point_count - 2;
    double least = INFINITY;
    for (size_t i = 0; i <= last; i++) {
        vec3 segment = segment_of(track, i), offset = v3_sub(position, v3_load(track->points[i]));
        double fraction = v3_dot(offset, segment) / v3_dot(segment, segment);
        fraction = pcs_min(pcs_max(fraction, i == 0 ? -INFINITY : 0), i == last ? INFINITY : 1);
        double distance = v3_norm(v3_step(offset, -fraction, segment));
        if (distance < least) {
            least = distance;
            nearest = i;
        }
    }
    return nearest;
}

static size_t current_segment(const pcs_track_element *element, const double *q) {
    return (size_t)pcs_min(pcs_max(q[element->mode], 0), (double)element->track->point_count - 2);
}

pcs_measure pcs_track_offset(const pcs_track_element *element, const pcs_instant *at,
                             size_t which) {
    size_t segment = current_segment(element, at->q);
    pcs_point points[2] = {{NULL, v3_load(element->track->points[segment])}, element->point};
    pcs_ends ends = pcs_element_ends(points, at);
    pcs_vector normal = {.constant = element->axes[segment][which]};
    pcs_vector offset = pcs_vector_between(points);
    return pcs_measure_dot(&ends, &normal, &offset);
}

/* Whether the node is past the bisecting plane at a kink, and moving on, in the given sense. */
static bool has_passed(const pcs_track_element *element, const pcs_instant *at, size_t kink,
                       double sense) {
    vec3 across = v3_scale(sense, v3_add(element->axes[kink - 1][2], element->axes[kink][2]));
    vec3 offset =
        v3_sub(pcs_point_position(&element->point, at), v3_load(element->track->points[kink]));
    return v3_dot(offset, across) > 0 &&
           v3_dot(pcs_point_velocity(&element->point, at), across) > 0;
}

void pcs_multibody_select_modes(pcs_dynamics *self, const pcs_instant *at, double *q) {
    const pcs_multibody *multibody = (pcs_multibody *)self;
    for (size_t i = 0; i < multibody->track_count; i++) {
        const pcs_track_element *element = &multibody->tracks[i];
        size_t segment = current_segment(element, q);
        while (segment + 2 < element->track->point_count && has_passed(element, at, segment + 1, 1))
            segment++;
        while (segment > 0 && has_passed(element, at, segment, -1))
            segment--;
        q[element->mode] = (double)segment;
    }
}

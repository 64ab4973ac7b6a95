/* The geometry of contacts: a node against a plane or another node. The force acts on a node at its
 * centre, since a node does not roll, and on a plane at the point of contact. */
#include "contact/penalty.h"
#include "geometry/planes.h"
#include "mechanics/elements.h"

static const pcs_mover *mover_of_plane(const pcs_multibody *multibody, const pcs_plane *plane) {
    return plane->body == PCS_NONE ? NULL : multibody->body_movers[plane->body];
}

pcs_frame pcs_multibody_carrier(const pcs_multibody *multibody, const pcs_instant *at,
                                size_t plane) {
    const pcs_mover *mover = mover_of_plane(multibody, &multibody->model->planes[plane]);
    return mover ? pcs_mover_frame(mover, at) : at->carriers[plane];
}

/* The rows of the relative velocity of `node` to `other`. */
static void fill_jacobian(const pcs_instant *at, const pcs_point *node, const pcs_point *other,
                          pcs_touch *touch) {
    pcs_point points[2] = {*other, *node};
    pcs_ends ends = pcs_element_ends(points, at);
    pcs_vector offset = pcs_vector_between(points);
    touch->span = ends.span;
    for (size_t i = 0; i < 3; i++)
        pcs_vector_add_gradient(&ends, &offset, touch->axes[i], touch->jacobian[i]);
}

typedef struct plane_gap {
    vec3 normal, point; /* of contact */
    double gap, rounding;
} plane_gap;

static plane_gap gap_to_plane(const pcs_plane *plane, const pcs_frame *carrier, vec3 centre,
                              double radius) {
    vec3 normal = m3_times(carrier->rotation, v3_load(plane->axes[0]));
    vec3 origin = pcs_frame_point(carrier, v3_load(plane->point));
    return (plane_gap){normal, v3_step(centre, -radius, normal),
                       v3_dot(normal, v3_sub(centre, origin)) - radius,
                       pcs_gap_rounding(v3_sum_abs(centre) + v3_sum_abs(origin) + radius)};
}

static void touch_plane(const pcs_multibody *multibody, const pcs_instant *at, pcs_pair pair,
                        pcs_touch *touch) {
    const pcs_plane *plane = &multibody->model->planes[pair.other];
    const pcs_point *node = pcs_multibody_point(multibody, pair.node);
    const pcs_mover *mover = mover_of_plane(multibody, plane);
    pcs_frame carrier = pcs_multibody_carrier(multibody, at, pair.other);
    plane_gap near = gap_to_plane(plane, &carrier, pcs_point_position(node, at),
                                  multibody->model->nodes[pair.node].radius);
    *touch = (pcs_touch){.pair = pair,
                         .material = &plane->material,
                         .gap = near.gap,
                         .rounding = near.rounding,
                         .point = near.point,
                         .frame = mover ? PCS_NONE : plane->frame,
                         .driven = plane->motion != NULL,
                         .linear = node->mover && !node->mover->body && !mover && !plane->motion &&
                                   plane->frame == PCS_NONE};
    vec3 carried = mover ? (vec3){0} : pcs_frame_velocity_at(&carrier, near.point);
    for (size_t i = 0; i < 3; i++) {
        touch->axes[i] = m3_times(carrier.rotation, v3_load(plane->axes[i]));
        touch->carried[i] = -v3_dot(touch->axes[i], carried);
    }
    vec3 arm = m3_transposed_times(carrier.rotation, v3_sub(near.point, v3_load(carrier.position)));
    fill_jacobian(at, node, &(pcs_point){mover, arm}, touch);
}

static void touch_sphere(const pcs_multibody *multibody, const pcs_instant *at, pcs_pair pair,
                         pcs_touch *touch) {
    const pcs_model *model = multibody->model;
    uint32_t second = pair.other - model->plane_count;
    const pcs_point *node = pcs_multibody_point(multibody, pair.node);
    const pcs_point *other = pcs_multibody_point(multibody, second);
    vec3 centre = pcs_point_position(node, at);
    vec3 apart = v3_sub(centre, pcs_point_position(other, at));
    double radius = model->nodes[pair.node].radius, radii = radius + model->nodes[second].radius;
    vec3 normal = v3_norm(apart) > 0 ? v3_unit(apart) : v3_axis(2), tangent = v3_tangent(normal);
    *touch = (pcs_touch){.pair = pair,
                         .material = &model->sphere_material,
                         .gap = v3_norm(apart) - radii,
                         .rounding = pcs_gap_rounding(2 * v3_sum_abs(centre) + radii),
                         .axes = {normal, tangent, v3_cross(normal, tangent)},
                         .point = v3_step(centre, -radius, normal),
                         .frame = PCS_NONE};
    fill_jacobian(at, node, other, touch);
}

static pcs_penalty_force touch_soft(const pcs_multibody *multibody, const pcs_instant *at,
                                    size_t index, pcs_touch *touch) {
    pcs_pair pair = multibody->dynamics.soft_pairs[index];
    double velocity[3];
    touch_plane(multibody, at, pair, touch);
    pcs_touch_velocity(touch, at->v, velocity);
    pcs_penalty_force force =
        pcs_penalty_at(&multibody->model->planes[pair.other].material, touch->gap, velocity,
                       at->q[multibody->approach + index]);
    v3_store(touch->force, v3_load(force.force));
    touch->elastic = force.elastic;
    touch->soft = true;
    return force;
}

static size_t soft_index(const pcs_dynamics *dynamics, pcs_pair pair) {
    size_t low = 0, high = dynamics->soft_count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (pcs_pair_key(dynamics->soft_pairs[middle]) < pcs_pair_key(pair))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool holds(const pcs_multibody *multibody, size_t node) {
    return node < multibody->model->node_count && multibody->node_place[node] != PCS_NONE;
}

bool pcs_multibody_has_pair(const pcs_dynamics *self, pcs_pair pair) {
    const pcs_multibody *multibody = (const pcs_multibody *)self;
    const pcs_model *model = multibody->model;
    if (!holds(multibody, pair.node))
        return false;
    const pcs_mover *mover = pcs_multibody_point(multibody, pair.node)->mover;
    if (pair.other >= model->plane_count) {
        uint32_t other = pair.other - model->plane_count;
        return holds(multibody, other) && pcs_multibody_point(multibody, other)->mover != mover;
    }
    for (uint32_t k = model->pair_start[pair.node]; k < model->pair_start[pair.node + 1]; k++) {
        const pcs_plane *plane = &model->planes[model->pair_plane[k]];
        if (model->pair_plane[k] == pair.other)
            return plane->material.penalty.law == PCS_RIGID &&
                   mover != mover_of_plane(multibody, plane);
    }
    return false;
}

void pcs_multibody_touch(pcs_dynamics *self, const pcs_instant *at, pcs_pair pair,
                         pcs_touch *touch) {
    const pcs_multibody *multibody = (pcs_multibody *)self;
    if (pair.other >= multibody->model->plane_count)
        touch_sphere(multibody, at, pair, touch);
    else if (multibody->model->planes[pair.other].material.penalty.law == PCS_RIGID)
        touch_plane(multibody, at, pair, touch);
    else
        touch_soft(multibody, at, soft_index(self, pair), touch);
}

void pcs_multibody_slip(pcs_dynamics *self, const pcs_instant *from, const pcs_instant *to,
                        const pcs_touch *touch, double slip[2]) {
    const pcs_multibody *multibody = (pcs_multibody *)self;
    const pcs_model *model = multibody->model;
    pcs_pair pair = touch->pair;
    const pcs_point *node = pcs_multibody_point(multibody, pair.node);
    vec3 before = pcs_point_position(node, from), after = pcs_point_position(node, to);
    vec3 carried; /* where the other surface has taken the node's old place */
    if (pair.other >= model->plane_count) {
        const pcs_point *other = pcs_multibody_point(multibody, pair.other - model->plane_count);
        carried =
            v3_add(before, v3_sub(pcs_point_position(other, to), pcs_point_position(other, from)));
    } else {
        double radius = model->nodes[pair.node].radius;
        pcs_frame start = pcs_multibody_carrier(multibody, from, pair.other);
        pcs_frame end = pcs_multibody_carrier(multibody, to, pair.other);
        vec3 point = gap_to_plane(&model->planes[pair.other], &start, before, radius).point;
        vec3 local = m3_transposed_times(start.rotation, v3_sub(point, v3_load(start.position)));
        carried = v3_add(before, v3_sub(pcs_frame_point(&end, local), point));
    }
    for (size_t i = 0; i < 2; i++)
        slip[i] = v3_dot(touch->axes[i + 1], v3_sub(after, carried));
}

static bool append(pcs_pair_list *pairs, uint32_t node, size_t other) {
    if (!PCS_RESERVE(pairs->items, pairs->capacity, pairs->count + 1))
        return false;
    pairs->items[pairs->count++] = (pcs_pair){node, (uint32_t)other};
    return true;
}

static bool find_planes(const pcs_multibody *multibody, const pcs_instant *at, double lookahead,
                        size_t place, pcs_pair_list *pairs) {
    const pcs_model *model = multibody->model;
    uint32_t node = multibody->nodes[place];
    if (model->pair_start[node] == model->pair_start[node + 1])
        return true;
    vec3 centre = pcs_point_position(&multibody->points[place], at);
    vec3 velocity = pcs_point_velocity(&multibody->points[place], at);
    for (uint32_t k = model->pair_start[node]; k < model->pair_start[node + 1]; k++) {
        uint32_t index = model->pair_plane[k];
        const pcs_plane *plane = &model->planes[index];
        if (plane->material.penalty.law != PCS_RIGID ||
            multibody->points[place].mover == mover_of_plane(multibody, plane))
            continue;
        pcs_frame carrier = pcs_multibody_carrier(multibody, at, index);
        plane_gap near = gap_to_plane(plane, &carrier, centre, model->nodes[node].radius);
        vec3 relative = v3_sub(velocity, pcs_frame_velocity_at(&carrier, near.point));
        if (near.gap + lookahead * v3_dot(near.normal, relative) <= near.rounding &&
            !append(pairs, node, index))
            return false;
    }
    return true;
}

static void place_spheres(pcs_multibody *multibody, const pcs_instant *at, double lookahead) {
    const pcs_model *model = multibody->model;
    for (size_t i = 0; i < model->sphere_count; i++) {
        const pcs_point *point = pcs_multibody_point(multibody, model->spheres[i]);
        double radius = model->nodes[model->spheres[i]].radius;
        vec3 centre =
            v3_step(pcs_point_position(point, at), lookahead, pcs_point_velocity(point, at));
        multibody->grid.spheres[i] =
            (pcs_sphere){centre, radius + pcs_gap_rounding(v3_sum_abs(centre) + radius)};
    }
    pcs_sphere_grid_build(&multibody->grid);
}

static bool find_spheres(pcs_multibody *multibody, size_t sphere, pcs_pair_list *pairs) {
    const pcs_model *model = multibody->model;
    uint32_t node = model->spheres[sphere];
    size_t count = pcs_sphere_grid_query(&multibody->grid, sphere);
    for (size_t i = 0; i < count; i++) {
        uint32_t other = model->spheres[multibody->grid.found[i]];
        bool rigid = pcs_multibody_point(multibody, node)->mover ==
                     pcs_multibody_point(multibody, other)->mover;
        if (!rigid && !append(pairs, node, model->plane_count + other))
            return false;
    }
    return true;
}

bool pcs_multibody_find(pcs_dynamics *self, const pcs_instant *at, double lookahead,
                        pcs_pair_list *pairs) {
    pcs_multibody *multibody = (pcs_multibody *)self;
    const pcs_model *model = multibody->model;
    if (model->sphere_count > 0)
        place_spheres(multibody, at, lookahead);
    pairs->count = 0;
    for (size_t i = 0, sphere = 0; i < multibody->node_count; i++) {
        if (!find_planes(multibody, at, lookahead, i, pairs))
            return false;
        if (sphere < model->sphere_count && model->spheres[sphere] == multibody->nodes[i] &&
            !find_spheres(multibody, sphere++, pairs))
            return false;
    }
    return true;
}

void pcs_add_soft_forces(const pcs_multibody *multibody, const pcs_instant *at, double *f) {
    pcs_touch touch;
    for (size_t i = 0; i < multibody->dynamics.soft_count; i++) {
        touch_soft(multibody, at, i, &touch);
        pcs_touch_apply(&touch, 1, touch.force, f);
    }
}

void pcs_add_soft_matrix(const pcs_multibody *multibody, const pcs_instant *at,
                         const pcs_matrix_weights *weights, pcs_sink *sink) {
    pcs_touch touch;
    for (size_t i = 0; i < multibody->dynamics.soft_count; i++) {
        pcs_penalty_force force = touch_soft(multibody, at, i, &touch);
        pcs_local_matrix matrix = {{0}};
        for (size_t axis = 0; axis < 3; axis++) {
            double weight = weights->damping * force.damping[axis] +
                            (axis == 0 ? weights->stiffness * force.stiffness : 0);
            pcs_add_outer(&touch.span, weight, touch.jacobian[axis], touch.jacobian[axis], matrix);
        }
        pcs_sink_local(sink, &touch.span, matrix);
    }
}

double pcs_soft_energy(const pcs_multibody *multibody, const pcs_instant *at) {
    double energy = 0;
    pcs_touch touch;
    for (size_t i = 0; i < multibody->dynamics.soft_count; i++)
        energy += touch_soft(multibody, at, i, &touch).energy;
    return energy;
}

void pcs_remember_approaches(const pcs_multibody *multibody, const pcs_instant *at, double *q) {
    pcs_touch touch;
    for (size_t i = 0; i < multibody->dynamics.soft_count; i++) {
        double velocity[3];
        touch_soft(multibody, at, i, &touch);
        pcs_touch_velocity(&touch, at->v, velocity);
        if (touch.gap >= 0)
            q[multibody->approach + i] = -velocity[0];
    }
}

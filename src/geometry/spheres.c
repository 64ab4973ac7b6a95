/* Nodes against one another. */
#include "geometry/shapes.h"

static bool has_contact(const pcs_geometry *geometry, pcs_contact_id id) {
    const pcs_node *nodes = geometry->model->nodes;
    return id.b > id.a && id.b < geometry->model->node_count &&
           (nodes[id.a].body == PCS_NONE || nodes[id.a].body != nodes[id.b].body) &&
           geometry->mounts[id.b].end != PCS_NO_END &&
           geometry->mounts[id.b].end != geometry->mounts[id.a].end;
}

static void measure(const pcs_geometry *geometry, const pcs_frame *motions, pcs_proximity *result) {
    const uint32_t nodes[2] = {result->id.b, result->id.a};
    double radius[2];
    for (size_t side = 0; side < 2; side++) {
        radius[side] = geometry->model->nodes[nodes[side]].radius;
        result->ends[side] = geometry->mounts[nodes[side]].end;
        result->centres[side] = pcs_node_centre(geometry, motions, nodes[side]);
    }
    vec3 apart = v3_sub(result->centres[1], result->centres[0]);
    double distance = v3_norm(apart), radii = radius[0] + radius[1];
    vec3 normal = result->axes[0] = distance > 0 ? v3_unit(apart) : v3_axis(2);
    result->axes[1] = v3_tangent(normal);
    result->axes[2] = v3_cross(normal, result->axes[1]);
    result->gap = distance - radii;
    result->rounding = pcs_gap_rounding(2 * v3_sum_abs(result->centres[1]) + radii);
    /* Both levers end at one point whatever the gap, which keeps the angular momentum. */
    for (size_t side = 0; side < 2; side++) {
        bool rolls = radius[side] > 0 && pcs_node_spins(geometry, nodes[side]);
        double share = rolls ? radius[side] / radii : 0;
        result->levers[side] = v3_scale(side == 0 ? share : -share, apart);
    }
}

static void prepare(pcs_geometry *geometry, const pcs_frame *motions, double lookahead) {
    const pcs_model *model = geometry->model;
    geometry->next_sphere = 0;
    for (size_t i = 0; i < model->sphere_count; i++) {
        uint32_t node = model->spheres[i];
        double radius = model->nodes[node].radius;
        vec3 centre = pcs_node_centre(geometry, motions, node);
        vec3 velocity = pcs_frame_velocity_at(&motions[geometry->mounts[node].end], centre);
        centre = v3_step(centre, geometry->swept ? lookahead / 2 : lookahead, velocity);
        if (geometry->swept)
            radius += (lookahead * v3_norm(velocity) + geometry->margin) / 2;
        geometry->grid.spheres[i] =
            (pcs_sphere){centre, radius + pcs_gap_rounding(v3_sum_abs(centre) + radius)};
    }
    if (model->sphere_count > 0)
        pcs_sphere_grid_build(&geometry->grid);
}

static bool find(pcs_geometry *geometry, const pcs_frame *motions, double lookahead, uint32_t node,
                 pcs_contact_ids *found) {
    (void)motions;
    (void)lookahead;
    const pcs_model *model = geometry->model;
    if (geometry->next_sphere == model->sphere_count ||
        model->spheres[geometry->next_sphere] != node)
        return true;
    size_t count = pcs_sphere_grid_query(&geometry->grid, geometry->next_sphere++);
    for (size_t i = 0; i < count; i++) {
        pcs_contact_id id = {PCS_CONTACT_SPHERE, node, model->spheres[geometry->grid.found[i]], 0};
        if (has_contact(geometry, id) && !pcs_contact_ids_add(found, id))
            return false;
    }
    return true;
}

const pcs_shape pcs_sphere_shape = {has_contact, measure, prepare, find};

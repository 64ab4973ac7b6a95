/* Picks a scope's items out of a model and numbers their coordinates and constraints. */
#include "mechanics/elements.h"

static bool in_scope(const pcs_multibody *multibody, pcs_side side) {
    return side == PCS_SERVER ? multibody->scope != PCS_SCOPE_HOST
                              : multibody->scope != PCS_SCOPE_SERVER;
}

static pcs_mover *add_mover(pcs_multibody *multibody, const char *name, double mass,
                            const pcs_body *body) {
    pcs_dynamics *dynamics = &multibody->dynamics;
    pcs_mover *mover = &multibody->movers[multibody->mover_count++];
    *mover = (pcs_mover){name, dynamics->positions, dynamics->dofs, mass, body, false};
    dynamics->positions += body ? 12 : 3;
    dynamics->dofs += body ? 6 : 3;
    return mover;
}

static pcs_point point_on_body(const pcs_multibody *multibody, int32_t body, const double *world) {
    if (body == PCS_NONE)
        return (pcs_point){NULL, v3_load(world)};
    const pcs_frame *start = &multibody->model->bodies[body].start;
    vec3 arm = v3_sub(v3_load(world), v3_load(start->position));
    return (pcs_point){multibody->body_movers[body], m3_transposed_times(start->rotation, arm)};
}

static pcs_point point_of(const pcs_multibody *multibody, const pcs_anchor *anchor) {
    return anchor->node != PCS_NONE ? *pcs_multibody_point(multibody, anchor->node)
                                    : point_on_body(multibody, anchor->body, anchor->point);
}

/* Any scope may hold a fixed node, since links of either side may end at one. */
static bool holds_node(const pcs_multibody *multibody, const pcs_node *node) {
    return in_scope(multibody, node->side) || node->fixed ||
           (multibody->scope == PCS_SCOPE_HOST && node->linked_to_host);
}

static pcs_status add_node(pcs_multibody *multibody, uint32_t index, pcs_error *error) {
    const pcs_model *model = multibody->model;
    const pcs_node *node = &model->nodes[index];
    size_t place = multibody->node_count++;
    multibody->node_place[index] = (int32_t)place;
    multibody->nodes[place] = index;

    bool twin = !in_scope(multibody, node->side);
    if (node->fixed || (node->body != PCS_NONE && !twin)) {
        multibody->points[place] = point_on_body(multibody, node->body, node->position);
        return PCS_OK;
    }
    double mass = node->body != PCS_NONE ? model->bodies[node->body].mass : node->mass;
    if (mass <= 0)
        return pcs_fail(error, PCS_BAD_MODEL,
                        "%s:%u: node \"%s\" has no mass and is on no body, so only another "
                        "program can move it%s",
                        model->source, node->line, node->name,
                        node->mbdyn ? "; use `percuss mbdyn`" : "");
    pcs_mover *mover = add_mover(multibody, node->name, mass, NULL);
    mover->twin = twin;
    multibody->points[place] = (pcs_point){.mover = mover};
    return PCS_OK;
}

static pcs_status add_movers(pcs_multibody *multibody, const bool *left_out, pcs_pool *pool,
                             pcs_error *error) {
    const pcs_model *model = multibody->model;
    multibody->node_place = PCS_TAKE(pool, int32_t, model->node_count);
    if (pool->failed)
        return pcs_out_of_memory(error);
    size_t count = 0;
    for (size_t i = 0; i < model->node_count; i++) {
        bool held = holds_node(multibody, &model->nodes[i]) && !(left_out && left_out[i]);
        multibody->node_place[i] = held ? (int32_t)count++ : PCS_NONE;
    }
    multibody->nodes = PCS_TAKE(pool, uint32_t, count);
    multibody->points = PCS_TAKE(pool, pcs_point, count);
    multibody->movers = PCS_TAKE(pool, pcs_mover, count + model->body_count);
    multibody->body_movers = PCS_TAKE(pool, const pcs_mover *, model->body_count);
    if (pool->failed)
        return pcs_out_of_memory(error);

    for (size_t i = 0; i < model->body_count; i++) {
        const pcs_body *body = &model->bodies[i];
        if (in_scope(multibody, body->side))
            multibody->body_movers[i] = add_mover(multibody, body->name, body->mass, body);
    }
    for (uint32_t i = 0; i < model->node_count; i++)
        if (multibody->node_place[i] != PCS_NONE)
            PCS_TRY(add_node(multibody, i, error));
    multibody->dynamics.coordinates = multibody->dynamics.positions;
    return PCS_OK;
}

static size_t pick_links(const pcs_multibody *multibody, const pcs_link *links, size_t count,
                         pcs_link_element *elements) {
    size_t picked = 0;
    for (const pcs_link *link = links; count-- > 0; link++)
        if (in_scope(multibody, link->side))
            elements[picked++] = (pcs_link_element){
                link, {point_of(multibody, &link->ends[0]), point_of(multibody, &link->ends[1])}};
    return picked;
}

static void add_joint(pcs_multibody *multibody, const pcs_joint *joint) {
    pcs_joint_element *element = &multibody->joints[multibody->joint_count++];
    *element = (pcs_joint_element){
        .joint = joint, .turns = multibody->dynamics.coordinates++, .drive_row = PCS_NONE};
    bool has_axis = joint->type != PCS_SPHERICAL && joint->type != PCS_CLAMPED;
    vec3 axis = has_axis ? v3_load(joint->axis) : v3_axis(2), across = v3_tangent(axis);
    vec3 axes[3] = {across, v3_cross(axis, across), axis};
    for (size_t end = 0; end < 2; end++) {
        element->ends[end] = point_of(multibody, &joint->ends[end]);
        const pcs_mover *mover = element->ends[end].mover;
        for (size_t i = 0; i < 3; i++)
            element->axes[end][i] = mover && mover->body
                                        ? m3_transposed_times(mover->body->start.rotation, axes[i])
                                        : axes[i];
    }
}

static bool add_elements(pcs_multibody *multibody, pcs_pool *pool) {
    const pcs_model *model = multibody->model;
    multibody->springs = PCS_TAKE(pool, pcs_link_element, model->spring_count);
    multibody->rods = PCS_TAKE(pool, pcs_link_element, model->rod_count);
    multibody->joints = PCS_TAKE(pool, pcs_joint_element, model->joint_count);
    multibody->tracks = PCS_TAKE(pool, pcs_track_element, model->track_count);
    multibody->loads = PCS_TAKE(pool, pcs_load_element, model->load_count);
    if (pool->failed)
        return false;

    multibody->spring_count =
        pick_links(multibody, model->springs, model->spring_count, multibody->springs);
    multibody->rod_count = pick_links(multibody, model->rods, model->rod_count, multibody->rods);
    for (size_t i = 0; i < model->joint_count; i++)
        if (in_scope(multibody, model->joints[i].side))
            add_joint(multibody, &model->joints[i]);
    for (size_t i = 0; i < model->load_count; i++)
        if (in_scope(multibody, model->loads[i].side))
            multibody->loads[multibody->load_count++] =
                (pcs_load_element){&model->loads[i], point_of(multibody, &model->loads[i].at)};
    for (size_t i = 0; i < model->track_count; i++) {
        const pcs_track *track = &model->tracks[i];
        if (!in_scope(multibody, track->side))
            continue;
        pcs_track_element *element = &multibody->tracks[multibody->track_count++];
        *element = (pcs_track_element){.track = track,
                                       .point = *pcs_multibody_point(multibody, track->node),
                                       .mode = multibody->dynamics.coordinates++};
        if (!pcs_track_prepare(element, pool))
            return false;
    }
    return true;
}

typedef struct row_table {
    size_t count;
    uint32_t *start, *dof;
    pcs_row_info *info;
} row_table;

static void add_rows(row_table *table, size_t rows, const pcs_mover *first, const pcs_mover *second,
                     pcs_row_info info) {
    const pcs_mover *movers[] = {first, second};
    for (size_t row = 0; row < rows; row++) {
        uint32_t entry = table->start[table->count];
        for (size_t end = 0; end < 2; end++)
            for (uint32_t i = 0; i < pcs_mover_size(movers[end]); i++)
                table->dof[entry++] = movers[end]->dof + i;
        table->info[table->count] = info;
        table->start[++table->count] = entry;
    }
}

/* The number of joints and rods on each mover, at its first dof. */
static uint32_t *count_ties(const pcs_multibody *multibody, pcs_pool *pool) {
    uint32_t *ties = PCS_TAKE(pool, uint32_t, multibody->dynamics.dofs);
    for (size_t i = 0; ties && i < multibody->joint_count + multibody->rod_count; i++) {
        const pcs_point *ends = i < multibody->joint_count
                                    ? multibody->joints[i].ends
                                    : multibody->rods[i - multibody->joint_count].ends;
        for (size_t end = 0; end < 2; end++)
            if (ends[end].mover)
                ties[ends[end].mover->dof]++;
    }
    return ties;
}

/* A mover hangs by at most one joint, so its count is cleared once it does. */
static pcs_span hanging_of(const pcs_joint_element *element, uint32_t *ties) {
    enum { HUB = 6 };
    for (size_t end = 0; end < 2; end++) {
        const pcs_mover *leaf = element->ends[end].mover, *hub = element->ends[1 - end].mover;
        if (leaf && hub && ties[hub->dof] >= HUB && ties[leaf->dof] > 0 && ties[leaf->dof] < HUB) {
            ties[leaf->dof] = 0;
            return (pcs_span){{leaf->dof, hub->dof}, {pcs_mover_size(leaf), pcs_mover_size(hub)}};
        }
    }
    return (pcs_span){0};
}

/* In the order of pcs_multibody_constraints: joints, rods, tracks. */
static bool number_rows(pcs_multibody *multibody, pcs_pool *pool) {
    size_t most = 6 * multibody->joint_count + multibody->rod_count + 2 * multibody->track_count;
    row_table table = {0, PCS_TAKE(pool, uint32_t, most + 1),
                       PCS_TAKE(pool, uint32_t, most * PCS_LOCAL),
                       PCS_TAKE(pool, pcs_row_info, most)};
    uint32_t *ties = count_ties(multibody, pool);
    if (pool->failed)
        return false;
    for (size_t i = 0; i < multibody->joint_count; i++) {
        pcs_joint_element *element = &multibody->joints[i];
        const pcs_joint *joint = element->joint;
        add_rows(&table, pcs_joint_row_count(joint), element->ends[0].mover, element->ends[1].mover,
                 (pcs_row_info){"joint", joint->name, joint->line, PCS_NONE, 1,
                                hanging_of(element, ties)});
        if (joint->drive.function)
            element->drive_row = (int32_t)table.count - 1;
    }
    for (size_t i = 0; i < multibody->rod_count; i++) {
        const pcs_link_element *rod = &multibody->rods[i];
        add_rows(&table, 1, rod->ends[0].mover, rod->ends[1].mover,
                 (pcs_row_info){"rod", rod->link->name, rod->link->line, PCS_NONE, .gradient = 1});
    }
    for (size_t i = 0; i < multibody->track_count; i++) {
        const pcs_track_element *element = &multibody->tracks[i];
        const pcs_track *track = element->track;
        add_rows(&table, 2, NULL, element->point.mover,
                 (pcs_row_info){"track", track->name, track->line, (int32_t)element->mode,
                                .gradient = track->gradient});
    }
    pcs_dynamics *dynamics = &multibody->dynamics;
    dynamics->rows = table.count;
    dynamics->row_start = table.start;
    dynamics->row_dof = table.dof;
    dynamics->row_info = table.info;
    return true;
}

/* Counts the pairs with a penalty law, and lists them if there is a list. */
static size_t list_soft_pairs(const pcs_multibody *multibody, pcs_pair *pairs) {
    const pcs_model *model = multibody->model;
    size_t count = 0;
    for (size_t i = 0; i < multibody->node_count; i++) {
        uint32_t node = multibody->nodes[i];
        for (uint32_t k = model->pair_start[node]; k < model->pair_start[node + 1]; k++) {
            if (model->planes[model->pair_plane[k]].material.penalty.law == PCS_RIGID)
                continue;
            if (pairs)
                pairs[count] = (pcs_pair){node, model->pair_plane[k]};
            count++;
        }
    }
    return count;
}

static bool add_contacts(pcs_multibody *multibody, pcs_pool *pool) {
    const pcs_model *model = multibody->model;
    pcs_dynamics *dynamics = &multibody->dynamics;
    dynamics->has_contacts = model->plane_count > 0 || model->sphere_count > 1;
    pcs_sphere_grid_init(&multibody->grid, model->sphere_count, pool);
    pcs_pair *pairs = PCS_TAKE(pool, pcs_pair, list_soft_pairs(multibody, NULL));
    if (pool->failed)
        return false;
    dynamics->soft_pairs = pairs;
    dynamics->soft_count = list_soft_pairs(multibody, pairs);
    multibody->approach = dynamics->coordinates;
    dynamics->coordinates += dynamics->soft_count;
    return true;
}

static unsigned force_kinds(const pcs_multibody *multibody) {
    unsigned kinds = PCS_INNER_FORCES | PCS_INTERFACE_FORCES;
    if (multibody->load_count > 0)
        kinds |= PCS_LOAD_FORCES;
    for (size_t i = 0; i < multibody->spring_count; i++)
        if (multibody->springs[i].link->damping != 0)
            kinds |= PCS_DAMPING_FORCES;
    for (size_t i = 0; i < multibody->joint_count; i++)
        if (multibody->joints[i].joint->damping != 0)
            kinds |= PCS_DAMPING_FORCES;
    return kinds;
}

pcs_status pcs_multibody_build(const pcs_model *model, pcs_scope scope, const bool *left_out,
                               pcs_pool *pool, pcs_multibody **result, pcs_error *error) {
    pcs_multibody *multibody = PCS_TAKE(pool, pcs_multibody, 1);
    if (!multibody)
        return pcs_out_of_memory(error);
    *multibody =
        (pcs_multibody){{.methods = &pcs_multibody_methods}, .model = model, .scope = scope};
    PCS_TRY(add_movers(multibody, left_out, pool, error));
    bool has_contacts = scope == PCS_SCOPE_SERVER || scope == PCS_SCOPE_WHOLE;
    if (!add_elements(multibody, pool) || !number_rows(multibody, pool) ||
        (has_contacts && !add_contacts(multibody, pool)))
        return pcs_out_of_memory(error);
    multibody->dynamics.force_kinds = force_kinds(multibody);
    *result = multibody;
    return PCS_OK;
}

/* The mechanism's tangent and jacobian. Groups that cannot feel one another share their variations:
 * variation k has a unit in the k-th input of every group. */
#include "base/partition.h"
#include "coupling/force/force.h"

#include <string.h>

/* A port is three inputs, and a frame six. */
typedef struct source {
    size_t column;          /* of its first input */
    const pcs_point *point; /* NULL for a frame */
    uint32_t group;
    uint32_t rank; /* of its first input within the group; UINT32_MAX if it is not wanted */
} source;

struct pcs_tangent_plan {
    source *sources;
    size_t count;
    uint32_t *inputs;      /* counted for each group */
    const source **varied; /* in each group, by the variation being read */
    size_t group_count;
};

static size_t width_of(const source *item) {
    return item->point ? 3 : 6;
}

/* Labels are the matrix's components, then the frames, then one for all else. */
static uint32_t label_of_end(const pcs_mechanism *mechanism, uint32_t index) {
    const pcs_dynamics *dynamics = &mechanism->multibody->dynamics;
    const pcs_mover *mover = dynamics->contacts->movers[index];
    pcs_end end = dynamics->contacts->geometry.ends[index];
    if (mover)
        return pcs_step_component(mechanism->step, mover->dof);
    return dynamics->dofs +
           (end.kind == PCS_END_FRAME ? end.index : mechanism->multibody->model->frame_count);
}

static void join_by_contacts(const pcs_mechanism *mechanism, uint32_t rest, uint32_t *groups) {
    const pcs_geometry *geometry = &mechanism->multibody->dynamics.contacts->geometry;
    const pcs_model *model = geometry->model;
    for (size_t i = 0; i < geometry->node_count; i++) {
        uint32_t node = geometry->nodes[i],
                 own = label_of_end(mechanism, geometry->mounts[node].end);
        for (uint32_t k = model->pair_start[node]; k < model->pair_start[node + 1]; k++) {
            uint32_t other = label_of_end(mechanism, geometry->plane_ends[model->pair_plane[k]]);
            if (other != rest)
                pcs_partition_join(groups, own, other);
        }
    }
    for (size_t i = 1; i < model->sphere_count; i++)
        pcs_partition_join(groups, label_of_end(mechanism, geometry->mounts[model->spheres[0]].end),
                           label_of_end(mechanism, geometry->mounts[model->spheres[i]].end));
}

bool pcs_tangent_open(pcs_force_coupling *coupling) {
    pcs_mechanism *mechanism = coupling->mechanism;
    const pcs_multibody *multibody = mechanism->multibody;
    pcs_pool *pool = &coupling->pool;
    size_t frames = coupling->model->frame_count, labels = multibody->dynamics.dofs + frames + 1;
    struct pcs_tangent_plan *plan = mechanism->plan = PCS_TAKE(pool, struct pcs_tangent_plan, 1);
    uint32_t *groups = PCS_TAKE(pool, uint32_t, labels);
    if (pool->failed)
        return false;
    *plan =
        (struct pcs_tangent_plan){.sources = PCS_TAKE(pool, source, multibody->node_count + frames),
                                  .inputs = PCS_TAKE(pool, uint32_t, labels),
                                  .varied = PCS_TAKE(pool, const source *, labels),
                                  .group_count = labels};
    if (pool->failed)
        return false;
    pcs_partition_reset(groups, labels);
    if (multibody->dynamics.contacts)
        join_by_contacts(mechanism, (uint32_t)labels - 1, groups);
    for (size_t i = 0; i < multibody->node_count; i++) {
        const pcs_point *point = &multibody->points[i];
        int32_t port = pcs_multibody_port(multibody, multibody->nodes[i]);
        if (point->mover && port != PCS_NONE)
            plan->sources[plan->count++] =
                (source){3 * (size_t)port, point,
                         .group = pcs_partition_find(
                             groups, pcs_step_component(mechanism->step, point->mover->dof))};
    }
    for (size_t i = 0; i < frames; i++)
        plan->sources[plan->count++] =
            (source){3 * coupling->ports + 6 * i,
                     .group = pcs_partition_find(groups, multibody->dynamics.dofs + i)};
    return true;
}

static bool in_jacobian(const pcs_force_coupling *coupling, const source *item) {
    return !item->point || pcs_port_in_jacobian(coupling, item->column / 3);
}

bool pcs_tangent_begin(pcs_force_coupling *coupling, const pcs_request *request) {
    pcs_mechanism *mechanism = coupling->mechanism;
    struct pcs_tangent_plan *plan = mechanism->plan;
    source *end = plan->sources + plan->count;
    memset(plan->inputs, 0, plan->group_count * sizeof *plan->inputs);
    uint32_t most = 0;
    for (source *item = plan->sources; item < end; item++) {
        bool wanted =
            (request->jacobian && in_jacobian(coupling, item)) || (request->tangent && item->point);
        item->rank = wanted ? plan->inputs[item->group] : UINT32_MAX;
        plan->inputs[item->group] += wanted ? width_of(item) : 0;
        most = plan->inputs[item->group] > most ? plan->inputs[item->group] : most;
    }
    if (!pcs_variations_reset(&mechanism->variations, mechanism->step, most, coupling->ports,
                              coupling->model->frame_count))
        return false;
    for (const source *item = plan->sources; item < end; item++)
        for (size_t k = 0; item->rank != UINT32_MAX && k < width_of(item); k++) {
            pcs_variation *variation = &mechanism->variations.items[item->rank + k];
            if (item->point)
                variation->node_force[item->column + k] = 1;
            else
                variation->twists[item->column - 3 * coupling->ports + k] = 1;
        }
    return true;
}

static void add_entries(pcs_force_coupling *coupling, size_t row, size_t column, vec3 values) {
    const double entries[3] = {values.x, values.y, values.z};
    for (size_t i = 0; i < 3; i++)
        if (entries[i] != 0)
            pcs_triplets_add(&coupling->jacobian, row + i, column, entries[i]);
}

static void read_variation(pcs_force_coupling *coupling, const pcs_force_trial *trial,
                           uint32_t rank, bool jacobian) {
    const struct pcs_tangent_plan *plan = coupling->mechanism->plan;
    const pcs_variation *variation = &coupling->mechanism->variations.items[rank];
    const source *end = plan->sources + plan->count;
    size_t motions = 3 * coupling->ports;
    memset(plan->varied, 0, plan->group_count * sizeof(const source *));
    for (const source *item = plan->sources; item < end; item++)
        if (rank >= item->rank && rank - item->rank < width_of(item))
            plan->varied[item->group] = item;
    /* A point's displacement follows from that of its dofs as its velocity does from theirs. */
    pcs_instant travel = {.q = trial->to->mechanism.q, .v = variation->now.q};
    pcs_instant speed = {.q = travel.q, .v = variation->now.v};
    for (const source *item = plan->sources; item < end; item++) {
        const source *input = plan->varied[item->group];
        if (!input)
            continue;
        size_t axis = rank - input->rank, column = input->column + axis, at = item->column;
        if (input == item && item->point) {
            vec3 own = pcs_point_velocity(item->point, &speed);
            double *tangent = coupling->tangent + 3 * at + axis;
            tangent[0] = own.x;
            tangent[3] = own.y;
            tangent[6] = own.z;
        }
        if (!jacobian || !in_jacobian(coupling, item) || !in_jacobian(coupling, input))
            continue;
        if (item->point) {
            add_entries(coupling, at, column, pcs_point_velocity(item->point, &travel));
            add_entries(coupling, motions + at, column, pcs_point_velocity(item->point, &speed));
        }
        for (size_t k = 0; !item->point && k < 6; k += 3)
            add_entries(coupling, motions + at + k, column,
                        v3_scale(1 / trial->h, v3_load(variation->reaction + at - motions + k)));
    }
}

void pcs_tangent_finish(pcs_force_coupling *coupling, const pcs_force_trial *trial, bool jacobian) {
    for (uint32_t rank = 0; rank < coupling->mechanism->variations.count; rank++)
        read_variation(coupling, trial, rank, jacobian);
}

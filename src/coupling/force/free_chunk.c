#include "coupling/force/free_lanes.h"

#include <string.h>

static pcs_sweep begin_sweep(const pcs_force_coupling *coupling, const pcs_force_trial *trial,
                             pcs_free_worker *worker, pcs_free_chunk *chunk, pcs_error *error) {
    const pcs_model *model = coupling->model;
    double h = trial->h / model->integrator.substeps;
    const pcs_contact_list *before = &trial->from->contacts[chunk->index];
    chunk->impacts.count = 0;
    return (pcs_sweep){.planes = model->planes,
                       .pair_plane = model->pair_plane,
                       .cone = *pcs_solver_cone(worker->corner.solver),
                       .closed_form = pcs_solver_is_auto(worker->corner.solver),
                       .substeps = model->integrator.substeps,
                       .t = trial->from->t,
                       .h = h,
                       .theta = model->integrator.theta,
                       .lookahead = model->integrator.gamma * h,
                       .gravity = v3_load(model->gravity),
                       .tolerance = model->contact.tolerance,
                       .end = chunk->nodes + chunk->count,
                       .unread = before->items,
                       .unread_end = before->items + before->count,
                       .after = &trial->to->contacts[chunk->index],
                       .worker = worker,
                       .impacts = &chunk->impacts,
                       .error = error};
}

static bool meets_same_planes(const pcs_sweep *s, const pcs_free_node *node,
                              const pcs_lane_block *block) {
    bool same = node->pair_count == block->plane_count;
    for (uint32_t k = 0; same && k < node->pair_count; k++)
        same = s->pair_plane[node->first_pair + k] == block->planes[k];
    return same;
}

static void load_push(const pcs_sweep *s, const pcs_force_trial *trial, const pcs_free_node *nodes,
                      pcs_lane_block *block) {
    const double *first = trial->from->forced ? trial->from->force : NULL, *second = trial->force;
    for (size_t axis = 0; axis < 3; axis++)
        memset(block->push[axis], 0, block->count * sizeof(double));
    for (size_t i = 0; (first || second) && i < block->count; i++)
        for (size_t axis = 0, at = 3 * (size_t)nodes[i].port; axis < 3; axis++) {
            double start = first ? first[at + axis] : 0, end = second ? second[at + axis] : 0;
            block->push[axis][i] = s->h * (start + s->theta * (end - start));
        }
}

/* Takes nodes for as long as they meet the same planes. The floor is that of the first contact. */
static void load_block(const pcs_sweep *s, const pcs_force_trial *trial, const pcs_free_node *nodes,
                       pcs_lane_block *block) {
    const pcs_contact *last = s->unread;
    const double *position = trial->from->position, *velocity = trial->from->velocity;
    block->planes = s->pair_plane + nodes->first_pair;
    block->plane_count = nodes->pair_count;
    block->floor = nodes->pair_count > 0 ? block->planes[0] : 0;
    for (uint32_t k = 0; last < s->unread_end && k < nodes->pair_count; k++)
        block->floor = block->planes[k] == last->pair.other ? last->pair.other : block->floor;

    size_t i = 0;
    for (; i < PCS_LANES && nodes + i < s->end && meets_same_planes(s, nodes + i, block); i++) {
        const pcs_free_node *node = &nodes[i];
        double held = 0, other = 0;
        for (; last < s->unread_end && last->pair.node == node->node; last++) {
            held = node->per_mass * last->normal_impulse;
            other = last->pair.other == block->floor ? other : 1;
        }
        block->held[i] = held;
        block->other[i] = other;
        block->mass[i] = node->mass;
        block->per_mass[i] = node->per_mass;
        block->radius[i] = node->radius;
        for (size_t axis = 0; axis < 3; axis++) {
            block->position[axis][i] = position[3 * (size_t)node->port + axis];
            block->velocity[axis][i] = velocity[3 * (size_t)node->port + axis];
        }
    }
    block->count = i;
    load_push(s, trial, nodes, block);
}

/* Stores lanes from `i` on, up to one that needs the general path, and returns that one. */
static size_t store_lanes(pcs_sweep *s, const pcs_force_state *to, const pcs_free_node *nodes,
                          const pcs_lane_block *block, size_t i) {
    pcs_chunk_sums sums = s->sums;
    pcs_contact *first = s->after->items + s->after->count, *contact = first;
    double *position = to->position, *velocity = to->velocity, *impulse = to->impulse;
    for (; i < block->count && block->other[i] == 0; i++) {
        size_t at = 3 * (size_t)nodes[i].port;
        for (size_t axis = 0; axis < 3; axis++) {
            position[at + axis] = block->position[axis][i];
            velocity[at + axis] = block->velocity[axis][i];
            impulse[at + axis] = block->impulse[axis][i];
        }
        sums.kinetic += block->kinetic[i];
        sums.potential += block->potential[i];
        sums.interface_work += block->interface_work[i];
        if (!(block->held[i] > 0))
            continue;
        sums.impact_loss += block->impact_loss[i];
        sums.friction_loss += block->friction_loss[i];
        sums.penetration = pcs_max(sums.penetration, -block->gap[i]);
        contact->pair = (pcs_pair){nodes[i].node, block->floor};
        contact->state = block->stuck[i] > 0 ? PCS_STICK : PCS_SLIP;
        contact->gap = block->gap[i];
        contact->normal_impulse = block->pressing[i];
        v3_store(contact->impulse, v3_load(impulse + at));
        contact++;
    }
    sums.tally.calls += contact - first;
    s->sums = sums;
    s->unread += contact - first;
    s->after->count += contact - first;
    return i;
}

pcs_status pcs_free_chunk_advance(const pcs_force_coupling *coupling, const pcs_force_trial *trial,
                                  bool tangent, pcs_free_worker *worker, pcs_free_chunk *chunk,
                                  pcs_error *error) {
    pcs_sweep s = begin_sweep(coupling, trial, worker, chunk, error);
    pcs_lane_block *block = worker->block;
    bool in_lanes = s.closed_form && s.substeps == 1 && !tangent && !trial->impulse;
    s.after->count = 0;
    const pcs_free_node *node = chunk->nodes;
    for (; !in_lanes && node < s.end; node++)
        PCS_TRY(pcs_free_node_advance(coupling, &s, trial, node, tangent));
    for (; node < s.end; node += block->count) {
        load_block(&s, trial, node, block);
        pcs_lanes_advance(&s, block);
        for (size_t i = 0; (i = store_lanes(&s, trial->to, node, block, i)) < block->count; i++)
            PCS_TRY(pcs_free_node_advance(coupling, &s, trial, node + i, false));
    }
    chunk->sums = s.sums;
    return PCS_OK;
}

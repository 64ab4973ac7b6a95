/* Opening and closing a motion coupling. */
#include "coupling/motion/motion.h"

#include <stdlib.h>
#include <string.h>

static pcs_status refuse(const pcs_model *model, uint32_t line, const char *kind, const char *name,
                         pcs_error *error) {
    return pcs_fail(
        error, PCS_BAD_MODEL,
        "%s: line %u: %s \"%s\" is on the server's side, which in motion coupling holds only "
        "nodes, their loads and planes; model it in the host, or use force coupling",
        model->source, (unsigned)line, kind, name);
}

#define REFUSE_SERVER_ITEMS(items, count, kind)                                                    \
    for (size_t i = 0; i < (count); i++)                                                           \
        if ((items)[i].side == PCS_SERVER)                                                         \
    return refuse(model, (items)[i].line, (kind), (items)[i].name, error)

static pcs_status check_content(const pcs_model *model, bool contact_only, pcs_error *error) {
    for (size_t i = 0; i < model->plane_count; i++) {
        const pcs_plane *plane = &model->planes[i];
        if (plane->body != PCS_NONE && plane->frame == PCS_NONE)
            return pcs_fail(
                error, PCS_BAD_MODEL,
                "%s: line %u: in motion coupling the body that carries plane \"%s\" needs "
                "`side: host`",
                model->source, (unsigned)plane->line, plane->name);
    }
    if (contact_only)
        return PCS_OK;
    REFUSE_SERVER_ITEMS(model->bodies, model->body_count, "body");
    REFUSE_SERVER_ITEMS(model->springs, model->spring_count, "spring");
    REFUSE_SERVER_ITEMS(model->rods, model->rod_count, "rod");
    REFUSE_SERVER_ITEMS(model->joints, model->joint_count, "joint");
    REFUSE_SERVER_ITEMS(model->tracks, model->track_count, "track");
    return PCS_OK;
}

static void close_motion(pcs_coupling *coupling) {
    pcs_motion *motion = (pcs_motion *)coupling;
    for (size_t i = 0; i < PCS_STATE_SLOTS; i++) {
        pcs_motion_state_free(&motion->states[i]);
        free(motion->given[i]);
    }
    free(motion->mobility);
    free(motion->numbers);
    free(motion->indices);
    free(motion->port_states);
    pcs_pool_free(&motion->pool);
    free(motion);
}

static void list_pairs(pcs_motion *motion) {
    const pcs_model *model = motion->model;
    motion->pairs = PCS_TAKE(&motion->pool, pcs_plane_pair, model->pair_start[model->node_count]);
    for (uint32_t slot = 0; motion->pairs && slot < motion->node_count; slot++) {
        uint32_t node = model->server_nodes[slot];
        for (size_t k = model->pair_start[node]; k < model->pair_start[node + 1]; k++)
            motion->pairs[motion->pair_count++] = (pcs_plane_pair){slot, model->pair_plane[k]};
    }
}

static bool allocate(pcs_motion *motion) {
    const pcs_model *model = motion->model;
    pcs_pool *pool = &motion->pool;
    motion->node_count = model->server_node_count;
    motion->order = 3 * motion->node_count + 6 * model->frame_count;
    list_pairs(motion);
    motion->trace_count = 3 * (motion->node_count + motion->pair_count);
    motion->unmeasured = PCS_TAKE(pool, bool, motion->trace_count);
    motion->planes = PCS_TAKE(pool, pcs_placed_plane, model->plane_count);
    motion->origin = PCS_TAKE(pool, pcs_trace, motion->trace_count);
    motion->expected = PCS_TAKE(pool, pcs_trace, motion->trace_count);
    motion->loads = PCS_TAKE(pool, vec3, motion->node_count);
    motion->has_port = PCS_TAKE(pool, bool, motion->pair_count);
    if (model->sphere_count > 1)
        pcs_sphere_grid_init(&motion->grid, model->sphere_count, pool);
    for (size_t i = 0; i < PCS_STATE_SLOTS; i++)
        pcs_motion_state_init(motion, &motion->states[i]);
    return !pool->failed;
}

static void place_start(pcs_motion *motion, const pcs_start *start) {
    const pcs_model *model = motion->model;
    pcs_motion_state *state = &motion->states[0];
    for (size_t i = 0; i < model->frame_count; i++)
        state->frames[i] = start->frames ? start->frames[i] : model->frames[i].start;
    for (size_t i = 0; i < 3 * motion->node_count; i++) {
        const pcs_node *node = pcs_motion_node(motion, i / 3);
        state->position[i] = start->position ? start->position[i] : node->position[i % 3];
        state->velocity[i] = start->velocity ? start->velocity[i] : node->velocity[i % 3];
    }
    pcs_motion_place_planes(motion, state->frames, 0);
    pcs_motion_observe(motion, state->position, state->velocity, state->traces);
}

/* Accelerations that are not given, such as those against a moving plane, are measured later. */
static void start_traces(pcs_motion *motion, const double *acceleration) {
    const pcs_model *model = motion->model;
    pcs_trace *traces = motion->states[0].traces;
    bool needed = model->host.method != PCS_HOST_CONSTANT_FORCE;
    for (size_t i = 0; i < motion->node_count + motion->pair_count; i++) {
        const pcs_plane_pair *pair =
            i < motion->node_count ? NULL : &motion->pairs[i - motion->node_count];
        const pcs_plane *plane = pair ? &model->planes[pair->plane] : NULL;
        size_t slot = pair ? pair->node : i;
        bool given = acceleration && !(plane && (plane->motion || plane->frame != PCS_NONE));
        bool moves = given && !pcs_motion_node(motion, slot)->fixed;
        for (size_t k = 0; k < 3; k++) {
            vec3 axis = plane ? v3_load(plane->axes[k]) : v3_axis(k);
            double a = moves ? v3_dot(axis, v3_load(acceleration + 3 * slot)) : 0;
            traces[3 * i + k] = pcs_trace_start(traces[3 * i + k].q, traces[3 * i + k].v, a);
            motion->unmeasured[3 * i + k] = needed && !given;
        }
    }
}

static void warn_of_overlap(pcs_motion *motion) {
    pcs_motion_state *state = &motion->states[0];
    const pcs_plane_pair *deepest = NULL;
    for (size_t i = 0; i < motion->pair_count; i++) {
        double depth = -state->traces[3 * (motion->node_count + i)].q;
        if (depth > state->totals.max_penetration) {
            state->totals.max_penetration = depth;
            deepest = &motion->pairs[i];
        }
    }
    if (!deepest || state->totals.max_penetration < 1e-9 ||
        motion->model->planes[deepest->plane].material.penalty.law != PCS_RIGID)
        return;
    char text[512];
    snprintf(text, sizeof text,
             "node \"%.150s\" starts %.3g m inside plane \"%.150s\"; it is not pushed out",
             pcs_motion_node(motion, deepest->node)->name, state->totals.max_penetration,
             motion->model->planes[deepest->plane].name);
    motion->warning = pcs_pool_copy_text(&motion->pool, text, strlen(text));
}

static pcs_status start_state(pcs_motion *motion, const pcs_start *start, pcs_error *error) {
    if (!allocate(motion))
        return pcs_out_of_memory(error);
    pcs_motion_state *state = &motion->states[0];
    state->host = (pcs_host_traits){.lag = 0.1, .mobility = 100, .scale = 1, .theta = 1};
    place_start(motion, start);
    start_traces(motion, start->acceleration);
    warn_of_overlap(motion);
    for (uint32_t i = 0; !motion->contact_only && i < motion->node_count; i++)
        if (pcs_motion_node(motion, i)->mass > 0)
            PCS_TRY(
                pcs_motion_add_port(state, (pcs_port){.kind = PCS_PORT_MASS, .node = i}, error));
    pcs_motion_store_energy(motion, &(pcs_host_formula){0}, state);
    return motion->pool.failed ? pcs_out_of_memory(error) : PCS_OK;
}

pcs_status pcs_motion_coupling_open(const pcs_model *model, const pcs_start *start,
                                    pcs_solver *solver, pcs_coupling **coupling, pcs_error *error) {
    static const pcs_coupling_methods methods = {pcs_motion_trial, pcs_motion_snapshot,
                                                 pcs_motion_archive, close_motion};
    PCS_TRY(check_content(model, start->contact_only, error));
    pcs_motion *motion = calloc(1, sizeof *motion);
    if (!motion)
        return pcs_out_of_memory(error);
    motion->base.methods = &methods;
    motion->model = model;
    motion->solver = solver;
    motion->contact_only = start->contact_only;
    motion->tolerance = model->host.tolerance > 0 ? model->host.tolerance : 1e-4;
    motion->least_mobility = pcs_min(pcs_max(motion->tolerance / 10, 1e-8), 1e-5);
    pcs_status status = start_state(motion, start, error);
    if (status != PCS_OK) {
        close_motion(&motion->base);
        return status;
    }
    *coupling = &motion->base;
    return PCS_OK;
}

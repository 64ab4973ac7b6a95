/* The host in motion coupling: it integrates the whole model under the contact forces that the
 * server returns. */
#include "host/host.h"

#include <string.h>

/* A dense mobility of higher order costs more than the exchanges that it saves. */
enum { LARGEST_MOBILITY = 120 };

struct pcs_motion_side {
    size_t order;
    double *mobility; /* NULL if the server is to learn it */
    double *unit, *response, *kick;
    double *first_force, *first_reaction; /* those at the start of the step */
};

bool pcs_motion_side_init(pcs_host *host) {
    const pcs_model *model = host->model;
    const pcs_dynamics *dynamics = &host->multibody->dynamics;
    pcs_pool *pool = &host->pool;
    struct pcs_motion_side *side = PCS_TAKE(pool, struct pcs_motion_side, 1);
    if (!side)
        return false;
    size_t order = 3 * model->server_node_count + 6 * model->frame_count;
    bool given = !model->host.learn_mobility && order <= LARGEST_MOBILITY;
    *side = (struct pcs_motion_side){
        .order = order,
        .mobility = given ? PCS_TAKE(pool, double, order *order) : NULL,
        .unit = PCS_TAKE(pool, double, order),
        .response = PCS_TAKE(pool, double, dynamics->dofs + dynamics->equations),
        .kick = PCS_TAKE(pool, double, dynamics->dofs),
        .first_force = PCS_TAKE(pool, double, 3 * model->server_node_count),
        .first_reaction = PCS_TAKE(pool, double, 6 * model->frame_count)};
    host->motion_side = side;
    return !pool->failed;
}

static void read_mobility_row(pcs_host *host, const double *response, double *row) {
    const pcs_model *model = host->model;
    pcs_instant at = {.q = host->next->q, .v = response};
    for (size_t port = 0; port < model->server_node_count; port++, row += 3)
        v3_store(row, pcs_point_velocity(
                          pcs_multibody_point(host->multibody, model->server_nodes[port]), &at));
    for (size_t i = 0; i < model->frame_count; i++, row += 6) {
        int32_t body = model->frames[i].body;
        pcs_frame frame =
            pcs_mover_frame(body == PCS_NONE ? NULL : host->multibody->body_movers[body], &at);
        v3_store(row, v3_load(frame.velocity));
        v3_store(row + 3, v3_load(frame.angular_velocity));
    }
}

/* h B inverse(S) B', with S the iteration matrix and B the interface's velocities. */
static pcs_status find_mobility(pcs_host *host, const pcs_instant *end, double h,
                                pcs_error *error) {
    struct pcs_motion_side *side = host->motion_side;
    PCS_TRY(pcs_outer_factor(host->step, error));
    for (size_t i = 0; i < side->order; i++) {
        side->unit[i] = 1;
        pcs_host_apply(host, *end, side->unit, side->unit + 3 * host->model->server_node_count, h,
                       side->response);
        side->unit[i] = 0;
        pcs_outer_respond(host->step, side->response);
        read_mobility_row(host, side->response, side->mobility + i * side->order);
    }
    return PCS_OK;
}

/* Keeps `size` numbers, and says whether they are new. */
static bool take(double *own, const double *given, size_t size) {
    bool changed = false;
    for (size_t i = 0; i < size; i++) {
        changed |= own[i] != given[i];
        own[i] = given[i];
    }
    return changed;
}

static pcs_status solve_under_forces(pcs_host *host, pcs_interval *interval, pcs_error *error) {
    struct pcs_motion_side *side = host->motion_side;
    if (host->model->host.method == PCS_HOST_CONSTANT_FORCE) {
        /* The arms are those of the predicted end of the step. */
        const pcs_instant *end =
            pcs_outer_begin(host->step, interval, host->now, host->next, false);
        pcs_host_apply(host, *end, host->force, host->reaction, interval->h, side->kick);
        interval->kick = side->kick;
    } else {
        interval->start.node_force = side->first_force;
        interval->start.frame_load = side->first_reaction;
        interval->end.node_force = host->force;
        interval->end.frame_load = host->reaction;
    }
    return pcs_step_advance(host->step, interval, host->now, host->next, error);
}

pcs_status pcs_motion_side_step(pcs_host *host, pcs_request request, pcs_interval interval,
                                pcs_reply *reply, pcs_error *error) {
    struct pcs_motion_side *side = host->motion_side;
    size_t forces = 3 * host->model->server_node_count, loads = 6 * host->model->frame_count;
    take(side->first_force, host->force, forces);
    take(side->first_reaction, host->reaction, loads);
    pcs_instant end = pcs_instant_of(host->next, interval.end.t);
    if (host->step)
        pcs_outer_begin(host->step, &interval, host->now, host->next, false);
    if (host->step && side->mobility) {
        PCS_TRY(pcs_host_failure(host, interval.end.t, find_mobility(host, &end, interval.h, error),
                                 error));
        request.mobility = side->mobility;
    }
    request.position = host->position;
    request.velocity = host->velocity;
    do {
        pcs_host_read_interface(host, &end);
        PCS_TRY(pcs_host_exchange(host, &request, reply, error));
        request.mobility = NULL;
        bool changed = take(host->force, reply->force, forces);
        changed |= take(host->reaction, reply->reaction, loads);
        if (host->step && (changed || host->exchanges == 1))
            PCS_TRY(pcs_host_failure(host, interval.end.t,
                                     solve_under_forces(host, &interval, error), error));
    } while (!reply->converged);
    return PCS_OK;
}

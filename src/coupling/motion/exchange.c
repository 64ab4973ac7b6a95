/* One exchange: take the host's motion into a new state, and reply. */
#include "coupling/motion/motion.h"

#include <string.h>

/* A port, with its learned mobility and its echo, is kept for so many steps without load. */
enum { MOST_IDLE = 50 };

/* A mobility outlives the trial that brought it, even if the step is begun again. */
static bool store_mobility(pcs_exchange *x, const double *mobility, const pcs_motion_state *last) {
    pcs_motion *motion = x->motion;
    x->to->given = (last ? last : x->from)->given;
    if (!mobility || motion->order == 0)
        return true;
    if (!pcs_motion_claim_buffer(motion, x->to))
        return false;
    double *given = motion->given[x->to->given], rate = 1 / x->scheme.h;
    for (size_t i = 0; i < motion->order * motion->order; i++)
        given[i] = rate * mobility[i];
    return true;
}

static void follow_echoes(const pcs_exchange *x) {
    const pcs_motion_state *from = x->from;
    pcs_motion_state *state = x->to;
    if (from->h == 0 || state->port_count == 0)
        return;
    pcs_host_formula previous =
        pcs_host_formula_make(&x->motion->model->host, from->h, from->previous_h, 1);
    for (pcs_port *port = state->ports; port < state->ports + state->port_count; port++) {
        for (size_t k = 0; k < 3; k++) {
            port->echo[k] = pcs_port_next_echo(&previous, port, k);
            if (fabs(port->echo[k].v) + fabs(port->echo[k].a) + fabs(port->echo[k].memory) < 1e-100)
                port->echo[k] = (pcs_trace){0}; /* before it gets slow to compute with */
            port->refund[k] = from->h == state->h ? 0 : pcs_echo_refund(&x->scheme, &port->echo[k]);
        }
    }
}

static void begin_port(pcs_port *port) {
    if (port->kind != PCS_PORT_MASS) {
        port->was_loaded = port->force[0] > 0;
        port->idle = port->was_loaded ? 0 : port->idle + 1;
    }
    port->landing = port->impact;
    port->has_seen = false;
    port->group = port->tries = 0;
    port->probe = 0;
}

static bool is_opening(const pcs_exchange *x) {
    for (size_t i = 0; x->from->h == 0 && i < x->motion->trace_count; i++)
        if (x->motion->unmeasured[i])
            return true;
    return false;
}

static bool begin_state(pcs_exchange *x, const pcs_request *request, const pcs_motion_state *last) {
    pcs_motion_state *state = x->to;
    const pcs_motion_state *source = x->last ? x->last : x->from;
    if (!store_mobility(x, request->mobility, last))
        return false;
    bool learns = state->given == PCS_NONE;
    if (!pcs_motion_carry_ports(source, state, x->last ? UINT32_MAX : MOST_IDLE))
        return false;
    if (!learns && (!x->last || request->mobility) && state->port_count > 0)
        memset(state->learned, 0, 9 * state->port_count * state->port_count * sizeof(double));
    if (!x->last)
        follow_echoes(x);
    for (size_t i = 0; !x->last && i < state->port_count; i++)
        begin_port(&state->ports[i]);
    for (size_t i = 0; i < x->motion->model->frame_count; i++)
        state->frames[i] = request->frames[i];
    state->host = x->from->host;
    state->host.lag = learns ? source->host.lag : 0;
    state->host.mobility = source->host.mobility;
    state->host.scale = source->host.scale;
    state->iteration =
        x->last ? x->last->iteration : (pcs_iteration){.opening = is_opening(x), .error = INFINITY};
    state->iteration.exchanges++;
    state->iteration.converged = false;
    return true;
}

static void gather_loads(pcs_motion *motion, double t) {
    const pcs_model *model = motion->model;
    if (motion->contact_only || model->load_count == 0)
        return;
    memset(motion->loads, 0, motion->node_count * sizeof *motion->loads);
    for (const pcs_load *load = model->loads; load < model->loads + model->load_count; load++) {
        int32_t slot = load->at.node == PCS_NONE ? PCS_NONE : model->nodes[load->at.node].slot;
        double scale = load->scale ? pcs_function_at(load->scale, t).value : 1;
        if (slot != PCS_NONE && load->side == PCS_SERVER)
            motion->loads[slot] = v3_step(motion->loads[slot], scale, v3_load(load->force));
    }
}

/* An initial acceleration that was not given is the mean over a first step without force. */
static void choose_start(pcs_exchange *x) {
    pcs_motion *motion = x->motion;
    x->start = x->from->traces;
    if (x->from->h > 0 || !x->last)
        return;
    for (size_t i = 0; i < motion->trace_count; i++) {
        const pcs_trace *start = &x->from->traces[i];
        double mean = (x->to->traces[i].v - start->v) / x->scheme.h;
        x->to->opening[i] = !motion->unmeasured[i]     ? start->a
                            : x->to->iteration.opening ? mean
                                                       : x->last->opening[i];
        motion->origin[i] = pcs_trace_start(start->q, start->v, x->to->opening[i]);
    }
    x->start = motion->origin;
}

/* The host's prediction extrapolates any recent impact, so the first force comes from our own. */
static void follow_host(pcs_exchange *x, const pcs_request *request) {
    pcs_motion *motion = x->motion;
    pcs_trace *traces = x->to->traces;
    pcs_motion_place_planes(motion, x->to->frames, x->to->t);
    pcs_motion_observe(motion, request->position, request->velocity, traces);
    choose_start(x);
    double moved = 0;
    for (size_t i = 0; i < motion->trace_count; i++) {
        traces[i] = pcs_trace_advance(&x->scheme, &x->start[i], traces[i].q, traces[i].v);
        if (x->last)
            moved = pcs_max(moved, fabs(traces[i].v - x->last->traces[i].v));
        else
            motion->expected[i] = pcs_trace_expect(&x->scheme, &x->start[i]);
    }
    x->to->iteration.moved = moved * x->scheme.span / x->scheme.response;
    x->end = x->last ? traces : motion->expected;
}

pcs_status pcs_motion_trial(pcs_coupling *coupling, const pcs_trial_slots *slots,
                            const pcs_request *request, pcs_reply *reply, pcs_error *error) {
    pcs_motion *motion = (pcs_motion *)coupling;
    const pcs_host_settings *host = &motion->model->host;
    pcs_exchange x = {motion, &motion->states[slots->from], .to = &motion->states[slots->to]};
    const pcs_motion_state *last = slots->last == PCS_NONE ? NULL : &motion->states[slots->last];
    x.last = last && !request->restart && last->h == request->h ? last : NULL;
    x.scheme = pcs_host_formula_make(host, request->h, x.from->h, x.from->host.theta);
    x.to->t = slots->end;
    x.to->h = request->h;
    x.to->previous_h = x.from->h;
    if (!begin_state(&x, request, last))
        return pcs_out_of_memory(error);
    gather_loads(motion,
                 slots->end - (host->method == PCS_HOST_CONSTANT_FORCE ? request->h / 2 : 0));
    follow_host(&x, request);
    uint64_t fallbacks = x.to->iteration.tally.fallbacks;
    PCS_TRY(pcs_motion_choose_force(&x, error));
    if (!pcs_motion_account(&x))
        return pcs_out_of_memory(error);
    size_t forces = 3 * motion->node_count, reactions = 6 * motion->model->frame_count;
    if (pcs_first_not_finite(x.to->force, forces) < forces ||
        pcs_first_not_finite(x.to->reaction, reactions) < reactions)
        return pcs_motion_too_large(error);
    reply->force = x.to->force;
    reply->reaction = x.to->reaction;
    reply->converged = x.to->iteration.converged;
    reply->impacts = x.to->impacts;
    reply->impact_count = x.to->impact_count;
    reply->fallbacks = (uint32_t)(x.to->iteration.tally.fallbacks - fallbacks);
    return PCS_OK;
}

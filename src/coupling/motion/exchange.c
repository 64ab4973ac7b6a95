/* One exchange: take the host's motion, and choose the force to try next. */
#include "coupling/motion/motion.h"

#include <string.h>

/* A port, with its learned mobility and its echo, is kept for so many steps without load. */
enum { MOST_IDLE = 50 };

/* The last force of a step is never checked, so with a learned mobility a larger proximal term
 * keeps it away from the directions that are known least. */
static const double last_shift = 1e-2;

/* An error below this fraction of the tolerance is rounding. */
static const double negligible = 1e-5;

static double least_shift(const pcs_exchange *x) {
    return x->motion->least_mobility * (x->to->given == PCS_NONE ? 2 : 0.01);
}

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
    pcs_scheme previous = pcs_scheme_make(&x->motion->model->host, from->h, from->previous_h, 1);
    for (pcs_port *port = state->ports; port < state->ports + state->port_count; port++) {
        for (size_t k = 0; k < 3; k++) {
            double force = port->refund[k] + (port->struck ? port->force[k] : 0);
            port->echo[k] = pcs_echo_advance(&previous, &port->echo[k], force);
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
        x->last
            ? x->last->iteration
            : (pcs_iteration){.opening = is_opening(x), .error = INFINITY, .shift = least_shift(x)};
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

/* A host that answers after one of its own iterations still moves when the force is held. */
static void measure_lag(pcs_exchange *x) {
    const pcs_iteration *before = &x->last->iteration;
    if (before->held && before->moved > before->tolerance && x->to->given == PCS_NONE)
        x->to->host.lag =
            pcs_min(1, pcs_max(x->to->iteration.moved / before->moved, x->to->host.lag / 4));
}

static void remember_response(pcs_motion_state *state) {
    for (pcs_port *port = state->ports; port < state->ports + state->port_count; port++) {
        memcpy(port->seen, port->velocity, sizeof port->seen);
        memcpy(port->seen_force, port->force, sizeof port->seen_force);
        port->has_seen = true;
    }
}

/* The host never reports its answer to the last force, so the traces take the expected one. */
static pcs_status polish(pcs_exchange *x, double shift, pcs_error *error) {
    PCS_TRY(pcs_motion_correct(x, shift, error));
    const pcs_scheme *scheme = &x->scheme;
    for (pcs_port *port = x->to->ports; port < x->to->ports + x->to->port_count; port++) {
        size_t first = pcs_port_trace(x->motion, port);
        for (size_t k = 0; port->kind != PCS_PORT_SPHERES && k < port->rows; k++) {
            pcs_trace *trace = &x->to->traces[first + k];
            double change = (port->velocity[k] - port->seen[k]) * scheme->response / scheme->span;
            *trace = pcs_trace_advance(scheme, &x->start[first + k],
                                       trace->q + scheme->travel * change, trace->v + change);
        }
    }
    return PCS_OK;
}

static bool is_probing(const pcs_motion_state *state) {
    for (size_t i = 0; i < state->port_count; i++)
        if (state->ports[i].group > 0)
            return true;
    return false;
}

static pcs_status too_large(pcs_error *error) {
    return pcs_fail(error, PCS_NOT_CONVERGED, "the host's motion is too large to compute with");
}

static pcs_status judge(pcs_exchange *x, double *worst, pcs_error *error) {
    if (!pcs_motion_gather_mobility(x))
        return pcs_out_of_memory(error);
    *worst = pcs_motion_judge(x);
    x->to->iteration.tolerance = x->tolerance;
    if (!isfinite(*worst + x->tolerance + x->to->iteration.moved))
        return too_large(error);
    return PCS_OK;
}

/* How far the response may be from the host's final answer to the same force [m/s]. */
static double lack_of(const pcs_motion_state *state) {
    return state->iteration.moved * state->host.lag / pcs_max(1 - state->host.lag, 0.1);
}

/* An error that grows raises the proximal term. It falls again as the mobility is learned. */
static pcs_status improve(pcs_exchange *x, double worst, pcs_error *error) {
    pcs_iteration *iteration = &x->to->iteration;
    iteration->corrections++;
    if (pcs_motion_probe(x)) {
        iteration->error = INFINITY;
        return PCS_OK;
    }
    iteration->shift =
        worst > iteration->error
            ? pcs_min(30, pcs_max(1e-3, iteration->shift * 5))
            : pcs_max(least_shift(x), iteration->shift / (x->to->given == PCS_NONE ? 5 : 1));
    iteration->error = worst;
    return pcs_motion_correct(x, iteration->shift, error);
}

/* The force is held until the response is good enough, first to learn from and then to act on. */
static pcs_status answer_response(pcs_exchange *x, pcs_error *error) {
    pcs_motion_state *state = x->to;
    pcs_iteration *iteration = &state->iteration;
    bool was_held = iteration->held;
    measure_lag(x);
    double lack = lack_of(state), worst;
    iteration->travel = iteration->moved + (was_held ? iteration->travel : 0);
    iteration->held = lack > pcs_max(0.01 * iteration->travel, 0.1 * iteration->tolerance);
    if (iteration->held)
        return PCS_OK;
    if (!pcs_motion_learn(x))
        return pcs_out_of_memory(error);
    PCS_TRY(judge(x, &worst, error));
    remember_response(state);
    iteration->noise = lack;
    bool probing = is_probing(state);
    /* An error that grows may mean that the lag has, and holding the force measures it. */
    bool grew = !was_held && worst > iteration->error && state->given == PCS_NONE;
    double usable = pcs_max(x->tolerance, iteration->opening ? 0 : worst / 2);
    iteration->held = !probing && (lack > usable || grew);
    if (iteration->held)
        return PCS_OK;
    iteration->opening = false;
    if (probing || worst > x->tolerance)
        return improve(x, worst, error);
    iteration->converged = true;
    if (worst <= negligible * x->tolerance)
        return PCS_OK;
    return polish(x, pcs_max(iteration->shift, state->given == PCS_NONE ? last_shift : 0), error);
}

static pcs_status give_up(const pcs_exchange *x, pcs_error *error) {
    const pcs_motion_state *state = x->to;
    const pcs_port *worst = NULL;
    for (size_t i = 0; i < state->port_count; i++)
        if (!worst || state->ports[i].error > worst->error)
            worst = &state->ports[i];
    unsigned exchanges = state->iteration.exchanges;
    if (!worst || state->iteration.held || state->host.lag > 0.5)
        return pcs_fail(error, PCS_NOT_CONVERGED,
                        "no convergence in %u exchanges: the host's own iteration does not settle "
                        "while the force is held (it last moved by %.3g m/s); check that the host "
                        "converges without contact, or shorten the step",
                        exchanges, state->iteration.moved);
    return pcs_fail(error, PCS_NOT_CONVERGED,
                    "no convergence in %u exchanges: the law at node \"%s\" is off by %.3g m/s, "
                    "and %.3g m/s is allowed; check that the host applies each force to that "
                    "point and that the point can yield, or shorten the step",
                    exchanges, pcs_motion_node(x->motion, worst->node)->name, worst->error,
                    x->tolerance);
}

static pcs_status answer_prediction(pcs_exchange *x, pcs_error *error) {
    double worst;
    PCS_TRY(judge(x, &worst, error));
    if (x->to->iteration.opening || worst <= negligible * x->tolerance)
        return PCS_OK;
    return pcs_motion_correct(x, x->to->iteration.shift, error);
}

static pcs_status choose_force(pcs_exchange *x, pcs_error *error) {
    const pcs_iteration *iteration = &x->to->iteration;
    x->tolerance = iteration->tolerance;
    PCS_TRY(pcs_motion_survey(x, error));
    if (!x->last)
        return answer_prediction(x, error);
    PCS_TRY(answer_response(x, error));
    if (!iteration->held)
        PCS_TRY(pcs_motion_check_formula(x, error));
    if (!iteration->converged && iteration->exchanges >= x->motion->model->host.max_iterations)
        return give_up(x, error);
    return PCS_OK;
}

pcs_status pcs_motion_trial(pcs_coupling *coupling, const pcs_trial_slots *slots,
                            const pcs_request *request, pcs_reply *reply, pcs_error *error) {
    pcs_motion *motion = (pcs_motion *)coupling;
    const pcs_host_settings *host = &motion->model->host;
    pcs_exchange x = {motion, &motion->states[slots->from], .to = &motion->states[slots->to]};
    const pcs_motion_state *last = slots->last == PCS_NONE ? NULL : &motion->states[slots->last];
    x.last = last && !request->restart && last->h == request->h ? last : NULL;
    x.scheme = pcs_scheme_make(host, request->h, x.from->h, x.from->host.theta);
    x.to->t = slots->end;
    x.to->h = request->h;
    x.to->previous_h = x.from->h;
    if (!begin_state(&x, request, last))
        return pcs_out_of_memory(error);
    gather_loads(motion,
                 slots->end - (host->method == PCS_HOST_CONSTANT_FORCE ? request->h / 2 : 0));
    follow_host(&x, request);
    uint64_t fallbacks = x.to->iteration.tally.fallbacks;
    PCS_TRY(choose_force(&x, error));
    if (!pcs_motion_account(&x))
        return pcs_out_of_memory(error);
    size_t forces = 3 * motion->node_count, reactions = 6 * motion->model->frame_count;
    if (pcs_first_not_finite(x.to->force, forces) < forces ||
        pcs_first_not_finite(x.to->reaction, reactions) < reactions)
        return too_large(error);
    reply->force = x.to->force;
    reply->reaction = x.to->reaction;
    reply->converged = x.to->iteration.converged;
    reply->impacts = x.to->impacts;
    reply->impact_count = x.to->impact_count;
    reply->fallbacks = (uint32_t)(x.to->iteration.tally.fallbacks - fallbacks);
    return PCS_OK;
}

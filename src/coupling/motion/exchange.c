/* One exchange: take the host's motion into a new state, and reply. */
#include "coupling/motion/motion.h"

#include <string.h>

/* An interaction, with its learned mobility and its pending impulse, is kept for so many steps
 * without load. */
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

/* Below this, numbers soon get slow to compute with. */
static pcs_trace unless_spent(pcs_trace trace) {
    return fabs(trace.v) + fabs(trace.a) + fabs(trace.memory) < 1e-100 ? (pcs_trace){0} : trace;
}

static void begin_interaction(const pcs_exchange *x, pcs_interaction *item) {
    for (size_t k = 0; x->from->h > 0 && k < 3; k++) {
        item->pending[k] = unless_spent(pcs_next_pending(&x->previous, item, k));
        item->compensation[k] =
            x->from->h == x->to->h ? 0 : pcs_pending_compensation(&x->scheme, &item->pending[k]);
        item->unreported_before[k] = unless_spent(item->unreported[k]);
        item->previous_force[k] = item->force[k];
        item->force[k] *= x->carried;
    }
    item->was_loaded = pcs_is_loaded(item);
    item->was_struck = item->struck;
    item->idle = item->was_loaded || item->kind == PCS_INERTIA ? 0 : item->idle + 1;
    item->landing = item->impact;
    item->has_seen = false;
    item->group = item->tries = 0;
    item->probe = item->lowered = 0;
    v3_store(item->probed, (vec3){0});
}

/* The force of an impact is no guess for a longer step, though its impulse is. */
static void begin_interactions(pcs_exchange *x) {
    x->carried = 1;
    for (size_t i = 0; i < x->to->count; i++)
        if (x->to->items[i].struck && pcs_is_loaded(&x->to->items[i]))
            x->carried = pcs_min(1, x->from->h / x->to->h);
    for (size_t i = 0; i < x->to->count; i++)
        begin_interaction(x, &x->to->items[i]);
}

static bool is_opening(const pcs_exchange *x) {
    for (size_t i = 0; x->from->h == 0 && i < x->motion->geometry.end_count; i++)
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
    if (!pcs_motion_carry(source, state, x->last ? UINT32_MAX : MOST_IDLE))
        return false;
    if (!learns && (!x->last || request->mobility) && state->count > 0)
        memset(state->learned, 0, 9 * state->count * state->count * sizeof(double));
    if (!x->last)
        begin_interactions(x);
    for (size_t i = 0; i < state->count; i++)
        x->compensates |= v3_sum_abs(v3_load(state->items[i].compensation)) > 0;
    state->speed = source->speed;
    state->host = x->from->host;
    state->host.lag = learns ? source->host.lag : 0;
    state->host.mobility = source->host.mobility;
    state->host.scale = source->host.scale;
    state->iteration =
        x->last ? x->last->iteration
                : (pcs_iteration){.opening = is_opening(x), .error = INFINITY, .daring = 1};
    state->iteration.exchanges++;
    state->iteration.converged = false;
    return true;
}

static void gather_loads(pcs_motion *motion, double t) {
    const pcs_model *model = motion->model;
    if (motion->contact_only || model->load_count == 0)
        return;
    memset(motion->loads, 0, model->node_count * sizeof *motion->loads);
    for (const pcs_load *load = model->loads; load < model->loads + model->load_count; load++) {
        int32_t node = load->at.node;
        double scale = load->scale ? pcs_function_at(load->scale, t).value : 1;
        if (node != PCS_NONE && load->side == PCS_SERVER)
            motion->loads[node] = v3_step(motion->loads[node], scale, v3_load(load->force));
    }
}

pcs_status pcs_motion_trial(pcs_coupling *coupling, const pcs_trial_slots *slots,
                            const pcs_request *request, pcs_reply *reply, pcs_error *error) {
    pcs_motion *motion = (pcs_motion *)coupling;
    const pcs_host_settings *host = &motion->model->host;
    pcs_exchange x = {motion, &motion->states[slots->from], .to = &motion->states[slots->to]};
    const pcs_motion_state *last = slots->last == PCS_NONE ? NULL : &motion->states[slots->last];
    x.last = last && !request->restart && last->h == request->h ? last : NULL;
    x.scheme = pcs_host_formula_make(host, request->h, x.from->h, x.from->host.theta);
    if (x.from->h > 0)
        x.previous = pcs_host_formula_make(host, x.from->h, x.from->previous_h, 1);
    x.to->t = slots->end;
    x.to->h = request->h;
    x.to->previous_h = x.from->h;
    if (!begin_state(&x, request, last))
        return pcs_out_of_memory(error);
    gather_loads(motion,
                 slots->end - (host->method == PCS_HOST_CONSTANT_FORCE ? request->h / 2 : 0));
    pcs_motion_follow(&x, request);
    uint64_t fallbacks = x.to->iteration.tally.fallbacks;
    PCS_TRY(pcs_motion_choose_force(&x, error));
    if (!pcs_motion_account(&x))
        return pcs_out_of_memory(error);
    if (pcs_first_not_finite(x.to->force, motion->order) < motion->order)
        return pcs_motion_too_large(error);
    if (x.to->iteration.converged && !pcs_motion_forecast(&x, &reply->next_impact))
        return pcs_out_of_memory(error);
    reply->force = x.to->force;
    reply->reaction = x.to->reaction;
    reply->converged = x.to->iteration.converged;
    reply->impacts = x.to->impacts.items;
    reply->impact_count = x.to->impacts.count;
    reply->fallbacks = (uint32_t)(x.to->iteration.tally.fallbacks - fallbacks);
    return PCS_OK;
}

/* The storage of one state, and its saved form. */
#include "coupling/motion/motion.h"

#include <stdlib.h>
#include <string.h>

void pcs_motion_state_init(pcs_motion *motion, pcs_motion_state *state) {
    const pcs_model *model = motion->model;
    pcs_pool *pool = &motion->pool;
    *state = (pcs_motion_state){
        .traces = PCS_TAKE(pool, pcs_trace, motion->trace_count),
        .frames = PCS_TAKE(pool, pcs_frame, model->frame_count),
        .given = PCS_NONE,
        .opening = PCS_TAKE(pool, double, motion->trace_count),
        .force = PCS_TAKE(pool, double, 3 * motion->node_count),
        .reaction = PCS_TAKE(pool, double, 6 * model->frame_count),
        .position = PCS_TAKE(pool, double, 3 * motion->node_count),
        .velocity = PCS_TAKE(pool, double, 3 * motion->node_count),
        .planes = PCS_TAKE(pool, double, 6 * model->plane_count),
    };
    pool->failed |= !PCS_RESERVE(state->ports, state->port_capacity, 1);
}

void pcs_motion_state_free(pcs_motion_state *state) {
    free(state->ports);
    free(state->learned);
    free(state->impacts);
    free(state->contacts);
}

static bool reserve_ports(pcs_motion_state *state, size_t count) {
    return PCS_RESERVE(state->ports, state->port_capacity, count) &&
           PCS_RESERVE(state->learned, state->learned_capacity, 9 * count * count);
}

bool pcs_motion_carry_ports(const pcs_motion_state *from, pcs_motion_state *to,
                            uint32_t most_idle) {
    if (!reserve_ports(to, from->port_count))
        return false;
    to->port_count = 0;
    for (size_t i = 0; i < from->port_count; i++)
        if (from->ports[i].idle <= most_idle)
            to->ports[to->port_count++] = from->ports[i];
    size_t order = 3 * from->port_count;
    double *entry = to->learned;
    for (size_t row = 0; row < order; row++) {
        for (size_t j = 0; from->ports[row / 3].idle <= most_idle && j < from->port_count; j++) {
            if (from->ports[j].idle <= most_idle) {
                memcpy(entry, from->learned + row * order + 3 * j, 3 * sizeof *entry);
                entry += 3;
            }
        }
    }
    return true;
}

pcs_status pcs_motion_add_port(pcs_motion_state *state, pcs_port port, pcs_error *error) {
    if (state->port_count == PCS_MOST_PORTS)
        return pcs_fail(error, PCS_LIMIT,
                        "motion coupling takes at most %d contacts and nodes with mass at a time",
                        PCS_MOST_PORTS);
    if (!reserve_ports(state, state->port_count + 1))
        return pcs_out_of_memory(error);
    size_t old = 3 * state->port_count, order = old + 3;
    state->ports[state->port_count++] = port;
    for (size_t row = order; row-- > 0;) {
        size_t kept = row < old && state->given == PCS_NONE ? old : 0;
        double *entries = state->learned + row * order;
        memmove(entries, state->learned + row * kept, kept * sizeof *entries);
        memset(entries + kept, 0, (order - kept) * sizeof *entries);
    }
    return PCS_OK;
}

static void archive_each(pcs_archive *archive, double *const *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        pcs_archive_doubles(archive, numbers[i], 1);
}

#define ARCHIVE_NUMBERS(archive, ...)                                                              \
    archive_each((archive), (double *const[]){__VA_ARGS__},                                        \
                 sizeof((double *[]){__VA_ARGS__}) / sizeof(double *))

static void archive_traces(pcs_archive *archive, pcs_trace *traces, size_t count) {
    for (pcs_trace *t = traces; t < traces + count; t++)
        ARCHIVE_NUMBERS(archive, &t->q, &t->v, &t->a, &t->q_old, &t->v_old, &t->memory, &t->line);
}

static bool port_fits(const pcs_motion *motion, const pcs_port *port) {
    if (port->node >= motion->node_count)
        return false;
    if (port->kind == PCS_PORT_MASS)
        return pcs_motion_node(motion, port->node)->mass > 0 && port->impact.speed == 0;
    if (port->kind == PCS_PORT_SPHERES)
        return port->other < motion->node_count && port->other != port->node;
    return port->other < motion->pair_count && motion->pairs[port->other].node == port->node;
}

static void archive_port(const pcs_motion *motion, pcs_port *port, pcs_archive *archive) {
    if (archive->reading)
        *port = (pcs_port){0};
    port->kind = (pcs_port_kind)pcs_archive_bounded(archive, port->kind, PCS_PORT_MASS);
    port->node = (uint32_t)pcs_archive_bounded(archive, port->node, UINT32_MAX);
    port->other = (uint32_t)pcs_archive_bounded(archive, port->other, UINT32_MAX);
    port->state = (pcs_contact_state)pcs_archive_bounded(archive, port->state, PCS_SLIP);
    port->rows = (uint32_t)pcs_archive_bounded(archive, port->rows, 3);
    port->idle = (uint32_t)pcs_archive_bounded(archive, port->idle, UINT32_MAX);
    port->struck = pcs_archive_bounded(archive, port->struck, 1);
    pcs_archive_doubles(archive, port->force, 3);
    pcs_archive_doubles(archive, port->refund, 3);
    archive_traces(archive, port->echo, 3);
    ARCHIVE_NUMBERS(archive, &port->closing, &port->calm, &port->gap, &port->impact.time,
                    &port->impact.speed, &port->impact.impulse);
    for (size_t k = 0; k < 3; k++)
        ARCHIVE_NUMBERS(archive, &port->axes[k].x, &port->axes[k].y, &port->axes[k].z);
    archive->failed |= !port_fits(motion, port);
}

/* A mobility that is read goes to a buffer that no other state uses. */
static void archive_given(pcs_motion *motion, pcs_motion_state *state, pcs_archive *archive) {
    size_t size = motion->order * motion->order;
    size_t count = pcs_archive_count(archive, state->given == PCS_NONE ? 0 : size, sizeof(double));
    archive->failed |= count != 0 && count != size;
    if (archive->reading) {
        state->given = PCS_NONE;
        archive->failed |= count > 0 && !archive->failed && !pcs_motion_claim_buffer(motion, state);
    }
    if (state->given != PCS_NONE)
        pcs_archive_doubles(archive, motion->given[state->given], size);
}

bool pcs_motion_claim_buffer(pcs_motion *motion, pcs_motion_state *state) {
    bool used[PCS_STATE_SLOTS] = {false};
    for (size_t i = 0; i < PCS_STATE_SLOTS; i++)
        if (&motion->states[i] != state && motion->states[i].given != PCS_NONE)
            used[motion->states[i].given] = true;
    int buffer = !used[0] ? 0 : !used[1] ? 1 : 2;
    if (!motion->given[buffer])
        motion->given[buffer] = malloc(motion->order * motion->order * sizeof(double));
    state->given = motion->given[buffer] ? buffer : PCS_NONE;
    return state->given != PCS_NONE;
}

void pcs_motion_archive(pcs_coupling *coupling, size_t slot, pcs_archive *archive) {
    pcs_motion *motion = (pcs_motion *)coupling;
    pcs_motion_state *state = &motion->states[slot];
    pcs_host_traits *host = &state->host;
    pcs_archive_section(archive, "motion.shape");
    pcs_archive_expect(archive, motion->contact_only);
    pcs_archive_expect(archive, motion->trace_count);
    pcs_archive_expect(archive, motion->order);
    pcs_archive_section(archive, "motion.clock");
    ARCHIVE_NUMBERS(archive, &state->t, &state->h, &state->previous_h);
    pcs_archive_section(archive, "motion.host");
    ARCHIVE_NUMBERS(archive, &host->lag, &host->mobility, &host->scale, &host->theta, &host->misfit,
                    &host->jolt, &host->strays, &host->credit);
    pcs_archive_section(archive, "motion.traces");
    archive_traces(archive, state->traces, motion->trace_count);
    pcs_archive_section(archive, "motion.frames");
    pcs_archive_frames(archive, state->frames, motion->model->frame_count);
    pcs_archive_ledger(archive, &state->energy, &state->totals);
    pcs_archive_section(archive, "motion.given");
    archive_given(motion, state, archive);

    pcs_archive_section(archive, "motion.ports");
    size_t count = pcs_archive_bounded(archive, state->port_count, PCS_MOST_PORTS);
    archive->failed |= !reserve_ports(state, count);
    if (archive->failed)
        return;
    state->port_count = count;
    for (size_t i = 0; i < count; i++)
        archive_port(motion, &state->ports[i], archive);
    pcs_archive_section(archive, "motion.learned");
    if (count > 0)
        pcs_archive_doubles(archive, state->learned, 9 * count * count);
}

/* What a trial returns and records: forces, impacts, energies and totals. Work is force times the
 * mean coasting velocity, so the ledger closes in the coasting state, half a step ahead. */
#include "coupling/motion/motion.h"
#include "geometry/planes.h"

#include <stdlib.h>
#include <string.h>

static pcs_pair pair_of(const pcs_motion *motion, const pcs_port *port) {
    const pcs_model *model = motion->model;
    uint32_t other = port->kind == PCS_PORT_SPHERES
                         ? (uint32_t)model->plane_count + model->server_nodes[port->other]
                         : motion->pairs[port->other].plane;
    return (pcs_pair){model->server_nodes[port->node], other};
}

/* The distance over which the forces of this step work. */
static vec3 travel_of(const pcs_exchange *x, size_t trace) {
    double travel[3];
    for (size_t k = 0; k < 3; k++) {
        const pcs_trace *end = &x->to->traces[trace + k];
        travel[k] =
            x->scheme.h * (pcs_trace_coasting(&x->scheme, end) - x->scheme.span * end->a / 2);
    }
    return v3_load(travel);
}

/* Adds a force of the port to its node, and the reaction to whatever it pushes against. */
static void push(pcs_exchange *x, const pcs_port *port, const double local[3]) {
    pcs_motion_state *state = x->to;
    vec3 force = pcs_port_to_world(port, local);
    v3_accumulate(state->force + 3 * port->node, force);
    if (port->kind == PCS_PORT_SPHERES)
        v3_accumulate(state->force + 3 * port->other, v3_scale(-1, force));
    int32_t frame = pcs_port_has_plane(port) ? pcs_port_plane(x->motion, port)->frame : PCS_NONE;
    if (frame == PCS_NONE)
        return;
    vec3 arm = v3_sub(port->point, v3_load(state->frames[frame].position));
    v3_accumulate(state->reaction + 6 * frame, v3_scale(-1, force));
    v3_accumulate(state->reaction + 6 * frame + 3, v3_cross(force, arm));
}

static void account_contact(pcs_exchange *x, const pcs_port *port) {
    pcs_motion_state *state = x->to;
    vec3 moved = travel_of(x, 3 * port->node), slip;
    if (port->kind == PCS_PORT_SPHERES) {
        vec3 apart = v3_sub(moved, travel_of(x, 3 * port->other));
        slip = (vec3){v3_dot(port->axes[0], apart), v3_dot(port->axes[1], apart),
                      v3_dot(port->axes[2], apart)};
    } else {
        const pcs_plane *plane = pcs_port_plane(x->motion, port);
        slip = travel_of(x, pcs_port_trace(x->motion, port));
        double plane_work = v3_dot(pcs_port_to_world(port, port->force), moved) -
                            v3_dot(v3_load(port->force), slip);
        state->energy.interface_work += plane->frame != PCS_NONE ? plane_work : 0;
        state->energy.load_work += plane->motion ? plane_work : 0;
    }
    if (port->kind == PCS_PORT_PENALTY)
        state->energy.damping_loss -= (port->force[0] - port->elastic) * slip.x;
    else
        state->energy.impact_loss -= port->force[0] * slip.x;
    state->energy.friction_loss -= port->force[1] * slip.y + port->force[2] * slip.z;
}

void pcs_motion_store_energy(const pcs_motion *motion, const pcs_host_formula *scheme,
                             pcs_motion_state *state) {
    pcs_energy *energy = &state->energy;
    energy->kinetic = energy->potential = 0;
    for (const pcs_port *port = state->ports; port < state->ports + state->port_count; port++) {
        energy->potential += port->energy;
        for (size_t k = 0; port->kind == PCS_PORT_MASS && k < 3; k++) {
            const pcs_trace *trace = &state->traces[3 * port->node + k];
            double mass = pcs_motion_node(motion, port->node)->mass;
            double v = pcs_trace_coasting(scheme, trace);
            energy->kinetic += mass * v * v / 2;
            energy->potential -= mass * motion->model->gravity[k] *
                                 (trace->line + (scheme->lead - scheme->h / 2) * v);
        }
    }
}

static double balance(const pcs_energy *e) {
    return e->kinetic + e->potential + e->impact_loss + e->friction_loss + e->damping_loss -
           e->load_work - e->interface_work;
}

static void account_energy(pcs_exchange *x) {
    const pcs_motion *motion = x->motion;
    pcs_motion_state *state = x->to;
    state->energy = x->from->energy;
    memset(state->reaction, 0, 6 * motion->model->frame_count * sizeof *state->reaction);
    for (size_t i = 0; i < motion->node_count; i++) {
        bool passed_on = pcs_motion_node(motion, i)->mass == 0;
        v3_store(state->force + 3 * i, v3_scale(passed_on, motion->loads[i]));
    }
    for (const pcs_port *port = state->ports; port < state->ports + state->port_count; port++) {
        push(x, port, port->force);
        if (port->kind != PCS_PORT_MASS)
            account_contact(x, port);
    }
    for (size_t i = 0; i < motion->node_count; i++) {
        vec3 force = v3_load(state->force + 3 * i);
        if (v3_sum_abs(force) + v3_sum_abs(motion->loads[i]) == 0)
            continue;
        vec3 moved = travel_of(x, 3 * i);
        state->energy.load_work += v3_dot(motion->loads[i], moved);
        state->energy.interface_work -= v3_dot(force, moved);
    }
    pcs_motion_store_energy(motion, &x->scheme, state);
    state->energy.unexplained += balance(&state->energy) - balance(&x->from->energy);
}

/* A contact without restitution takes two steps to land: one to close its gap, one to stop. */
static void note_impact(pcs_exchange *x, pcs_port *port) {
    pcs_motion_state *state = x->to;
    pcs_impact impact = port->landing;
    port->impact = (pcs_impact){0};
    bool begins = impact.speed == 0;
    if (begins) {
        if (!pcs_port_is_loaded(port) || port->was_loaded || port->approach <= x->tolerance)
            return;
        double gap = port->kind == PCS_PORT_SPHERES ? port->gap + x->scheme.h * port->approach
                                                    : x->start[pcs_port_trace(x->motion, port)].q;
        impact.time = x->from->t + pcs_min(pcs_max(gap, 0) / port->approach, 2 * x->scheme.h);
        impact.speed = port->approach;
    }
    impact.pair = pair_of(x->motion, port);
    impact.impulse += x->scheme.h * port->force[0];
    if (begins && pcs_port_is_rigid(port) && port->offset[0] > x->tolerance)
        port->impact = impact;
    else
        state->impacts[state->impact_count++] = impact;
}

static void account_totals(pcs_exchange *x) {
    pcs_motion_state *state = x->to;
    pcs_totals *totals = &state->totals;
    bool loaded = false;
    *totals = x->from->totals;
    for (pcs_port *port = state->ports; port < state->ports + state->port_count; port++) {
        loaded |= pcs_port_is_loaded(port);
        if (port->kind == PCS_PORT_SPHERES)
            totals->max_penetration = pcs_max(totals->max_penetration, -port->gap);
    }
    for (size_t i = 3 * x->motion->node_count; i < x->motion->trace_count; i += 3)
        totals->max_penetration = pcs_max(totals->max_penetration, -state->traces[i].q);
    totals->impacts += state->impact_count;
    totals->contact_steps += loaded;
    totals->corrections += loaded ? state->iteration.corrections : 0;
    totals->unconverged_steps += !state->iteration.converged;
    totals->solver_calls += state->iteration.tally.calls;
    totals->solver_iterations += state->iteration.tally.iterations;
    totals->solver_fallbacks += state->iteration.tally.fallbacks;
}

bool pcs_motion_account(pcs_exchange *x) {
    pcs_motion_state *state = x->to;
    if (!PCS_RESERVE(state->impacts, state->impact_capacity, state->port_count))
        return false;
    state->impact_count = 0;
    for (size_t i = 0; i < state->port_count; i++)
        note_impact(x, &state->ports[i]);
    account_energy(x);
    for (pcs_port *port = state->ports; port < state->ports + state->port_count; port++) {
        port->struck = pcs_port_is_rigid(port) && port->approach > x->tolerance;
        push(x, port, port->refund); /* its impulse is booked already */
    }
    account_totals(x);
    return true;
}

static int compare_contacts(const void *first, const void *second) {
    const pcs_pair *a = &((const pcs_contact *)first)->pair;
    const pcs_pair *b = &((const pcs_contact *)second)->pair;
    if (a->node != b->node)
        return a->node < b->node ? -1 : 1;
    return (a->other > b->other) - (a->other < b->other);
}

static pcs_contact_state state_of(const pcs_motion *motion, const pcs_motion_state *state,
                                  const pcs_port *port) {
    if (port->kind != PCS_PORT_PENALTY)
        return port->state == PCS_STICK ? PCS_STICK : PCS_SLIP;
    const pcs_plane *plane = pcs_port_plane(motion, port);
    const pcs_trace *u = &state->traces[pcs_port_trace(motion, port)];
    bool slow = hypot(u[1].v, u[2].v) <= plane->material.penalty.slip_speed;
    return slow && plane->material.friction > 0 ? PCS_STICK : PCS_SLIP;
}

static size_t list_contacts(const pcs_motion *motion, pcs_motion_state *state) {
    size_t count = 0;
    for (const pcs_port *port = state->ports; port < state->ports + state->port_count; port++) {
        if (!pcs_port_is_loaded(port))
            continue;
        pcs_contact *contact = &state->contacts[count++];
        *contact = (pcs_contact){.pair = pair_of(motion, port),
                                 .state = state_of(motion, state, port),
                                 .gap = port->gap,
                                 .normal_impulse = state->h * port->force[0]};
        v3_store(contact->impulse, v3_scale(state->h, pcs_port_to_world(port, port->force)));
    }
    if (count > 1)
        qsort(state->contacts, count, sizeof *state->contacts, compare_contacts);
    return count;
}

/* The mean of a point's present and coasting velocities. */
static vec3 midway_velocity(const pcs_host_formula *scheme, const pcs_trace traces[3]) {
    double midway[3];
    for (size_t k = 0; k < 3; k++)
        midway[k] = 0.5 * (traces[k].v + pcs_trace_coasting(scheme, &traces[k]));
    return v3_load(midway);
}

/* The work of those parts of impacts that the host's formula has yet to deliver. */
static double energy_in_transit(const pcs_motion *motion, const pcs_motion_state *state) {
    if (state->h == 0 || state->port_count == 0)
        return 0;
    pcs_host_formula scheme =
        pcs_host_formula_make(&motion->model->host, state->h, state->previous_h, 1);
    double energy = 0;
    for (const pcs_port *port = state->ports; port < state->ports + state->port_count; port++) {
        double due[3];
        for (size_t k = 0; k < 3; k++)
            due[k] = -pcs_port_next_echo(&scheme, port, k).v;
        if (port->kind == PCS_PORT_PLANE)
            energy +=
                v3_dot(v3_load(due),
                       midway_velocity(&scheme, state->traces + pcs_port_trace(motion, port)));
        else if (port->kind == PCS_PORT_SPHERES)
            energy += v3_dot(pcs_port_to_world(port, due),
                             v3_sub(midway_velocity(&scheme, state->traces + 3 * port->node),
                                    midway_velocity(&scheme, state->traces + 3 * port->other)));
    }
    return energy;
}

bool pcs_motion_snapshot(pcs_coupling *coupling, size_t slot, pcs_snapshot *snapshot) {
    pcs_motion *motion = (pcs_motion *)coupling;
    pcs_motion_state *state = &motion->states[slot];
    if (!PCS_RESERVE(state->contacts, state->contact_capacity, state->port_count))
        return false;
    for (size_t i = 0; i < 3 * motion->node_count; i++) {
        state->position[i] = state->traces[i].q;
        state->velocity[i] = state->traces[i].v;
    }
    pcs_motion_place_planes(motion, state->frames, state->t);
    for (size_t i = 0; i < motion->model->plane_count; i++)
        pcs_plane_pose(&motion->model->planes[i], &motion->planes[i].carrier,
                       state->planes + 6 * i);
    snapshot->node_count = motion->node_count;
    snapshot->position = state->position;
    snapshot->velocity = state->velocity;
    snapshot->plane_count = motion->model->plane_count;
    snapshot->planes = state->planes;
    snapshot->contact_count = list_contacts(motion, state);
    snapshot->contacts = state->contacts;
    snapshot->energy = state->energy;
    if (motion->contact_only) { /* so that this ledger and the host's add up during an impact */
        double transit = energy_in_transit(motion, state);
        snapshot->energy.kinetic += transit;
        snapshot->energy.interface_work += transit;
    }
    snapshot->totals = state->totals;
    snapshot->warning_count = motion->warning != NULL;
    snapshot->warnings = &motion->warning;
    return true;
}

/* One free node through one exchange, in full generality. */
#include "contact/events.h"
#include "coupling/force/free_chunk.h"

/* One node on its way through the substeps. */
typedef struct flight {
    const pcs_free_node *node;
    vec3 position, velocity, impulse;
    vec3 force, rise; /* the host's, at the start and over the exchange */
    double duration;  /* of the exchange */
    bool tangent;
    uint32_t steps, events;
    double struck;              /* the impulse of the impacts that were located */
    pcs_contact_list contacts;  /* of this exchange so far, with room for all its planes */
    const pcs_contact *earlier; /* the contacts whose state is that of the last substep */
    size_t earlier_count;
    double share; /* turns their impulse into that of one substep, per unit mass */
    vec3 d_position[3], d_velocity[3]; /* columns of the derivatives by the end force */
} flight;

/* A step of it, or an impact if no time passes. */
typedef struct piece {
    double at, h;  /* `at` is counted from the start of the exchange */
    size_t count;  /* of the near planes */
    double weight; /* of the host's end force */
    vec3 push, free, after, position;
} piece;

static double gap_of(const pcs_plane *plane, const flight *f) {
    return pcs_fixed_plane_gap(plane, f->position, f->node->radius);
}

static const pcs_contact *last_load(const flight *f, uint32_t plane) {
    for (size_t i = 0; i < f->earlier_count; i++)
        if (f->earlier[i].pair.other == plane && f->earlier[i].state != PCS_OPEN)
            return &f->earlier[i];
    return NULL;
}

static double rounding_of(const pcs_plane *plane, const flight *f) {
    return pcs_plane_rounding(v3_load(plane->point), f->position, f->node->radius);
}

/* Which planes take part: by Moreau's forecast, in an impact, or in a step between impacts. */
typedef enum rule { FORECAST, TOUCHING, STAYING } rule;

static size_t gather(pcs_sweep *s, const flight *f, rule chosen) {
    size_t count = 0;
    for (uint32_t k = 0; k < f->node->pair_count; k++) {
        uint32_t index = s->pair_plane[f->node->first_pair + k];
        const pcs_plane *plane = &s->planes[index];
        const pcs_contact *last = last_load(f, index);
        double gap = gap_of(plane, f), opening = v3_dot(v3_load(plane->axes[0]), f->velocity);
        double held = last ? f->share * last->normal_impulse : 0;
        bool near_enough =
            chosen == FORECAST
                ? pcs_plane_is_near(s->lookahead, v3_load(plane->point), f->node->radius,
                                    f->position, f->velocity, gap, opening, held)
                : pcs_is_touching((pcs_approach){gap, opening},
                                  (last ? pcs_drift_factor : 1) * rounding_of(plane, f), s->h);
        if (!near_enough || (chosen == STAYING &&
                             opening > pcs_speed_resolution * (v3_sum_abs(f->velocity) + held)))
            continue;
        s->sums.penetration = pcs_max(s->sums.penetration, -gap);
        pcs_near_plane *near = &s->worker->near[count++];
        near->plane = plane;
        near->index = index;
        near->gap = gap;
        near->opening = opening;
        near->was_loaded = last != NULL;
        near->share = 1;
        near->guess =
            last && chosen != TOUCHING ? v3_scale(f->share, v3_load(last->impulse)) : (vec3){0};
    }
    return count;
}

/* A node at rest stays so if the impulses that held it still cancel its load. */
static bool stays_at_rest(const pcs_sweep *s, const flight *f, size_t count, vec3 free) {
    pcs_near_plane *near = s->worker->near;
    vec3 after = free;
    for (size_t i = 0; i < count; i++)
        after = v3_add(after, near[i].guess);
    if (v3_sum_abs(f->velocity) > 0 || v3_sum_abs(after) > s->tolerance * v3_sum_abs(free))
        return false;
    for (size_t i = 0; i < count; i++) {
        v3_store(near[i].impulse, m3_times(&near[i].plane->axes[0][0], near[i].guess));
        near[i].state = near[i].was_loaded ? last_load(f, near[i].index)->state : PCS_OPEN;
    }
    return true;
}

static pcs_status resolve(pcs_sweep *s, const flight *f, size_t count, vec3 free, vec3 *after) {
    pcs_near_plane *near = s->worker->near;
    if (s->closed_form && (count == 1 || stays_at_rest(s, f, count, free))) {
        *after = count == 1 ? pcs_bounce_on_one(&s->cone, near, f->velocity, free) : (vec3){0};
        s->sums.tally.calls++;
        return PCS_OK;
    }
    if (!isfinite(v3_sum_abs(free)))
        return PCS_NOT_CONVERGED;
    PCS_TRY(pcs_touch_planes(&s->worker->corner, near, count, f->velocity, free, after,
                             &s->sums.tally, s->error));
    /* What is within the solver's tolerance of rest is rest, so that the node does not creep. */
    if (v3_sum_abs(*after) <= s->tolerance * v3_sum_abs(free))
        *after = (vec3){0};
    return PCS_OK;
}

static bool book_contact(pcs_sweep *s, flight *f, const pcs_near_plane *near, vec3 mean,
                         const piece *p) {
    vec3 local = v3_scale(f->node->mass, v3_load(near->impulse));
    vec3 impulse = v3_scale(f->node->mass, pcs_plane_to_world(near->plane, near->impulse));
    pcs_book_losses(&s->sums.energy, local, 0, m3_times(&near->plane->axes[0][0], mean));
    f->impulse = v3_add(f->impulse, impulse);
    pcs_contact contact = {{f->node->node, near->index},
                           near->state,
                           near->gap,
                           local.x,
                           {impulse.x, impulse.y, impulse.z}};
    return pcs_log_contact(&f->contacts, contact) &&
           ((near->was_loaded && p->h > 0) ||
            pcs_log_impact(s->impacts, &contact, near->gap, near->opening,
                           v3_sum_abs(f->velocity) + near->impulse[0], s->t + p->at, p->h));
}

/* The plane that the node approaches fastest, if any. */
static const pcs_near_plane *most_struck(const pcs_sweep *s, const flight *f, size_t count) {
    const pcs_near_plane *struck = NULL;
    double fastest = -pcs_speed_resolution * v3_sum_abs(f->velocity);
    for (const pcs_near_plane *near = s->worker->near; near < s->worker->near + count; near++)
        if (near->opening < fastest) {
            fastest = near->opening;
            struck = near;
        }
    return struck;
}

/* An input also moves the time of an impact, by minus its change of the gap over the opening. */
static pcs_status carry_derivatives(pcs_sweep *s, flight *f, const piece *p) {
    vec3 contact[3];
    if (!pcs_touch_derivative(&s->worker->corner, s->worker->near, p->count, f->velocity, p->free,
                              p->after, contact))
        return pcs_out_of_memory(s->error);
    const pcs_near_plane *struck = most_struck(s, f, p->count);
    for (size_t i = 0; i < 3; i++) {
        double local[3] = {0};
        if (struck && struck->state != PCS_OPEN)
            v3_store(local, pcs_free_rebound(struck, f->d_velocity[i]));
        vec3 rebound = struck ? pcs_plane_to_world(struck->plane, local) : (vec3){0};
        vec3 d = v3_step(v3_add(f->d_velocity[i], rebound), p->h * p->weight * f->node->per_mass,
                         v3_axis(i));
        d = v3_sub(v3_step(v3_step(v3_scale(d.x, contact[0]), d.y, contact[1]), d.z, contact[2]),
                   rebound);
        f->d_position[i] = v3_step(v3_step(f->d_position[i], p->h * s->theta, d),
                                   p->h * (1 - s->theta), f->d_velocity[i]);
        if (struck && p->h == 0)
            f->d_position[i] =
                v3_step(f->d_position[i],
                        v3_dot(v3_load(struck->plane->axes[0]), f->d_position[i]) / struck->opening,
                        v3_sub(p->after, f->velocity));
        f->d_velocity[i] = d;
    }
    return PCS_OK;
}

/* Fills in the rest of a piece from its times and its planes. */
static pcs_status solve(pcs_sweep *s, const flight *f, piece *p) {
    p->weight = (p->at + s->theta * p->h) / f->duration;
    p->push = v3_scale(p->h, v3_step(f->force, p->weight, f->rise));
    p->after = p->free =
        v3_step(v3_step(f->velocity, p->h, s->gravity), f->node->per_mass, p->push);
    if (p->count > 0)
        PCS_TRY(resolve(s, f, p->count, p->free, &p->after));
    p->position = v3_step(f->position, p->h,
                          v3_step(v3_scale(s->theta, p->after), 1 - s->theta, f->velocity));
    return PCS_OK;
}

static pcs_status commit(pcs_sweep *s, flight *f, const piece *p) {
    const pcs_near_plane *near = s->worker->near;
    vec3 mean = v3_scale(0.5, v3_add(f->velocity, p->after));
    s->sums.energy.interface_work += v3_dot(p->push, mean);
    for (size_t i = 0; i < f->contacts.count; i++)
        f->contacts.items[i].state = PCS_OPEN;
    for (size_t i = 0; i < p->count; i++)
        if (near[i].state != PCS_OPEN && !book_contact(s, f, &near[i], mean, p))
            return pcs_out_of_memory(s->error);
    if (f->tangent)
        PCS_TRY(carry_derivatives(s, f, p));
    f->position = p->position;
    f->velocity = p->after;
    f->earlier = f->contacts.items;
    f->earlier_count = f->contacts.count;
    f->share = f->node->per_mass * s->h / pcs_max(p->at + p->h, s->h);
    f->steps += p->h > 0;
    return PCS_OK;
}

/* Solves and commits a piece whose shares of restitution are set. */
static pcs_status take(pcs_sweep *s, flight *f, piece *p) {
    double before = 0, after = 0;
    for (size_t i = 0; i < p->count; i++)
        before += s->worker->near[i].share;
    PCS_TRY(solve(s, f, p));
    for (size_t i = 0; i < p->count; i++)
        after += s->worker->near[i].share;
    s->sums.passive_impacts += after < before;
    return commit(s, f, p);
}

/* Planes that are approached no faster than `chatter` give no rebound. */
static pcs_status strike(pcs_sweep *s, flight *f, double at, double chatter) {
    piece impact = {at, 0, .count = gather(s, f, TOUCHING)};
    for (pcs_near_plane *near = s->worker->near; near < s->worker->near + impact.count; near++)
        near->share = -near->opening > (1 + pcs_instant_share) * chatter;
    f->events++;
    PCS_TRY(take(s, f, &impact));
    f->struck += f->node->mass * v3_norm(v3_sub(impact.after, impact.free));
    return PCS_OK;
}

static void watch(const pcs_sweep *s, const flight *f, const piece *p, pcs_search *search) {
    for (uint32_t k = 0, engaged = 0; k < f->node->pair_count; k++) {
        const pcs_plane *plane = &s->planes[s->pair_plane[f->node->first_pair + k]];
        vec3 normal = v3_load(plane->axes[0]);
        if (engaged < p->count && s->worker->near[engaged].plane == plane)
            engaged++;
        else
            pcs_search_see(search, (pcs_approach){gap_of(plane, f), v3_dot(normal, f->velocity)},
                           (pcs_approach){pcs_fixed_plane_gap(plane, p->position, f->node->radius),
                                          v3_dot(normal, p->after)},
                           rounding_of(plane, f));
    }
}

/* When within the piece a node on one plane stopped sliding, or its whole length. The time is a
 * little early, so that the piece up to it slides throughout. */
static double time_to_stick(const pcs_sweep *s, const flight *f, const piece *p) {
    const pcs_near_plane *near = s->worker->near;
    double speed = v3_norm(f->velocity);
    if (p->count != 1 || near->state != PCS_STICK || speed == 0)
        return p->h;
    double braking = near->plane->material.friction * near->impulse[0] -
                     v3_dot(v3_sub(p->free, f->velocity), f->velocity) / speed;
    double time = (1 - pcs_speed_resolution) * p->h * speed / braking;
    double instant = pcs_instant_share * s->h;
    return time > instant && time < p->h - instant ? time : p->h;
}

/* From `*at` to the first event or to `end`, and through that event. */
static pcs_status reach_event(pcs_sweep *s, flight *f, double *at, double end) {
    piece p = {*at, .count = gather(s, f, STAYING)};
    if (most_struck(s, f, p.count))
        return strike(s, f, *at, 0);
    pcs_search search = pcs_search_begin(s->h, end - *at, true);
    do {
        p.h = search.length;
        PCS_TRY(solve(s, f, &p));
        watch(s, f, &p, &search);
    } while (!pcs_search_settles(&search));
    p.h = v3_sum_abs(f->rise) == 0 ? time_to_stick(s, f, &p) : p.h;
    if (p.h < search.length) {
        f->events++;
        PCS_TRY(solve(s, f, &p));
    }
    PCS_TRY(commit(s, f, &p));
    *at = p.h < search.rest ? *at + p.h : end;
    return p.h == search.length && p.h < search.rest ? strike(s, f, *at, search.chatter) : PCS_OK;
}

/* The velocity level alone would leave the node wherever it has sunk to. */
static void lift(const pcs_sweep *s, flight *f, double share) {
    for (const pcs_contact *c = f->earlier; c < f->earlier + f->earlier_count; c++) {
        const pcs_plane *plane = &s->planes[c->pair.other];
        double gap = gap_of(plane, f), opening = v3_dot(v3_load(plane->axes[0]), f->velocity);
        if (c->state != PCS_OPEN &&
            gap + s->h * opening < -pcs_drift_factor * rounding_of(plane, f))
            f->position = v3_step(f->position, -share * gap, v3_load(plane->axes[0]));
    }
}

static vec3 at_port(const double *vector, size_t port) {
    return vector ? v3_load(vector + 3 * port) : (vec3){0};
}

static pcs_status fly(pcs_sweep *s, flight *f, const pcs_force_trial *trial) {
    size_t port = f->node->port;
    vec3 first = at_port(trial->from->forced ? trial->from->force : NULL, port);
    f->rise = v3_sub(at_port(trial->force, port), first);
    f->force = v3_step(first, 1 / trial->h, at_port(trial->impulse, port));
    f->share = s->h / trial->h * f->node->per_mass;
    if (s->adapt)
        lift(s, f, trial->force ? pcs_gentle_lift : 1);
    for (uint32_t j = 0; j < s->substeps; j++) {
        double start = j * s->h, at = start, end = start + s->h;
        while (s->adapt && at < end && f->events < PCS_MOST_EVENTS)
            PCS_TRY(reach_event(s, f, &at, end));
        if (at < end)
            PCS_TRY(
                take(s, f,
                     &(piece){at, at == start ? s->h : end - at, .count = gather(s, f, FORECAST)}));
    }
    s->sums.steps = f->steps > s->sums.steps ? f->steps : s->sums.steps;
    return isfinite(v3_sum_abs(f->position)) ? PCS_OK : PCS_NOT_CONVERGED;
}

static pcs_status fly_with_host(const pcs_force_coupling *coupling, pcs_sweep *s, flight *f,
                                const pcs_force_trial *trial) {
    flight start = *f;
    pcs_chunk_sums sums = s->sums;
    size_t impacts = s->impacts->count, port = f->node->port;
    PCS_TRY(fly(s, f, trial));
    if (f->struck == 0 ||
        !pcs_turn_to_stepping(coupling, port, f->struck, pcs_host_impulse(trial, port)))
        return PCS_OK;
    *f = start;
    f->events = PCS_MOST_EVENTS;
    s->sums = sums;
    s->impacts->count = impacts;
    return fly(s, f, trial);
}

static void store_columns(const vec3 columns[3], double *matrix) {
    for (size_t i = 0; i < 3; i++) {
        matrix[i] = columns[i].x;
        matrix[3 + i] = columns[i].y;
        matrix[6 + i] = columns[i].z;
    }
}

static void land(pcs_sweep *s, const flight *f, pcs_force_state *to) {
    size_t port = f->node->port;
    v3_store(to->position + 3 * port, f->position);
    v3_store(to->velocity + 3 * port, f->velocity);
    v3_store(to->impulse + 3 * port, f->impulse);
    for (size_t i = 0; i < f->contacts.count; i++) {
        f->contacts.items[i].gap = gap_of(&s->planes[f->contacts.items[i].pair.other], f);
        s->sums.penetration = pcs_max(s->sums.penetration, -f->contacts.items[i].gap);
    }
    s->sums.energy.kinetic += 0.5 * f->node->mass * v3_dot(f->velocity, f->velocity);
    s->sums.energy.potential -= f->node->mass * v3_dot(s->gravity, f->position);
}

static void keep_contacts(pcs_sweep *s, const flight *f, pcs_force_state *to) {
    const pcs_contact *first = f->contacts.items;
    bool footing = f->contacts.count == 1 && first->state != PCS_OPEN && first->normal_impulse > 0;
    to->pressing[f->node->port] = footing ? first->normal_impulse : 0;
    if (footing)
        to->footing[f->node->port] = 2 * first->pair.other + (first->state == PCS_STICK);
    else
        s->after->count += f->contacts.count;
    s->sums.touched |= f->contacts.count > 0;
}

pcs_status pcs_free_node_advance(const pcs_force_coupling *coupling, pcs_sweep *s,
                                 const pcs_force_trial *trial, const pcs_free_node *node,
                                 bool tangent) {
    pcs_contact_list *after = s->after;
    if (!PCS_RESERVE(after->items, after->capacity, after->count + node->pair_count))
        return pcs_out_of_memory(s->error);
    flight f = {.node = node,
                .position = at_port(trial->from->position, node->port),
                .velocity = at_port(trial->from->velocity, node->port),
                .duration = trial->h,
                .tangent = tangent,
                .contacts = {after->items + after->count, .capacity = node->pair_count},
                .earlier = s->unread};
    for (; s->unread < s->unread_end && s->unread->pair.node == node->node; s->unread++)
        f.earlier_count++;
    pcs_contact footing;
    if (trial->from->pressing[node->port] > 0) {
        footing = pcs_footing_contact(trial->from, node->node, node->port);
        f.earlier = &footing;
        f.earlier_count = 1;
    }

    f.events = pcs_is_stepped(coupling, node->port) ? PCS_MOST_EVENTS : 0;
    pcs_status status =
        trial->force || trial->impulse ? fly_with_host(coupling, s, &f, trial) : fly(s, &f, trial);
    if (status == PCS_NOT_CONVERGED)
        return pcs_fail(s->error, status, "the motion of node \"%s\" is no longer finite",
                        coupling->model->nodes[node->node].name);
    PCS_TRY(status);
    land(s, &f, trial->to);
    keep_contacts(s, &f, trial->to);
    if (tangent) {
        store_columns(f.d_velocity, coupling->tangent + 9 * (size_t)node->port);
        store_columns(f.d_position, coupling->position_tangent + 9 * (size_t)node->port);
    }
    return PCS_OK;
}

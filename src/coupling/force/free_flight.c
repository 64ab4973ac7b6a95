/* One free node through one exchange, in full generality. */
#include "coupling/force/free_chunk.h"

/* One node on its way through the substeps. */
typedef struct flight {
    const pcs_free_node *node;
    vec3 position, velocity, impulse;
    pcs_contact_list contacts;  /* of this exchange so far, with room for all its planes */
    const pcs_contact *earlier; /* the contacts whose state is that of the last substep */
    size_t earlier_count;
    double share; /* turns their impulse into that of one substep, per unit mass */
    vec3 d_position[3], d_velocity[3]; /* columns of the derivatives by the end force */
} flight;

static double gap_of(const pcs_plane *plane, const flight *f) {
    return pcs_fixed_plane_gap(plane, f->position, f->node->radius);
}

static const pcs_contact *last_load(const flight *f, uint32_t plane) {
    for (size_t i = 0; i < f->earlier_count; i++)
        if (f->earlier[i].pair.other == plane && f->earlier[i].state != PCS_OPEN)
            return &f->earlier[i];
    return NULL;
}

static size_t forecast(pcs_sweep *s, const flight *f) {
    size_t count = 0;
    for (uint32_t k = 0; k < f->node->pair_count; k++) {
        uint32_t index = s->pair_plane[f->node->first_pair + k];
        const pcs_plane *plane = &s->planes[index];
        const pcs_contact *last = last_load(f, index);
        double gap = gap_of(plane, f), opening = v3_dot(v3_load(plane->axes[0]), f->velocity);
        if (!pcs_plane_is_near(s->lookahead, v3_load(plane->point), f->node->radius, f->position,
                               f->velocity, gap, opening,
                               last ? f->share * last->normal_impulse : 0))
            continue;
        s->sums.penetration = pcs_max(s->sums.penetration, -gap);
        pcs_near_plane *near = &s->worker->near[count++];
        near->plane = plane;
        near->index = index;
        near->gap = gap;
        near->opening = opening;
        near->was_loaded = last != NULL;
        near->guess = last ? v3_scale(f->share, v3_load(last->impulse)) : (vec3){0};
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

static bool book_contact(pcs_sweep *s, flight *f, const pcs_near_plane *near, vec3 mean, double t) {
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
           (near->was_loaded ||
            pcs_log_impact(s->impacts, &contact, near->gap, near->opening,
                           v3_sum_abs(f->velocity) + near->impulse[0], t, s->h));
}

/* `gain` is d free velocity / d force for this substep. */
static pcs_status carry_derivatives(pcs_sweep *s, flight *f, size_t count, vec3 free, vec3 after,
                                    double gain) {
    vec3 contact[3];
    if (!pcs_touch_derivative(&s->worker->corner, s->worker->near, count, f->velocity, free, after,
                              contact))
        return pcs_out_of_memory(s->error);
    for (size_t i = 0; i < 3; i++) {
        vec3 d = v3_step(f->d_velocity[i], gain, v3_axis(i));
        d = v3_step(v3_step(v3_scale(d.x, contact[0]), d.y, contact[1]), d.z, contact[2]);
        f->d_position[i] = v3_step(v3_step(f->d_position[i], s->h * s->theta, d),
                                   s->h * (1 - s->theta), f->d_velocity[i]);
        f->d_velocity[i] = d;
    }
    return PCS_OK;
}

/* `push` is the host's impulse in this substep. A positive `gain` asks for derivatives. */
static pcs_status substep(pcs_sweep *s, flight *f, vec3 push, double gain, double t) {
    pcs_near_plane *near = s->worker->near;
    vec3 free = v3_step(v3_step(f->velocity, s->h, s->gravity), f->node->per_mass, push);
    vec3 after = free;
    size_t count = forecast(s, f);
    if (count > 0)
        PCS_TRY(resolve(s, f, count, free, &after));

    vec3 mean = v3_scale(0.5, v3_add(f->velocity, after));
    s->sums.energy.interface_work += v3_dot(push, mean);
    for (size_t i = 0; i < f->contacts.count; i++)
        f->contacts.items[i].state = PCS_OPEN;
    for (size_t i = 0; i < count; i++)
        if (near[i].state != PCS_OPEN && !book_contact(s, f, &near[i], mean, t))
            return pcs_out_of_memory(s->error);
    if (gain > 0)
        PCS_TRY(carry_derivatives(s, f, count, free, after, gain));
    f->position =
        v3_step(f->position, s->h, v3_step(v3_scale(s->theta, after), 1 - s->theta, f->velocity));
    f->velocity = after;
    return PCS_OK;
}

static vec3 at_port(const double *vector, size_t port) {
    return vector ? v3_load(vector + 3 * port) : (vec3){0};
}

static pcs_status fly(pcs_sweep *s, flight *f, const pcs_force_trial *trial, bool tangent) {
    size_t port = f->node->port;
    vec3 first = at_port(trial->from->forced ? trial->from->force : NULL, port);
    vec3 rise = v3_sub(at_port(trial->force, port), first);
    double part = s->h / trial->h, per_mass = f->node->per_mass;
    vec3 spread = v3_scale(part, at_port(trial->impulse, port));
    f->share = part * per_mass;
    for (uint32_t j = 0; j < s->substeps; j++) {
        if (j > 0) {
            f->earlier = f->contacts.items;
            f->earlier_count = f->contacts.count;
            f->share = per_mass / j;
        }
        double weight = (j + s->theta) * part; /* of the end force */
        vec3 push = v3_step(spread, s->h, v3_step(first, weight, rise));
        PCS_TRY(substep(s, f, push, tangent ? s->h * weight * per_mass : 0, s->t + j * s->h));
    }
    return isfinite(v3_sum_abs(f->position)) ? PCS_OK : PCS_NOT_CONVERGED;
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

    pcs_status status = fly(s, &f, trial, tangent);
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

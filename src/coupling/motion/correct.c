/* One Newton correction of the ports' forces. With velocity = v + W (f - force), the ports with a
 * smooth law are eliminated, and what is left is a contact problem. */
#include "coupling/motion/motion.h"

#include <string.h>

typedef struct correction {
    pcs_exchange *x;
    size_t order;
    double *w;      /* W, with the eliminated rows' reaction folded in */
    double *drift;  /* the change of velocity that those rows cause */
    double *change; /* of each force */
    size_t count;   /* of contacts in the problem */
    uint32_t *members, *row_start, *column;
    double *blocks, *free_velocity, *friction, *force, *velocity;
} correction;

static bool allocate(correction *c) {
    pcs_motion *motion = c->x->motion;
    size_t ports = c->x->to->port_count, n = c->order = 3 * ports;
    if (!PCS_RESERVE(motion->numbers, motion->number_capacity, n * (2 * n + 6)) ||
        !PCS_RESERVE(motion->indices, motion->index_capacity, ports * (ports + 2) + 1) ||
        !PCS_RESERVE(motion->port_states, motion->port_state_capacity, ports))
        return false;
    double **vectors[] = {&c->drift,    &c->change, &c->free_velocity,
                          &c->friction, &c->force,  &c->velocity};
    for (size_t i = 0; i < 6; i++)
        *vectors[i] = motion->numbers + i * n;
    c->w = motion->numbers + 6 * n;
    c->blocks = c->w + n * n;
    c->members = motion->indices;
    c->row_start = c->members + ports;
    c->column = c->row_start + ports + 1;
    memset(c->drift, 0, 2 * n * sizeof *c->drift);
    memcpy(c->w, motion->mobility, n * n * sizeof *c->w);
    return true;
}

static bool is_smooth_row(const correction *c, size_t row) {
    const pcs_port *port = &c->x->to->ports[row / 3];
    return !pcs_port_is_rigid(port) && pcs_port_is_known(port) && row % 3 < port->rows;
}

/* Row r says change = target - force - slope (drift + W change). Afterwards c->change[r] and row r
 * of c->w give that change as change[r] - sum of w[r][j] change[j] over the rows that are left. */
static void eliminate(correction *c, size_t r) {
    const pcs_port *port = &c->x->to->ports[r / 3];
    size_t n = c->order, k = r % 3;
    double *row = c->w + r * n, pivot = 1 + port->slope[k] * row[r];
    c->change[r] = (port->target[k] - port->force[k] - port->slope[k] * c->drift[r]) / pivot;
    row[r] = 0;
    for (size_t j = 0; j < n; j++)
        row[j] *= port->slope[k] / pivot;
    for (size_t i = 0; i < n; i++) {
        double factor = c->w[i * n + r];
        if (factor == 0 || (i < r && is_smooth_row(c, i)))
            continue;
        c->drift[i] += factor * c->change[r];
        c->w[i * n + r] = 0;
        for (size_t j = 0; j < n; j++)
            c->w[i * n + j] -= factor * row[j];
    }
}

static void substitute(correction *c) {
    size_t n = c->order;
    for (size_t r = n; r-- > 0;)
        for (size_t j = 0; is_smooth_row(c, r) && j < n; j++)
            c->change[r] -= c->w[r * n + j] * c->change[j];
}

/* Adds the block of contacts a and b, unless it is empty, and takes the present force's share out
 * of the free velocity. */
static void add_block(correction *c, size_t a, size_t b, double shift) {
    const pcs_port *ports = c->x->to->ports;
    const double *source = c->w + 3 * (c->members[a] * c->order + c->members[b]);
    double *block = c->blocks + 9 * c->row_start[a + 1], size = 0;
    for (size_t i = 0; i < 9; i++)
        size += fabs(block[i] = source[i / 3 * c->order + i % 3]);
    if (a == b) {
        double own = pcs_max(block[0], pcs_max(block[4], block[8]));
        if (own <= 0) /* the point did not yield */
            own = c->x->scheme.span * c->x->to->host.mobility;
        for (size_t k = 0; k < 3; k++)
            block[4 * k] += shift * own;
    } else if (size == 0) {
        return;
    }
    c->column[c->row_start[a + 1]++] = (uint32_t)b;
    vec3 share = m3_times(block, v3_load(ports[c->members[b]].force));
    v3_accumulate(c->free_velocity + 3 * a, v3_scale(-1, share));
}

static void assemble(correction *c, double shift) {
    c->row_start[0] = 0;
    for (size_t a = 0; a < c->count; a++) {
        const pcs_port *port = &c->x->to->ports[c->members[a]];
        for (size_t k = 0; k < 3; k++) {
            c->force[3 * a + k] = port->force[k];
            c->free_velocity[3 * a + k] =
                k < pcs_port_rows(port)
                    ? port->velocity[k] + port->offset[k] + c->drift[3 * c->members[a] + k]
                    : 0;
        }
        c->friction[a] = port->friction;
        c->row_start[a + 1] = c->row_start[a];
        for (size_t b = 0; b < c->count; b++)
            add_block(c, a, b, shift);
    }
}

/* Of a contact's force, times its mobility [m/s]. */
static double largest_change(const correction *c) {
    double largest = 0;
    for (size_t a = 0; a < c->count; a++) {
        const pcs_port *port = &c->x->to->ports[c->members[a]];
        vec3 change = v3_sub(v3_load(c->force + 3 * a), v3_load(port->force));
        largest = pcs_max(largest, port->mobility * v3_norm(change));
    }
    return largest;
}

/* A learned mobility can pose a problem with no answer. A larger shift always gives it one, and
 * changes only the path of the iteration. */
static pcs_status solve_contacts(correction *c, pcs_proximal proximal, pcs_error *error) {
    pcs_motion *motion = c->x->motion;
    pcs_motion_state *state = c->x->to;
    for (uint32_t i = 0; i < state->port_count; i++)
        if (pcs_port_is_rigid(&state->ports[i]) && pcs_port_is_known(&state->ports[i]))
            c->members[c->count++] = i;
    pcs_contact_problem problem = {c->count,  c->row_start,     c->column,
                                   c->blocks, c->free_velocity, c->friction};
    for (double shift = proximal.first, least = proximal.least;;) {
        assemble(c, shift);
        pcs_status status = pcs_solver_solve(motion->solver, &problem, c->force, c->velocity,
                                             motion->port_states, &state->iteration.tally, error);
        if (status == PCS_SOLVER_FAILED && shift < 1 && !motion->model->contact.refuse) {
            shift = least = pcs_max(30 * shift, 1e-3);
            continue;
        }
        PCS_TRY(status);
        state->iteration.shift = shift;
        state->iteration.restraint = shift * largest_change(c);
        if (shift <= least || state->iteration.restraint <= proximal.allowed)
            return PCS_OK;
        shift = pcs_max(shift / 10, least);
    }
}

static void apply(correction *c) {
    pcs_motion *motion = c->x->motion;
    pcs_port *ports = c->x->to->ports;
    size_t n = c->order;
    for (size_t i = 0; i < n; i++) {
        ports[i / 3].force[i % 3] += c->change[i];
        for (size_t j = 0; j < n; j++)
            ports[i / 3].velocity[i % 3] += motion->mobility[i * n + j] * c->change[j];
    }
    for (size_t a = 0; a < c->count; a++) {
        v3_store(ports[c->members[a]].force, v3_load(c->force + 3 * a));
        ports[c->members[a]].state = motion->port_states[a];
    }
}

pcs_status pcs_motion_correct(pcs_exchange *x, pcs_proximal proximal, pcs_error *error) {
    correction c = {.x = x};
    if (x->to->port_count == 0)
        return PCS_OK;
    if (!allocate(&c))
        return pcs_out_of_memory(error);
    for (size_t r = 0; r < c.order; r++)
        if (is_smooth_row(&c, r))
            eliminate(&c, r);
    PCS_TRY(solve_contacts(&c, proximal, error));
    for (size_t i = 0; i < 3 * c.count; i++) {
        size_t port = c.members[i / 3];
        c.change[3 * port + i % 3] = c.force[i] - x->to->ports[port].force[i % 3];
    }
    substitute(&c);
    apply(&c);
    return PCS_OK;
}

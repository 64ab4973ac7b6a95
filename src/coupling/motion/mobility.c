/* The mobility between ports: projected from the host's, or learned from its responses. */
#include "coupling/motion/motion.h"

#include <string.h>

/* New ports are probed in at most so many groups, so that many at once cost no more exchanges. */
enum { PROBE_GROUPS = 8, PROBE_TRIES = 3 };

/* One row of the map from the host's velocities to a port's. */
typedef struct port_row {
    size_t count;
    size_t index[3]; /* of three of the host's velocities */
    vec3 weight[3];
} port_row;

static void add_term(port_row *row, size_t index, vec3 weight) {
    row->index[row->count] = index;
    row->weight[row->count++] = weight;
}

static port_row row_of(const pcs_exchange *x, const pcs_port *port, size_t k) {
    const pcs_motion *motion = x->motion;
    const pcs_plane *plane = pcs_port_plane(motion, port);
    vec3 back = v3_scale(-1, port->axes[k]);
    port_row row = {0};
    if (!pcs_motion_node(motion, port->node)->fixed)
        add_term(&row, 3 * port->node, port->axes[k]);
    if (port->kind == PCS_PORT_SPHERES && !pcs_motion_node(motion, port->other)->fixed)
        add_term(&row, 3 * port->other, back);
    if (plane && plane->frame != PCS_NONE) {
        size_t first = 3 * motion->node_count + 6 * (size_t)plane->frame;
        vec3 arm = v3_sub(port->point, v3_load(x->to->frames[plane->frame].position));
        add_term(&row, first, back);
        add_term(&row, first + 3, v3_cross(arm, back));
    }
    return row;
}

static double between(const double *matrix, size_t order, const port_row *a, const port_row *b) {
    double sum = 0;
    for (size_t i = 0; i < a->count; i++) {
        for (size_t j = 0; j < b->count; j++) {
            const double *block = matrix + a->index[i] * order + b->index[j];
            vec3 column = {v3_dot(v3_load(block), b->weight[j]),
                           v3_dot(v3_load(block + order), b->weight[j]),
                           v3_dot(v3_load(block + 2 * order), b->weight[j])};
            sum += v3_dot(a->weight[i], column);
        }
    }
    return sum;
}

static bool project_given(pcs_exchange *x) {
    pcs_motion *motion = x->motion;
    size_t order = 3 * x->to->port_count;
    if (!PCS_RESERVE(motion->numbers, motion->number_capacity,
                     order * sizeof(port_row) / sizeof(double)))
        return false;
    port_row *rows = (port_row *)motion->numbers;
    for (size_t i = 0; i < order; i++) {
        rows[i] = row_of(x, &x->to->ports[i / 3], i % 3);
        x->to->ports[i / 3].rows = 3;
    }
    const double *given = motion->given[x->to->given];
    for (size_t i = 0; i < order; i++)
        for (size_t j = 0; j < order; j++)
            motion->mobility[i * order + j] =
                x->scheme.span * between(given, motion->order, &rows[i], &rows[j]);
    return true;
}

bool pcs_motion_gather_mobility(pcs_exchange *x) {
    pcs_motion *motion = x->motion;
    size_t size = 9 * x->to->port_count * x->to->port_count;
    if (!PCS_RESERVE(motion->mobility, motion->mobility_capacity, size))
        return false;
    if (x->to->given != PCS_NONE)
        return project_given(x);
    for (size_t i = 0; i < size; i++)
        motion->mobility[i] = x->scheme.span * x->to->learned[i];
    return true;
}

/* One Jacobi rotation of the symmetric `a`, gathered in the rows of `vectors`. */
static void rotate(double *a, double *vectors, size_t n, size_t p, size_t q) {
    double ratio = (a[q * n + q] - a[p * n + p]) / (2 * a[p * n + q]);
    double t = copysign(1, ratio) / (fabs(ratio) + sqrt(ratio * ratio + 1));
    double c = 1 / sqrt(t * t + 1), s = t * c;
    double *lines[3][2] = {
        {a + p * n, a + q * n}, {a + p, a + q}, {vectors + p * n, vectors + q * n}};
    for (size_t line = 0; line < 3; line++) {
        for (size_t k = 0, stride = line == 1 ? n : 1; k < n * stride; k += stride) {
            double first = lines[line][0][k], second = lines[line][1][k];
            lines[line][0][k] = c * first - s * second;
            lines[line][1][k] = s * first + c * second;
        }
    }
}

static void diagonalise(double *a, double *vectors, size_t n) {
    for (size_t i = 0; i < n * n; i++)
        vectors[i] = i % (n + 1) == 0;
    bool rotated = true;
    for (int sweep = 0; sweep < 30 && rotated; sweep++) {
        rotated = false;
        for (size_t p = 0; p < n; p++) {
            for (size_t q = p + 1; q < n; q++) {
                if (fabs(a[p * n + q]) > 1e-10) {
                    rotate(a, vectors, n, p, q);
                    rotated = true;
                }
            }
        }
    }
}

/* Fresh columns beside older ones can make the matrix indefinite. Mirrors those eigenvalues. */
static bool make_positive(pcs_exchange *x) {
    pcs_motion *motion = x->motion;
    size_t n = 3 * x->to->port_count;
    if (!PCS_RESERVE(motion->numbers, motion->number_capacity, n * (2 * n + 1)))
        return false;
    double *y = x->to->learned, *a = motion->numbers, *vectors = a + n * n, *unit = a + 2 * n * n;
    for (size_t i = 0; i < n; i++) {
        const double *own = y + (i - i % 3) * (n + 1);
        double largest = pcs_max(fabs(own[0]), pcs_max(own[n + 1], own[2 * n + 2]));
        unit[i] = largest > 0 ? sqrt(largest) : 1;
    }
    for (size_t i = 0; i < n * n; i++)
        a[i] = y[i] / (unit[i / n] * unit[i % n]);
    diagonalise(a, vectors, n);
    for (size_t k = 0; k < n; k++) {
        const double *v = vectors + k * n;
        for (size_t i = 0; a[k * (n + 1)] < 0 && i < n; i++)
            for (size_t j = 0; v[i] != 0 && j < n; j++)
                y[i * n + j] -= 2 * a[k * (n + 1)] * (v[i] * unit[i]) * (v[j] * unit[j]);
    }
    return true;
}

static double probing_speed(const pcs_exchange *x, const pcs_port *port) {
    return pcs_max(pcs_max(port->error, x->speed), 1e-4);
}

static bool is_probed(const pcs_port *port) {
    return port->group > 0 && port->has_seen &&
           port->force[port->rows] != port->seen_force[port->rows];
}

/* Takes a column from the response to a probe. If other ports were probed with it, only the port's
 * own response can be told apart. */
static void read_probe(pcs_exchange *x, size_t index, bool alone) {
    pcs_motion_state *state = x->to;
    pcs_port *port = &state->ports[index];
    size_t order = 3 * state->port_count, k = port->rows, column = 3 * index + k;
    double impulse = x->scheme.span * (port->force[k] - port->seen_force[k]);
    double response = port->velocity[k] - port->seen[k];
    if (k == 0 && response < 0.03 * port->probe_speed && ++port->tries < PROBE_TRIES) {
        port->probe *= port->probe_speed / pcs_max(fabs(response), 1e-4 * port->probe_speed);
        return;
    }
    if (k == 0 && response > 0) {
        state->host.mobility = response / impulse;
        port->probe = pcs_min(port->probe, port->probe * port->probe_speed / response);
    }
    port->rows++;
    for (size_t i = 0; i < order; i++) {
        const pcs_port *other = &state->ports[i / 3];
        if (i % 3 < other->rows && (alone || other == port))
            state->learned[i * order + column] = state->learned[column * order + i] =
                (other->velocity[i % 3] - other->seen[i % 3]) / impulse;
    }
    if (pcs_port_is_known(port))
        port->group = 0;
}

/* Broyden, Fletcher, Goldfarb and Shanno's update, which keeps the matrix positive. */
static bool update_secant(pcs_exchange *x) {
    pcs_motion_state *state = x->to;
    size_t n = 3 * state->port_count;
    if (!PCS_RESERVE(x->motion->numbers, x->motion->number_capacity, 3 * n))
        return false;
    double *s = x->motion->numbers, *y = s + n, *expected = y + n;
    for (size_t i = 0; i < n; i++) {
        const pcs_port *port = &state->ports[i / 3];
        bool known = i % 3 < port->rows;
        s[i] = known ? x->scheme.span * (port->force[i % 3] - port->seen_force[i % 3]) : 0;
        y[i] = known ? port->velocity[i % 3] - port->seen[i % 3] : 0;
    }
    double work = 0, expected_work = 0, miss = 0, impulse = 0;
    for (size_t i = 0; i < n; i++) {
        expected[i] = 0;
        for (size_t j = 0; j < n; j++)
            expected[i] += state->learned[i * n + j] * s[j];
        work += s[i] * y[i];
        expected_work += s[i] * expected[i];
        miss = pcs_max(miss, fabs(y[i] - expected[i]));
        impulse += fabs(s[i]);
    }
    double noise = state->host.lag * x->last->iteration.moved + 1e-4 * x->last->iteration.tolerance;
    if (miss <= noise || work <= noise * impulse || expected_work <= 1e-9 * work)
        return true;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            state->learned[i * n + j] +=
                y[i] * y[j] / work - expected[i] * expected[j] / expected_work;
    return true;
}

bool pcs_motion_learn(pcs_exchange *x) {
    pcs_motion_state *state = x->to;
    if (state->given != PCS_NONE || x->last->iteration.exchanges < 2)
        return true;
    size_t probed = 0, unfinished = 0;
    for (size_t i = 0; i < state->port_count; i++)
        probed += is_probed(&state->ports[i]);
    if (probed == 0)
        return update_secant(x);
    for (size_t i = 0; i < state->port_count; i++) {
        if (is_probed(&state->ports[i]))
            read_probe(x, i, probed == 1);
        unfinished += state->ports[i].group > 0;
    }
    return unfinished > 0 || make_positive(x);
}

static uint32_t first_group(const pcs_motion_state *state) {
    uint32_t first = 0;
    for (const pcs_port *port = state->ports; port < state->ports + state->port_count; port++)
        if (port->group > 0 && (first == 0 || port->group < first))
            first = port->group;
    return first;
}

bool pcs_motion_probe(pcs_exchange *x) {
    pcs_motion_state *state = x->to;
    pcs_port *end = state->ports + state->port_count;
    if (first_group(state) == 0) {
        uint32_t wanted = 0;
        for (pcs_port *port = state->ports; port < end; port++) {
            if (!pcs_port_is_known(port) && port->error > x->tolerance) {
                port->group = 1 + wanted++ % PROBE_GROUPS;
                port->probe_speed = probing_speed(x, port);
            }
        }
    }
    uint32_t group = first_group(state);
    for (pcs_port *port = state->ports; group > 0 && port < end; port++) {
        if (port->group != group)
            continue;
        if (port->probe == 0)
            port->probe = port->probe_speed / (x->scheme.span * state->host.mobility);
        port->force[port->rows] += port->probe;
    }
    return group > 0;
}

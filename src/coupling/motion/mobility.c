/* The mobility between interactions: projected from the host's, or learned from its responses. */
#include "coupling/motion/motion.h"

#include <string.h>

/* New interactions are probed in at most so many groups, so that many at once cost no more
 * exchanges. */
enum { PROBE_GROUPS = 8, PROBE_TRIES = 4 };

/* A first probe is sized for a tenth of a gram [1/kg], and grows by at most this factor for each
 * try. One that is too small costs an exchange, and one that is too large may wreck the host. */
static const double most_mobile = 1e4, probe_growth = 1e4;

/* One row of the map from the host's velocities to an interaction's. */
typedef struct jacobian_row {
    size_t count;
    size_t index[4]; /* of three of the host's velocities */
    vec3 weight[4];
} jacobian_row;

static void add_term(jacobian_row *row, size_t index, vec3 weight) {
    row->index[row->count] = index;
    row->weight[row->count++] = weight;
}

static jacobian_row row_of(const pcs_motion *motion, const pcs_row *source, size_t axis) {
    jacobian_row row = {0};
    for (size_t side = 0; side < 2; side++) {
        pcs_end end = motion->geometry.ends[source->near.ends[side]];
        if (pcs_is_hosts(end))
            add_term(&row, pcs_motion_place_of(motion->model, end),
                     source->basis[side][axis].force);
        if (end.kind == PCS_END_FRAME)
            add_term(&row, pcs_motion_place_of(motion->model, end) + 3,
                     source->basis[side][axis].moment);
    }
    return row;
}

static double between(const double *matrix, size_t order, const jacobian_row *a,
                      const jacobian_row *b) {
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
    size_t order = 3 * x->to->count;
    if (!PCS_RESERVE(motion->numbers, motion->number_capacity,
                     order * sizeof(jacobian_row) / sizeof(double)))
        return false;
    jacobian_row *rows = (jacobian_row *)motion->numbers;
    for (size_t i = 0; i < order; i++) {
        rows[i] = row_of(motion, &x->to->items[i / 3].row, i % 3);
        x->to->items[i / 3].known_axes = 3;
    }
    const double *given = motion->given[x->to->given];
    for (size_t i = 0; i < order; i++)
        for (size_t j = 0; j < order; j++)
            motion->mobility[i * order + j] =
                x->scheme.span *
                (x->to->learned[i * order + j] +
                 x->to->host.scale * between(given, motion->order, &rows[i], &rows[j]));
    return true;
}

bool pcs_motion_gather_mobility(pcs_exchange *x) {
    pcs_motion *motion = x->motion;
    size_t size = 9 * x->to->count * x->to->count;
    if (!PCS_RESERVE(motion->mobility, motion->mobility_capacity, size))
        return false;
    if (x->to->given != PCS_NONE)
        return project_given(x);
    for (size_t i = 0; i < size; i++)
        motion->mobility[i] = x->scheme.span * x->to->learned[i];
    return true;
}

static double largest_on_diagonal(const double *matrix, size_t order, size_t item) {
    const double *own = matrix + 3 * item * (order + 1);
    return pcs_max(fabs(own[0]), pcs_max(own[order + 1], own[2 * order + 2]));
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
    size_t n = 3 * x->to->count;
    if (!PCS_RESERVE(motion->numbers, motion->number_capacity, n * (2 * n + 1)))
        return false;
    double *y = x->to->learned, *a = motion->numbers, *vectors = a + n * n, *unit = a + 2 * n * n;
    for (size_t i = 0; i < n; i++) {
        double largest = largest_on_diagonal(y, n, i / 3);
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

/* Well below the impact, so that a turning host still answers linearly. */
static double probing_speed(const pcs_exchange *x, const pcs_interaction *item) {
    return pcs_max(pcs_max(item->error / 10, x->speed), 1e-4);
}

static bool is_probed(const pcs_interaction *item) {
    return item->group > 0 && item->has_seen &&
           item->force[item->known_axes] != item->seen_force[item->known_axes];
}

/* Takes a column from the response to a probe. If other interactions were probed with it, only the
 * interaction's own response can be told apart. */
static void read_probe(pcs_exchange *x, size_t index, bool alone) {
    pcs_motion_state *state = x->to;
    pcs_interaction *item = &state->items[index];
    size_t order = 3 * state->count, k = item->known_axes, column = 3 * index + k;
    double impulse = x->scheme.span * (item->force[k] - item->seen_force[k]);
    vec3 change = v3_sub(v3_load(item->velocity), v3_load(item->seen));
    double response = alone ? v3_norm(change) : change.x;
    if (k == 0 && response < 0.03 * item->probe_speed && ++item->tries < PROBE_TRIES) {
        item->probe *=
            item->probe_speed / pcs_max(fabs(response), item->probe_speed / probe_growth);
        return;
    }
    if (k == 0 && response > 0) {
        /* A point that yields mostly sideways is that much more mobile along the other axes. */
        response *= response / pcs_max(change.x, response / probe_growth);
        state->host.mobility = response / impulse;
        item->probe = pcs_min(item->probe, item->probe * item->probe_speed / response);
    }
    item->known_axes++;
    for (size_t i = 0; i < order; i++) {
        const pcs_interaction *other = &state->items[i / 3];
        if (i % 3 < other->known_axes && (alone || other == item))
            state->learned[i * order + column] = state->learned[column * order + i] =
                (other->velocity[i % 3] - other->seen[i % 3]) / impulse;
    }
    if (pcs_is_known(item))
        item->group = 0;
}

/* A change of impulse s with its response y, and the response that the mobility expected. */
typedef struct secant {
    size_t order, rows;
    double *s, *y, *expected;
    double *own; /* the mobility of each row's interaction */
} secant;

static void read_secant(const pcs_exchange *x, secant *pair) {
    const pcs_motion_state *state = x->to;
    const double *mobility = x->motion->mobility, span = x->scheme.span;
    size_t n = pair->order;
    for (size_t i = 0; i < n; i++) {
        const pcs_interaction *item = &state->items[i / 3];
        bool known = i % 3 < item->known_axes && item->has_seen;
        pair->rows += known;
        pair->own[i] = known ? largest_on_diagonal(mobility, n, i / 3) / span : 0;
        pair->s[i] = known ? x->scheme.span * (item->force[i % 3] - item->seen_force[i % 3]) : 0;
        pair->y[i] = known ? item->velocity[i % 3] - item->seen[i % 3] : 0;
    }
    for (size_t i = 0; i < n; i++) {
        pair->expected[i] = x->motion->least_mobility * pair->own[i] * pair->s[i];
        pair->y[i] += pair->expected[i];
        for (size_t j = 0; j < n; j++)
            pair->expected[i] += mobility[i * n + j] * pair->s[j] / span;
        if (!state->items[i / 3].has_seen)
            pair->y[i] = pair->expected[i];
    }
}

/* Broyden, Fletcher, Goldfarb and Shanno's update. Along the forces that redundant contacts cancel
 * among themselves the true work s y is zero, so noise decides its sign. Skipping such pairs would
 * leave the iteration crawling or hopping along those forces. Instead y gains a multiple of s,
 * until the work is one that a positive matrix could give, and above the noise. */
static bool update_secant(pcs_exchange *x) {
    pcs_motion_state *state = x->to;
    size_t n = 3 * state->count;
    if (!pcs_motion_gather_mobility(x) ||
        !PCS_RESERVE(x->motion->numbers, x->motion->number_capacity, 4 * n))
        return false;
    double *v = x->motion->numbers;
    secant pair = {n, 0, v, v + n, v + 2 * n, v + 3 * n};
    read_secant(x, &pair);
    double work = 0, expected_work = 0, miss = 0, impulse = 0, size = 0, response = 0;
    for (size_t i = 0; i < n; i++) {
        work += pair.s[i] * pair.y[i];
        expected_work += pair.s[i] * pair.expected[i];
        miss = pcs_max(miss, fabs(pair.y[i] - pair.expected[i]));
        impulse += pair.s[i] * pair.s[i];
        size += pair.own[i] * pair.s[i] * pair.s[i];
        response += pair.own[i] > 0 ? pair.y[i] * pair.y[i] / pair.own[i] : 0;
    }
    double noise = state->iteration.noise + 1e-4 * x->last->iteration.tolerance;
    if (miss <= noise || !(expected_work > 1e-9 * size))
        return true;
    double least =
        pcs_max(pcs_max(expected_work / 10, response / (double)pair.rows), noise * sqrt(impulse));
    double added = pcs_max(0, least - work) / size;
    work += added * size;
    for (size_t i = 0; i < n; i++)
        pair.y[i] += added * pair.own[i] * pair.s[i];
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            state->learned[i * n + j] +=
                pair.y[i] * pair.y[j] / work - pair.expected[i] * pair.expected[j] / expected_work;
    return true;
}

/* A host's mobility that is plainly too large or too small as a whole is scaled to fit. */
static bool update_scale(pcs_exchange *x) {
    pcs_motion_state *state = x->to;
    size_t n = 3 * state->count;
    if (!pcs_motion_gather_mobility(x))
        return false;
    double fit = 0, size = 0;
    for (size_t i = 0; i < n; i++) {
        const pcs_interaction *item = &state->items[i / 3];
        double expected = 0;
        for (size_t j = 0; item->has_seen && j < n; j++)
            expected += x->motion->mobility[i * n + j] *
                        (state->items[j / 3].force[j % 3] - state->items[j / 3].seen_force[j % 3]);
        fit += expected * (item->velocity[i % 3] - item->seen[i % 3]);
        size += expected * expected;
    }
    if (fit > 0 && sqrt(size) > 10 * state->iteration.tolerance) {
        double scale = pcs_min(pcs_max(state->host.scale * fit / size, 1e-3), 1e3);
        state->host.scale = fabs(scale - 1) < 0.1 ? 1 : scale;
    }
    return true;
}

bool pcs_motion_learn(pcs_exchange *x) {
    pcs_motion_state *state = x->to;
    if (state->iteration.corrections == 0)
        return true;
    if (state->given != PCS_NONE)
        return state->iteration.corrections == 1 ? update_scale(x) : update_secant(x);
    size_t probed = 0, unfinished = 0;
    for (size_t i = 0; i < state->count; i++)
        probed += is_probed(&state->items[i]);
    if (probed == 0)
        return update_secant(x);
    for (size_t i = 0; i < state->count; i++) {
        if (is_probed(&state->items[i]))
            read_probe(x, i, probed == 1);
        unfinished += state->items[i].group > 0;
    }
    return unfinished > 0 || make_positive(x);
}

bool pcs_motion_forget(pcs_exchange *x) {
    pcs_motion_state *state = x->to;
    for (size_t i = 0; i < 9 * state->count * state->count; i++)
        state->learned[i] = 0;
    for (pcs_interaction *item = state->items; item < state->items + state->count; item++)
        item->known_axes = item->tries = 0;
    return pcs_motion_gather_mobility(x);
}

static uint32_t first_group(const pcs_motion_state *state) {
    uint32_t first = 0;
    for (const pcs_interaction *item = state->items; item < state->items + state->count; item++)
        if (item->group > 0 && (first == 0 || item->group < first))
            first = item->group;
    return first;
}

bool pcs_motion_probe(pcs_exchange *x) {
    pcs_motion_state *state = x->to;
    pcs_interaction *end = state->items + state->count;
    if (first_group(state) == 0) {
        uint32_t wanted = 0;
        for (pcs_interaction *item = state->items; item < end; item++) {
            bool matters =
                item->error > x->tolerance || item->force[0] != 0 || item->kind == PCS_INERTIA;
            if (matters && !pcs_is_known(item)) {
                item->group = 1 + wanted++ % PROBE_GROUPS;
                item->probe_speed = probing_speed(x, item);
            }
        }
    }
    uint32_t group = first_group(state);
    for (pcs_interaction *item = state->items; group > 0 && item < end; item++) {
        if (item->group != group)
            continue;
        if (item->probe == 0)
            item->probe =
                item->probe_speed / (x->scheme.span * pcs_max(state->host.mobility, most_mobile));
        item->force[item->known_axes] += item->probe;
        item->probed[item->known_axes] += item->probe;
    }
    /* A correction keeps whatever force has no effect, so it must not start from the probes. */
    for (size_t i = 0; group == 0 && i < state->count; i++) {
        pcs_motion_change_force(x, i, v3_scale(-1, v3_load(state->items[i].probed)));
        v3_store(state->items[i].probed, (vec3){0});
    }
    return group > 0;
}

#include "mechanics/factor.h"

#include <assert.h>
#include <math.h>

/* Gauss-Jordan elimination on the unit's own columns. Those that no row picks are the joint's free
 * coordinates. */
PCS_WIDE void pcs_unit_resolve_joint(const pcs_unit *unit, const double *own, const double *other,
                                     size_t stride) {
    static const pcs_block identity = {{{.at = {1}},
                                        {.at = {0, 1}},
                                        {.at = {0, 0, 1}},
                                        {.at = {0, 0, 0, 1}},
                                        {.at = {0, 0, 0, 0, 1}},
                                        {.at = {0, 0, 0, 0, 0, 1}}}};
    pcs_tree_joint *joint = unit->joint;
    size_t count = joint->equations, picked[PCS_BLOCK];
    vec6 left[PCS_BLOCK], parent[PCS_BLOCK], right[PCS_BLOCK];
    for (size_t a = 0; a < count; a++) {
        left[a] = v6_load(own + a * stride, PCS_BLOCK);
        parent[a] = v6_load(other + a * stride, PCS_BLOCK);
        right[a] = identity.rows[a];
    }
    unsigned taken = 0;
    for (size_t a = 0; a < count; a++) {
        size_t column = 0;
        double largest = 0;
        for (size_t j = 0; j < PCS_BLOCK; j++) {
            double size = fabs(left[a].at[j]);
            column = size > largest ? j : column;
            largest = size > largest ? size : largest;
        }
        picked[a] = column;
        taken |= 1U << column;
        double scale = 1 / left[a].at[column];
        left[a] = v6_scale(scale, left[a]);
        parent[a] = v6_scale(scale, parent[a]);
        right[a] = v6_scale(scale, right[a]);
        for (size_t b = 0; b < count; b++) {
            double factor = -left[b].at[column];
            if (b == a || factor == 0)
                continue;
            left[b] = v6_step(left[b], factor, left[a]);
            parent[b] = v6_step(parent[b], factor, parent[a]);
            right[b] = v6_step(right[b], factor, right[a]);
        }
    }
    for (size_t j = 0, pivot = 0; j < unit->size; j++) {
        if (taken >> j & 1)
            continue;
        vec6 *freedom = &joint->freedom.rows[pivot++];
        joint->follow.rows[j] = joint->particular.rows[j] = (vec6){0};
        *freedom = identity.rows[j];
        for (size_t a = 0; a < count; a++)
            freedom->at[picked[a]] = -left[a].at[j];
    }
    for (size_t a = 0; a < count; a++) {
        joint->follow.rows[picked[a]] = v6_scale(-1, parent[a]);
        joint->particular.rows[picked[a]] = right[a];
    }
}

/* One place, and its blocks with each later neighbour: [k][0] in its row, [k][1] in its column. */
typedef struct pcs_front {
    const pcs_unit *unit;
    const pcs_tree_joint *joint;
    size_t pivots, count;
    const uint32_t *later;
    size_t parent; /* its place, or SIZE_MAX */
    pcs_block *diagonal, (*beside)[2];
    pcs_block *pivot, (*reduced)[2];
} front;

static front front_at(const pcs_factor *factor, size_t place) {
    const pcs_pattern *pattern = factor->pattern;
    const pcs_unit *unit = &factor->units[pattern->order[place]];
    size_t first = pattern->first[place], beside = pattern->count + 2 * first;
    bool hangs = unit->joint && unit->joint->parent != PCS_NO_UNIT;
    return (front){unit,
                   unit->joint,
                   unit->pivots,
                   pattern->first[place + 1] - first,
                   pattern->later + first,
                   hangs ? pattern->place[unit->joint->parent] : SIZE_MAX,
                   factor->blocks + place,
                   (pcs_block(*)[2])(factor->blocks + beside),
                   factor->reduced + place,
                   (pcs_block(*)[2])(factor->reduced + beside)};
}

bool pcs_factor_init(pcs_factor *factor, const pcs_pattern *pattern, const pcs_unit *units) {
    *factor = (pcs_factor){.pattern = pattern, .units = units};
    pcs_pool *pool = &factor->pool;
    factor->blocks = PCS_TAKE(pool, pcs_block, pcs_block_count(pattern));
    factor->reduced = PCS_TAKE(pool, pcs_block, pcs_block_count(pattern));
    factor->work = PCS_TAKE(pool, vec6, pattern->count);
    factor->pivoted = PCS_TAKE(pool, vec6, pattern->count);
    factor->particular = PCS_TAKE(pool, vec6, pattern->count);
    factor->fronts = PCS_TAKE(pool, front, pattern->count);
    for (size_t place = 0; !pool->failed && place < pattern->count; place++)
        factor->fronts[place] = front_at(factor, place);
    return !pool->failed;
}

void pcs_factor_free(pcs_factor *factor) {
    pcs_pool_free(&factor->pool);
    *factor = (pcs_factor){0};
}

void pcs_factor_load(pcs_factor *factor, const pcs_block *blocks, size_t component) {
    const pcs_pattern *pattern = factor->pattern;
    size_t first = pattern->component_start[component];
    size_t end = pattern->component_start[component + 1];
    memcpy(factor->blocks + first, blocks + first, (end - first) * sizeof *blocks);
    size_t beside = pattern->count + 2 * (size_t)pattern->first[first];
    memcpy(factor->blocks + beside, blocks + beside,
           2 * (size_t)(pattern->first[end] - pattern->first[first]) * sizeof *blocks);
}

/* Adds a' b to the block of two places. */
static void add_product(pcs_factor *factor, size_t row, size_t column, const pcs_block *a,
                        const pcs_block *b) {
    m6_add_transposed_product(pcs_block_at(factor->pattern, factor->blocks, row, column),
                              row <= column ? a : b, row <= column ? b : a);
}

/* Hands the unit's terms on to its parent through X, and reduces them to the free coordinates
 * through S. Its own blocks stay as they are, for the joint's multipliers. */
static void substitute_joint(pcs_factor *factor, const front *f, size_t pivots, size_t count) {
    const pcs_tree_joint *joint = f->joint;
    const vec6 *freedom = joint->freedom.rows;
    vec6 inertia[PCS_BLOCK];
    for (size_t a = 0; a < pivots; a++) {
        inertia[a] = m6_times(f->diagonal, freedom[a]);
        for (size_t b = 0; b < pivots; b++)
            f->pivot->rows[b].at[a] = v6_dot(freedom[b], inertia[a]);
    }
    for (size_t k = 0; k < count; k++) {
        bool is_parent = f->later[k] == f->parent;
        const pcs_block *row = &f->beside[k][0], *column = &f->beside[k][1];
        pcs_block followed;
        if (is_parent) {
            followed = *row;
            m6_add_product(&followed, f->diagonal, &joint->follow);
            row = &followed;
        }
        if (f->parent != SIZE_MAX) {
            add_product(factor, f->later[k], f->parent, column, &joint->follow);
            add_product(factor, f->parent, f->later[k], &joint->follow, row);
        }
        for (size_t a = 0; a < pivots; a++) {
            vec6 below = m6_transposed_times(column, freedom[a]);
            if (is_parent)
                below = v6_add(below, m6_transposed_times(&joint->follow, inertia[a]));
            f->reduced[k][0].rows[a] = m6_transposed_times(row, freedom[a]);
            f->reduced[k][1].rows[a] = below;
        }
    }
}

/* Doolittle's method on the pivots, whose diagonal ends up holding their reciprocals. */
static bool decompose(const front *f, size_t pivots, size_t count) {
    vec6 *lu = f->pivot->rows;
    bool regular = true;
    for (size_t a = 0; a < pivots; a++) {
        double inverse = lu[a].at[a] = f->unit->dropped >> a & 1 ? 0 : 1 / lu[a].at[a];
        regular &= isfinite(inverse) != 0;
        for (size_t k = 0; k < count; k++)
            f->reduced[k][1].rows[a] = v6_scale(inverse, f->reduced[k][1].rows[a]);
        for (size_t b = a + 1; b < pivots; b++) {
            double multiple = lu[b].at[a] *= inverse;
            for (size_t j = a + 1; j < pivots; j++)
                lu[b].at[j] -= multiple * lu[a].at[j];
            for (size_t k = 0; k < count; k++) {
                vec6 *row = f->reduced[k][0].rows, *column = f->reduced[k][1].rows;
                row[b] = v6_step(row[b], -multiple, row[a]);
                column[b] = v6_step(column[b], -lu[a].at[b], column[a]);
            }
        }
    }
    return regular;
}

/* Most places are links of a tree: one pivot, and the parent as their only neighbour. The routines
 * here take those two counts as arguments, so that the compiler can write that case out. */
static inline bool is_link(const front *f) {
    return f->pivots == 1 && f->count == 1 && f->parent != SIZE_MAX;
}

static inline bool eliminate(pcs_factor *factor, const front *f, size_t pivots, size_t count) {
    if (f->joint) {
        substitute_joint(factor, f, pivots, count);
    } else {
        *f->pivot = *f->diagonal;
        memcpy(f->reduced, f->beside, count * sizeof *f->reduced);
    }
    bool regular = decompose(f, pivots, count);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count; j++) {
            pcs_block *block =
                pcs_block_at(factor->pattern, factor->blocks, f->later[i], f->later[j]);
            const vec6 *column = f->reduced[i][1].rows, *row = f->reduced[j][0].rows;
            for (size_t a = 0; a < pivots; a++)
                m6_add_outer(block, -1, i <= j ? &column[a] : &row[a], i <= j ? row[a] : column[a]);
        }
    return regular;
}

PCS_WIDE bool pcs_factor_eliminate(pcs_factor *factor, size_t place) {
    const front *f = &factor->fronts[place];
    assert(f->parent > place);
    return is_link(f) ? eliminate(factor, f, 1, 1) : eliminate(factor, f, f->pivots, f->count);
}

/* Passes the load at a place on to the later ones. */
static inline void push_on(const front *f, size_t pivots, size_t count, vec6 load, vec6 *work,
                           double *y) {
    if (f->parent != SIZE_MAX)
        work[f->parent] = v6_add(work[f->parent], m6_transposed_times(&f->joint->follow, load));
    if (!f->joint)
        v6_store(y, load, PCS_BLOCK);
    for (size_t a = 0; a < pivots; a++) {
        double value = f->joint ? v6_dot(f->joint->freedom.rows[a], load) : y[a];
        for (size_t b = 0; b < a; b++)
            value -= f->pivot->rows[a].at[b] * y[b];
        y[a] = value;
        for (size_t k = 0; k < count; k++)
            work[f->later[k]] = v6_step(work[f->later[k]], -value, f->reduced[k][1].rows[a]);
    }
}

static inline void push(const front *f, vec6 load, vec6 *work, double *y) {
    if (is_link(f))
        push_on(f, 1, 1, load, work, y);
    else
        push_on(f, f->pivots, f->count, load, work, y);
}

/* The motion at a place, once the later ones are known. */
static inline vec6 follow_on(const front *f, size_t pivots, size_t count, const vec6 *work,
                             double *y) {
    vec6 motion = f->joint && f->parent != SIZE_MAX ? m6_times(&f->joint->follow, work[f->parent])
                                                    : (vec6){0};
    for (size_t a = pivots; a-- > 0;) {
        double value = y[a];
        for (size_t k = 0; k < count; k++)
            value -= v6_dot(f->reduced[k][0].rows[a], work[f->later[k]]);
        for (size_t b = pivots - 1; b > a; b--)
            value -= f->pivot->rows[a].at[b] * y[b];
        y[a] = value *= f->pivot->rows[a].at[a];
        if (f->joint)
            motion = v6_step(motion, value, f->joint->freedom.rows[a]);
    }
    return f->joint ? motion : v6_of(v3_load(y), v3_load(y + 3));
}

static inline vec6 follow(const front *f, const vec6 *work, double *y) {
    return is_link(f) ? follow_on(f, 1, 1, work, y) : follow_on(f, f->pivots, f->count, work, y);
}

PCS_WIDE void pcs_factor_respond(pcs_factor *factor, size_t component) {
    size_t first = factor->pattern->component_start[component];
    size_t end = factor->pattern->component_start[component + 1];
    vec6 *work = factor->work;
    for (size_t place = first; place < end; place++)
        push(&factor->fronts[place], work[place], work, factor->pivoted[place].at);
    for (size_t place = end; place-- > first;)
        work[place] = follow(&factor->fronts[place], work, factor->pivoted[place].at);
}

PCS_WIDE void pcs_factor_solve(pcs_factor *factor, double *x, bool driven) {
    size_t places = factor->pattern->count;
    const front *fronts = factor->fronts;
    vec6 *work = factor->work;
    for (size_t place = 0; place < places; place++)
        work[place] = v6_load(x + fronts[place].unit->unknown, fronts[place].unit->size);
    for (size_t place = 0; place < places; place++) {
        const front *f = &fronts[place];
        const pcs_tree_joint *joint = f->joint;
        vec6 load = work[place];
        if (joint && driven) {
            vec6 forced =
                m6_times(&joint->particular, v6_load(x + joint->unknown, joint->equations));
            factor->particular[place] = forced;
            load = v6_sub(load, m6_times(f->diagonal, forced));
            for (size_t k = 0; k < f->count; k++)
                work[f->later[k]] =
                    v6_sub(work[f->later[k]], m6_transposed_times(&f->beside[k][1], forced));
        }
        push(f, load, work, factor->pivoted[place].at);
    }
    for (size_t place = places; place-- > 0;) {
        const front *f = &fronts[place];
        const pcs_tree_joint *joint = f->joint;
        vec6 motion = follow(f, work, factor->pivoted[place].at);
        if (joint) {
            /* The joint's reaction is what the unit's own equation lacks. */
            motion = driven ? v6_add(motion, factor->particular[place]) : motion;
            vec6 lack = v6_sub(m6_times(f->diagonal, motion), work[place]);
            for (size_t k = 0; k < f->count; k++)
                lack = v6_add(lack, m6_times(&f->beside[k][0], work[f->later[k]]));
            v6_store(x + joint->unknown, m6_transposed_times(&joint->particular, lack),
                     joint->equations);
        }
        work[place] = motion;
        v6_store(x + f->unit->unknown, motion, f->unit->size);
    }
}

/* A place's first later neighbour inherits all the others, so following those visits them all. */
static size_t next_on_way(const front *f) {
    return f->count > 0 ? f->later[0] : SIZE_MAX;
}

size_t pcs_factor_way_length(const pcs_factor *factor, size_t place) {
    size_t length = 0;
    for (; place != SIZE_MAX; place = next_on_way(&factor->fronts[place]))
        length++;
    return length;
}

PCS_WIDE void pcs_factor_trace(pcs_factor *factor, size_t start, const vec6 loads[3],
                               pcs_way_point *way) {
    vec6 *works[3] = {factor->work, factor->pivoted, factor->particular};
    for (size_t place = start; place != SIZE_MAX; place = next_on_way(&factor->fronts[place]))
        for (size_t axis = 0; axis < 3; axis++)
            works[axis][place] = place == start ? loads[axis] : (vec6){0};
    for (size_t place = start; place != SIZE_MAX; way++) {
        const front *f = &factor->fronts[place];
        double y[3][PCS_BLOCK];
        for (size_t axis = 0; axis < 3; axis++)
            push(f, works[axis][place], works[axis], y[axis]);
        way->place = (uint32_t)place;
        way->pivots = (uint32_t)f->pivots;
        for (size_t a = 0; a < f->pivots; a++) {
            way->load[a] = (vec3){y[0][a], y[1][a], y[2][a]};
            way->motion[a] = v3_scale(f->pivot->rows[a].at[a], way->load[a]);
        }
        place = next_on_way(f);
    }
}

/* Takahashi's recursion. With x = Q load + the sum of T_k x_k over the later neighbours, the
 * inverse has Z_j = the sum of T_k Z_kj beside the diagonal, and Q + the sum of T_k Z_k' on it. */
static void invert_at(const pcs_factor *factor, size_t place, pcs_block *inverse) {
    const pcs_pattern *pattern = factor->pattern;
    const front *f = &factor->fronts[place];
    const pcs_tree_joint *joint = f->joint;
    pcs_block(*beside)[2] = (pcs_block(*)[2])(inverse + (f->beside[0] - factor->blocks));
    /* The columns of S inverse(U), which by symmetry are those of S inverse(L') over the pivots. */
    vec6 modes[PCS_BLOCK];
    inverse[place] = (pcs_block){0};
    for (size_t a = 0; a < f->pivots; a++) {
        vec6 mode = joint ? joint->freedom.rows[a] : (vec6){0};
        mode.at[a] += !joint;
        for (size_t b = 0; b < a; b++)
            mode = v6_step(mode, -f->pivot->rows[b].at[a], modes[b]);
        modes[a] = v6_scale(f->pivot->rows[a].at[a], mode);
        m6_add_outer(&inverse[place], 1, &modes[a], mode);
    }
    memset(beside, 0, f->count * sizeof *beside);
    for (size_t pass = 0; pass < 2; pass++)
        for (size_t k = 0; k < f->count; k++) {
            pcs_block transfer = joint && f->later[k] == f->parent ? joint->follow : (pcs_block){0};
            for (size_t a = 0; a < f->pivots; a++)
                m6_add_outer(&transfer, -1, &modes[a], f->reduced[k][0].rows[a]);
            for (size_t i = 0; pass == 1 && i < PCS_BLOCK; i++)
                inverse[place].rows[i] =
                    v6_add(inverse[place].rows[i], m6_times(&beside[k][0], transfer.rows[i]));
            for (size_t j = 0; pass == 0 && j < f->count; j++) {
                const pcs_block *z = pcs_block_at(pattern, inverse, f->later[k < j ? k : j],
                                                  f->later[k < j ? j : k]);
                for (size_t i = 0; i < PCS_BLOCK; i++)
                    beside[j][0].rows[i] = v6_add(beside[j][0].rows[i],
                                                  k <= j ? m6_transposed_times(z, transfer.rows[i])
                                                         : m6_times(z, transfer.rows[i]));
            }
        }
}

PCS_WIDE void pcs_factor_invert(const pcs_factor *factor, size_t component, pcs_block *inverse) {
    const uint32_t *start = factor->pattern->component_start;
    for (size_t place = start[component + 1]; place-- > start[component];)
        invert_at(factor, place, inverse);
}

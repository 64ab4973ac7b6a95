#include "mechanics/factor.h"

#include <assert.h>
#include <math.h>

/* Gauss-Jordan elimination on the unit's own columns. Those that no row picks are the joint's free
 * coordinates. */
void pcs_unit_resolve_joint(const pcs_unit *unit, const double *own, const double *other,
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

bool pcs_factor_init(pcs_factor *factor, const pcs_pattern *pattern, const pcs_unit *units) {
    *factor = (pcs_factor){.pattern = pattern, .units = units};
    pcs_pool *pool = &factor->pool;
    factor->blocks = PCS_TAKE(pool, pcs_block, pcs_block_count(pattern));
    factor->reduced = PCS_TAKE(pool, pcs_block, pcs_block_count(pattern));
    factor->work = PCS_TAKE(pool, vec6, pattern->count);
    factor->pivoted = PCS_TAKE(pool, vec6, pattern->count);
    factor->particular = PCS_TAKE(pool, vec6, pattern->count);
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

/* One place, and its blocks with each later neighbour: [k][0] in its row, [k][1] in its column. */
typedef struct front {
    const pcs_unit *unit;
    size_t count;
    const uint32_t *later;
    size_t parent; /* its place, or SIZE_MAX */
    pcs_block *diagonal, (*beside)[2];
    pcs_block *pivot, (*reduced)[2];
} front;

static inline front front_at(const pcs_factor *factor, size_t place) {
    const pcs_pattern *pattern = factor->pattern;
    const pcs_unit *unit = &factor->units[pattern->order[place]];
    size_t first = pattern->first[place], beside = pattern->count + 2 * first;
    bool hangs = unit->joint && unit->joint->parent != PCS_NO_UNIT;
    return (front){unit,
                   pattern->first[place + 1] - first,
                   pattern->later + first,
                   hangs ? pattern->place[unit->joint->parent] : SIZE_MAX,
                   factor->blocks + place,
                   (pcs_block(*)[2])(factor->blocks + beside),
                   factor->reduced + place,
                   (pcs_block(*)[2])(factor->reduced + beside)};
}

/* Adds a' b to the block of two places. */
static void add_product(pcs_factor *factor, size_t row, size_t column, const pcs_block *a,
                        const pcs_block *b) {
    m6_add_transposed_product(pcs_block_at(factor->pattern, factor->blocks, row, column),
                              row <= column ? a : b, row <= column ? b : a);
}

/* Hands the unit's terms on to its parent through X, and reduces them to the free coordinates
 * through S. Its own blocks stay as they are, for the joint's multipliers. */
static void substitute_joint(pcs_factor *factor, const front *f) {
    const pcs_tree_joint *joint = f->unit->joint;
    const vec6 *freedom = joint->freedom.rows;
    vec6 inertia[PCS_BLOCK];
    for (size_t a = 0; a < f->unit->pivots; a++) {
        inertia[a] = m6_times(f->diagonal, freedom[a]);
        for (size_t b = 0; b < f->unit->pivots; b++)
            f->pivot->rows[b].at[a] = v6_dot(freedom[b], inertia[a]);
    }
    for (size_t k = 0; k < f->count; k++) {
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
        for (size_t a = 0; a < f->unit->pivots; a++) {
            vec6 below = m6_transposed_times(column, freedom[a]);
            if (is_parent)
                below = v6_add(below, m6_transposed_times(&joint->follow, inertia[a]));
            f->reduced[k][0].rows[a] = m6_transposed_times(row, freedom[a]);
            f->reduced[k][1].rows[a] = below;
        }
    }
}

/* Doolittle's method on the pivots, whose diagonal ends up holding their reciprocals. */
static bool decompose(const front *f) {
    vec6 *lu = f->pivot->rows;
    bool regular = true;
    for (size_t a = 0, count = f->unit->pivots; a < count; a++) {
        double inverse = lu[a].at[a] = f->unit->dropped >> a & 1 ? 0 : 1 / lu[a].at[a];
        regular &= isfinite(inverse) != 0;
        for (size_t k = 0; k < f->count; k++)
            f->reduced[k][1].rows[a] = v6_scale(inverse, f->reduced[k][1].rows[a]);
        for (size_t b = a + 1; b < count; b++) {
            double multiple = lu[b].at[a] *= inverse;
            for (size_t j = a + 1; j < count; j++)
                lu[b].at[j] -= multiple * lu[a].at[j];
            for (size_t k = 0; k < f->count; k++) {
                vec6 *row = f->reduced[k][0].rows, *column = f->reduced[k][1].rows;
                row[b] = v6_step(row[b], -multiple, row[a]);
                column[b] = v6_step(column[b], -lu[a].at[b], column[a]);
            }
        }
    }
    return regular;
}

bool pcs_factor_eliminate(pcs_factor *factor, size_t place) {
    front f = front_at(factor, place);
    assert(f.parent > place);
    if (f.unit->joint) {
        substitute_joint(factor, &f);
    } else {
        *f.pivot = *f.diagonal;
        memcpy(f.reduced, f.beside, f.count * sizeof *f.reduced);
    }
    bool regular = decompose(&f);
    for (size_t i = 0; i < f.count; i++)
        for (size_t j = 0; j < f.count; j++) {
            pcs_block *block =
                pcs_block_at(factor->pattern, factor->blocks, f.later[i], f.later[j]);
            const vec6 *column = f.reduced[i][1].rows, *row = f.reduced[j][0].rows;
            for (size_t a = 0; a < f.unit->pivots; a++)
                m6_add_outer(block, -1, i <= j ? &column[a] : &row[a], i <= j ? row[a] : column[a]);
        }
    return regular;
}

/* Passes the load at a place on to the later ones. */
static inline void push_on(pcs_factor *factor, const front *f, size_t place, vec6 load) {
    const pcs_tree_joint *joint = f->unit->joint;
    vec6 *work = factor->work;
    double *y = factor->pivoted[place].at;
    if (f->parent != SIZE_MAX)
        work[f->parent] = v6_add(work[f->parent], m6_transposed_times(&joint->follow, load));
    for (size_t a = 0; a < f->unit->pivots; a++) {
        double value = joint ? v6_dot(joint->freedom.rows[a], load) : work[place].at[a];
        for (size_t b = 0; b < a; b++)
            value -= f->pivot->rows[a].at[b] * y[b];
        y[a] = value;
        for (size_t k = 0; k < f->count; k++)
            work[f->later[k]] = v6_step(work[f->later[k]], -value, f->reduced[k][1].rows[a]);
    }
}

/* The motion at a place, once the later ones are known. */
static inline vec6 follow_on(pcs_factor *factor, const front *f, size_t place) {
    const pcs_tree_joint *joint = f->unit->joint;
    const vec6 *work = factor->work;
    double *y = factor->pivoted[place].at;
    vec6 motion = f->parent != SIZE_MAX ? m6_times(&joint->follow, work[f->parent]) : (vec6){0};
    for (size_t count = f->unit->pivots, a = count; a-- > 0;) {
        double value = y[a];
        for (size_t k = 0; k < f->count; k++)
            value -= v6_dot(f->reduced[k][0].rows[a], work[f->later[k]]);
        for (size_t b = count - 1; b > a; b--)
            value -= f->pivot->rows[a].at[b] * y[b];
        y[a] = value *= f->pivot->rows[a].at[a];
        if (joint)
            motion = v6_step(motion, value, joint->freedom.rows[a]);
    }
    return joint ? motion : (vec6){{{y[0], y[1]}, {y[2], y[3]}, {y[4], y[5]}}};
}

void pcs_factor_respond(pcs_factor *factor, size_t component) {
    size_t first = factor->pattern->component_start[component];
    size_t end = factor->pattern->component_start[component + 1];
    for (size_t place = first; place < end; place++) {
        front f = front_at(factor, place);
        push_on(factor, &f, place, factor->work[place]);
    }
    for (size_t place = end; place-- > first;) {
        front f = front_at(factor, place);
        factor->work[place] = follow_on(factor, &f, place);
    }
}

void pcs_factor_solve(pcs_factor *factor, double *x) {
    const pcs_pattern *pattern = factor->pattern;
    vec6 *work = factor->work;
    for (size_t place = 0; place < pattern->count; place++) {
        const pcs_unit *unit = &factor->units[pattern->order[place]];
        work[place] = v6_load(x + unit->unknown, unit->size);
    }
    for (size_t place = 0; place < pattern->count; place++) {
        front f = front_at(factor, place);
        const pcs_tree_joint *joint = f.unit->joint;
        vec6 load = work[place];
        if (joint) {
            vec6 forced =
                m6_times(&joint->particular, v6_load(x + joint->unknown, joint->equations));
            factor->particular[place] = forced;
            load = v6_sub(load, m6_times(f.diagonal, forced));
            for (size_t k = 0; k < f.count; k++)
                work[f.later[k]] =
                    v6_sub(work[f.later[k]], m6_transposed_times(&f.beside[k][1], forced));
        }
        push_on(factor, &f, place, load);
    }
    for (size_t place = pattern->count; place-- > 0;) {
        front f = front_at(factor, place);
        const pcs_tree_joint *joint = f.unit->joint;
        vec6 motion = follow_on(factor, &f, place);
        if (joint) {
            /* The joint's reaction is what the unit's own equation lacks. */
            motion = v6_add(motion, factor->particular[place]);
            vec6 lack = v6_sub(m6_times(f.diagonal, motion), work[place]);
            for (size_t k = 0; k < f.count; k++)
                lack = v6_add(lack, m6_times(&f.beside[k][0], work[f.later[k]]));
            v6_store(x + joint->unknown, m6_transposed_times(&joint->particular, lack),
                     joint->equations);
        }
        work[place] = motion;
        v6_store(x + f.unit->unknown, motion, f.unit->size);
    }
}

/* Takahashi's recursion. With x = Q load + the sum of T_k x_k over the later neighbours, the
 * inverse has Z_j = the sum of T_k Z_kj beside the diagonal, and Q + the sum of T_k Z_k' on it. */
static void invert_at(const pcs_factor *factor, size_t place, pcs_block *inverse) {
    const pcs_pattern *pattern = factor->pattern;
    front f = front_at(factor, place);
    const pcs_tree_joint *joint = f.unit->joint;
    pcs_block(*beside)[2] = (pcs_block(*)[2])(inverse + (f.beside[0] - factor->blocks));
    /* The columns of S inverse(U), which by symmetry are those of S inverse(L') over the pivots. */
    vec6 modes[PCS_BLOCK];
    inverse[place] = (pcs_block){0};
    for (size_t a = 0; a < f.unit->pivots; a++) {
        vec6 mode = joint ? joint->freedom.rows[a] : (vec6){0};
        mode.at[a] += !joint;
        for (size_t b = 0; b < a; b++)
            mode = v6_step(mode, -f.pivot->rows[b].at[a], modes[b]);
        modes[a] = v6_scale(f.pivot->rows[a].at[a], mode);
        m6_add_outer(&inverse[place], 1, &modes[a], mode);
    }
    memset(beside, 0, f.count * sizeof *beside);
    for (size_t pass = 0; pass < 2; pass++)
        for (size_t k = 0; k < f.count; k++) {
            pcs_block transfer = f.later[k] == f.parent ? joint->follow : (pcs_block){0};
            for (size_t a = 0; a < f.unit->pivots; a++)
                m6_add_outer(&transfer, -1, &modes[a], f.reduced[k][0].rows[a]);
            for (size_t i = 0; pass == 1 && i < PCS_BLOCK; i++)
                inverse[place].rows[i] =
                    v6_add(inverse[place].rows[i], m6_times(&beside[k][0], transfer.rows[i]));
            for (size_t j = 0; pass == 0 && j < f.count; j++) {
                const pcs_block *z =
                    pcs_block_at(pattern, inverse, f.later[k < j ? k : j], f.later[k < j ? j : k]);
                for (size_t i = 0; i < PCS_BLOCK; i++)
                    beside[j][0].rows[i] = v6_add(beside[j][0].rows[i],
                                                  k <= j ? m6_transposed_times(z, transfer.rows[i])
                                                         : m6_times(z, transfer.rows[i]));
            }
        }
}

void pcs_factor_invert(const pcs_factor *factor, size_t component, pcs_block *inverse) {
    const uint32_t *start = factor->pattern->component_start;
    for (size_t place = start[component + 1]; place-- > start[component];)
        invert_at(factor, place, inverse);
}

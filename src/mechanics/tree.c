/* A part goes before the one that it hangs on. A constraint that closes a loop goes after all the
 * joints of that loop, so its pivot vanishes only if it is redundant. The tree decides how much
 * this fills, and nothing else. */
#include "mechanics/tree.h"

typedef struct search {
    const pcs_dynamics *dynamics;
    pcs_tree *tree;
    /* The constraints on each part, as chains of 2 constraint + end + 1. */
    uint32_t *first, *next;
    uint32_t *depth; /* from one; zero until a part is reached */
    uint32_t *stack;
    size_t pending;
    pcs_pool *pool;
} search;

static uint32_t part_at(const search *s, const pcs_constraint *c, size_t end) {
    return c->span.size[end] > 0 ? s->tree->part_of_dof[c->span.dof[end]] : PCS_NO_UNIT;
}

static uint32_t parent_of(const search *s, uint32_t part) {
    const pcs_tree_joint *joint = s->tree->units[part].joint;
    return joint ? joint->parent : PCS_NO_UNIT;
}

static void hang(search *s, uint32_t index, size_t end) {
    const pcs_constraint *c = &s->dynamics->constraints[index];
    uint32_t part = part_at(s, c, end), parent = part_at(s, c, 1 - end);
    pcs_tree_joint *joint = PCS_TAKE(s->pool, pcs_tree_joint, 1);
    if (!joint)
        return;
    joint->parent = parent;
    joint->unknown = (uint32_t)s->dynamics->dofs + c->first;
    joint->equations = c->count;
    s->tree->units[part].joint = joint;
    s->tree->units[part].pivots -= c->count;
    s->tree->unit_of_constraint[index] = part;
    s->depth[part] = parent == PCS_NO_UNIT ? 1 : s->depth[parent] + 1;
    s->stack[s->pending++] = part;
    if (parent != PCS_NO_UNIT)
        pcs_edges_add(&s->tree->precedence, part, parent);
}

/* A net of rods fills least in AMD's own order, so only a part that has nothing else hangs by a
 * single equation. */
static bool may_hang(const search *s, uint32_t index, size_t end) {
    const pcs_constraint *c = &s->dynamics->constraints[index];
    uint32_t part = part_at(s, c, end);
    return c->independent && part != PCS_NO_UNIT && s->depth[part] == 0 &&
           c->count <= c->span.size[end] && (c->count > 1 || s->next[s->first[part] - 1] == 0);
}

/* Depth first, which keeps the loops of a ladder short. */
static void grow(search *s) {
    while (s->pending > 0)
        for (uint32_t k = s->first[s->stack[--s->pending]]; k > 0; k = s->next[k - 1])
            if (may_hang(s, (k - 1) / 2, 1 - (k - 1) % 2))
                hang(s, (k - 1) / 2, 1 - (k - 1) % 2);
}

static void span_forest(search *s) {
    const pcs_dynamics *dynamics = s->dynamics;
    for (uint32_t k = 2 * (uint32_t)dynamics->constraint_count; k-- > 0;) {
        uint32_t part = part_at(s, &dynamics->constraints[k / 2], k % 2);
        if (part == PCS_NO_UNIT)
            continue;
        s->next[k] = s->first[part];
        s->first[part] = k + 1;
    }
    for (uint32_t k = 0; k < 2 * dynamics->constraint_count; k++)
        if (part_at(s, &dynamics->constraints[k / 2], 1 - k % 2) == PCS_NO_UNIT &&
            may_hang(s, k / 2, k % 2))
            hang(s, k / 2, k % 2);
    grow(s);
    /* Parts with several constraints become roots before those that could hang on them. */
    for (size_t pass = 0; pass < 2; pass++)
        for (uint32_t part = 0; part < dynamics->part_count; part++) {
            bool several = s->first[part] > 0 && s->next[s->first[part] - 1] > 0;
            if (s->depth[part] > 0 || (pass == 0 && !several))
                continue;
            s->depth[part] = 1;
            s->stack[s->pending++] = part;
            grow(s);
        }
}

/* Climbs from both ends to where their branches meet, and waits for the last part of each. */
static void close_loop(search *s, const pcs_constraint *c, uint32_t unit) {
    uint32_t at[2] = {part_at(s, c, 0), part_at(s, c, 1)}, last[2] = {PCS_NO_UNIT, PCS_NO_UNIT};
    for (size_t end = 0; end < 2; end++)
        if (at[end] != PCS_NO_UNIT)
            pcs_edges_add(&s->tree->couplings, at[end], unit);
    while (at[0] != at[1]) {
        size_t end =
            at[0] == PCS_NO_UNIT || (at[1] != PCS_NO_UNIT && s->depth[at[1]] > s->depth[at[0]]);
        last[end] = at[end];
        at[end] = parent_of(s, at[end]);
    }
    for (size_t end = 0; end < 2; end++)
        if (last[end] != PCS_NO_UNIT)
            pcs_edges_add(&s->tree->precedence, last[end], unit);
}

static void add_constraint_unit(search *s, uint32_t index) {
    const pcs_dynamics *dynamics = s->dynamics;
    const pcs_constraint *c = &dynamics->constraints[index];
    pcs_tree *tree = s->tree;
    uint32_t unit = tree->unit_of_constraint[index] = (uint32_t)tree->unit_count++;
    tree->units[unit] =
        (pcs_unit){(uint32_t)dynamics->dofs + c->first, c->count, c->count, 0, NULL};
    if (dynamics->stride == PCS_LOCAL) {
        close_loop(s, c, unit);
        return;
    }
    for (uint32_t part = 0; part < dynamics->part_count; part++) {
        pcs_edges_add(&tree->couplings, part, unit);
        pcs_edges_add(&tree->precedence, part, unit);
    }
}

bool pcs_tree_init(pcs_tree *tree, const pcs_dynamics *dynamics, pcs_pool *pool) {
    size_t parts = dynamics->part_count, constraints = dynamics->constraint_count;
    *tree = (pcs_tree){.unit_count = parts,
                       .units = PCS_TAKE(pool, pcs_unit, parts + constraints),
                       .part_of_dof = PCS_TAKE(pool, uint32_t, dynamics->dofs),
                       .unit_of_constraint = PCS_TAKE(pool, uint32_t, constraints)};
    pcs_pool scratch = {0};
    search s = {.dynamics = dynamics,
                .tree = tree,
                .first = PCS_TAKE(&scratch, uint32_t, parts),
                .next = PCS_TAKE(&scratch, uint32_t, 2 * constraints),
                .depth = PCS_TAKE(&scratch, uint32_t, parts),
                .stack = PCS_TAKE(&scratch, uint32_t, parts),
                .pool = pool};
    bool fits = !pool->failed && !scratch.failed;
    for (uint32_t i = 0; fits && i < parts; i++) {
        const pcs_part *part = &dynamics->parts[i];
        tree->units[i] = (pcs_unit){part->dof, part->size, part->size, 0, NULL};
        for (size_t k = 0; k < part->size; k++)
            tree->part_of_dof[part->dof + k] = i;
    }
    for (size_t i = 0; fits && i < constraints; i++)
        tree->unit_of_constraint[i] = PCS_NO_UNIT;
    if (fits)
        span_forest(&s);
    for (uint32_t i = 0; fits && i < constraints; i++)
        if (tree->unit_of_constraint[i] == PCS_NO_UNIT)
            add_constraint_unit(&s, i);
    pcs_pool_free(&scratch);
    return fits && !pool->failed;
}

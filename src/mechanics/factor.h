/* LU factors of a sparse matrix of 6x6 blocks, in joint coordinates along a tree.
 *
 * A unit that hangs on a parent by a joint moves as x = X x_parent + S y + B r, where y are the
 * joint's free coordinates and r is the right-hand side of its equations. Substituting that leaves
 * only y to pivot on, which on a tree is the articulated-body recursion. Every other unit, be it a
 * free body or a constraint that closes a loop, pivots on all its unknowns. */
#ifndef PCS_MECHANICS_FACTOR_H
#define PCS_MECHANICS_FACTOR_H

#include "base/block.h"
#include "mechanics/pattern.h"

#define PCS_NO_UNIT UINT32_MAX

typedef struct pcs_tree_joint {
    uint32_t parent;              /* a unit, or PCS_NO_UNIT for the ground */
    uint32_t unknown, equations;  /* where its multipliers are in a vector, and how many */
    pcs_block follow, particular; /* X and B */
    pcs_block freedom;            /* S, transposed */
} pcs_tree_joint;

typedef struct pcs_unit {
    uint32_t unknown, size; /* in a vector */
    uint32_t pivots;
    uint32_t dropped;      /* a bit for each unknown that is left at zero, with its equation */
    pcs_tree_joint *joint; /* or NULL */
} pcs_unit;

/* Finds X, S and B from the joint's gradient: rows of `stride` numbers, with the unit's own entries
 * at `own` and the parent's at `other`. */
void pcs_unit_resolve_joint(const pcs_unit *unit, const double *own, const double *other,
                            size_t stride);

/* Blocks are stored as the diagonal ones by place, then two for each of pattern->later: the one
 * above the diagonal, and the transpose of the one below. */
static inline size_t pcs_block_count(const pcs_pattern *pattern) {
    return pattern->count + 2 * (size_t)pattern->first[pattern->count];
}

/* The block of two places. It is stored transposed if row > column. */
static inline pcs_block *pcs_block_at(const pcs_pattern *pattern, pcs_block *blocks, size_t row,
                                      size_t column) {
    if (row == column)
        return blocks + row;
    size_t k = row < column ? pcs_pattern_find(pattern, row, column)
                            : pcs_pattern_find(pattern, column, row);
    return blocks + pattern->count + 2 * k + (row > column);
}

/* Adds scale a b' to that block. */
static inline void pcs_blocks_add_outer(const pcs_pattern *pattern, pcs_block *blocks, size_t row,
                                        size_t column, double scale, const vec6 *a, const vec6 *b) {
    pcs_block *block = pcs_block_at(pattern, blocks, row, column);
    if (row <= column)
        m6_add_outer(block, scale, a, *b);
    else
        m6_add_outer(block, scale, b, *a);
}

typedef struct pcs_factor {
    const pcs_pattern *pattern;
    const pcs_unit *units;
    pcs_block *blocks;  /* the matrix, which elimination updates */
    pcs_block *reduced; /* the factors, in the same layout */
    vec6 *work;         /* by place: a right-hand side, and then its solution */
    vec6 *pivoted, *particular;
    struct pcs_front *fronts;
    pcs_pool pool;
} pcs_factor;

/* False if memory ran out. The pattern and the units must outlive the factor. */
bool pcs_factor_init(pcs_factor *factor, const pcs_pattern *pattern, const pcs_unit *units);
void pcs_factor_free(pcs_factor *factor);

/* Copies one component of a matrix on the same pattern. */
void pcs_factor_load(pcs_factor *factor, const pcs_block *blocks, size_t component);

/* Places must be eliminated in turn. False if a pivot is zero or not finite. */
bool pcs_factor_eliminate(pcs_factor *factor, size_t place);

/* Solves for `work` on one component, with r = 0. */
void pcs_factor_respond(pcs_factor *factor, size_t component);

/* Solves in place for a whole vector, the joints' multipliers included. Unless `driven`, r = 0. */
void pcs_factor_solve(pcs_factor *factor, double *x, bool driven);

/* What three loads on one place leave at the pivots of each place on the way to its root, as L and
 * as L over the pivots. For a symmetric matrix, the work of one load in the response to another is
 * the sum of their products over the places that their ways share. */
typedef struct pcs_way_point {
    uint32_t place, pivots;
    vec3 load[PCS_BLOCK], motion[PCS_BLOCK];
} pcs_way_point;

/* The number of places on that way. */
size_t pcs_factor_way_length(const pcs_factor *factor, size_t place);
void pcs_factor_trace(pcs_factor *factor, size_t start, const vec6 loads[3], pcs_way_point *way);

/* The blocks of the inverse that lie on the pattern, for one component of a symmetric matrix. */
void pcs_factor_invert(const pcs_factor *factor, size_t component, pcs_block *inverse);

#endif

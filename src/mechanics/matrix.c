#include "mechanics/matrix_parts.h"

#include <assert.h>
#include <stdlib.h>

void pcs_sink_square_by_blocks(pcs_sink *sink, const pcs_span *span, double scale,
                               const double *row) {
    const vec6 ends[2] = {v6_load(row, PCS_BLOCK), v6_load(row + PCS_BLOCK, PCS_BLOCK)};
    for (size_t i = 0; i < 2; i++)
        for (size_t j = 0; j < 2; j++) {
            pcs_block block = {0};
            m6_add_outer(&block, scale, &ends[i], ends[j]);
            if (span->size[i] > 0 && span->size[j] > 0)
                sink->add(sink, span->dof[i], span->dof[j], &block);
        }
}

static void note_block(pcs_sink *sink, size_t row, size_t column, const pcs_block *block) {
    (void)block;
    pcs_tree *tree = &((pcs_matrix *)sink)->tree;
    if (row < column)
        pcs_edges_add(&tree->couplings, tree->part_of_dof[row], tree->part_of_dof[column]);
}

PCS_WIDE static void add_block(pcs_sink *sink, size_t row, size_t column, const pcs_block *block) {
    pcs_matrix *matrix = (pcs_matrix *)sink;
    size_t above = pcs_matrix_place(matrix, row), beside = pcs_matrix_place(matrix, column);
    vec6 *to = pcs_block_at(&matrix->pattern, matrix->assembled, above, beside)->rows;
    pcs_block transposed;
    if (above > beside) {
        transposed = m6_transposed(block);
        block = &transposed;
    }
    for (size_t i = 0; i < PCS_BLOCK; i++)
        to[i] = v6_add(to[i], block->rows[i]);
}

/* From row `first` on: those before the spins are zero for a joint's angle. */
static inline void add_rows_of_square(pcs_matrix *matrix, const pcs_span *span, double scale,
                                      const double *row, size_t first) {
    size_t places[2] = {0};
    vec6 scaled[2];
    for (size_t end = 0; end < 2; end++) {
        scaled[end] = v6_scale(scale, v6_load(row + PCS_BLOCK * end, PCS_BLOCK));
        if (span->size[end] == 0)
            continue;
        places[end] = pcs_matrix_place(matrix, span->dof[end]);
        vec6 *own = matrix->assembled[places[end]].rows;
        for (size_t i = first; i < PCS_BLOCK; i++)
            own[i] = v6_step(own[i], row[PCS_BLOCK * end + i], scaled[end]);
    }
    if (span->size[0] == 0 || span->size[1] == 0)
        return;
    assert(places[0] != places[1]);
    size_t early = places[1] < places[0];
    pcs_block *pair =
        pcs_block_at(&matrix->pattern, matrix->assembled, places[early], places[1 - early]);
    for (size_t i = first; i < PCS_BLOCK; i++) {
        vec6 term = v6_scale(row[PCS_BLOCK * early + i], scaled[1 - early]);
        pair[0].rows[i] = v6_add(pair[0].rows[i], term);
        pair[1].rows[i] = v6_add(pair[1].rows[i], term);
    }
}

PCS_WIDE static void add_square(pcs_sink *sink, const pcs_span *span, double scale,
                                const double *row) {
    if (v3_sum_abs(v3_load(row)) + v3_sum_abs(v3_load(row + PCS_BLOCK)) == 0)
        add_rows_of_square((pcs_matrix *)sink, span, scale, row, 3);
    else
        add_rows_of_square((pcs_matrix *)sink, span, scale, row, 0);
}

static bool lay_out(pcs_matrix *matrix, const pcs_instant *at) {
    pcs_dynamics *dynamics = matrix->dynamics;
    pcs_tree *tree = &matrix->tree;
    matrix->redundant = PCS_TAKE(&matrix->pool, bool, dynamics->equations);
    if (!pcs_tree_init(tree, dynamics, &matrix->pool))
        return false;
    matrix->sink = (pcs_sink){note_block, pcs_sink_square_by_blocks};
    dynamics->methods->add_matrix(dynamics, at, &(pcs_matrix_weights){1, 1, .stiffness = 1},
                                  &matrix->sink);
    for (size_t i = 0; i < dynamics->constraint_count; i++) {
        const pcs_span *span = &dynamics->constraints[i].span;
        if (span->size[0] > 0 && span->size[1] > 0)
            pcs_edges_add(&tree->couplings, tree->part_of_dof[span->dof[0]],
                          tree->part_of_dof[span->dof[1]]);
    }
    matrix->sink = (pcs_sink){add_block, add_square};
    if (!pcs_pattern_init(&matrix->pattern, tree->unit_count, &tree->couplings, &tree->precedence))
        return false;
    matrix->assembled = PCS_TAKE(&matrix->pool, pcs_block, pcs_block_count(&matrix->pattern));
    return matrix->assembled && pcs_factor_init(&matrix->factor, &matrix->pattern, tree->units);
}

pcs_status pcs_matrix_create(pcs_dynamics *dynamics, const pcs_instant *at, pcs_matrix **result,
                             pcs_error *error) {
    pcs_matrix *matrix = calloc(1, sizeof *matrix);
    if (!matrix)
        return pcs_out_of_memory(error);
    matrix->dynamics = dynamics;
    if (!lay_out(matrix, at)) {
        pcs_matrix_free(&matrix);
        return pcs_out_of_memory(error);
    }
    *result = matrix;
    return PCS_OK;
}

void pcs_matrix_free(pcs_matrix **matrix) {
    pcs_matrix *own = *matrix;
    if (!own)
        return;
    free(own->tree.couplings.items);
    free(own->tree.precedence.items);
    pcs_factor_free(&own->factor);
    pcs_pattern_free(&own->pattern);
    pcs_pool_free(&own->pool);
    free(own);
    *matrix = NULL;
}

/* Adds -G and -D' for the six columns from `offset`, which are those of the part at `dof`. */
static void add_constraint_blocks(pcs_matrix *matrix, const pcs_constraint *c, size_t place,
                                  size_t dof, size_t offset, const double *gradient,
                                  const double *direction) {
    size_t part = pcs_matrix_place(matrix, dof);
    for (size_t e = 0; e < c->count; e++) {
        size_t at = (c->first + e) * matrix->dynamics->stride + offset;
        vec6 row = v6_load(gradient + at, PCS_BLOCK), column = v6_load(direction + at, PCS_BLOCK);
        vec6 equation = {0};
        equation.at[e] = 1;
        pcs_blocks_add_outer(&matrix->pattern, matrix->assembled, place, part, -1, &equation, &row);
        pcs_blocks_add_outer(&matrix->pattern, matrix->assembled, part, place, -1, &column,
                             &equation);
    }
}

void pcs_matrix_add_constraints(pcs_matrix *matrix, const pcs_matrix_constraints *constraints) {
    const pcs_dynamics *dynamics = matrix->dynamics;
    const double *gradient = constraints->gradient;
    for (size_t i = 0; i < dynamics->constraint_count; i++) {
        const pcs_constraint *c = &dynamics->constraints[i];
        pcs_constraint_use use = constraints->use ? constraints->use[i] : PCS_CONSTRAINT_NORMAL;
        size_t index = matrix->tree.unit_of_constraint[i], place = matrix->pattern.place[index];
        pcs_unit *unit = &matrix->tree.units[index];
        if (unit->joint) {
            assert(use == PCS_CONSTRAINT_NORMAL);
            size_t own = c->span.size[1] > 0 && c->span.dof[1] == unit->unknown;
            const double *rows = gradient + c->first * (size_t)PCS_LOCAL;
            pcs_unit_resolve_joint(unit, rows + PCS_BLOCK * own, rows + PCS_BLOCK * (1 - own),
                                   PCS_LOCAL);
            continue;
        }
        unit->dropped = 0;
        for (size_t e = 0; e < c->count; e++)
            unit->dropped |= (use == PCS_CONSTRAINT_OFF || matrix->redundant[c->first + e]) << e;
        const double *direction = use == PCS_CONSTRAINT_OBLIQUE ? constraints->direction : gradient;
        for (size_t end = 0; end < 2; end++)
            for (size_t k = 0; k < c->span.size[end]; k += PCS_BLOCK)
                add_constraint_blocks(matrix, c, place, c->span.dof[end] + k, PCS_BLOCK * end + k,
                                      gradient, direction);
    }
}

pcs_status pcs_matrix_factor(pcs_matrix *matrix, const pcs_instant *at,
                             const pcs_matrix_weights *weights,
                             const pcs_matrix_constraints *constraints, pcs_error *error) {
    if (matrix->final)
        return PCS_OK;
    size_t bytes = pcs_block_count(&matrix->pattern) * sizeof(pcs_block);
    memset(matrix->assembled, 0, bytes);
    matrix->dynamics->methods->add_matrix(matrix->dynamics, at, weights, &matrix->sink);
    pcs_matrix_add_constraints(matrix, constraints);
    memcpy(matrix->factor.blocks, matrix->assembled, bytes);
    for (size_t place = 0; place < matrix->pattern.count; place++)
        if (!pcs_factor_eliminate(&matrix->factor, place))
            return pcs_fail(error, PCS_NOT_CONVERGED,
                            "the iteration matrix is singular; a smaller step may help");
    matrix->final = matrix->dynamics->only_masses;
    return PCS_OK;
}

void pcs_matrix_solve(pcs_matrix *matrix, double *x) {
    const pcs_tree *tree = &matrix->tree;
    for (size_t i = matrix->dynamics->part_count; i < tree->unit_count; i++)
        for (size_t e = 0; e < tree->units[i].size; e++)
            x[tree->units[i].unknown + e] *= -1;
    pcs_factor_solve(&matrix->factor, x, true);
}

void pcs_matrix_respond(pcs_matrix *matrix, double *x) {
    memset(x + matrix->dynamics->dofs, 0, matrix->dynamics->equations * sizeof *x);
    pcs_factor_solve(&matrix->factor, x, false);
}

uint32_t pcs_matrix_component(const pcs_matrix *matrix, size_t dof) {
    return matrix->pattern.component[pcs_matrix_place(matrix, dof)];
}

typedef struct product {
    pcs_sink sink;
    const pcs_tree *tree;
    const double *x;
    double *y;
} product;

static void multiply_block(pcs_sink *sink, size_t row, size_t column, const pcs_block *block) {
    const product *p = (product *)sink;
    const pcs_unit *units = p->tree->units;
    vec6 x = v6_load(p->x + column, units[p->tree->part_of_dof[column]].size);
    v6_accumulate(p->y + row, m6_times(block, x), units[p->tree->part_of_dof[row]].size);
}

static void multiply_square(pcs_sink *sink, const pcs_span *span, double scale, const double *row) {
    const product *p = (product *)sink;
    pcs_span_add(span, row, scale * pcs_span_dot(span, row, p->x), p->y);
}

void pcs_matrix_times(const pcs_matrix *matrix, const pcs_instant *at,
                      const pcs_matrix_weights *weights, const double *x, double *y) {
    product p = {{multiply_block, multiply_square}, &matrix->tree, x, y};
    matrix->dynamics->methods->add_matrix(matrix->dynamics, at, weights, &p.sink);
}

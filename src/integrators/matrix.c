#include "integrators/matrix.h"

#include "base/partition.h"
#include "integrators/pivots.h"
#include "integrators/triplets.h"

#define NCOMPLEX
#include <cs.h>
#include <klu.h>
#include <string.h>

/* Relative to a row's own mobility. Newton's iteration removes their effect on the answer. */
static const double usual_softness = 1e-14, redundant_softness = 1e-8;

/* A row whose pivot is below this share of its mobility, with unit masses, is redundant. */
static const double redundant_pivot = 1e-11;

struct pcs_matrix {
    pcs_sink sink;
    pcs_dynamics *dynamics;
    size_t order;
    cs_di *entries;
    klu_common common;
    klu_symbolic *symbolic;
    klu_numeric *numeric;
    uint32_t *diagonal;                 /* where each diagonal entry is stored */
    uint32_t *row_entry, *column_entry; /* and each entry of G and of D' */
    uint32_t *components;
    bool *redundant;
    pcs_pool pool;
};

static size_t locate(const pcs_matrix *matrix, size_t row, size_t column) {
    const cs_di *entries = matrix->entries;
    size_t low = entries->p[column], high = entries->p[column + 1] - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if ((size_t)entries->i[middle] < row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_block(pcs_sink *sink, size_t row, size_t column, size_t rows, size_t columns,
                      const double *values, size_t stride) {
    pcs_matrix *matrix = (pcs_matrix *)sink;
    for (size_t j = 0; j < columns; j++) {
        double *run = matrix->entries->x + locate(matrix, row, column + j);
        for (size_t i = 0; i < rows; i++)
            run[i] += values[i * stride + j];
    }
}

typedef struct pattern_sink {
    pcs_sink sink;
    pcs_triplet_list list;
} pattern_sink;

static void note_block(pcs_sink *sink, size_t row, size_t column, size_t rows, size_t columns,
                       const double *values, size_t stride) {
    (void)values;
    (void)stride;
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < columns; j++)
            pcs_triplets_add(&((pattern_sink *)sink)->list, row + i, column + j, 0);
}

/* The pattern, holding the identity. */
static cs_di *find_pattern(pcs_matrix *matrix, const pcs_instant *at) {
    pcs_dynamics *dynamics = matrix->dynamics;
    const double *multiplier = PCS_TAKE(&matrix->pool, double, dynamics->rows);
    if (!multiplier)
        return NULL;
    pattern_sink pattern = {.sink = {note_block}};
    dynamics->methods->add_matrix(dynamics, at, &(pcs_matrix_weights){1, 1, 1, 1, multiplier},
                                  &pattern.sink);
    for (size_t row = 0; row < dynamics->rows; row++)
        for (size_t k = dynamics->row_start[row]; k < dynamics->row_start[row + 1]; k++) {
            pcs_triplets_add(&pattern.list, dynamics->dofs + row, dynamics->row_dof[k], 0);
            pcs_triplets_add(&pattern.list, dynamics->row_dof[k], dynamics->dofs + row, 0);
        }
    for (size_t i = 0; i < matrix->order; i++)
        pcs_triplets_add(&pattern.list, i, i, 1);
    cs_di *entries = pcs_triplets_compress(&pattern.list, matrix->order);
    pcs_triplets_free(&pattern.list);
    return entries;
}

static bool index_entries(pcs_matrix *matrix) {
    const pcs_dynamics *dynamics = matrix->dynamics;
    const cs_di *entries = matrix->entries;
    size_t count = dynamics->row_start[dynamics->rows];
    matrix->diagonal = PCS_TAKE(&matrix->pool, uint32_t, matrix->order);
    matrix->components = PCS_TAKE(&matrix->pool, uint32_t, matrix->order);
    matrix->row_entry = PCS_TAKE(&matrix->pool, uint32_t, count);
    matrix->column_entry = PCS_TAKE(&matrix->pool, uint32_t, count);
    matrix->redundant = PCS_TAKE(&matrix->pool, bool, dynamics->rows);
    if (matrix->pool.failed)
        return false;

    for (size_t row = 0; row < dynamics->rows; row++)
        for (size_t k = dynamics->row_start[row]; k < dynamics->row_start[row + 1]; k++) {
            matrix->row_entry[k] = locate(matrix, dynamics->dofs + row, dynamics->row_dof[k]);
            matrix->column_entry[k] = locate(matrix, dynamics->row_dof[k], dynamics->dofs + row);
        }
    pcs_partition_reset(matrix->components, matrix->order);
    for (size_t column = 0; column < matrix->order; column++) {
        matrix->diagonal[column] = locate(matrix, column, column);
        for (int k = entries->p[column]; k < entries->p[column + 1]; k++)
            pcs_partition_join(matrix->components, column, entries->i[k]);
    }
    for (size_t i = 0; i < matrix->order; i++)
        matrix->components[i] = pcs_partition_find(matrix->components, i);
    return true;
}

/* Factorising the identity makes KLU keep to the diagonal. */
static bool choose_pivots(pcs_matrix *matrix) {
    const cs_di *entries = matrix->entries;
    int order = (int)matrix->order,
        *pivots = pcs_order_pivots(matrix->dynamics, entries->p, entries->i, &matrix->pool);
    if (!pivots)
        return false;
    klu_defaults(&matrix->common);
    matrix->common.btf = 0;
    matrix->common.scale = -1;
    matrix->common.halt_if_singular = 0;
    matrix->symbolic =
        klu_analyze_given(order, entries->p, entries->i, pivots, pivots, &matrix->common);
    if (matrix->symbolic)
        matrix->numeric =
            klu_factor(entries->p, entries->i, entries->x, matrix->symbolic, &matrix->common);
    return matrix->numeric != NULL;
}

pcs_status pcs_matrix_create(pcs_dynamics *dynamics, const pcs_instant *at, pcs_matrix **result,
                             pcs_error *error) {
    pcs_matrix *matrix = calloc(1, sizeof *matrix);
    if (!matrix)
        return pcs_out_of_memory(error);
    *matrix = (pcs_matrix){{add_block}, dynamics, .order = dynamics->dofs + dynamics->rows};
    matrix->entries = find_pattern(matrix, at);
    if (!matrix->entries || !index_entries(matrix) || !choose_pivots(matrix)) {
        pcs_matrix_free(&matrix);
        return pcs_out_of_memory(error);
    }
    *result = matrix;
    return PCS_OK;
}

void pcs_matrix_free(pcs_matrix **matrix) {
    if (!*matrix)
        return;
    klu_free_numeric(&(*matrix)->numeric, &(*matrix)->common);
    klu_free_symbolic(&(*matrix)->symbolic, &(*matrix)->common);
    cs_di_spfree((*matrix)->entries);
    pcs_pool_free(&(*matrix)->pool);
    free(*matrix);
    *matrix = NULL;
}

static void clear(pcs_matrix *matrix) {
    memset(matrix->entries->x, 0, matrix->entries->p[matrix->order] * sizeof(double));
}

/* Adds the constraints to A, which is in place, and factorises. */
static bool complete(pcs_matrix *matrix, const pcs_matrix_rows *rows) {
    const pcs_dynamics *dynamics = matrix->dynamics;
    double *values = matrix->entries->x;
    for (size_t row = 0; row < dynamics->rows; row++) {
        const double *direction =
            rows->use[row] == PCS_ROW_OBLIQUE ? rows->direction : rows->gradient;
        size_t end = rows->use[row] == PCS_ROW_OFF ? 0 : dynamics->row_start[row + 1];
        double mobility = 0;
        for (size_t k = dynamics->row_start[row]; k < end; k++) {
            double entry = rows->gradient[k];
            values[matrix->row_entry[k]] += entry;
            values[matrix->column_entry[k]] -= direction[k];
            mobility += entry * entry / fabs(values[matrix->diagonal[dynamics->row_dof[k]]]);
        }
        double softness = matrix->redundant[row] ? redundant_softness : usual_softness;
        values[matrix->diagonal[dynamics->dofs + row]] = mobility > 0 ? softness * mobility : 1;
    }
    klu_refactor(matrix->entries->p, matrix->entries->i, values, matrix->symbolic, matrix->numeric,
                 &matrix->common);
    return matrix->common.status == KLU_OK;
}

const bool *pcs_matrix_relieve_redundant(pcs_matrix *matrix, const pcs_matrix_rows *rows) {
    size_t dofs = matrix->dynamics->dofs;
    memset(matrix->redundant, 0, matrix->dynamics->rows * sizeof *matrix->redundant);
    clear(matrix);
    for (size_t i = 0; i < dofs; i++)
        matrix->entries->x[matrix->diagonal[i]] = 1;
    complete(matrix, rows);
    const double *pivots = matrix->numeric->Udiag;
    for (size_t k = 0; k < matrix->order; k++) {
        size_t unknown = matrix->symbolic->Q[k];
        if (unknown < dofs)
            continue;
        double mobility = matrix->entries->x[matrix->diagonal[unknown]] / usual_softness;
        matrix->redundant[unknown - dofs] = pivots[k] < redundant_pivot * mobility;
    }
    return matrix->redundant;
}

pcs_status pcs_matrix_factor(pcs_matrix *matrix, const pcs_instant *at,
                             const pcs_matrix_weights *weights, const pcs_matrix_rows *rows,
                             pcs_error *error) {
    clear(matrix);
    matrix->dynamics->methods->add_matrix(matrix->dynamics, at, weights, &matrix->sink);
    if (!complete(matrix, rows))
        return pcs_fail(error, PCS_NOT_CONVERGED,
                        "the iteration matrix is singular; a smaller step may help");
    return PCS_OK;
}

void pcs_matrix_solve(pcs_matrix *matrix, double *x, size_t count) {
    klu_solve(matrix->symbolic, matrix->numeric, (int)matrix->order, (int)count, x,
              &matrix->common);
}

double pcs_matrix_softness(const pcs_matrix *matrix, size_t row) {
    return matrix->entries->x[matrix->diagonal[matrix->dynamics->dofs + row]];
}

const uint32_t *pcs_matrix_components(const pcs_matrix *matrix) {
    return matrix->components;
}

#include "base/triplets.h"

#include "base/memory.h"

#define NCOMPLEX
#include <cs.h>
#include <klu.h>

void pcs_triplets_add(pcs_triplet_list *list, size_t row, size_t column, double value) {
    size_t needed = list->count + 1;
    if (!PCS_RESERVE(list->row, list->row_capacity, needed) ||
        !PCS_RESERVE(list->column, list->column_capacity, needed) ||
        !PCS_RESERVE(list->value, list->value_capacity, needed)) {
        list->failed = true;
        return;
    }
    list->row[list->count] = (uint32_t)row;
    list->column[list->count] = (uint32_t)column;
    list->value[list->count++] = value;
}

void pcs_triplets_free(pcs_triplet_list *list) {
    free(list->row);
    free(list->column);
    free(list->value);
    *list = (pcs_triplet_list){0};
}

cs_di *pcs_triplets_compress(const pcs_triplet_list *list, size_t order) {
    if (list->failed)
        return NULL;
    /* Compressing the transpose, and transposing that, sorts the rows. */
    cs_di view = {.nzmax = (int)list->count,
                  .m = (int)order,
                  .n = (int)order,
                  .p = (int *)list->row,
                  .i = (int *)list->column,
                  .x = list->value,
                  .nz = (int)list->count};
    cs_di *transpose = cs_di_compress(&view);
    cs_di *matrix = transpose && cs_di_dupl(transpose) ? cs_di_transpose(transpose, 1) : NULL;
    cs_di_spfree(transpose);
    return matrix;
}

pcs_status pcs_triplets_solve(const pcs_triplet_list *list, size_t order, double *x,
                              pcs_error *error) {
    cs_di *matrix = pcs_triplets_compress(list, order);
    if (!matrix)
        return pcs_out_of_memory(error);
    klu_common common;
    klu_defaults(&common);
    common.tol = 0.1;
    klu_symbolic *symbolic = klu_analyze((int)order, matrix->p, matrix->i, &common);
    klu_numeric *numeric =
        symbolic ? klu_factor(matrix->p, matrix->i, matrix->x, symbolic, &common) : NULL;
    int status = common.status;
    bool solved = numeric && klu_solve(symbolic, numeric, (int)order, 1, x, &common);
    klu_free_numeric(&numeric, &common);
    klu_free_symbolic(&symbolic, &common);
    cs_di_spfree(matrix);
    if (solved)
        return PCS_OK;
    return status == KLU_SINGULAR
               ? pcs_fail(error, PCS_NOT_CONVERGED, "the iteration matrix is singular")
               : pcs_out_of_memory(error);
}

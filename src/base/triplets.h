/* Sparse matrices collected entry by entry, for set-up and for systems whose pattern changes. */
#ifndef PCS_BASE_TRIPLETS_H
#define PCS_BASE_TRIPLETS_H

#include <percuss/exchange.h>
#include <percuss/status.h>

/* Start from {0}. Entries at the same place add up. */
typedef struct pcs_triplet_list {
    size_t count, row_capacity, column_capacity, value_capacity;
    uint32_t *row, *column;
    double *value;
    bool failed; /* memory ran out */
} pcs_triplet_list;

void pcs_triplets_add(pcs_triplet_list *list, size_t row, size_t column, double value);
void pcs_triplets_free(pcs_triplet_list *list);

/* By columns, with rising rows, as CXSparse's cs_di; NULL if memory ran out. */
struct cs_di_sparse *pcs_triplets_compress(const pcs_triplet_list *list, size_t order);

/* Replaces `x` by inverse(matrix) x. PCS_NOT_CONVERGED means that the matrix is singular. */
pcs_status pcs_triplets_solve(const pcs_triplet_list *list, size_t order, double *x,
                              pcs_error *error);

#endif

/* The Delassus operator W = H inverse(S) H' of a set of contacts, as sparse blocks. */
#ifndef PCS_INTEGRATORS_DELASSUS_H
#define PCS_INTEGRATORS_DELASSUS_H

#include "integrators/matrix.h"

/* One end of one contact, in the chain of all that act on the same component of the matrix. */
typedef struct pcs_contact_end {
    int32_t component; /* or PCS_NONE if this end does not move */
    int32_t next;
    uint32_t rank; /* from the end of the chain */
} pcs_contact_end;

typedef struct pcs_delassus {
    uint32_t *row_start, *column;
    double *blocks;

    size_t order;
    int32_t *first;   /* of each component's chain */
    double *response; /* three vectors of `order` numbers */
    pcs_contact_end *ends;
    size_t row_capacity, column_capacity, block_capacity, end_capacity;
} pcs_delassus;

/* Check `pool->failed` afterwards. */
void pcs_delassus_init(pcs_delassus *delassus, const pcs_dynamics *dynamics, pcs_pool *pool);
void pcs_delassus_free(pcs_delassus *delassus);

/* False if memory ran out. */
bool pcs_delassus_build(pcs_delassus *delassus, pcs_matrix *matrix, const pcs_touch *const *touches,
                        size_t count);

#endif

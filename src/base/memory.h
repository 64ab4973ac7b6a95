/* Memory that is freed all at once, and arrays that grow to their peak. */
#ifndef PCS_BASE_MEMORY_H
#define PCS_BASE_MEMORY_H

#include <percuss/status.h>
#include <stdbool.h>
#include <stddef.h>

/* Start from {0}. A set-up may take all its arrays and then test `failed` once. */
typedef struct pcs_pool {
    struct pcs_pool_block *blocks;
    char *spare;
    size_t spare_size;
    bool failed;
} pcs_pool;

/* Zeroed memory; NULL only on failure. */
void *pcs_pool_take(pcs_pool *pool, size_t count, size_t size);
char *pcs_pool_copy_text(pcs_pool *pool, const char *text, size_t length);
void pcs_pool_free(pcs_pool *pool);

#define PCS_TAKE(pool, type, count) ((type *)pcs_pool_take((pool), (count), sizeof(type)))

/* `array` is the address of a pointer, to be released with free(). The contents are kept. */
bool pcs_grow(void *array, size_t *capacity, size_t needed, size_t size);

#define PCS_RESERVE(array, capacity, needed)                                                       \
    ((needed) <= (capacity) || pcs_grow(&(array), &(capacity), (needed), sizeof *(array)))

#define pcs_out_of_memory(error) pcs_fail((error), PCS_NO_MEMORY, "out of memory")

#endif

#include "base/memory.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct pcs_pool_block {
    struct pcs_pool_block *next;
    alignas(max_align_t) char bytes[];
};

enum { TEXT_BLOCK_SIZE = 4096 };

/* Each array gets a block of its own, so that the address sanitizer sees an overrun. */
void *pcs_pool_take(pcs_pool *pool, size_t count, size_t size) {
    struct pcs_pool_block *block = NULL;
    if (size == 0 || count <= (SIZE_MAX / 2) / size)
        block = calloc(1, sizeof *block + count * size);
    if (!block) {
        pool->failed = true;
        return NULL;
    }
    block->next = pool->blocks;
    pool->blocks = block;
    return block->bytes;
}

char *pcs_pool_copy_text(pcs_pool *pool, const char *text, size_t length) {
    if (length >= pool->spare_size) {
        size_t size = length < TEXT_BLOCK_SIZE ? TEXT_BLOCK_SIZE : length + 1;
        char *block = pcs_pool_take(pool, size, 1);
        if (!block)
            return NULL;
        pool->spare = block;
        pool->spare_size = size;
    }
    char *copy = pool->spare;
    if (length > 0)
        memcpy(copy, text, length);
    pool->spare += length + 1;
    pool->spare_size -= length + 1;
    return copy;
}

void pcs_pool_free(pcs_pool *pool) {
    struct pcs_pool_block *block = pool->blocks;
    *pool = (pcs_pool){0};
    while (block) {
        struct pcs_pool_block *next = block->next;
        free(block);
        block = next;
    }
}

bool pcs_grow(void *array, size_t *capacity, size_t needed, size_t size) {
    if (needed <= *capacity)
        return true;
    if (needed > SIZE_MAX / 4 / size)
        return false;
    size_t wanted = needed > 2 * *capacity ? needed : 2 * *capacity;
    void *items;
    memcpy(&items, array, sizeof items);
    items = realloc(items, wanted * size);
    if (!items)
        return false;
    memcpy(array, &items, sizeof items);
    *capacity = wanted;
    return true;
}

/* Disjoint sets of indices. Each set is known by its lowest member. */
#ifndef PCS_BASE_PARTITION_H
#define PCS_BASE_PARTITION_H

#include <stddef.h>
#include <stdint.h>

static inline void pcs_partition_reset(uint32_t *parent, size_t count) {
    for (size_t i = 0; i < count; i++)
        parent[i] = (uint32_t)i;
}

static inline uint32_t pcs_partition_find(uint32_t *parent, uint32_t i) {
    while (parent[i] != i) {
        parent[i] = parent[parent[i]];
        i = parent[i];
    }
    return i;
}

static inline void pcs_partition_join(uint32_t *parent, uint32_t a, uint32_t b) {
    a = pcs_partition_find(parent, a);
    b = pcs_partition_find(parent, b);
    parent[a > b ? a : b] = a > b ? b : a;
}

/* Replaces each parent by the number of its set, counting sets by their lowest members. Returns how
 * many there are. */
static inline uint32_t pcs_partition_number(uint32_t *parent, size_t count) {
    uint32_t sets = 0;
    /* A parent comes before its child, so it already holds its number. */
    for (uint32_t i = 0; i < count; i++)
        parent[i] = parent[i] == i ? sets++ : parent[parent[i]];
    return sets;
}

#endif

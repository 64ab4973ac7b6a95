/* The order in which the units of a sparse block matrix are eliminated, and the blocks that this
 * fills. A unit is known by its index, and within the pattern by its place in that order. */
#ifndef PCS_MECHANICS_PATTERN_H
#define PCS_MECHANICS_PATTERN_H

#include "base/memory.h"

#include <stdint.h>

/* Pairs of units. Start from {0}, and free `items`. */
typedef struct pcs_edges {
    uint32_t (*items)[2];
    size_t count, capacity;
    bool failed; /* memory ran out */
} pcs_edges;

void pcs_edges_add(pcs_edges *edges, uint32_t first, uint32_t second);

typedef struct pcs_pattern {
    size_t count;
    uint32_t *order, *place; /* the unit at each place, and the reverse */
    /* The later places that place i is coupled to are later[first[i] .. first[i + 1]), rising. */
    uint32_t *first, *later;
    /* Places that do not feel one another form components, each a run of places. */
    size_t component_count;
    uint32_t *component, *component_start;
    size_t later_capacity;
    pcs_pool pool;
} pcs_pattern;

/* In each of `precedence`, which has no cycle, the first unit goes before the second. Within that
 * the order is AMD's. False if memory ran out. */
bool pcs_pattern_init(pcs_pattern *pattern, size_t count, const pcs_edges *couplings,
                      const pcs_edges *precedence);
void pcs_pattern_free(pcs_pattern *pattern);

/* The index of the first of `count` rising numbers that is at least `value`, or else of the last.
 */
static inline size_t pcs_lower_bound(const uint32_t *numbers, size_t count, size_t value) {
    size_t low = 0, high = count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (numbers[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The index in `later` of the coupling of two places, which must be in the pattern. */
static inline size_t pcs_pattern_find(const pcs_pattern *pattern, size_t earlier, size_t later) {
    const uint32_t *first = pattern->first + earlier;
    return first[0] + pcs_lower_bound(pattern->later + first[0], first[1] - first[0], later);
}

static inline bool pcs_pattern_has(const pcs_pattern *pattern, size_t a, size_t b) {
    size_t earlier = a < b ? a : b, later = a < b ? b : a;
    return pattern->first[earlier] < pattern->first[earlier + 1] &&
           pattern->later[pcs_pattern_find(pattern, earlier, later)] == later;
}

#endif

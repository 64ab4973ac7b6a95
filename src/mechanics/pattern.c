#include "mechanics/pattern.h"

#include "base/partition.h"

#include <amd.h>
#include <assert.h>
#include <stdlib.h>

void pcs_edges_add(pcs_edges *edges, uint32_t first, uint32_t second) {
    edges->failed = edges->failed || !PCS_RESERVE(edges->items, edges->capacity, edges->count + 1);
    if (edges->failed)
        return;
    edges->items[edges->count][0] = first;
    edges->items[edges->count++][1] = second;
}

/* The second units of the edges from unit i are to[start[i] .. start[i + 1]). */
typedef struct adjacency {
    int *start, *to;
} adjacency;

static adjacency index_edges(const pcs_edges *edges, size_t count, bool both_ways, pcs_pool *pool) {
    size_t ways = both_ways ? 2 : 1;
    adjacency lists = {PCS_TAKE(pool, int, count + 1), PCS_TAKE(pool, int, ways * edges->count)};
    if (pool->failed)
        return lists;
    for (size_t k = 0; k < edges->count; k++)
        for (size_t way = 0; way < ways; way++)
            lists.start[edges->items[k][way]]++;
    for (size_t i = 0; i < count; i++)
        lists.start[i + 1] += lists.start[i];
    for (size_t k = edges->count; k-- > 0;)
        for (size_t way = 0; way < ways; way++)
            lists.to[--lists.start[edges->items[k][way]]] = (int)edges->items[k][1 - way];
    return lists;
}

/* A unit whose turn has come goes as soon as all that must precede it have gone. */
static bool honour_precedence(const int *suggested, size_t count, const pcs_edges *precedence,
                              uint32_t *sequence, pcs_pool *pool) {
    adjacency followers = index_edges(precedence, count, false, pool);
    uint32_t *awaited = PCS_TAKE(pool, uint32_t, count); /* less one once its turn has come */
    if (pool->failed)
        return false;
    for (size_t k = 0; k < precedence->count; k++)
        awaited[precedence->items[k][1]]++;
    size_t gone = 0, released = 0;
    for (size_t turn = 0; turn < count; turn++) {
        if (awaited[suggested[turn]]-- == 0)
            sequence[gone++] = (uint32_t)suggested[turn];
        for (; released < gone; released++) {
            uint32_t unit = sequence[released];
            for (int k = followers.start[unit]; k < followers.start[unit + 1]; k++)
                if (awaited[followers.to[k]]-- == 0)
                    sequence[gone++] = (uint32_t)followers.to[k];
        }
    }
    assert(gone == count);
    return true;
}

static bool gather_components(pcs_pattern *pattern, const pcs_edges *couplings,
                              const uint32_t *sequence, pcs_pool *pool) {
    size_t count = pattern->count;
    uint32_t *label = PCS_TAKE(pool, uint32_t, count), *start = pattern->component_start;
    if (!label)
        return false;
    pcs_partition_reset(label, count);
    for (size_t k = 0; k < couplings->count; k++)
        pcs_partition_join(label, couplings->items[k][0], couplings->items[k][1]);
    pattern->component_count = pcs_partition_number(label, count);
    for (size_t i = 0; i < count; i++)
        start[label[i]]++;
    for (size_t k = 0; k < pattern->component_count; k++)
        start[k + 1] += start[k];
    for (size_t i = count; i-- > 0;) {
        uint32_t unit = sequence[i], place = --start[label[unit]];
        pattern->order[place] = unit;
        pattern->place[unit] = place;
        pattern->component[place] = label[unit];
    }
    return true;
}

static int compare_places(const void *a, const void *b) {
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

static bool couple(pcs_pattern *pattern, uint32_t place, uint32_t other, uint32_t *seen_by) {
    if (other <= place || seen_by[other] == place + 1)
        return true;
    uint32_t *end = &pattern->first[place + 1];
    if (*end == UINT32_MAX || !PCS_RESERVE(pattern->later, pattern->later_capacity, *end + 1))
        return false;
    seen_by[other] = place + 1;
    pattern->later[(*end)++] = other;
    return true;
}

/* Eliminating a unit couples all its later neighbours, so the first of them inherits the rest. */
static bool find_fill(pcs_pattern *pattern, adjacency neighbours, pcs_pool *pool) {
    uint32_t *first = pattern->first, *seen_by = PCS_TAKE(pool, uint32_t, pattern->count);
    /* Lists of those that a place inherits from, counted from one. */
    uint32_t *child = PCS_TAKE(pool, uint32_t, pattern->count);
    uint32_t *sibling = PCS_TAKE(pool, uint32_t, pattern->count);
    bool fits = !pool->failed && PCS_RESERVE(pattern->later, pattern->later_capacity, 1);
    for (uint32_t place = 0; fits && place < pattern->count; place++) {
        uint32_t unit = pattern->order[place];
        first[place + 1] = first[place];
        for (int k = neighbours.start[unit]; k < neighbours.start[unit + 1]; k++)
            fits &= couple(pattern, place, pattern->place[neighbours.to[k]], seen_by);
        for (uint32_t c = child[place]; c > 0; c = sibling[c - 1])
            for (size_t k = first[c - 1]; k < first[c]; k++)
                fits &= couple(pattern, place, pattern->later[k], seen_by);
        if (first[place + 1] == first[place])
            continue;
        uint32_t *list = pattern->later + first[place];
        qsort(list, first[place + 1] - first[place], sizeof *list, compare_places);
        sibling[place] = child[list[0]];
        child[list[0]] = place + 1;
    }
    return fits;
}

bool pcs_pattern_init(pcs_pattern *pattern, size_t count, const pcs_edges *couplings,
                      const pcs_edges *precedence) {
    *pattern = (pcs_pattern){.count = count};
    uint32_t **arrays[] = {&pattern->order, &pattern->place, &pattern->first, &pattern->component,
                           &pattern->component_start};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        *arrays[i] = PCS_TAKE(&pattern->pool, uint32_t, count + 1);
    pcs_pool scratch = {0};
    adjacency neighbours = index_edges(couplings, count, true, &scratch);
    int *suggested = PCS_TAKE(&scratch, int, count);
    uint32_t *sequence = PCS_TAKE(&scratch, uint32_t, count);
    bool done =
        !pattern->pool.failed && !scratch.failed && !couplings->failed && !precedence->failed &&
        amd_order((int)count, neighbours.start, neighbours.to, suggested, NULL, NULL) >= AMD_OK &&
        honour_precedence(suggested, count, precedence, sequence, &scratch) &&
        gather_components(pattern, couplings, sequence, &scratch) &&
        find_fill(pattern, neighbours, &scratch);
    pcs_pool_free(&scratch);
    return done;
}

void pcs_pattern_free(pcs_pattern *pattern) {
    free(pattern->later);
    pcs_pool_free(&pattern->pool);
    *pattern = (pcs_pattern){0};
}

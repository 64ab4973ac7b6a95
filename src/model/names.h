/* Finding things by name, and the nearest name when there is none. */
#ifndef PCS_MODEL_NAMES_H
#define PCS_MODEL_NAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct pcs_name {
    const char *text; /* not owned; NULL in an empty slot */
    uint32_t index;
    uint32_t tag;
} pcs_name;

/* A hash table. Start from {0}. */
typedef struct pcs_names {
    pcs_name *slots;
    size_t capacity;
    size_t count;
} pcs_names;

const pcs_name *pcs_names_find(const pcs_names *names, const char *text);
/* Replaces an entry of the same text. False if memory ran out. */
bool pcs_names_put(pcs_names *names, pcs_name name);
void pcs_names_free(pcs_names *names);

enum { PCS_NAME_SIZE = 256 };

/* Replaces {i}, {i+N} and {i-N}, unless i is negative. False if the name is empty or too long. */
bool pcs_name_expand(const char *pattern, long i, char name[PCS_NAME_SIZE]);
/* The i for which `text` begins with the pattern's name; negative if there is none. */
long pcs_name_counter(const char *pattern, const char *text);

/* Keeps the candidate that is the fewest edits from `wanted`. Start from {.wanted = ...}. */
typedef struct pcs_nearest {
    const char *wanted;
    const char *best; /* NULL if there was no candidate */
    size_t distance;
} pcs_nearest;

void pcs_nearest_offer(pcs_nearest *nearest, const char *candidate);
const char *pcs_names_nearest(const pcs_names *names, const char *wanted);

#endif

#include "model/names.h"

#include <stdlib.h>
#include <string.h>

/* FNV-1a, seeded by the table's address so that no file can be written to collide. */
static pcs_name *slot_for(const pcs_names *names, const char *text) {
    uint64_t hash = 0xcbf29ce484222325U ^ (uintptr_t)names->slots;
    for (const char *c = text; *c; c++)
        hash = (hash ^ (unsigned char)*c) * 0x100000001b3U;
    size_t at = (size_t)(hash ^ (hash >> 32)) & (names->capacity - 1);
    while (names->slots[at].text && strcmp(names->slots[at].text, text) != 0)
        at = (at + 1) & (names->capacity - 1);
    return names->slots + at;
}

const pcs_name *pcs_names_find(const pcs_names *names, const char *text) {
    const pcs_name *slot = names->count ? slot_for(names, text) : NULL;
    return slot && slot->text ? slot : NULL;
}

static bool enlarge(pcs_names *names) {
    pcs_names larger = {.capacity = names->capacity ? 2 * names->capacity : 16,
                        .count = names->count};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < names->capacity; i++)
        if (names->slots[i].text)
            *slot_for(&larger, names->slots[i].text) = names->slots[i];
    free(names->slots);
    *names = larger;
    return true;
}

bool pcs_names_put(pcs_names *names, pcs_name name) {
    if (2 * names->count >= names->capacity && !enlarge(names))
        return false;
    pcs_name *slot = slot_for(names, name.text);
    names->count += !slot->text;
    *slot = name;
    return true;
}

void pcs_names_free(pcs_names *names) {
    free(names->slots);
    *names = (pcs_names){0};
}

enum { COMPARED_LENGTH = 32 };

static int fold_case(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

/* Levenshtein's distance between the beginnings of two words, whatever their case. */
static size_t edit_distance(const char *a, const char *b) {
    size_t rows = strnlen(a, COMPARED_LENGTH), columns = strnlen(b, COMPARED_LENGTH);
    size_t row[COMPARED_LENGTH + 1];
    for (size_t j = 0; j <= COMPARED_LENGTH; j++)
        row[j] = j;
    for (size_t i = 0; i < rows; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < columns; j++) {
            size_t replaced = diagonal + (fold_case(a[i]) != fold_case(b[j]));
            size_t shifted = 1 + (row[j] < row[j + 1] ? row[j] : row[j + 1]);
            diagonal = row[j + 1];
            row[j + 1] = replaced < shifted ? replaced : shifted;
        }
    }
    return row[columns];
}

void pcs_nearest_offer(pcs_nearest *nearest, const char *candidate) {
    size_t distance = edit_distance(nearest->wanted, candidate);
    if (!nearest->best || distance < nearest->distance ||
        (distance == nearest->distance && strcmp(candidate, nearest->best) < 0)) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}

const char *pcs_names_nearest(const pcs_names *names, const char *wanted) {
    pcs_nearest nearest = {.wanted = wanted};
    for (size_t i = 0; i < names->capacity; i++)
        if (names->slots[i].text)
            pcs_nearest_offer(&nearest, names->slots[i].text);
    return nearest.best;
}

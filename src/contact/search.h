/* The default solver for one island: several methods in turn, cheapest first. */
#ifndef PCS_CONTACT_SEARCH_H
#define PCS_CONTACT_SEARCH_H

#include "contact/newton.h"

/* Start from {0}. */
typedef struct pcs_search_space {
    pcs_newton newton;
    double *numbers;
    size_t capacity;
} pcs_search_space;

/* Improves the guess in `impulse` as far as it can; the caller checks the result. Adds to
 * `iterations`. False if memory ran out. */
bool pcs_search(pcs_search_space *space, const pcs_island *island, double *impulse,
                uint64_t *iterations);

void pcs_search_space_free(pcs_search_space *space);

#endif

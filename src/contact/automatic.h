/* The solver `auto` on one island: the cheapest way that gives a checked answer. */
#ifndef PCS_CONTACT_AUTOMATIC_H
#define PCS_CONTACT_AUTOMATIC_H

#include "contact/scaled.h"
#include "contact/search.h"

/* Turns the guess in island's `answer` into the best answer found. False if memory ran out. */
bool pcs_solve_automatically(pcs_search_space *search, pcs_scaled_space *scaled,
                             const pcs_island *island, pcs_answer *answer);

#endif

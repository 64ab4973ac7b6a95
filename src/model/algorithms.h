/* The contact solvers that a model or a request may name. */
#ifndef PCS_MODEL_ALGORITHMS_H
#define PCS_MODEL_ALGORITHMS_H

#include <percuss/status.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum pcs_algorithm_kind {
    PCS_ALGORITHM_AUTO,
    PCS_ALGORITHM_NEWTON,
    PCS_ALGORITHM_PIVOTING,      /* of an LCP; may be retried with a shifted diagonal */
    PCS_ALGORITHM_LCP,           /* any other solver of an LCP */
    PCS_ALGORITHM_EXACT_FRICTION /* of the exact cone alone */
} pcs_algorithm_kind;

typedef struct pcs_algorithm {
    const char *name;
    pcs_algorithm_kind kind;
    int32_t siconos_id; /* 0 for our own */
    const char *fit;    /* what it is good for */
} pcs_algorithm;

/* NULL past the end. The first is `auto`. */
const pcs_algorithm *pcs_algorithm_at(size_t index);

/* Finds a solver that this installation can run. */
pcs_status pcs_algorithm_find(const char *name, const pcs_algorithm **method, pcs_error *error);
/* One that suits the cone too. A NULL name is `auto`. */
pcs_status pcs_algorithm_for_cone(const char *name, uint32_t facets, const pcs_algorithm **method,
                                  pcs_error *error);

bool pcs_algorithm_is_available(const pcs_algorithm *method);
bool pcs_algorithm_suits_cone(const pcs_algorithm *method, uint32_t facets);
bool pcs_algorithm_suits_lcp(const pcs_algorithm *method);

#endif

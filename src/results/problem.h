/* Reads the text files in which Siconos stores an LCP or a friction problem in three dimensions. */
#ifndef PCS_RESULTS_PROBLEM_H
#define PCS_RESULTS_PROBLEM_H

#include "base/memory.h"
#include "solver/solver.h"

enum { PCS_PROBLEM_MOST_FACETS = 1 << 16 };

typedef struct pcs_problem_file {
    bool is_friction;
    size_t unknowns;
    pcs_contact_problem friction;
    pcs_lcp lcp;
    uint32_t facets; /* of a friction problem that Percuss saved; otherwise 0 */
    pcs_pool pool;
} pcs_problem_file;

/* `name` is for messages, which also give the line. After a failure there is nothing to free. */
pcs_status pcs_problem_parse(const char *text, size_t length, const char *name,
                             pcs_problem_file *problem, pcs_error *error);
pcs_status pcs_problem_load(const char *path, pcs_problem_file *problem, pcs_error *error);
void pcs_problem_free(pcs_problem_file *problem);

#endif

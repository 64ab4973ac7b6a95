/* A friction problem as the text of a Siconos file. */
#ifndef PCS_SOLVER_PROBLEM_TEXT_H
#define PCS_SOLVER_PROBLEM_TEXT_H

#include "solver/solver.h"

/* Siconos's format knows no facets. Their number follows these words, after the data. */
#define PCS_FACETS_REMARK "# facets:"

/* To be released with free(); NULL if memory ran out. The numbers read back exactly. */
char *pcs_problem_text(const pcs_contact_problem *problem, uint32_t facets);

#endif

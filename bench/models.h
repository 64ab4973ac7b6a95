/* The models that more than one section runs. Each function adds a whole model file. */
#ifndef PCS_BENCH_MODELS_H
#define PCS_BENCH_MODELS_H

#include "results/text.h"

void write_sliding_nodes(pcs_text *model, size_t nodes, const char *cone, int threads);
void write_falling_chain(pcs_text *model, size_t links, const char *method);

#endif

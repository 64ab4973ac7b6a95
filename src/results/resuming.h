/* Whether a model may continue the results in a folder. */
#ifndef PCS_RESULTS_RESUMING_H
#define PCS_RESULTS_RESUMING_H

#include "model/model.h"
#include "results/reader.h"

/* Fails unless `text`, the model of those results, differs from `model` only in what a resumed run
 * may change. `limits` may be NULL. */
pcs_status pcs_check_same_model(const char *directory, const char *text, size_t size,
                                const pcs_model *model, const pcs_model_limits *limits,
                                pcs_error *error);
/* The same for the folder's copy of its model, if it has one. */
pcs_status pcs_check_model_copy(const char *directory, const pcs_model *model, pcs_error *error);

/* Fails if the results go beyond the model's end, whatever their checkpoint says. */
pcs_status pcs_check_not_past_end(const char *directory, const pcs_model *model, pcs_error *error);
/* Whether their run ended well, and at the model's end. */
bool pcs_results_are_complete(const char *directory, const pcs_model *model);

#endif

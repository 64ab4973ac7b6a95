/* Checks of what a host sends, made before anything changes. */
#ifndef PCS_COUPLING_REQUEST_H
#define PCS_COUPLING_REQUEST_H

#include "model/model.h"

pcs_status pcs_check_start(const pcs_model *model, const pcs_start *start, pcs_error *error);
pcs_status pcs_check_request(const pcs_model *model, bool monolithic, const pcs_request *request,
                             pcs_error *error);

#endif

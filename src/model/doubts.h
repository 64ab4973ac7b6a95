/* What is allowed in a model, but is likely a mistake. */
#ifndef PCS_MODEL_DOUBTS_H
#define PCS_MODEL_DOUBTS_H

#include "base/notes.h"
#include "model/model.h"

void pcs_note_doubts(const pcs_model *model, pcs_notes *notes);

#endif

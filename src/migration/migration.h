/* Readers for whatever a user may have stored. Bytes in the form of an earlier release are first
 * rewritten as today's sections, so no other code knows that form.
 *
 * The caller frees the reader's `written`, which holds the rewritten bytes or is NULL. Bytes that
 * do not fit give a reader that fails where they stop fitting. */
#ifndef PCS_MIGRATION_MIGRATION_H
#define PCS_MIGRATION_MIGRATION_H

#include "base/archive.h"
#include "model/model.h"

/* What pcs_engine_save wrote. The others hold such states as blocks, which they leave alone. */
pcs_archive pcs_read_engine_state(const void *bytes, size_t size, const pcs_model *model);

/* The payloads of the two kinds of checkpoint file. */
pcs_archive pcs_read_run_checkpoint(const void *bytes, size_t size, const pcs_model *model);
pcs_archive pcs_read_session_checkpoint(const void *bytes, size_t size);

pcs_archive pcs_read_fmu_state(const void *bytes, size_t size, size_t variable_count);

#endif

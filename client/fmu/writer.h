/* Exports a model's contact subsystem as an FMI 3.0 co-simulation FMU. */
#ifndef PCS_FMU_WRITER_H
#define PCS_FMU_WRITER_H

#include "fmu/layout.h"
#include "results/text.h"

/* Says why the model cannot be exported, if it cannot. */
pcs_status pcs_fmu_check_model(const pcs_model *model, pcs_error *error);

/* The file appears whole or not at all. */
pcs_status pcs_fmu_write(const pcs_model *model, const char *path, bool overwrite,
                         pcs_error *error);

/* modelDescription.xml */
void pcs_fmu_describe(const pcs_model *model, pcs_text *xml);

/* payload.c: the FMU's shared library and the licences of its parts. Both are empty in a build
 * that could not link that library. */
extern const unsigned char pcs_fmu_binary[], pcs_fmu_licences[];
extern const uint32_t pcs_fmu_binary_size, pcs_fmu_licences_size;

#endif

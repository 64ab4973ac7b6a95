/* The checkpoint of `percuss run`: which run it is, then the simulation, then the recorder. */
#ifndef PCS_CLI_RUN_CHECKPOINT_H
#define PCS_CLI_RUN_CHECKPOINT_H

#include "host/simulation.h"
#include "results/recorder.h"

typedef struct run_checkpoint {
    void *payload; /* NULL if the run had none yet; the caller frees it, and rest.written */
    pcs_archive rest;
    bool monolithic;
    uint64_t step;
} run_checkpoint;

pcs_status run_checkpoint_write(const char *directory, const pcs_model *model, bool monolithic,
                                pcs_simulation *simulation, pcs_recorder *recorder,
                                pcs_error *error);

/* Fails unless the results in `directory` are those of `model`, and can go on to its end. */
pcs_status run_checkpoint_read(const char *directory, const pcs_model *model,
                               run_checkpoint *checkpoint, pcs_error *error);

#endif

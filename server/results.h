/* A session's folder among the server's results: its rows and its checkpoints. */
#ifndef PCS_SERVER_RESULTS_H
#define PCS_SERVER_RESULTS_H

#include "proto/message.h"
#include "results/recorder.h"

#include <percuss/engine.h>
#include <percuss/server.h>

enum { PCS_RESULTS_NAME_SIZE = 128 };

/* Start from {0}, which records nothing. */
typedef struct pcs_results {
    pcs_recorder *recorder;
    const pcs_model *model;
    char *folder;
    uint64_t fingerprint; /* of the model, the channels and contact_only */
    bool started;         /* the row of the start is written */
    uint64_t exchanges;   /* of the recorded steps */
    void *resumed;        /* the checkpoint that `host_state` points into */
    pcs_bytes host_state;
    bool has_checkpoint;
    uint64_t checkpoint_step;
} pcs_results;

/* A name must be one plain component, so that it cannot lead out of the results folder. */
pcs_status pcs_results_check_name(const char *name, pcs_error *error);

/* Starts the folder `name`, or with `call->resume` loads its checkpoint into `engine` and continues
 * it. */
pcs_status pcs_results_open(pcs_results *results, const pcs_server_options *server,
                            const char *name, const pcs_call *call, const pcs_model *model,
                            pcs_engine *engine, pcs_error *error);

pcs_status pcs_results_add(pcs_results *results, const pcs_recorded_step *row, pcs_error *error);

/* Of the committed state. One with a host's state is also kept in a file of its own, which later
 * checkpoints without one do not replace. */
pcs_status pcs_results_checkpoint(pcs_results *results, pcs_engine *engine, pcs_bytes host_state,
                                  pcs_error *error);

/* Takes the arguments of pcs_recorder_close. */
pcs_status pcs_results_close(pcs_results *results, const char *status, const char *message,
                             pcs_error *error);

#endif

/* An unmodified MBDyn as the host of a model, in motion coupling. */
#ifndef PCS_MBDYN_BRIDGE_H
#define PCS_MBDYN_BRIDGE_H

#include "model/model.h"

#include <percuss/client.h>
#include <signal.h>

typedef struct pcs_mbdyn pcs_mbdyn;

typedef struct pcs_mbdyn_options {
    const char *deck;
    const pcs_session_options *server;        /* NULL: the engine runs in this process */
    double timeout;                           /* seconds of silence that MBDyn is allowed */
    const volatile sig_atomic_t *interrupted; /* or NULL */
} pcs_mbdyn_options;

/* Checks the model and finds MBDyn and the deck, but starts nothing. */
pcs_status pcs_mbdyn_open(const pcs_model *model, const pcs_mbdyn_options *options,
                          pcs_mbdyn **bridge, pcs_error *error);
/* Whether snapshots hold the host's nodes too. */
bool pcs_mbdyn_has_both_sides(const pcs_mbdyn *bridge);

/* Runs MBDyn up to its first step. It writes its results in the existing folder `directory`. */
pcs_status pcs_mbdyn_start(pcs_mbdyn *bridge, const char *directory, pcs_error *error);
/* Takes one step, or sets `*ended` if the deck has reached its final time. */
pcs_status pcs_mbdyn_step(pcs_mbdyn *bridge, bool *ended, pcs_error *error);
/* Lets MBDyn finish its files. `*cut_short` tells that the deck would have gone on. */
pcs_status pcs_mbdyn_finish(pcs_mbdyn *bridge, bool *cut_short, pcs_error *error);

/* After the finish: a sentence on what could not be checked, or NULL. */
const char *pcs_mbdyn_doubt(const pcs_mbdyn *bridge);

/* After the start, or the last step that succeeded. */
const pcs_snapshot *pcs_mbdyn_snapshot(const pcs_mbdyn *bridge);
uint32_t pcs_mbdyn_exchanges(const pcs_mbdyn *bridge); /* of that step */
const char *pcs_mbdyn_solver(const pcs_mbdyn *bridge);
const char *pcs_mbdyn_failed_problem(const pcs_mbdyn *bridge);

/* Leaves no process behind. */
void pcs_mbdyn_close(pcs_mbdyn **bridge);

#endif

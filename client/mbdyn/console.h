/* What MBDyn tells through its files: why it stopped, and which steps it took. */
#ifndef PCS_MBDYN_CONSOLE_H
#define PCS_MBDYN_CONSOLE_H

#include "mbdyn/process.h"

#include <stdint.h>

/* Why MBDyn, which has ended, did so: before it had coupled, or at the time `t`. */
pcs_status pcs_mbdyn_explain_start(const pcs_mbdyn_process *process, pcs_error *error);
pcs_status pcs_mbdyn_explain_end(const pcs_mbdyn_process *process, double t, pcs_error *error);
/* The failure of a deck that runs without the element. */
pcs_status pcs_mbdyn_uncoupled(const pcs_mbdyn_process *process, pcs_error *error);

/* Follows the list of steps in MBDyn's .out file. Start from {0}. */
typedef struct pcs_mbdyn_steps {
    FILE *file;
    bool begun; /* MBDyn is past its initial derivatives */
} pcs_mbdyn_steps;

/* Fails if a step listed since the last call is not of length `h`, or is past `coupled`. */
pcs_status pcs_mbdyn_steps_check(pcs_mbdyn_steps *steps, const pcs_mbdyn_process *process, double h,
                                 uint64_t coupled, pcs_error *error);
void pcs_mbdyn_steps_close(pcs_mbdyn_steps *steps);

#endif

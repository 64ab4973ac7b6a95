/* MBDyn as a child process, with the private folder that holds its socket. */
#ifndef PCS_MBDYN_PROCESS_H
#define PCS_MBDYN_PROCESS_H

#include <limits.h>
#include <percuss/status.h>
#include <stdbool.h>
#include <sys/types.h>

/* Start from {0}. */
typedef struct pcs_mbdyn_process {
    char program[PATH_MAX], deck[PATH_MAX];
    char folder[80], socket[100], elements[100];
    char output[PATH_MAX + 16];  /* what the names of MBDyn's result files begin with */
    char console[PATH_MAX + 32]; /* the file of all that it printed */
    pid_t id;                    /* zero unless it runs */
    int status;                  /* as waitpid gave it */
} pcs_mbdyn_process;

/* Finds MBDyn and the deck, and makes the folder. */
pcs_status pcs_mbdyn_process_prepare(pcs_mbdyn_process *process, const char *deck,
                                     pcs_error *error);
/* MBDyn's results go to the existing folder `directory`. */
pcs_status pcs_mbdyn_process_start(pcs_mbdyn_process *process, const char *directory,
                                   pcs_error *error);
/* The connected socket, or -1 if MBDyn is not listening yet. */
int pcs_mbdyn_process_connect(const pcs_mbdyn_process *process);
/* Waits at most so long. True once MBDyn has ended. */
bool pcs_mbdyn_process_wait(pcs_mbdyn_process *process, double seconds);
/* Ends MBDyn, with all that it started, and removes the folder. */
void pcs_mbdyn_process_end(pcs_mbdyn_process *process);

#endif

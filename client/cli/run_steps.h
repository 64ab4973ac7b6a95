/* How every command that runs a model begins and ends. */
#ifndef PCS_CLI_RUN_STEPS_H
#define PCS_CLI_RUN_STEPS_H

#include "options.h"
#include "results/disk.h"
#include "results/recorder.h"

/* The number of the first SIGINT, SIGTERM or SIGHUP, and whether SIGUSR1 has come. */
extern volatile sig_atomic_t run_stop_signal, run_checkpoint_signal;

/* Sets those flags from now on. A second Ctrl-C, a second later, ends the program at once. */
void run_catch_signals(void);

/* results/STEM, from the name of the model's file. */
void run_usual_directory(const char *model_path, char directory[PATH_MAX]);
/* `given` if it is not NULL. Otherwise makes results/STEM, or results/STEM-2 and so on. */
pcs_status run_choose_directory(const char *given, const char *model_path, char directory[PATH_MAX],
                                pcs_error *error);

/* Closes the recorder, draws the report, prints the summary with its warnings, and returns the exit
 * status. `failure` is NULL, or has the status PCS_OK, if the run reached its end; PCS_INTERRUPTED
 * marks the results as interrupted. `seconds` is the run's wall time. */
int run_finish(const pcs_model *model, pcs_recorder **recorder, const char *directory,
               const pcs_error *failure, double seconds, bool quiet);

/* Prints a word so that a shell would read it back as one. */
void print_shell_word(FILE *stream, const char *word);

#endif

/* A progress bar on standard error, drawn only if that is a terminal. */
#ifndef PCS_CLI_PROGRESS_H
#define PCS_CLI_PROGRESS_H

#include <stdbool.h>

typedef struct progress {
    bool visible;
    bool drawn;
    const char *unit;
    double first, last;
    double began, next_drawing; /* by seconds_now */
} progress;

/* On a clock that never steps back. */
double seconds_now(void);

/* The work goes from `first` to `last`, in `unit`, such as "s". */
progress progress_begin(double first, double last, const char *unit, bool quiet);
/* Cheap enough to call at every step. */
void progress_show(progress *bar, double reached);
/* Clears the line, so that something else may be printed. */
void progress_clear(progress *bar);

#endif

/* A run that is timed from its start to its end, since its steps do not all cost the same. */
#ifndef PCS_BENCH_WHOLE_RUN_H
#define PCS_BENCH_WHOLE_RUN_H

#include "base/vector.h"
#include "bench.h"
#include "results/text.h"
#include "simulation.h"

typedef struct whole_run {
    const engine_calls *calls;
    size_t steps;
    pcs_text model;
    simulation *simulation; /* at the end, once it has run */
} whole_run;

/* The largest of each during a run. */
typedef struct run_errors {
    double joint, penetration; /* m */
    double energy;             /* unexplained [J] */
    double energy_scale;       /* the largest of the kinetic energy and the losses [J] */
} run_errors;

/* Runs it once. `centres`, if not NULL, gets the place of each body after each step. */
run_errors whole_run_measure(whole_run *run, vec3 *centres);

/* Whether the errors are those of a right answer; see check_answer. */
bool check_errors(run_errors errors, const char *scene, const char *engine);

/* One repetition is one step. Reading the model and opening the engine are not timed. */
contender whole_run_contender(whole_run *run);

void whole_run_free(whole_run *run);

#endif

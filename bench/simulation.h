/* A model in Percuss's engine, stepped with no host. */
#ifndef PCS_BENCH_SIMULATION_H
#define PCS_BENCH_SIMULATION_H

#include <percuss/engine.h>

typedef struct simulation {
    pcs_model *model;
    pcs_engine *engine;
    pcs_request request;
    pcs_reply reply;
} simulation;

/* These end the benchmark on failure. */
simulation *simulation_open(const char *model);
void simulation_run(void *context, size_t steps);
const pcs_snapshot *simulation_snapshot(simulation *s);
void simulation_close(void *context);

#endif

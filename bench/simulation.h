/* A model in Percuss's engine, stepped with no host. */
#ifndef PCS_BENCH_SIMULATION_H
#define PCS_BENCH_SIMULATION_H

#include <percuss/engine.h>

/* The public calls, of today's engine or of another commit's. */
typedef struct engine_calls {
    pcs_status (*parse)(const char *, size_t, const pcs_model_options *, pcs_model **, pcs_error *);
    double (*model_step)(const pcs_model *);
    void (*free_model)(pcs_model **);
    pcs_status (*open)(const pcs_model *, const pcs_start *, pcs_engine **, pcs_error *);
    pcs_status (*open_monolithic)(const pcs_model *, pcs_engine **, pcs_error *);
    pcs_status (*step)(pcs_engine *, const pcs_request *, pcs_reply *, pcs_error *);
    void (*commit)(pcs_engine *);
    const pcs_snapshot *(*snapshot)(pcs_engine *);
    void (*close)(pcs_engine **);
    const char *setting; /* for every model, or NULL */
} engine_calls;

/* At a fixed step, as every peer is. So is an engine that is loaded. */
extern const engine_calls todays_engine;

typedef struct simulation {
    const engine_calls *calls;
    pcs_model *model;
    pcs_engine *engine;
    pcs_request request;
    pcs_reply reply;
} simulation;

/* These end the benchmark on failure. */
engine_calls load_engine(const char *library);
simulation *simulation_open(const engine_calls *calls, const char *model, bool monolithic);
void simulation_run(void *context, size_t steps);
const pcs_snapshot *simulation_snapshot(simulation *s);
void simulation_close(void *context);

#endif

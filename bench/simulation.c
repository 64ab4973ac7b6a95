#include "simulation.h"

#include "bench.h"

#include <stdlib.h>
#include <string.h>

simulation *simulation_open(const char *model) {
    simulation *s = allocate(1, sizeof *s);
    pcs_error error;
    require(pcs_model_parse(model, strlen(model), NULL, &s->model, &error), &error);
    require(pcs_engine_open(s->model, NULL, &s->engine, &error), &error);
    s->request.h = pcs_model_step(s->model);
    return s;
}

void simulation_run(void *context, size_t steps) {
    simulation *s = context;
    pcs_error error;
    while (steps-- > 0) {
        s->request.step++;
        require(pcs_engine_step(s->engine, &s->request, &s->reply, &error), &error);
    }
}

const pcs_snapshot *simulation_snapshot(simulation *s) {
    pcs_engine_commit(s->engine);
    const pcs_snapshot *snapshot = pcs_engine_snapshot(s->engine);
    require(snapshot ? PCS_OK : PCS_NO_MEMORY, &(pcs_error){.message = "out of memory"});
    return snapshot;
}

void simulation_close(void *context) {
    simulation *s = context;
    pcs_engine_close(&s->engine);
    pcs_model_free(&s->model);
    free(s);
}

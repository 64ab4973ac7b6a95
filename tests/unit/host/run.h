/* A simulation with the bundled host, or in one piece if there is no connection. */
#ifndef PCS_TESTS_RUN_H
#define PCS_TESTS_RUN_H

#include "host/simulation.h"
#include "unit/engine/rig.h"

typedef struct run {
    pcs_model *model;
    pcs_simulation *simulation;
    const pcs_snapshot *now;
    uint64_t exchanges;
    uint32_t most_exchanges;
} run;

static const pcs_session_options embedded = {.endpoint = "embedded://"};

static inline run run_open(pcs_model *model, const pcs_session_options *connection) {
    run self = {.model = model};
    pcs_error error = {0};
    REQUIRE_OK(pcs_simulation_open(model, connection, NULL, &self.simulation, &error), error);
    self.now = pcs_simulation_snapshot(self.simulation);
    return self;
}

static inline bool run_step(run *self) {
    pcs_error error = {0};
    if (self->now->step == pcs_model_step_count(self->model))
        return false;
    if (pcs_simulation_step(self->simulation, &error) != PCS_OK)
        end_test(error.message, __FILE__, __LINE__);
    self->now = pcs_simulation_snapshot(self->simulation);
    uint32_t exchanges = pcs_simulation_exchanges(self->simulation);
    self->exchanges += exchanges;
    self->most_exchanges = exchanges > self->most_exchanges ? exchanges : self->most_exchanges;
    return true;
}

static inline run run_through(pcs_model *model, const pcs_session_options *connection) {
    run self = run_open(model, connection);
    while (run_step(&self))
        ;
    return self;
}

static inline void run_close(run *self) {
    CHECK(pcs_simulation_close(&self->simulation, NULL) == PCS_OK);
    pcs_model_free(&self->model);
}

#endif

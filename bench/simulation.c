#include "simulation.h"

#include "bench.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

const engine_calls todays_engine = {pcs_model_parse,
                                    pcs_model_step,
                                    pcs_model_free,
                                    pcs_engine_open,
                                    pcs_engine_open_monolithic,
                                    pcs_engine_step,
                                    pcs_engine_commit,
                                    pcs_engine_snapshot,
                                    pcs_engine_close,
                                    "integrator.adapt=false"};

static void *require_loaded(void *address) {
    pcs_error error;
    require(address ? PCS_OK : pcs_fail(&error, PCS_BAD_INPUT, "%s", dlerror()), &error);
    return address;
}

static void find_call(void *library, const char *name, void *call) {
    void *address = require_loaded(dlsym(library, name));
    memcpy(call, &address, sizeof address);
}

static pcs_status parse(const engine_calls *calls, const char *text, pcs_model **model,
                        pcs_error *error) {
    pcs_model_options options = {.settings = &calls->setting,
                                 .setting_count = calls->setting != NULL};
    return calls->parse(text, strlen(text), &options, model, error);
}

/* An engine from before step control refuses the key, and its step is fixed without it. */
static void fix_step(engine_calls *calls) {
    pcs_model *model = NULL;
    pcs_error error;
    calls->setting = todays_engine.setting;
    if (parse(calls, "percuss: 1\nnodes: [{mass: 1}]", &model, &error) != PCS_OK) {
        require(strstr(error.message, "adapt") ? PCS_OK : error.status, &error);
        calls->setting = NULL;
    }
    calls->free_model(&model);
}

/* This program exports no names, so the library calls only its own. */
engine_calls load_engine(const char *library) {
    void *handle = require_loaded(dlopen(library, RTLD_NOW | RTLD_LOCAL));
    engine_calls calls;
    find_call(handle, "pcs_model_parse", &calls.parse);
    find_call(handle, "pcs_model_step", &calls.model_step);
    find_call(handle, "pcs_model_free", &calls.free_model);
    find_call(handle, "pcs_engine_open", &calls.open);
    find_call(handle, "pcs_engine_open_monolithic", &calls.open_monolithic);
    find_call(handle, "pcs_engine_step", &calls.step);
    find_call(handle, "pcs_engine_commit", &calls.commit);
    find_call(handle, "pcs_engine_snapshot", &calls.snapshot);
    find_call(handle, "pcs_engine_close", &calls.close);
    fix_step(&calls);
    return calls;
}

simulation *simulation_open(const engine_calls *calls, const char *model, bool monolithic) {
    simulation *s = allocate(1, sizeof *s);
    s->calls = calls;
    pcs_error error;
    require(parse(calls, model, &s->model, &error), &error);
    require(monolithic ? calls->open_monolithic(s->model, &s->engine, &error)
                       : calls->open(s->model, NULL, &s->engine, &error),
            &error);
    s->request.h = calls->model_step(s->model);
    return s;
}

void simulation_run(void *context, size_t steps) {
    simulation *s = context;
    pcs_error error;
    while (steps-- > 0) {
        s->request.step++;
        require(s->calls->step(s->engine, &s->request, &s->reply, &error), &error);
    }
}

const pcs_snapshot *simulation_snapshot(simulation *s) {
    s->calls->commit(s->engine);
    const pcs_snapshot *snapshot = s->calls->snapshot(s->engine);
    require(snapshot ? PCS_OK : PCS_NO_MEMORY, &(pcs_error){.message = "out of memory"});
    return snapshot;
}

void simulation_close(void *context) {
    simulation *s = context;
    s->calls->close(&s->engine);
    s->calls->free_model(&s->model);
    free(s);
}

/* Step control within the exchanges of force coupling: retries, derivatives and saved states. */
#include "ways.h"

static void retry(rig *r, pcs_request request) {
    r->step--;
    rig_send(r, request);
}

/* At rest one step will do. A force sets off a vibration, which needs shorter ones. */
static void the_trials_of_an_exchange_only_get_finer(void) {
    static const char pair[] =
        "nodes: [{name: a, mass: 1}, {name: b, mass: 1, position: [1, 0, 0]}]\n"
        "springs: [{between: [a, b], stiffness: 2.0e+6}]\n"
        "gravity: [0, 0, -9.81]\n";
    static const double pushes[] = {0, 0.5, 0, 2000, 0, 0.5, -2000, 0};
    for (size_t method = 0; method < METHOD_COUNT; method++) {
        in_case("%s", pcs_method_names[method]);
        rig r = rig_serve(read_model(pair, "integrator.method=%s", pcs_method_names[method]), NULL);
        rig_send(&r, (pcs_request){0});
        uint64_t steps = r.now->totals.substeps;
        CHECK(steps == 1);
        for (size_t i = 0; i < sizeof pushes / sizeof *pushes; i++) {
            retry(&r, (pcs_request){.force = (double[6]){pushes[i]}});
            CASE_BELOW((double)steps, (double)r.now->totals.substeps);
            steps = r.now->totals.substeps;
        }
        CASE_BELOW(8, (double)steps);
        rig_run_to(&r, 0.02);
        steps = r.now->totals.substeps;
        rig_send(&r, (pcs_request){0});
        CASE_NEAR((double)(r.now->totals.substeps - steps), 1, 0); /* the later ones need not be */
        rig_close(&r);
    }
}

static void move_to_a_new_engine(rig *r) {
    void *bytes = NULL;
    size_t size = 0;
    pcs_error error = {0};
    pcs_engine_commit(r->engine);
    REQUIRE_OK(pcs_engine_save(r->engine, &bytes, &size, &error), error);
    pcs_engine_close(&r->engine);
    REQUIRE_OK(pcs_engine_open(r->model, NULL, &r->engine, &error), error);
    REQUIRE_OK(pcs_engine_load(r->engine, bytes, size, &error), error);
    free(bytes);
}

/* It is saved amid halved steps, impacts that accumulate, and changes between slip and stick. */
static void a_resumed_run_takes_the_same_steps(void) {
    static const char text[] = GRAVITY
        "bodies: [{name: top, mass: 1, inertia: [0.01, 0.02, 0.02], position: [0, 0, 0.102],"
        " velocity: [0.2, 0, -0.1]}]\n"
        "nodes: [{body: top, offset: [0.05, 0, -0.1]}, {body: top, offset: [-0.05, 0.02, -0.1]},\n"
        "  {name: bob, mass: 0.1, position: [0, 0, 0.3]}, {mass: 1, position: [1, 0, 0.001]}]\n"
        "springs: [{between: [top, bob], stiffness: 5.0e+4, damping: 5}]\n"
        "planes: [{normal: [0, 0, 1], restitution: 0.6, friction: 0.4}]\ntime: {end: 0.15}";
    for (size_t method = 0; method < METHOD_COUNT; method++) {
        in_case("%s", pcs_method_names[method]);
        const char *settings = "integrator.method=%s", *name = pcs_method_names[method];
        rig plain = rig_serve(read_model(text, settings, name), NULL);
        rig resumed = rig_serve(read_model(text, settings, name), NULL);
        size_t different = 0;
        while (rig_step(&plain)) {
            move_to_a_new_engine(&resumed);
            rig_step(&resumed);
            for (size_t i = 0; i < 3 * plain.now->node_count; i++)
                different += plain.now->position[i] != resumed.now->position[i] ||
                             plain.now->velocity[i] != resumed.now->velocity[i];
            different += plain.now->totals.substeps != resumed.now->totals.substeps ||
                         plain.now->energy.unexplained != resumed.now->energy.unexplained;
        }
        CASE_NEAR((double)different, 0, 0);
        CHECK(plain.now->totals.substeps > 2 * plain.step && plain.now->totals.impacts > 10);
        rig_close(&plain);
        rig_close(&resumed);
    }
}

TEST_MAIN(TEST(the_trials_of_an_exchange_only_get_finer), TEST(a_resumed_run_takes_the_same_steps))

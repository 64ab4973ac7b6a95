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

/* The force moves the time of the impact too, which is most of the derivative of the height. The
 * scales make each entry of order one. */
static void check_derivatives(rig *r) {
    const double h = r->model->step, nudge = 1e-2;
    double force[3] = {0.3, -0.2, 0.5}, given[3][6] = {{0}};
    retry(r, (pcs_request){.force = force, .tangent = true, .jacobian = true});
    const pcs_triplets *jacobian = &r->reply.jacobian;
    for (size_t k = 0; k < jacobian->count; k++)
        given[jacobian->column[k]][jacobian->row[k]] += jacobian->value[k];
    for (size_t k = 0; k < 9; k++)
        CHECK(r->reply.tangent[k] == given[k % 3][3 + k / 3]);
    for (size_t column = 0; column < 3; column++) {
        double slope[6] = {0};
        for (int side = -1; side <= 1; side += 2) {
            double moved[3] = {force[0], force[1], force[2]};
            moved[column] += side * nudge;
            retry(r, (pcs_request){.force = moved});
            for (size_t k = 0; k < 3; k++) {
                slope[k] += side * r->reply.position[k] / (2 * nudge);
                slope[3 + k] += side * r->reply.velocity[k] / (2 * nudge);
            }
        }
        for (size_t row = 0; row < 6; row++) {
            double scale = row < 3 ? h * h / 4 : h / 2;
            CASE_NEAR(given[column][row] / scale, slope[row] / scale, 0.01);
        }
    }
}

static void the_tangent_holds_through_a_located_impact(void) {
    for (size_t i = 0; i < 4 * METHOD_COUNT; i++) {
        double friction = i & 2 ? 0.2 : 0;
        char text[1024];
        snprintf(text, sizeof text,
                 GRAVITY "%splanes: [{normal: [0, 0, 1], restitution: 0.7, friction: %g}]",
                 ball(i & 1, 0, 3.2e-3, (vec3){3, 1, -2}).text, friction);
        in_case("%s, %s", pcs_method_names[i / 4], text);
        rig r = rig_serve(read_model(text, "integrator.method=%s", pcs_method_names[i / 4]), NULL);
        rig_run_to(&r, 2e-3);
        double speed = sqrt(4 + 2 * g * 3.2e-3), since = 2e-3 - (speed - 2) / g;
        CASE_NEAR(r.reply.position[2], 0.7 * speed * since - g * since * since / 2, 1e-8);
        check_derivatives(&r);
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

TEST_MAIN(TEST(the_trials_of_an_exchange_only_get_finer),
          TEST(the_tangent_holds_through_a_located_impact),
          TEST(a_resumed_run_takes_the_same_steps))

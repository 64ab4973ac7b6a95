/* Retries, refusals, saved states and tangents in force coupling. */
#include "rig.h"

#include <string.h>

static const char pair[] =
    "gravity: [0, 0, -9.81]\n"
    "nodes: [{name: a, mass: 2, position: [0, 0, 0.01], velocity: [1, 0.4, 0]},\n"
    "        {name: b, mass: 1, position: [1, 0, 0.02]}, {name: c, mass: 3}]\n"
    "planes: [{normal: [0, 0, 1], restitution: 0.5, friction: 0.3}]\n"
    "springs: [{between: [a, b], stiffness: 500}]\n";

static bool same_saved_state(rig *a, rig *b) {
    rig *both[] = {a, b};
    void *bytes[2] = {NULL, NULL};
    size_t sizes[2] = {0, 0};
    for (size_t i = 0; i < 2; i++) {
        pcs_engine_commit(both[i]->engine);
        CHECK(pcs_engine_save(both[i]->engine, &bytes[i], &sizes[i], NULL) == PCS_OK);
    }
    bool same =
        bytes[0] && bytes[1] && sizes[0] == sizes[1] && !memcmp(bytes[0], bytes[1], sizes[0]);
    free(bytes[0]);
    free(bytes[1]);
    return same;
}

static void retries_and_refusals_leave_no_trace(void) {
    for (size_t method = 0; method < METHOD_COUNT; method++) {
        rig plain =
            rig_serve(read_model(pair, "integrator.method=%s", pcs_method_names[method]), NULL);
        rig tried =
            rig_serve(read_model(pair, "integrator.method=%s", pcs_method_names[method]), NULL);
        uint64_t seed = method;
        for (uint64_t step = 1; step <= 150; step++) {
            double force[9], wild[9];
            for (size_t i = 0; i < 9; i++) {
                force[i] = test_random(&seed, -3, 3);
                wild[i] = test_random(&seed, -1e4, 1e4);
            }
            pcs_request request = {step, 3e-3, .force = wild, .tangent = step % 7 == 0};
            CHECK(pcs_engine_step(tried.engine, &request, &tried.reply, NULL) == PCS_OK);
            rig_send(&plain, (pcs_request){.force = force});
            rig_send(&tried, (pcs_request){.force = force});
            wild[step % 9] = step % 50 ? NAN : 1.7e308;
            request = (pcs_request){step + 1, 1e3, .force = wild};
            CHECK(pcs_engine_step(tried.engine, &request, &tried.reply, NULL) != PCS_OK);
        }
        CHECK(plain.now->totals.impacts > 0);
        CHECK(same_saved_state(&plain, &tried));
        rig_close(&plain);
        rig_close(&tried);
    }
}

static void a_loaded_state_goes_on_bit_for_bit(void) {
    for (size_t method = 0; method < METHOD_COUNT; method++) {
        rig first =
            rig_serve(read_model(pair, "integrator.method=%s", pcs_method_names[method]), NULL);
        rig second =
            rig_serve(read_model(pair, "integrator.method=%s", pcs_method_names[method]), NULL);
        rig_run_to(&first, 0.2);
        pcs_engine_commit(first.engine);
        void *bytes = NULL;
        size_t size = 0;
        pcs_error error = {0};
        REQUIRE_OK(pcs_engine_save(first.engine, &bytes, &size, &error), error);
        CHECK(pcs_engine_load(second.engine, bytes, size - 8, &error) == PCS_BAD_INPUT);
        CHECK(pcs_engine_steps(second.engine) == 0);
        CHECK(pcs_engine_load(second.engine, bytes, size, &error) == PCS_OK);
        free(bytes);
        second.step = first.step;
        rig_run_to(&first, 0.4);
        rig_run_to(&second, 0.4);
        CHECK(same_saved_state(&first, &second));
        rig_close(&first);
        rig_close(&second);
    }
}

static void time_does_not_gather_rounding(void) {
    rig r = rig_serve(read_model(pair, "time.step=0.01 time.end=5"), NULL);
    while (rig_step(&r))
        ;
    CHECK(r.step == 500 && r.now->t == 5);
    rig_close(&r);
}

static void wrong_requests_name_the_field(void) {
    double bad[9] = {[4] = INFINITY}, fine[9] = {0};
    const struct {
        pcs_request request;
        const char *message;
    } cases[] = {
        {{3, .h = 1e-3}, "step is 3; it must be 1"},
        {{1, .h = -1}, "h is -1"},
        {{1, 1e-3, .force = bad}, "force[4] (y of node \"b\") is inf"},
        {{1, 1e-3, .position = fine}, "motion coupling, but the model's host.coupling is force"}};
    rig r = rig_serve(read_model(pair, " "), NULL);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        pcs_error error = {0};
        CHECK(pcs_engine_step(r.engine, &cases[i].request, &r.reply, &error) == PCS_BAD_INPUT);
        CHECK_CONTAINS(error.message, cases[i].message);
    }
    rig_close(&r);
}

static void the_tangent_is_free_flight_its_projection_or_zero(void) {
    static const char text[] =
        "gravity: [0, 0, -9.81]\ncontact: {cone: exact}\nintegrator: {theta: 0.6}\n"
        "nodes: [{mass: 2, position: [0, 0, 1]}, {mass: 2},\n"
        "        {mass: 2, velocity: [1, 0, 0]}]\n"
        "planes: [{normal: [0, 0, 1], friction: 0.5}]\n";
    rig r = rig_serve(read_model(text, " "), NULL);
    rig_send(&r, (pcs_request){.tangent = true});
    double free = 1e-3 * 0.6 / 2;
    const double expected[27] = {
        free, 0,    0,           0, free,       0, 0,
        0,    free, [18] = free, 0, 0.5 * free, 0, (1 - 0.5 * 9.81e-3) * free};
    for (size_t i = 0; i < 27; i++)
        CHECK_NEAR(r.reply.tangent[i], expected[i], 1e-15);
    rig_close(&r);
}

/* The jacobian must predict the answer to a slightly different force, at a fixed step. */
static void check_prediction(rig *r, uint64_t *seed) {
    double force[9], change[9], predicted[18];
    for (size_t i = 0; i < 9; i++) {
        force[i] = test_random(seed, -4, 4);
        change[i] = test_random(seed, -1e-3, 1e-3);
    }
    rig_send(r, (pcs_request){.force = force, .jacobian = true, .tangent = true});
    memcpy(predicted, r->reply.position, sizeof force);
    memcpy(predicted + 9, r->reply.velocity, sizeof force);
    const pcs_triplets *jacobian = &r->reply.jacobian;
    for (size_t k = 0; k < jacobian->count; k++) {
        size_t row = jacobian->row[k], column = jacobian->column[k];
        predicted[row] += jacobian->value[k] * change[column];
        if (row >= 9 && (row - 9) / 3 == column / 3)
            CHECK(jacobian->value[k] == r->reply.tangent[3 * (row - 9) + column % 3]);
    }
    for (size_t i = 0; i < 9; i++)
        force[i] += change[i];
    r->step--;
    rig_send(r, (pcs_request){.force = force});
    /* The change itself is about 3e-7 m/s. */
    for (size_t i = 0; i < 9; i++) {
        CHECK_NEAR(r->reply.position[i], predicted[i], 3e-12);
        CHECK_NEAR(r->reply.velocity[i], predicted[9 + i], 3e-9);
    }
}

static void the_jacobian_predicts_every_scheme(void) {
    for (size_t variant = 0; variant < 2 * METHOD_COUNT; variant++) {
        rig r = rig_serve(read_model(pair,
                                     "integrator.method=%s integrator.substeps=%d contact.cone=%s "
                                     "integrator.adapt=false nodes.c.velocity=[0.1,0.07,0]",
                                     pcs_method_names[variant / 2], variant % 2 ? 3 : 1,
                                     variant % 4 ? "exact" : "faceted"),
                          NULL);
        uint64_t seed = variant;
        while (r.step < 70)
            check_prediction(&r, &seed);
        rig_close(&r);
    }
}

TEST_MAIN(TEST(retries_and_refusals_leave_no_trace), TEST(a_loaded_state_goes_on_bit_for_bit),
          TEST(time_does_not_gather_rounding), TEST(wrong_requests_name_the_field),
          TEST(the_tangent_is_free_flight_its_projection_or_zero),
          TEST(the_jacobian_predicts_every_scheme))

/* The exchanges within a step: their number, their failures, and retries. */
#include "base/vector.h"
#include "linear_host.h"

#include <string.h>

static const double g = 9.81;

/* Four corners make twelve contact forces for six degrees of freedom. Odd seeds fall flat. */
static void make_box(linear_host *host, uint64_t seed, const char *settings) {
    bool flat = seed % 2;
    double e = seed % 3 ? test_random(&seed, 0, 0.8) : 0;
    host_make(host, g,
              "%s\nnodes: [{position: [-0.3, -0.2, 0.01]}, {position: [0.3, -0.2, 0.01]},\n"
              "            {position: [-0.3, 0.2, 0.01]}, {position: [0.3, 0.2, 0.01]}]\n"
              "planes: [{point: [0, 0, 0], normal: [0, 0, 1], restitution: %g, friction: %g}]",
              settings, e, test_random(&seed, 0.3, 1.2));
    host_make_box(host, g, (double[]){0, 0, 0.11});
    for (size_t j = 0; j < 6; j++)
        host->now[j].v = flat && j > 0 ? 0 : test_random(&seed, -0.3, 0.3);
}

static double energy_of(const linear_host *host) {
    double energy = g * host->now[2].q;
    for (size_t j = 0; j < 6; j++)
        energy += host->mass[j] * host->now[j].v * host->now[j].v / 2;
    return energy;
}

/* Returns the most exchanges that a step took. */
static unsigned settle_box(linear_host *host) {
    unsigned most = 0;
    double energy = energy_of(host);
    host_open(host);
    for (int k = 0; k < 700; k++) {
        host_step(host, 1e-3);
        most = host->exchanges > most ? host->exchanges : most;
    }
    const pcs_energy *ledger = &host->state->energy;
    CHECK_NEAR(host->force[2] + host->force[5] + host->force[8] + host->force[11], g, 1e-3);
    CHECK_NEAR(host->now[2].q, -0.01, 3e-4);
    CHECK_NEAR(energy_of(host) + ledger->impact_loss + ledger->friction_loss, energy, 1e-4);
    CHECK(host->state->totals.unconverged_steps == 0);
    return most;
}

static void one_correction_is_enough_with_the_hosts_mobility(void) {
    for (uint64_t seed = 1; seed <= 12; seed++) {
        linear_host host;
        make_box(&host, seed, seed % 4 < 2 ? "contact: {cone: exact}" : "");
        host.gives_mobility = true;
        CHECK_BELOW(settle_box(&host), 3.5);
        host_close(&host);
    }
}

static void a_wrong_mobility_costs_only_exchanges(void) {
    for (uint64_t seed = 1; seed <= 8; seed++) {
        linear_host host;
        make_box(&host, seed, "");
        host.gives_mobility = true;
        host.misjudges = (double[]){0.3, 0.7, 1.5, 4}[seed / 2 % 4];
        CHECK(settle_box(&host) > 3);
        host_close(&host);
    }
}

static void redundant_contacts_converge_even_if_the_host_lags(void) {
    static const double lags[] = {0, 0.01, 0.1, 0.3, 0.6};
    for (uint64_t seed = 1; seed <= 40; seed++) {
        linear_host host;
        make_box(&host, seed, seed % 4 < 2 ? "contact: {cone: exact}" : "");
        host.lag = lags[seed % 5];
        settle_box(&host);
        const pcs_totals *totals = &host.state->totals;
        CHECK_BELOW((double)totals->corrections / (double)totals->contact_steps, 4);
        host_close(&host);
    }
}

static pcs_status run_drop(linear_host *host) {
    host_open(host);
    pcs_status status = PCS_OK;
    for (int k = 0; k < 300 && status == PCS_OK; k++)
        status = host_try(host, 1e-3, 1000, true);
    host_close(host);
    return status;
}

static void make_drop(linear_host *host, const char *settings) {
    host_make(host, g,
              "host: {%s}\nnodes: [{name: ball, position: [0, 0, 0.05]}]\n"
              "planes: [{point: [0, 0, 0], normal: [0, 0, 1], restitution: 0.8}]",
              settings);
}

static void another_step_or_method_is_found_out(void) {
    static const struct {
        const char *declared;
        pcs_host_method method;
        double rho, clock;
    } cases[] = {
        {"rho: 0.6", PCS_HOST_MULTISTEP, 0.6, 2},
        {"rho: 0.6", PCS_HOST_MULTISTEP, 0.6, 0.99},
        {"rho: 0.6", PCS_HOST_MULTISTEP, 0.5, 1},
        {"rho: 0.8", PCS_HOST_MULTISTEP, 0.9, 1},
        {"rho: 0.6", PCS_HOST_TRAPEZOIDAL, 0, 1},
        {"rho: 0.6", PCS_HOST_CONSTANT_FORCE, 0, 1},
        {"method: trapezoidal", PCS_HOST_MULTISTEP, 0, 1},
        {"method: generalized-alpha, rho: 0.8", PCS_HOST_GENERALIZED_ALPHA, 0.5, 1},
        {"method: constant-force", PCS_HOST_CONSTANT_FORCE, 0, 0.5},
        {"method: constant-force", PCS_HOST_MULTISTEP, 0.6, 1},
        {"method: constant-force", PCS_HOST_TRAPEZOIDAL, 0, 1},
    };
    for (size_t i = 0; i < 2 * sizeof cases / sizeof *cases; i++) {
        linear_host host;
        make_drop(&host, cases[i / 2].declared);
        host.method = cases[i / 2].method;
        host.rho = cases[i / 2].rho;
        host.clock = cases[i / 2].clock;
        host.gives_mobility = i % 2;
        CHECK(run_drop(&host) == PCS_BAD_INPUT);
        CHECK_CONTAINS(host.error.message, "differs from the model's");
    }
}

static void sloppy_positions_raise_no_alarm(void) {
    for (int i = 0; i < 12; i++) {
        linear_host host;
        make_drop(&host, i % 2 ? "method: multistep" : "method: constant-force");
        host.sloppiness = pow(10, -4.0 - i / 2.0);
        CHECK(run_drop(&host) == PCS_OK);
    }
}

/* It travels with the wheel's centre, and has the velocity of the rim. */
static void the_lowest_point_of_a_wheel_raises_no_alarm(void) {
    const char *methods[] = {"multistep", "trapezoidal", "hht", "constant-force"};
    for (size_t i = 0; i < 8; i++) {
        linear_host host;
        host_make(&host, g,
                  "host: {method: %s}\nnodes: [{position: [0, 0, %g], velocity: [1, 0, 0]}]\n"
                  "planes: [{normal: [0, 0, 1], friction: 0.3}]",
                  methods[i / 2], i % 2 ? 0.02 : 0);
        host.stretch = 1.5;
        host_open(&host);
        host_run(&host, 0.2);
        CHECK_NEAR(host.now[0].v, 1 - 0.3 * g * 0.2, 2e-3);
        host_close(&host);
    }
}

static void a_step_that_cannot_converge_says_why(void) {
    linear_host host;
    make_drop(&host, "");
    host.mass[2] = INFINITY;
    host.now[2].v = -1;
    CHECK(run_drop(&host) == PCS_NOT_CONVERGED);
    CHECK_CONTAINS(host.error.message, "node \"ball\"");

    make_drop(&host, "");
    host.lag = 2.5;
    CHECK(run_drop(&host) == PCS_NOT_CONVERGED);
    CHECK_CONTAINS(host.error.message, "does not settle");
}

static void a_probe_leaves_no_force_where_the_host_cannot_move(void) {
    linear_host host;
    host_make(&host, 0,
              "nodes: [{position: [0, 0, 0.0027], velocity: [0.2, 0, -1]}]\n"
              "planes: [{normal: [0, 0, 1], restitution: 0.5, friction: 0.4}]");
    host.mass[1] = INFINITY;
    host_open(&host);
    while (host.state->contact_count == 0)
        host_step(&host, 1e-3);
    CHECK_NEAR(1e-3 * host.force[0], -0.2, 1e-5);
    CHECK_NEAR(1e-3 * host.force[1], 0, 1e-9);
    CHECK(host.state->contacts[0].state == PCS_STICK);
    host_close(&host);
}

static void a_long_step_after_an_impact_is_tried_without_force(void) {
    for (int given = 0; given < 2; given++) {
        linear_host host;
        host_make(&host, g,
                  "host: {method: constant-force}\n"
                  "nodes: [{position: [0, 0, 1.0e-5], velocity: [0, 0, -2]}]\n"
                  "planes: [{normal: [0, 0, 1], restitution: 0.6}]");
        host.gives_mobility = given;
        host_open(&host);
        while (host.state->contact_count == 0)
            host_step(&host, 1e-6);
        for (unsigned trials = 1; trials <= 3; trials++) {
            REQUIRE_OK(host_try(&host, 0.04, trials, false), host.error);
            CHECK(host.force[2] == 0);
        }
        host_close(&host);
    }
}

static void a_step_committed_early_is_counted(void) {
    linear_host host;
    make_box(&host, 1, "");
    host_open(&host);
    for (int k = 0; k < 60; k++)
        REQUIRE_OK(host_try(&host, 1e-3, k % 10 == 5 ? 1 : 1000, true), host.error);
    CHECK(host.state->totals.unconverged_steps == 6);
    host_close(&host);
}

static void *save(linear_host *host, size_t *size) {
    void *bytes = NULL;
    REQUIRE_OK(pcs_engine_save(host->engine, &bytes, size, &host->error), host->error);
    return bytes;
}

static void move_to_new_engine(linear_host *host) {
    size_t size;
    void *bytes = save(host, &size);
    pcs_engine_close(&host->engine);
    REQUIRE_OK(pcs_engine_open(host->model, NULL, &host->engine, &host->error), host->error);
    CHECK(pcs_engine_load(host->engine, bytes, size - 8, NULL) == PCS_BAD_INPUT);
    REQUIRE_OK(pcs_engine_load(host->engine, bytes, size, &host->error), host->error);
    free(bytes);
}

static void retries_and_saved_states_leave_no_trace(void) {
    for (int given = 0; given < 2; given++) {
        linear_host plain, troubled;
        make_box(&plain, 2, "");
        make_box(&troubled, 2, "");
        plain.gives_mobility = troubled.gives_mobility = given;
        plain.lag = troubled.lag = given ? 0 : 0.05;
        host_open(&plain);
        host_open(&troubled);
        for (unsigned k = 0; k < 200; k++) {
            host_step(&plain, 1e-3);
            troubled.load[2] = -30 * g;
            host_try(&troubled, k % 2 ? 1e-3 : 3e-3, 1 + k % 7, false);
            troubled.load[2] = -g;
            host_step(&troubled, 1e-3);
            if (k % 9 == 0)
                move_to_new_engine(&troubled);
        }
        size_t sizes[2];
        void *bytes[2] = {save(&plain, &sizes[0]), save(&troubled, &sizes[1])};
        CHECK(plain.state->totals.impacts > 0);
        CHECK(sizes[0] == sizes[1] && memcmp(bytes[0], bytes[1], sizes[0]) == 0);
        free(bytes[0]);
        free(bytes[1]);
        host_close(&plain);
        host_close(&troubled);
    }
}

static void links_of_the_server_are_refused_unless_the_host_takes_them(void) {
    linear_host host;
    host_make(&host, 0,
              "nodes: [{name: a, mass: 1}, {name: b, mass: 1, position: [1, 0, 0]}]\n"
              "springs: [{name: s, between: [a, b], stiffness: 1}]\ngravity: [0, 0, -9.81]");
    CHECK(pcs_engine_open(host.model, NULL, &host.engine, &host.error) == PCS_BAD_MODEL);
    CHECK_CONTAINS(host.error.message, "test: line 3: spring \"s\"");
    host.contact_only = true;
    host_open(&host);
    host_step(&host, 1e-3);
    CHECK(host.force[2] == 0);
    host_close(&host);
}

/* Implicit Euler on free masses. A third of them land in the same step. */
static void many_landings_at_once_take_few_exchanges(void) {
    enum { COUNT = 300 };
    static double q[3 * COUNT], v[3 * COUNT], next_q[3 * COUNT], next_v[3 * COUNT];
    linear_host host;
    host_make(&host, 0,
              "host: {method: constant-force}\nnodes: [{name: \"n{i}\", repeat: %d}]\n"
              "planes: [{point: [0, 0, 0], normal: [0, 0, 1], restitution: 0.5, friction: 0.3}]",
              COUNT);
    for (size_t i = 0; i < COUNT; i++)
        q[3 * i + 2] = i % 3 ? 1 : 0.0032, v[3 * i + 2] = -1;
    pcs_start start = {.position = q, .velocity = v};
    REQUIRE_OK(pcs_engine_open(host.model, &start, &host.engine, &host.error), host.error);
    for (uint64_t step = 1; step <= 6; step++) {
        pcs_reply reply = {0};
        pcs_request request = {.step = step, .h = 1e-3, .position = next_q, .velocity = next_v};
        for (unsigned exchanges = 0;; exchanges++) {
            for (size_t i = 0; i < 3 * COUNT; i++) {
                size_t mass = 1 + i / 3;
                next_v[i] = v[i] + (reply.force ? 1e-3 * reply.force[i] / (double)mass : 0);
                next_q[i] = q[i] + 1e-3 * next_v[i];
            }
            if (reply.converged)
                break;
            REQUIRE(exchanges < 50);
            REQUIRE_OK(pcs_engine_step(host.engine, &request, &reply, &host.error), host.error);
        }
        memcpy(q, next_q, sizeof q);
        memcpy(v, next_v, sizeof v);
    }
    for (size_t i = 0; i < COUNT; i++)
        CHECK_NEAR(v[3 * i + 2], i % 3 ? -1 : 0.5, 1e-5);
    host_close(&host);
}

TEST_MAIN(TEST(one_correction_is_enough_with_the_hosts_mobility),
          TEST(a_wrong_mobility_costs_only_exchanges),
          TEST(redundant_contacts_converge_even_if_the_host_lags),
          TEST(another_step_or_method_is_found_out), TEST(sloppy_positions_raise_no_alarm),
          TEST(the_lowest_point_of_a_wheel_raises_no_alarm),
          TEST(a_step_that_cannot_converge_says_why),
          TEST(a_probe_leaves_no_force_where_the_host_cannot_move),
          TEST(a_long_step_after_an_impact_is_tried_without_force),
          TEST(a_step_committed_early_is_counted), TEST(retries_and_saved_states_leave_no_trace),
          TEST(links_of_the_server_are_refused_unless_the_host_takes_them),
          TEST(many_landings_at_once_take_few_exchanges))

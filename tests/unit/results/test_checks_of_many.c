/* Among many parts the checks look at each less often, and must still find its faults. */
#include "results/checks.h"
#include "support/check.h"

#include <stdio.h>
#include <string.h>

enum { NODES = 200, STEPS = 500, FAULTY = 150 };

typedef struct event {
    uint64_t step;
    double speed; /* of the faulty node from then on; it was 1 m/s */
    bool touches;
    double gap;
} event;

static pcs_finding find(event happens, pcs_fault fault) {
    static const double floor[] = {0, 0, -1, 0, 0, 1};
    static double position[3 * NODES], velocity[3 * NODES];
    static char text[200 + 20 * NODES];
    int32_t slots[NODES];
    int length = snprintf(text, sizeof text,
                          "percuss: 1\ntime: {end: 0.5}\nplanes: [{normal: [0, 0, 1]}]\nnodes:\n");
    for (size_t i = 0; i < NODES; i++) {
        length += snprintf(text + length, sizeof text - (size_t)length, "- {mass: 1}\n");
        slots[i] = (int32_t)i;
        velocity[3 * i] = 1;
    }
    pcs_model *model;
    pcs_error error;
    pcs_pool pool = {0};
    REQUIRE_OK(pcs_model_parse(text, strlen(text), NULL, &model, &error), error);
    pcs_checks *checks = pcs_checks_create(model, slots, true, &pool);
    REQUIRE(checks);
    pcs_contact contact = {{FAULTY, 0}, PCS_SLIP, happens.gap, 1, {0}};
    pcs_snapshot now = {.h = 1e-3,
                        .node_count = NODES,
                        .position = position,
                        .velocity = velocity,
                        .plane_count = 1,
                        .planes = floor,
                        .contacts = &contact};
    for (; now.step <= STEPS; now.step++) {
        pcs_snapshot before = now;
        now.t = now.h * (double)now.step;
        now.contact_count = now.step == happens.step && happens.touches;
        velocity[3 * (size_t)FAULTY] = now.step < happens.step ? 1 : happens.speed;
        pcs_checks_add(checks, &before, &now);
    }
    pcs_finding worst[PCS_FAULT_COUNT];
    pcs_checks_findings(checks, worst);
    pcs_pool_free(&pool);
    pcs_model_free(&model);
    return worst[fault];
}

static void a_gain_in_the_last_steps_is_found(void) {
    pcs_finding found = find((event){.step = STEPS - 1, .speed = 2}, PCS_ENERGY_GAINED);
    CHECK_NEAR(found.amount, 1.5, 1e-12);
    CHECK(found.pair.node == FAULTY);
}

static void a_loss_is_excused_only_by_a_contact(void) {
    CHECK_NEAR(find((event){.step = 201}, PCS_ENERGY_LOST).amount, 0.5, 1e-12);
    CHECK(find((event){.step = 201, .touches = true}, PCS_ENERGY_LOST).amount == 0);
}

static void a_penetration_of_one_step_is_found(void) {
    pcs_finding found = find((event){201, 1, true, -0.01}, PCS_PENETRATION);
    CHECK_NEAR(found.amount, 0.01, 1e-15);
    CHECK_NEAR(found.t, 0.201, 1e-12);
}

TEST_MAIN(TEST(a_gain_in_the_last_steps_is_found), TEST(a_loss_is_excused_only_by_a_contact),
          TEST(a_penetration_of_one_step_is_found))

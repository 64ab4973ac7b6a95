/* Impacts are found within the step, with the default settings. */
#include "ways.h"

static void a_small_bead_lands_on_the_floor_and_not_in_it(void) {
    const double radius = 1.5e-3;
    for (size_t i = 0; i < 2 * METHOD_COUNT; i++) {
        run r = open_way(i / 2, GRAVITY "%splanes: [{normal: [0, 0, 1]}]\ntime: {end: 0.05}",
                         ball(i % 2, radius, 0.0731, (vec3){0, 0, -6}).text);
        double lowest = INFINITY;
        while (case_step(&r))
            lowest = pcs_min(lowest, r.now->position[2]);
        CASE_NEAR(lowest, radius, 1e-3 * radius);
        CASE_NEAR(r.now->position[2], radius, 1e-3 * radius);
        CASE_NEAR(r.now->velocity[2], 0, 1e-9);
        run_close(&r);
    }
}

static void a_bead_that_starts_sunk_is_lifted_and_not_thrown(void) {
    for (size_t i = 0; i < 2 * METHOD_COUNT; i++) {
        run r = open_way(i / 2, GRAVITY "%splanes: [{normal: [0, 0, 1]}]\ntime: {end: 0.02}",
                         ball(i % 2, 0.01, 0.007, (vec3){0}).text);
        finish(&r);
        CASE_NEAR(r.now->position[2], 0.01, 1e-5);
        CASE_NEAR(r.now->velocity[2], 0, 1e-9);
        run_close(&r);
    }
}

/* The first covers several diameters in a step. With e = 0.6 they leave at -0.2 and 0.4 of it. */
static void quick_spheres_do_not_pass_through_each_other(void) {
    static const double speeds[] = {23, 46, 69, 92};
    for (size_t i = 0; i < 4 * (size_t)WAYS; i++) {
        size_t which = i / WAYS;
        double speed = speeds[which], after = 0.05 - 0.3 / speed;
        run r = open_way(i % WAYS,
                         "nodes: [{velocity: [0, %g, 0], mass: 1, radius: 0.004},\n"
                         "  {mass: 3, radius: 0.006, position: [0, 0.31, 0]}]\n"
                         "spheres: {restitution: 0.6}\ntime: {end: 0.05}",
                         speed);
        finish(&r);
        CASE_NEAR(r.now->velocity[1] / speed, -0.2, 1e-6);
        CASE_NEAR(r.now->velocity[4] / speed, 0.4, 1e-6);
        if (i % WAYS != MOTION_HOST)
            CASE_NEAR(r.now->position[4], 0.31 + 0.4 * speed * after, 1e-6);
        run_close(&r);
    }
}

/* All four impacts fall within one step, and come in turn. */
static void a_cradle_passes_the_blow_to_its_last_sphere(void) {
    for (size_t way = 0; way < WAYS; way++) {
        run r = open_way(way, "nodes: [{mass: 0.2, radius: 0.02, position: [-0.0502, 0, 0],"
                              " velocity: [2, 0, 0]},\n"
                              "  {repeat: 4, shift: [0.0402, 0, 0], mass: 0.2, radius: 0.02}]\n"
                              "spheres: {restitution: 1}\ntime: {end: 0.03}");
        finish(&r);
        for (size_t node = 0; node < 5; node++)
            CASE_NEAR(r.now->velocity[3 * node], node == 4 ? 2 : 0, 1e-5);
        run_close(&r);
    }
}

static void an_elastic_ball_keeps_its_energy(void) {
    for (size_t i = 0; i < 2 * METHOD_COUNT; i++) {
        run r = open_way(i / 2,
                         GRAVITY "%splanes: [{normal: [0, 0, 1], restitution: 1}]\n"
                                 "time: {step: 5.0e-3, end: 12}",
                         ball(i % 2, 0, 0.07, (vec3){0}).text);
        finish(&r);
        double height = r.now->position[2] + pow(r.now->velocity[2], 2) / (2 * g);
        CASE_NEAR(height / 0.07, 1, 1e-4);
        CASE_NEAR((double)r.now->totals.impacts, round(12 / sqrt(8 * 0.07 / g)), 0);
        run_close(&r);
    }
}

/* The flights are a geometric series. Those shorter than a step add up to h / (1 - e). */
static void a_ball_comes_to_rest_on_time(void) {
    const double e = 0.8, h = 1e-3, fall = sqrt(2 * 0.1 / g);
    for (size_t i = 0; i < 2 * METHOD_COUNT; i++) {
        run r = open_way(i / 2,
                         GRAVITY "%splanes: [{normal: [0, 0, 1], restitution: 0.8}]\n"
                                 "time: {end: 1.4}",
                         ball(i % 2, 0.05, 0.15, (vec3){0}).text);
        double moving = 0;
        while (case_step(&r))
            moving = fabs(r.now->velocity[2]) > 1e-9 ? r.now->t : moving;
        CASE_NEAR(moving, fall * (1 + e) / (1 - e), h / (1 - e));
        CASE_NEAR(r.now->position[2], 0.05, g * h * h);
        run_close(&r);
    }
}

/* It swings at 20 rad/s about z = 0.02, from rest at z = 0.12, and rebounds from z = 0. */
static double oscillator_height(double t) {
    const double w = 20, centre = 0.02, e = 0.9;
    double amplitude = 0.1, phase = w * t;
    for (;;) {
        double touch = acos(-centre / amplitude);
        if (phase <= touch)
            return centre + amplitude * cos(phase);
        amplitude = hypot(centre, e * amplitude * sin(touch));
        phase -= touch + acos(-centre / amplitude);
    }
}

static double oscillator_error(pcs_method method, double h) {
    run r =
        open_way(method,
                 "time: {step: %g, end: 1.9}\n"
                 "nodes: [{name: bob, mass: 1, position: [0, 0, 0.12]}]\n"
                 "springs: [{between: [bob, {point: [0, 0, 1]}], stiffness: 400, length: 0.98}]\n"
                 "planes: [{normal: [0, 0, 1], restitution: 0.9}]",
                 h);
    double error = 0;
    while (case_step(&r))
        error += h * fabs(r.now->position[2] - oscillator_height(r.now->t));
    CASE_NEAR((double)r.now->totals.impacts, 10, 0);
    run_close(&r);
    return error;
}

static void ten_impacts_keep_the_second_order(void) {
    for (pcs_method method = 0; method < (pcs_method)METHOD_COUNT; method++) {
        double errors[3];
        for (size_t i = 0; i < 3; i++)
            errors[i] = oscillator_error(method, 2e-3 / (1 << i));
        for (size_t i = 0; i < 2; i++)
            CASE_NEAR(log2(errors[i] / errors[i + 1]), 2, 0.2);
    }
}

/* The first slides along a curve, which depends on its steps, while the second bounces or not. */
static void an_impact_leaves_another_free_node_alone(void) {
    run runs[2];
    for (size_t i = 0; i < 2; i++) {
        runs[i] =
            open_way(PCS_MOREAU_JEAN,
                     "gravity: [0, 4, -9.81]\ntime: {end: 0.3}\n"
                     "nodes: [{mass: 1, velocity: [1, 0, 0]}, {mass: 1, position: [5, 0, %g]}]\n"
                     "planes: [{normal: [0, 0, 1], friction: 0.3, restitution: 0.7}]",
                     i ? 0.01 : 10);
        finish(&runs[i]);
    }
    CHECK(runs[0].now->totals.impacts == 0 && runs[1].now->totals.impacts > 10);
    for (size_t k = 0; k < 3; k++) {
        CHECK(runs[0].now->position[k] == runs[1].now->position[k]);
        CHECK(runs[0].now->velocity[k] == runs[1].now->velocity[k]);
    }
    run_close(&runs[0]);
    run_close(&runs[1]);
}

TEST_MAIN(TEST(a_small_bead_lands_on_the_floor_and_not_in_it),
          TEST(a_bead_that_starts_sunk_is_lifted_and_not_thrown),
          TEST(quick_spheres_do_not_pass_through_each_other),
          TEST(a_cradle_passes_the_blow_to_its_last_sphere), TEST(an_elastic_ball_keeps_its_energy),
          TEST(a_ball_comes_to_rest_on_time), TEST(ten_impacts_keep_the_second_order),
          TEST(an_impact_leaves_another_free_node_alone))

/* Frictionless contact against closed forms. */
#include "rig.h"

#include <string.h>

static const char ball[] = "gravity: [0, 0, -9.81]\n"
                           "nodes: [{name: ball, mass: 1, position: [0, 0, 1]}]\n"
                           "planes: [{name: floor, normal: [0, 0, 1], restitution: 0.8}]\n";

static double highest_between(rig *r, double from, double to) {
    double highest = -INFINITY;
    for (rig_run_to(r, from); r->now->t < to; rig_send(r, (pcs_request){0}))
        highest = pcs_max(highest, rig_position(r, 0).z);
    return highest;
}

static void a_dropped_ball_bounces_and_comes_to_rest(void) {
    for (size_t method = 0; method < METHOD_COUNT; method++) {
        rig r = rig_open(
            read_model(ball, "time.step=2e-4 integrator.method=%s", pcs_method_names[method]));
        while (r.reply.impact_count == 0)
            rig_send(&r, (pcs_request){0});
        CHECK_NEAR(r.reply.impacts[0].time, sqrt(2 / 9.81), 1e-6);
        CHECK_NEAR(highest_between(&r, 0.5, 1.1), 0.64, 1e-3);
        CHECK_NEAR(highest_between(&r, 1.2, 1.7), 0.4096, 1e-3);
        CHECK(highest_between(&r, 3.5, 3.9) > 1e-3);
        rig_run_to(&r, 4.0637 + 0.05);
        CHECK_NEAR(rig_velocity(&r, 0).z, 0, 1e-12);
        CHECK_NEAR(rig_contact_force(&r, 0).z, 9.81, 1e-9);
        CHECK_NEAR(r.now->energy.impact_loss, 9.81, 0.03);
        if (method == PCS_NSGA || method == PCS_NSGA_PVA)
            CHECK_BELOW(r.now->totals.max_penetration, 1e-10);
        if (method == PCS_MOREAU_JEAN)
            CHECK_NEAR(r.now->energy.unexplained, 0, 1e-11);
        rig_close(&r);
    }
}

static void elastic_bounces_keep_the_energy(void) {
    for (size_t twins = 0; twins < 2; twins++) {
        char text[512];
        snprintf(text, sizeof text,
                 "%.*s\nplanes: [{repeat: %zu, name: 'p{i}', normal: [0, 0, 1], restitution: 1}]",
                 (int)(strstr(ball, "planes") - ball), ball, twins + 1);
        rig r = rig_open(read_model(text, "time.step=2e-3"));
        while (r.now->totals.impacts < 100 * (twins + 1) && r.now->t < 100)
            rig_send(&r, (pcs_request){0});
        CHECK(r.now->totals.impacts >= 100);
        CHECK_NEAR(rig_energy(&r), 9.81, 1e-9);
        rig_close(&r);
    }
}

static void substeps_report_the_impact(void) {
    const char *loads[] = {"", "loads: [{node: ball, force: [0, 0, 0]}]"};
    for (size_t general = 0; general < 2; general++) {
        char text[512];
        snprintf(text, sizeof text, "%s%s", ball, loads[general]);
        rig r = rig_open(read_model(text, "time.step=0.1 integrator.substeps=100"));
        rig_run_to(&r, 0.4);
        CHECK(r.now->totals.impacts == 0);
        rig_run_to(&r, 0.5);
        REQUIRE(r.step == 5 && r.reply.impact_count == 1);
        CHECK_NEAR(r.reply.impacts[0].time, 0.4515, 5e-5);
        CHECK_NEAR(r.reply.impacts[0].impulse, 7.97, 0.025); /* the step's weight is in it */
        CHECK_NEAR(r.reply.impulse[2], r.reply.impacts[0].impulse, 0);
        CHECK(r.now->contact_count == 1 && r.now->contacts[0].state == PCS_OPEN);
        CHECK_NEAR(r.now->contacts[0].gap, rig_position(&r, 0).z, 1e-15);
        rig_close(&r);
    }
}

static void a_start_in_contact_gains_no_velocity(void) {
    for (size_t method = 0; method < METHOD_COUNT; method++)
        for (int inside = 0; inside < 2; inside++) {
            rig r = rig_open(read_model(ball, "nodes.ball.position=[0,0,%g] integrator.method=%s",
                                        -1e-3 * inside, pcs_method_names[method]));
            REQUIRE(r.now->warning_count == (size_t)inside);
            if (inside)
                CHECK_CONTAINS(r.now->warnings[0], "0.001 m inside plane \"floor\"");
            for (int i = 0; i < 50; i++) {
                rig_send(&r, (pcs_request){0});
                CHECK_NEAR(rig_velocity(&r, 0).z, 0, 1e-12);
            }
            CHECK(r.now->totals.impacts == 0);
            rig_close(&r);
        }
}

static void a_pit_carries_the_weight(void) {
    static const char pit[] = "gravity: [0, 0, -9.81]\n"
                              "nodes: [{mass: 1, radius: 0.1, position: [0.02, 0.01, 0.3]}]\n"
                              "planes:\n"
                              "  - &side {normal: [1, 0, 1], restitution: 0.3, friction: %g}\n"
                              "  - {<<: *side, normal: [-1, 0, 1]}\n"
                              "  - {<<: *side, normal: [0, 1, 1]}\n"
                              "  - {<<: *side, normal: [0, -1, 1]}\n"
                              "  - {<<: *side, normal: [0.6, 0.8, 1]}\n";
    for (int variant = 0; variant < 8; variant++) {
        char text[1024];
        snprintf(text, sizeof text, pit, variant % 2 * 0.3);
        rig r = rig_open(read_model(text, "contact.cone=%s integrator.method=%s",
                                    variant / 2 % 2 ? "exact" : "faceted",
                                    variant / 4 ? "nsga" : "moreau-jean"));
        rig_run_to(&r, 1.5);
        uint64_t iterations = r.now->totals.solver_iterations;
        rig_run_to(&r, 1.6);
        CHECK_BELOW(v3_norm(v3_sub(rig_contact_force(&r, 0), (vec3){0, 0, 9.81})), 1e-8);
        CHECK_BELOW(v3_norm(rig_velocity(&r, 0)), 1e-11);
        if (variant < 4) /* a free node's last answer still holds */
            CHECK(r.now->totals.solver_iterations == iterations);
        CHECK(r.now->totals.solver_fallbacks == 0);
        rig_close(&r);
    }
}

static void spheres_exchange_momentum(void) {
    static const char text[] =
        "nodes:\n"
        "  - {mass: 1, radius: 0.1, position: [0, 0, 0], velocity: [1, 0, 0]}\n"
        "  - {mass: 3, radius: 0.2, position: [0.6, 0.15, 0]}\n"
        "spheres: {restitution: 0.5}\n";
    for (size_t method = 0; method < METHOD_COUNT; method++) {
        rig r = rig_open(
            read_model(text, "time.step=1e-4 integrator.method=%s", pcs_method_names[method]));
        rig_run_to(&r, 0.4);
        /* They meet with their centres' line at 30 degrees. */
        vec3 normal = {sqrt(0.75), 0.5, 0};
        vec3 expected = v3_scale(1.5 * 0.75 * normal.x / 3, normal);
        CHECK_BELOW(v3_norm(v3_sub(rig_velocity(&r, 1), expected)), 2e-4);
        vec3 momentum = v3_step(rig_velocity(&r, 0), 3, rig_velocity(&r, 1));
        CHECK_BELOW(v3_norm(v3_sub(momentum, v3_axis(0))), 1e-12);
        CHECK(r.now->totals.impacts == 1);
        rig_close(&r);
    }
}

static void tangential_restitution_reverses_the_slip(void) {
    for (size_t method = 0; method < METHOD_COUNT; method++) {
        rig r =
            rig_open(read_model(ball,
                                "gravity=[0,0,0] nodes.ball.velocity=[1,0,-10] "
                                "planes.floor.friction=1 planes.floor.tangential_restitution=0.5 "
                                "integrator.method=%s",
                                pcs_method_names[method]));
        rig_run_to(&r, 0.2);
        CHECK_NEAR(rig_velocity(&r, 0).x, -0.5, 1e-10);
        CHECK_NEAR(rig_velocity(&r, 0).z, 8, 1e-10);
        rig_close(&r);
    }
}

TEST_MAIN(TEST(a_dropped_ball_bounces_and_comes_to_rest), TEST(elastic_bounces_keep_the_energy),
          TEST(substeps_report_the_impact), TEST(a_start_in_contact_gains_no_velocity),
          TEST(a_pit_carries_the_weight), TEST(spheres_exchange_momentum),
          TEST(tangential_restitution_reverses_the_slip))

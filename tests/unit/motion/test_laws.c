/* The contact laws through motion coupling, against closed forms. */
#include "base/vector.h"
#include "linear_host.h"

static const double g = 9.81;

static const char *const methods[] = {
    "{method: multistep, rho: 0}",
    "{method: multistep, rho: 0.6}",
    "{method: multistep, rho: 1}",
    "{method: trapezoidal}",
    "{method: generalized-alpha, rho: 0.3}",
    "{method: generalized-alpha, rho: 0.9}",
    "{method: hht, rho: 0.7}",
    "{method: constant-force}",
};

enum { METHOD_COUNT = sizeof methods / sizeof *methods };

static void make_drop(linear_host *host, const char *method, double e) {
    host_make(host, g,
              "host: %s\nnodes: [{position: [0, 0, 1.2], radius: 0.2}]\n"
              "planes: [{point: [0, 0, 0], normal: [0, 0, 1], restitution: %g}]",
              method, e);
}

/* The greatest height from 0.46 s, just after the impact, until past the apex. */
static double first_apex(linear_host *host, double e, double unevenness) {
    double apex = -1;
    while (host->state->t < 0.48 + 0.46 * e) {
        host_step(host, 1e-3 * (1 + unevenness * sin(0.3 * (double)host->step)));
        apex = host->state->t > 0.47 ? pcs_max(apex, 1 + host->now[2].q) : apex;
    }
    return apex;
}

static void a_drop_rebounds_to_e_squared_with_every_method(void) {
    static const double masses[] = {1e-6, 1, 1e6}, restitutions[] = {0, 0.5, 0.8, 1};
    for (size_t i = 0; i < 8 * METHOD_COUNT; i++) {
        linear_host host;
        double e = restitutions[i % 4];
        make_drop(&host, methods[i / 8], e);
        host_scale_masses(&host, masses[i % 3]);
        host.gives_mobility = i % 8 < 4;
        host.gives_acceleration = i % 5 < 2;
        host.theta = i % 2 ? 1 : 0.5;
        host_open(&host);
        CHECK_NEAR(first_apex(&host, e, 0), e * e, 5e-3);
        CHECK_NEAR(host.first_impact.time, sqrt(2 / g), 1e-3);
        CHECK_NEAR(host.first_impact.speed, sqrt(2 * g), 0.02);
        CHECK_NEAR(host.first_impact.impulse / masses[i % 3], (1 + e) * sqrt(2 * g), 0.05);
        CHECK_NEAR(host.state->energy.impact_loss / masses[i % 3], (1 - e * e) * g, 0.06);
        host_close(&host);
    }
}

static void the_step_may_vary(void) {
    for (size_t i = 0; i < 2 * METHOD_COUNT; i++) {
        linear_host host;
        make_drop(&host, methods[i / 2], 0.8);
        host.gives_mobility = i % 2;
        host_open(&host);
        CHECK_NEAR(first_apex(&host, 0.8, 0.3), 0.64, 1e-2);
        while (host.state->t < 4.5)
            host_step(&host, host.step % 400 < 200 ? 2e-3 : 1e-3);
        for (int k = 0; k < 50; k++) {
            host_step(&host, 1e-3 * (1 + 0.3 * sin(k)));
            CHECK_NEAR(1 + host.now[2].q, 0, 2e-3);
        }
        host_close(&host);
    }
}

static void an_elastic_ball_keeps_its_height_on_twin_planes(void) {
    linear_host host;
    host_make(&host, g,
              "nodes: [{position: [0, 0, 0.05]}]\nplanes:\n"
              "  - {point: [0, 0, 0], normal: [0, 0, 1], restitution: 1}\n"
              "  - {point: [0, 0, 0], normal: [0, 0, 1], restitution: 1}");
    host_open(&host);
    host_run(&host, 10);
    double apex = -1;
    for (int k = 0; k < 250; k++) {
        host_step(&host, 1e-3);
        apex = pcs_max(apex, 0.05 + host.now[2].q);
    }
    CHECK(host.state->totals.impacts >= 50);
    CHECK_NEAR(apex, 0.05, 2.5e-4);
    host_close(&host);
}

static void make_slope(linear_host *host, const char *method, double degrees, double mu,
                       double speed) {
    double c = cos(degrees * PCS_PI / 180), s = sin(degrees * PCS_PI / 180);
    host_make(host, g,
              "host: %s\nnodes: [{velocity: [%.17g, 0, %.17g]}]\n"
              "planes: [{point: [0, 0, 0], normal: [%.17g, 0, %.17g], friction: %g,\n"
              "          restitution: 0.8}]",
              method, speed * c, speed * s, -s, c, mu);
}

static void a_stuck_body_neither_creeps_nor_rings(void) {
    for (size_t i = 0; i < 2 * METHOD_COUNT; i++) {
        linear_host host;
        make_slope(&host, methods[i / 2], 20, 0.5, 0);
        host.gives_mobility = i % 2;
        host_open(&host);
        host_run(&host, 0.4);
        double place = host.now[0].q, worst = 0;
        for (int k = 0; k < 1000; k++) {
            host_step(&host, 1e-3);
            worst = pcs_max(worst, hypot(host.force[0], host.force[2] - g));
        }
        CHECK_BELOW(worst, 1e-6);
        CHECK_NEAR(host.now[0].q, place, 1e-11);
        CHECK(host.exchanges == 2);
        REQUIRE(host.state->contact_count == 1);
        CHECK(host.state->contacts[0].state == PCS_STICK);
        CHECK_NEAR(host.state->contacts[0].normal_impulse, 9.2184e-3, 1e-7);
        host_close(&host);
    }
}

static void a_slider_stops_where_it_should(void) {
    for (size_t i = 0; i < METHOD_COUNT; i++) {
        linear_host host;
        make_slope(&host, methods[i], 15, 0.3, 2);
        host.model->host.tolerance = 1e-9;
        host.theta = 0.5;
        host_open(&host);
        host_run(&host, 0.6);
        /* Friction is absent from the initial acceleration, which costs up to half a step. */
        double distance = hypot(host.now[0].q, host.now[2].q);
        CHECK_NEAR(distance, 0.37163, 1e-3);
        CHECK_NEAR(host.state->energy.friction_loss, 0.3 * g * cos(PCS_PI / 12) * distance, 1e-2);
        CHECK_NEAR(host.state->energy.unexplained, 0, 1e-9);
        host_close(&host);
    }
}

static void a_node_adds_its_mass_weight_and_load(void) {
    static const double shares[] = {1e-3, 0.5, 0.999};
    for (size_t i = 0; i < 6; i++) {
        linear_host host;
        double share = shares[i % 3];
        host_make(&host, g,
                  "gravity: [0, 0, -9.81]\nnodes: [{name: n, mass: %g, position: [0, 0, 1]}]\n"
                  "loads: [{node: n, force: [1, 0, 0]}]\n"
                  "planes: [{point: [0, 0, 0], normal: [0, 0, 1], restitution: 0.8}]",
                  share);
        host_scale_masses(&host, 1 - share);
        host.gives_mobility = i < 3;
        host_open(&host);
        CHECK_NEAR(first_apex(&host, 0.8, 0), 0.64, 5e-3);
        CHECK_NEAR(host.now[0].v, host.state->t, 1e-3);
        CHECK_NEAR(host.state->energy.load_work, host.now[0].q, 1e-3);
        CHECK_NEAR(host.state->energy.unexplained, 0, 1e-4);
        CHECK(host.exchanges == 2);
        host_close(&host);
    }
}

static void a_carried_plane_takes_the_reaction(void) {
    for (int i = 0; i < 4; i++) {
        linear_host host;
        double e = i % 2;
        host_make(&host, 0,
                  "host: {tolerance: 1.0e-9}\n"
                  "nodes: [{position: [-0.0103, 0.5, 0], velocity: [1, 0, 0]}]\n"
                  "frames: [{name: f}]\n"
                  "planes: [{frame: f, point: [0, 0, 0], normal: [-1, 0, 0], restitution: %g}]",
                  e);
        host.gives_mobility = i < 2;
        host_open(&host);
        double turn = 0;
        for (int k = 0; k < 100; k++) {
            host_step(&host, 1e-3);
            turn += 1e-3 * host.force[8];
        }
        CHECK_NEAR(host.now[0].v, (1 - e) / 2, 1e-8);
        CHECK_NEAR(host.now[3].v, (1 + e) / 2, 1e-8);
        CHECK_NEAR(turn, -0.5 * (1 + e) / 2, 1e-8);
        CHECK_NEAR(host.state->energy.impact_loss, (1 - e * e) / 4, 1e-8);
        CHECK_NEAR(host.state->energy.interface_work, (1 - e * e) / 4, 1e-8);
        host_close(&host);
    }
}

/* The host's masses 3 to 8 are the frame's; it sends nonsense for the node. */
static void make_ball(linear_host *host, const char *method, double node_mass, double sine) {
    host_make(host, g,
              "host: %s\ngravity: [%.17g, 0, %.17g]\nframes: [{name: hub}]\n"
              "nodes: [{frame: hub, radius: 0.1, mass: %g}]\n"
              "planes: [{point: [0, 0, -0.1], normal: [0, 0, 1], friction: 0.3}]",
              method, g * sine, -g * sqrt(1 - sine * sine), node_mass);
    host->count = 9;
    for (size_t j = 3; j < 9; j++) {
        host->map[j][j] = 1;
        host->mass[j] = j < 6 ? 1 - node_mass : 0.004;
        host->load[j] = j < 6 ? host->mass[j] * host->model->gravity[j - 3] : 0;
    }
}

static void a_node_on_a_frame_rolls(void) {
    for (size_t i = 0; i < 4 * METHOD_COUNT; i++) {
        linear_host host;
        bool slope = i % 4 >= 2;
        make_ball(&host, methods[i / 4], i % 3 ? 0 : 0.25, slope ? 0.28 : 0);
        host.gives_mobility = i % 2;
        host.now[3].v = slope ? 0 : 2;
        host_open(&host);
        host_run(&host, 0.4);
        double speed = host.now[3].v;
        host_run(&host, 0.1);
        if (slope)
            CHECK_NEAR((host.now[3].v - speed) / 0.1, 5.0 / 7 * g * 0.28, 1e-5);
        else
            CHECK_NEAR(host.now[3].v, 10.0 / 7, 1e-6);
        CHECK(v3_sum_abs(v3_load(host.force)) == 0);
        CHECK_NEAR(host.state->position[0], host.now[3].q, 1e-9);
        host_close(&host);
    }
}

static void a_load_on_a_carried_node_has_its_moment(void) {
    linear_host host;
    host_make(&host, 0,
              "frames: [{name: hub}]\nnodes: [{name: tip, frame: hub, offset: [0, 0.5, 0]}]\n"
              "loads: [{node: tip, force: [2, 0, 0]}]");
    host_open(&host);
    host_step(&host, 1e-3);
    CHECK_NEAR(host.force[3], 2, 1e-12);
    CHECK_NEAR(host.force[8], -1, 1e-12);
    host_close(&host);
}

static void a_turntable_carries_a_point_until_it_slips(void) {
    linear_host host;
    host_make(&host, g,
              "time: {step: 4.0e-3}\ncontact: {cone: exact}\nnodes: [{position: [0.5, 0, 0]}]\n"
              "planes: [{point: [0, 0, 0], normal: [0, 0, 1], friction: 0.4, motion:\n"
              "  {rotation: {axis: [0, 0, 1], speed: {polynomial: [0, 0.2]}}}}]");
    host_open(&host);
    host_run(&host, 1);
    while (host.state->contacts[0].state == PCS_STICK && host.state->t < 20)
        host_step(&host, 4e-3);
    CHECK_NEAR(0.2 * host.state->t, 2.801, 0.003);
    CHECK_NEAR(hypot(0.5 + host.now[0].q, host.now[1].q), 0.5, 1e-4);
    CHECK_NEAR(host.state->energy.load_work, 0.4 * g * 0.5 / 2, 0.01);
    host_close(&host);
}

static void tangential_restitution_reverses_the_slip(void) {
    linear_host host;
    host_make(&host, 0,
              "host: {tolerance: 1.0e-9}\n"
              "nodes: [{position: [0, 0, 0.01], velocity: [0.2, 0, -1]}]\n"
              "planes: [{point: [0, 0, 0], normal: [0, 0, 1], restitution: 0.5,\n"
              "          tangential_restitution: 0.3, friction: 1}]");
    host_open(&host);
    host_run(&host, 0.1);
    CHECK_NEAR(host.now[0].v, -0.06, 1e-7);
    CHECK_NEAR(host.now[2].v, 0.5, 1e-7);
    host_close(&host);
}

static void spheres_collide_with_each_other_and_with_a_fixed_one(void) {
    for (int given = 0; given < 2; given++) {
        linear_host host;
        host_make(&host, 0,
                  "host: {tolerance: 1.0e-9}\n"
                  "nodes:\n  - {radius: 0.1, velocity: [1, 0, 0]}\n"
                  "  - {radius: 0.1, position: [0.25, 0, 0]}\n"
                  "  - {radius: 0.1, position: [0.6, 0, 0], fixed: true}\n"
                  "spheres: {restitution: 0.5}");
        host.gives_mobility = given;
        host_open(&host);
        host_run(&host, 0.2);
        CHECK_NEAR(host.now[0].v, 0.25, 1e-7);
        CHECK_NEAR(host.now[3].v, 0.75, 1e-7);
        host_run(&host, 0.13);
        CHECK_NEAR(host.now[3].v, -0.375, 1e-7);
        host_close(&host);
    }
}

static void a_penalty_plane_follows_its_law(void) {
    for (int given = 0; given < 2; given++) {
        linear_host host;
        host_make(&host, g,
                  "nodes: [{position: [0, 0, 0.01], velocity: [1, 0, 0]}]\n"
                  "planes: [{point: [0, 0, 0], normal: [0, 0, 1], friction: 0.5,\n"
                  "          penalty: {law: kelvin-voigt, stiffness: 1.0e+5, damping: 200}}]");
        host.gives_mobility = given;
        host_open(&host);
        host_run(&host, 1);
        CHECK_NEAR(0.01 + host.now[2].q, -g / 1e5, 1e-9);
        CHECK_NEAR(host.now[0].v, 0, 1e-8);
        CHECK_NEAR(host.state->energy.friction_loss, 0.5, 1e-4);
        CHECK_NEAR(host.state->energy.potential, g * g / 2e5, 1e-8);
        /* To within the work of gravity over half a step at the speed of impact. */
        CHECK_NEAR(host.state->energy.impact_loss, g * 0.01 + g * g / 2e5, g * 0.44 * 0.5e-3);
        CHECK(host.state->energy.damping_loss == 0);
        host_close(&host);
    }
}

static void a_start_inside_a_plane_is_reported_and_gains_no_speed(void) {
    linear_host host;
    host_make(&host, 0,
              "nodes: [{name: deep, position: [0, 0, -0.001]}]\n"
              "planes: [{name: floor, point: [0, 0, 0], normal: [0, 0, 1], restitution: 1}]");
    host_open(&host);
    REQUIRE(host.state->warning_count == 1);
    CHECK_CONTAINS(host.state->warnings[0], "\"deep\" starts 0.001 m inside plane \"floor\"");
    host_run(&host, 0.1);
    CHECK(host.now[2].v == 0);
    host_close(&host);
}

TEST_MAIN(TEST(a_drop_rebounds_to_e_squared_with_every_method), TEST(the_step_may_vary),
          TEST(an_elastic_ball_keeps_its_height_on_twin_planes),
          TEST(a_stuck_body_neither_creeps_nor_rings), TEST(a_slider_stops_where_it_should),
          TEST(a_node_adds_its_mass_weight_and_load), TEST(a_carried_plane_takes_the_reaction),
          TEST(a_node_on_a_frame_rolls), TEST(a_load_on_a_carried_node_has_its_moment),
          TEST(a_turntable_carries_a_point_until_it_slips),
          TEST(tangential_restitution_reverses_the_slip),
          TEST(spheres_collide_with_each_other_and_with_a_fixed_one),
          TEST(a_penalty_plane_follows_its_law),
          TEST(a_start_inside_a_plane_is_reported_and_gains_no_speed))

/* Solid balls that roll, under every scheme and both cones, in one piece and in force coupling. */
#include "unit/mechanics/scene.h"

enum { VARIANTS = 4 * METHOD_COUNT };
static const double g = 9.81, radius = 0.1, ball_inertia = 0.4 * 0.1 * 0.1;

static bool is_coupled(size_t variant) {
    return variant & 2;
}

static void add_ball(scene *s, const char *name, vec3 position, vec3 velocity, vec3 spin) {
    scene_add(s, BODIES,
              "name: %s, mass: 1, inertia: [%g, %g, %g], rotation: [0.3, -0.8, 0.5], position: " VEC
              ", velocity: " VEC ", angular_velocity: " VEC,
              name, ball_inertia, ball_inertia, ball_inertia, XYZ(position), XYZ(velocity),
              XYZ(spin));
    scene_add(s, NODES, "body: %s, radius: %g, offset: [0, 0, 0]", name, radius);
}

static run start(scene *s, size_t variant, double h, double end) {
    const char *method = pcs_method_names[variant / 4], *cone = variant & 1 ? "exact" : "faceted";
    in_case("%s, %s, %s", method, cone, is_coupled(variant) ? "coupled" : "in one piece");
    scene_add(s, SETTINGS, "time: {step: %g, end: %.17g}", h, end);
    scene_add(s, SETTINGS, "integrator: {method: %s}\ncontact: {cone: %s}", method, cone);
    return run_open(scene_finish(s), is_coupled(variant) ? &embedded : NULL);
}

static run finish(scene *s, size_t variant, double h, double end) {
    run r = start(s, variant, h, end);
    while (case_step(&r))
        ;
    return r;
}

static const vec3 none = {0, 0, 0}, on_the_floor = {0, 0, 0.1};

/* The momentum about the point of touch is kept, whatever the friction does. */
static void a_sliding_ball_ends_rolling_at_five_sevenths(void) {
    for (size_t variant = 0; variant < VARIANTS; variant++) {
        scene s = {0};
        scene_add(&s, SETTINGS, "gravity: [0, 0, -9.81]");
        scene_add(&s, PLANES, "normal: [0, 0, 1], friction: 0.3");
        add_ball(&s, "ball", on_the_floor, (vec3){1.6, 1.2, 0}, none);
        run r = finish(&s, variant, 1e-3, 0.3);
        const pcs_frame *ball = &r.now->bodies[0];
        CASE_NEAR(ball->velocity[0], 0.8 * 10 / 7, 1e-6);
        CASE_NEAR(ball->velocity[1], 0.6 * 10 / 7, 1e-6);
        CASE_NEAR(ball->angular_velocity[1] * radius, ball->velocity[0], 1e-8);
        CASE_NEAR(r.now->energy.friction_loss, 2 - 10. / 7, 1e-4);
        run_close(&r);
    }
}

static void check_slope(size_t variant, const char *law, double tolerance) {
    double slope = 0.3, t = 0.3;
    vec3 normal = {sin(slope), 0, cos(slope)}, down = {cos(slope), 0, -sin(slope)};
    scene s = {0};
    scene_add(&s, SETTINGS, "gravity: [0, 0, -9.81]");
    scene_add(&s, PLANES, "normal: " VEC ", friction: 0.3%s", XYZ(normal), law);
    add_ball(&s, "ball", v3_scale(radius, normal), none, none);
    run r = finish(&s, variant, 1e-3, t);
    double acceleration = 5 * g * sin(slope) / 7;
    CASE_NEAR(v3_dot(v3_load(r.now->bodies[0].velocity), down), acceleration * t, tolerance);
    CASE_NEAR(v3_dot(v3_load(r.now->bodies[0].position), down), acceleration * t * t / 2,
              tolerance);
    CASE_NEAR(r.now->energy.friction_loss, 0, tolerance);
    run_close(&r);
}

static void it_rolls_down_a_slope(void) {
    for (size_t variant = 0; variant < VARIANTS; variant++)
        check_slope(variant, "", 1e-6);
}

/* There it creeps at less than the slip speed. */
static void it_rolls_on_a_penalty_plane(void) {
    for (size_t variant = 0; variant < VARIANTS; variant += 2)
        check_slope(variant,
                    ", penalty: {law: kelvin-voigt, stiffness: 1.0e+6, damping: 1000, slip_speed: "
                    "1.0e-3}",
                    1e-3);
}

static void it_orbits_on_a_turntable_at_two_sevenths_of_the_rate(void) {
    for (size_t variant = 0; variant < VARIANTS; variant++) {
        double rate = 7, orbit = 2, x = 0.2, speed = 0.1, t = 0.5;
        scene s = {0};
        scene_add(&s, SETTINGS, "gravity: [0, 0, -9.81]");
        if (is_coupled(variant))
            scene_add(&s, SETTINGS, "frames: [{name: table, angular_velocity: [0, 0, 7]}]");
        scene_add(&s, PLANES, "normal: [0, 0, 1], friction: 0.5, %s",
                  is_coupled(variant) ? "frame: table"
                                      : "motion: {rotation: {axis: [0, 0, 1], speed: 7}}");
        add_ball(&s, "ball", (vec3){x, 0, radius}, (vec3){0, speed, 0},
                 (vec3){(rate * x - speed) / radius, 0, 0});
        run r = finish(&s, variant, 1e-3, t);
        const pcs_frame *ball = &r.now->bodies[0];
        CASE_NEAR(atan2(-ball->velocity[0], ball->velocity[1]), orbit * t, 2e-3);
        CASE_NEAR(v3_norm(v3_load(ball->velocity)), speed, 2e-4);
        CASE_NEAR(ball->position[1], speed / orbit * sin(orbit * t), 2e-4);
        run_close(&r);
    }
}

/* An impulse P leaves the ball at 2 - P with r w = 5 P / 2, and the plank at P / 2. */
static void it_drags_a_plank(void) {
    for (size_t variant = 0; variant < VARIANTS; variant++) {
        scene s = {0};
        scene_add(&s, SETTINGS, "gravity: [0, 0, -9.81]");
        add_ball(&s, "ball", on_the_floor, (vec3){2, 0, 0}, none);
        scene_add(&s, BODIES, "name: plank, mass: 2, inertia: [1, 1, 1], side: %s",
                  is_coupled(variant) ? "host" : "server");
        scene_add(&s, JOINTS, "type: prismatic, between: [ground, plank], axis: [1, 0, 0]");
        scene_add(&s, PLANES, "body: plank, normal: [0, 0, 1], friction: 0.3");
        run r = finish(&s, variant, 1e-3, 0.3);
        CASE_NEAR(r.now->bodies[0].velocity[0], 1.5, 1e-6);
        CASE_NEAR(r.now->bodies[0].angular_velocity[1] * radius, 1.25, 1e-6);
        CASE_NEAR(r.now->bodies[1].velocity[0], 0.25, 1e-6);
        run_close(&r);
    }
}

static vec3 angular_momentum(const pcs_snapshot *now) {
    vec3 sum = {0};
    for (const pcs_frame *body = now->bodies; body < now->bodies + now->body_count; body++)
        sum = v3_add(v3_step(sum, ball_inertia, v3_load(body->angular_velocity)),
                     v3_cross(v3_load(body->position), v3_load(body->velocity)));
    return sum;
}

/* The impulse acts at some time within its step, which leaves an error of h v times it. */
static void two_balls_that_collide_keep_their_angular_momentum(void) {
    for (size_t variant = 0; variant < VARIANTS; variant++) {
        scene s = {0};
        scene_add(&s, SETTINGS, "spheres: {friction: 0.4, restitution: 0.5}");
        add_ball(&s, "a", (vec3){-0.19, 0.08, 0.03}, (vec3){1, 0, 0}, (vec3){5, -9, 20});
        add_ball(&s, "b", none, none, none);
        run r = start(&s, variant, 1e-4, 0.02);
        vec3 before = angular_momentum(r.now);
        while (case_step(&r))
            ;
        CASE_BELOW(v3_norm(v3_sub(angular_momentum(r.now), before)), 5e-5);
        CASE_BELOW(1, v3_norm(v3_load(r.now->bodies[1].angular_velocity)));
        CASE_NEAR(r.now->bodies[0].velocity[0] + r.now->bodies[1].velocity[0], 1, 1e-12);
        run_close(&r);
    }
}

/* Were friction to act at its rim, it would walk at its radius times the rate: 0.12 m/s. */
static void a_bare_node_stays_where_it_sticks_on_a_turning_wall(void) {
    for (size_t variant = 0; variant < VARIANTS; variant++) {
        scene s = {0};
        if (is_coupled(variant))
            scene_add(&s, SETTINGS, "frames: [{name: drum, angular_velocity: [0, 0, 4]}]");
        scene_add(&s, NODES, "mass: 2, radius: 0.03, position: [0.3, 0, 0], velocity: [0, 1.2, 0]");
        scene_add(&s, PLANES, "normal: [-1, 0, 0], point: [0.33, 0, 0], friction: 0.7, %s",
                  is_coupled(variant) ? "frame: drum"
                                      : "motion: {rotation: {axis: [0, 0, 1], speed: 4}}");
        run r = finish(&s, variant, 1e-3, 0.5);
        CASE_NEAR(r.now->position[0], 0.3 * cos(2), 1e-5);
        CASE_NEAR(r.now->position[1], 0.3 * sin(2), 1e-5);
        run_close(&r);
    }
}

TEST_MAIN(TEST(a_sliding_ball_ends_rolling_at_five_sevenths), TEST(it_rolls_down_a_slope),
          TEST(it_rolls_on_a_penalty_plane),
          TEST(it_orbits_on_a_turntable_at_two_sevenths_of_the_rate), TEST(it_drags_a_plank),
          TEST(two_balls_that_collide_keep_their_angular_momentum),
          TEST(a_bare_node_stays_where_it_sticks_on_a_turning_wall))

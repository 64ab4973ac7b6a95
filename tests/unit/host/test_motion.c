/* The bundled host in motion coupling, against closed forms. */
#include "run.h"

static const double g = 9.81;

enum { HOST_METHODS = 5, WAYS = 2 * HOST_METHODS };

/* Each method of the host, with a given and with a learned mobility. */
static run open_way(const char *model, size_t way, const char *settings) {
    return run_open(read_model(model, "host.coupling=motion host.method=%s host.mobility=%s %s",
                               pcs_host_method_names[way / 2], way % 2 ? "learned" : "given",
                               settings),
                    &embedded);
}

static run run_way(const char *model, size_t way, const char *settings) {
    run r = open_way(model, way, settings);
    while (run_step(&r))
        ;
    return r;
}

static const char ball[] =
    "time: {end: 0.4}\ngravity: [0, 0, -9.81]\n"
    "bodies: [{name: ball, mass: 1, inertia: [0.004, 0.004, 0.004], position: [0, 0, 0.1]}]\n"
    "nodes: [{body: ball, radius: 0.1, offset: [0, 0, 0]}]\n"
    "planes: [{normal: [0, 0, 1], friction: 0.3}]\n";

static void a_sliding_ball_ends_rolling(void) {
    for (size_t way = 0; way < WAYS; way++) {
        run r = run_way(ball, way, "bodies.ball.velocity=[2,0,0]");
        CHECK_NEAR(r.now->bodies[0].velocity[0], 10.0 / 7, 1e-6);
        CHECK_NEAR(r.now->bodies[0].angular_velocity[1], 100.0 / 7, 1e-5);
        /* To within a tenth of friction's work in the first step, which has another formula. */
        CHECK_NEAR(r.now->energy.friction_loss, 2.0 * 2 / 7, 0.3 * g * 2 * 1e-4);
        CHECK(r.now->contacts[0].state == PCS_STICK);
        run_close(&r);
    }
}

static void a_ball_rolls_down_a_slope(void) {
    for (size_t way = 0; way < WAYS; way++) {
        run r = open_way(ball, way, "gravity=[2.7468,0,-9.4176]"); /* sin = 0.28 */
        while (r.now->step < 100)
            run_step(&r);
        double speed = r.now->bodies[0].velocity[0];
        while (run_step(&r))
            ;
        CHECK_NEAR((r.now->bodies[0].velocity[0] - speed) / 0.3, 5.0 / 7 * g * 0.28, 1e-5);
        run_close(&r);
    }
}

/* The slip of 1 m/s between two solid balls ends, with 1/7 of it in each one's velocity. */
static void spheres_on_bodies_spin_each_other(void) {
    static const char text[] =
        "time: {step: 1.0e-4, end: 0.02}\n"
        "bodies:\n"
        "- {name: a, mass: 1, inertia: [0.004, 0.004, 0.004], velocity: [1, 0, 0],\n"
        "   angular_velocity: [0, 0, 10]}\n"
        "- {name: b, mass: 1, inertia: [0.004, 0.004, 0.004], position: [0.2005, 0, 0]}\n"
        "nodes: [{body: a, radius: 0.1}, {body: b, radius: 0.1}]\n"
        "spheres: {restitution: 1, friction: 0.5}\n";
    for (size_t way = 0; way < WAYS; way++) {
        run r = run_way(text, way, "");
        CHECK_NEAR(r.now->bodies[1].velocity[0], 1, 1e-4);
        CHECK_NEAR(r.now->bodies[1].velocity[1], 1.0 / 7, 1e-4);
        CHECK_NEAR(r.now->bodies[1].angular_velocity[2], -25.0 / 7, 2e-3);
        run_close(&r);
    }
}

static void a_node_without_spin_stays_where_it_sticks(void) {
    static const char text[] =
        "time: {end: 1}\n"
        "nodes: [{mass: 1, radius: 0.02, position: [30.38, 0, 0], velocity: [0, 1.52, 0]}]\n"
        "planes: [{normal: [-1, 0, 0], point: [30.4, 0, 0], friction: 0.8,\n"
        "          motion: {rotation: {axis: [0, 0, 1], centre: [30, 0, 0], speed: 4}}}]\n";
    for (size_t way = 0; way < WAYS; way++) {
        run r = run_way(text, way, "");
        CHECK_NEAR(r.now->position[0], 30 + 0.38 * cos(4), 3e-5);
        CHECK_NEAR(r.now->position[1], 0.38 * sin(4), 3e-5);
        CHECK_BELOW((double)r.exchanges / (double)r.now->step, way % 2 ? 3 : 2.1);
        run_close(&r);
    }
}

static void a_light_sphere_bears_a_heavy_one(void) {
    static const char text[] = "time: {end: 0.3}\ngravity: [0, 0, -9.81]\n"
                               "nodes: [{mass: 2, radius: 0.05, position: [0, 0, 0.05]},\n"
                               "        {name: top, radius: 0.05, position: [0, 0, 0.15]}]\n"
                               "planes: [{normal: [0, 0, 1]}]\nspheres: {}\n";
    for (size_t i = 0; i < 2 * WAYS; i++) {
        double mass = i < WAYS ? 2e3 : 2e5;
        char settings[64];
        snprintf(settings, sizeof settings, "nodes.top.mass=%g", mass);
        run r = run_way(text, i % WAYS, settings);
        CHECK_NEAR(r.now->position[2], 0.05, 1e-5);
        CHECK_NEAR(r.now->position[5], 0.15, 1e-5);
        CHECK_NEAR(r.now->contacts[0].normal_impulse / (1e-3 * g * (mass + 2)), 1, 1e-3);
        run_close(&r);
    }
}

/* Left alone it would sink by g h^2 / 4, which is 1 mm. */
static void a_node_that_starts_at_rest_stays_on_the_floor(void) {
    for (size_t way = 0; way < WAYS; way++) {
        run r = run_way("time: {step: 0.02}\ngravity: [0, 0, -9.81]\nnodes: [{mass: 3}]\n"
                        "planes: [{normal: [0, 0, 1], restitution: 0.5}]\n",
                        way, "");
        CHECK_NEAR(r.now->position[2], 0, 1e-6);
        CHECK(r.now->totals.impacts == 0 && r.now->totals.contact_steps == 50);
        run_close(&r);
    }
}

static void a_probe_for_a_heavy_body_does_not_wreck_a_light_one(void) {
    static const char text[] =
        "time: {end: 0.25}\ngravity: [0, 0, -9.81]\n"
        "bodies: [{name: heavy, mass: 500, inertia: [9, 9, 9], position: [0, 0, 0.1]},\n"
        "  {name: light, mass: 0.01, inertia: [4.0e-5, 6.0e-5, 8.0e-5], position: [1, 0, 0.3]}]\n"
        "nodes: [{body: heavy}, {body: light, offset: [0.08, 0.04, -0.1]}]\n"
        "planes: [{normal: [0, 0, 1], restitution: 0.5}]\n";
    run r = run_way(text, 1, "");
    double speed = sqrt(2 * g * 0.2), mobility = 100 + 0.04 * 0.04 / 4e-5 + 0.08 * 0.08 / 6e-5;
    CHECK_NEAR(r.now->bodies[1].velocity[2], -g * 0.25 + 100 * 1.5 * speed / mobility, 0.02);
    run_close(&r);
}

static void impacts_along_a_row_of_spheres_come_in_turn(void) {
    static const char text[] =
        "time: {end: 0.1}\nspheres: {restitution: 1}\n"
        "nodes: [{mass: 1, radius: 0.02, position: [-0.06, 0, 0], velocity: [2, 0, 0]},\n"
        "        {repeat: 3, name: 'b{i}', mass: 1, radius: 0.02, shift: [0.04005, 0, 0]}]\n";
    for (size_t way = 0; way < WAYS; way++) {
        run r = run_way(text, way, "");
        for (size_t i = 0; i < 4; i++)
            CHECK_NEAR(r.now->velocity[3 * i], i == 3 ? 2 : 0, 1e-3);
        run_close(&r);
    }
}

static double energy_of(const run *r) {
    return r->now->energy.kinetic + r->now->energy.potential;
}

/* Kane's paradox: Newton's law would add 8% here. */
static void an_impact_with_friction_creates_no_energy(void) {
    static const char text[] =
        "time: {end: 0.06}\n"
        "bodies: [{name: rod, mass: 2, inertia: [0.16, 0.16, 0.16], position: [0, 0, 0.36],\n"
        "          velocity: [-0.6, 0, -1]}]\n"
        "nodes: [{body: rod, offset: [0.35, 0, -0.35]}]\n"
        "planes: [{normal: [0, 0, 1], friction: 0.6, restitution: 0.9}]\n";
    for (size_t way = 0; way < WAYS; way++) {
        run r = run_way(text, way, "");
        CHECK_BELOW(energy_of(&r), 1.36 * 1.002);
        CHECK(energy_of(&r) > 0.95 * 1.36);
        CHECK(r.now->totals.passive_impacts == 1);
        run_close(&r);
    }
}

/* Friction above the tangent of the half angle leaves no way to rebound. */
static void a_node_jams_in_a_wedge(void) {
    static const char text[] =
        "time: {end: 0.3}\ngravity: [0, 0, -9.81]\nnodes: [{mass: 1, position: [0, 0, 0.05]}]\n"
        "planes: [{normal: [1, 0, 0.25], friction: 0.6, restitution: 0.7},\n"
        "         {normal: [-1, 0, 0.25], friction: 0.6, restitution: 0.7}]\n";
    for (size_t way = 0; way < WAYS; way++) {
        run r = run_way(text, way, "");
        CHECK_NEAR(r.now->position[2], 0, 1e-3);
        CHECK_NEAR(r.now->velocity[2], 0, 1e-6);
        run_close(&r);
    }
}

/* Two corners end stuck on the two walls, which pinch the box. */
static void a_box_tumbles_into_a_rough_groove(void) {
    static const char text[] =
        "time: {end: 0.6}\ngravity: [0, 0, -9.81]\n"
        "bodies: [{name: box, mass: 2, inertia: [0.02, 0.015, 0.01], position: [0, 0, 0.3],\n"
        "          velocity: [0.3, 0.1, 0]}]\n"
        "nodes: [{body: box, offset: [0.05, 0.1, -0.05]}, {body: box, offset: [-0.05, -0.1, "
        "-0.05]},\n"
        "        {body: box, offset: [-0.05, 0.1, -0.05]}, {body: box, offset: [0.05, -0.1, "
        "-0.05]}]\n"
        "planes: [{normal: [0, 1, 0.5], friction: 1.2, restitution: 0.4},\n"
        "         {normal: [0, -1, 0.6], friction: 0.7, restitution: 0.8}]\n";
    for (size_t i = 0; i < 4 * WAYS; i++) {
        char settings[64];
        snprintf(settings, sizeof settings, "bodies.box.angular_velocity=[%zu,1,2]", i / WAYS);
        run r = run_way(text, i % WAYS, settings);
        CHECK_BELOW(energy_of(&r), 2 * g * 0.3);
        CHECK_BELOW(r.now->totals.max_penetration, 2e-3);
        run_close(&r);
    }
}

/* An inverted pendulum of length 1, whose force must pass within microns of its centre. */
static void a_body_of_little_inertia_pivots_on_its_foot(void) {
    static const char text[] =
        "time: {step: 2.0e-3, end: 0.2}\ngravity: [0, 0, -9.81]\n"
        "bodies: [{name: bob, mass: 1, inertia: [1.0e-6, 1.0e-6, 1.0e-6], position: [-0.6, 0, "
        "0.8],\n"
        "          velocity: [3, 0, 0]}]\n"
        "nodes: [{body: bob, position: [0, 0, 0]}]\nplanes: [{normal: [0, 0, 1], friction: 1}]\n";
    run r = run_way(text, 2 * PCS_HOST_CONSTANT_FORCE, "");
    CHECK_NEAR(energy_of(&r), 2.4 * 2.4 / 2 + g * 0.8, 0.05);
    CHECK_NEAR(v3_norm(v3_load(r.now->bodies[0].position)), 1, 3e-3);
    run_close(&r);
}

static void a_point_on_a_fixed_hinge_takes_no_force(void) {
    static const char text[] =
        "time: {end: 0.3}\ngravity: [0, 0, -9.81]\n"
        "bodies: [{name: arm, mass: 1, inertia: [0.01, 0.02, 0.03], position: [0.3, 0.1, 0.2],\n"
        "          rotation: [0.3, 0.5, 0.7]}]\n"
        "nodes: [{body: arm, position: [0, 0, 0]}]\n"
        "joints: [{type: spherical, between: [ground, arm], point: [0, 0, 0]}]\n"
        "planes: [{normal: [0, 0, 1], friction: 0.5}]\n";
    run r = open_way(text, 0, "");
    while (run_step(&r))
        for (size_t i = 0; i < r.now->contact_count; i++)
            CHECK_BELOW(r.now->contacts[i].normal_impulse, 1e-6);
    CHECK_NEAR(energy_of(&r), g * 0.2, 1e-3);
    run_close(&r);
}

static void a_plane_passes_over_a_fixed_node(void) {
    run r = run_way("time: {end: 0.1}\nnodes: [{fixed: true, position: [0, 0, 0.06]}]\n"
                    "planes: [{normal: [0, 0, 1],\n"
                    "          motion: {translation: {direction: [0, 0, 1], speed: 1}}}]\n",
                    0, "");
    CHECK(r.now->totals.contact_steps == 0);
    CHECK_NEAR(r.now->totals.max_penetration, 0.04, 1e-12);
    run_close(&r);
}

static void a_node_on_a_frame_needs_another_host(void) {
    pcs_model *model =
        read_model("frames: [{name: hub}]\nnodes: [{name: pad, frame: hub, mass: 1}]\n",
                   "host.coupling=motion");
    for (size_t whole = 0; whole < 2; whole++) {
        pcs_simulation *simulation;
        pcs_error error = {0};
        CHECK(pcs_simulation_open(model, whole ? NULL : &embedded, NULL, &simulation, &error) ==
              PCS_BAD_MODEL);
        CHECK_CONTAINS(error.message, "node \"pad\" rides on the frame \"hub\"");
    }
    pcs_model_free(&model);
}

TEST_MAIN(TEST(a_sliding_ball_ends_rolling), TEST(a_ball_rolls_down_a_slope),
          TEST(spheres_on_bodies_spin_each_other), TEST(a_node_without_spin_stays_where_it_sticks),
          TEST(a_light_sphere_bears_a_heavy_one),
          TEST(a_node_that_starts_at_rest_stays_on_the_floor),
          TEST(a_probe_for_a_heavy_body_does_not_wreck_a_light_one),
          TEST(impacts_along_a_row_of_spheres_come_in_turn),
          TEST(an_impact_with_friction_creates_no_energy), TEST(a_node_jams_in_a_wedge),
          TEST(a_box_tumbles_into_a_rough_groove),
          TEST(a_body_of_little_inertia_pivots_on_its_foot),
          TEST(a_point_on_a_fixed_hinge_takes_no_force), TEST(a_plane_passes_over_a_fixed_node),
          TEST(a_node_on_a_frame_needs_another_host))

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
          TEST(a_plane_passes_over_a_fixed_node), TEST(a_node_on_a_frame_needs_another_host))

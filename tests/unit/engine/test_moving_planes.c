/* Planes with a prescribed motion, and planes on the host's frames. */
#include "geometry/planes.h"
#include "rig.h"

static double time_of_first_slip(rig *r) {
    do {
        REQUIRE(rig_step(r));
        REQUIRE(r->now->contact_count == 1);
        /* The trapezoidal rule is off by h^2 / 12 of the change in the plane's acceleration,
         * which is under 0.01 m/s2 here. Nothing adds up beyond that. */
        CHECK_NEAR(r->now->contacts[0].gap, 0, 0.01 * r->now->h * r->now->h / 12);
    } while (r->now->contacts[0].state == PCS_STICK);
    return r->now->t;
}

static void a_turntable_carries_a_mass_until_it_slips(void) {
    static const char text[] =
        "time: {step: 2.0e-3, end: 12}\ngravity: [0, 0, -9.81]\ncontact: {cone: exact}\n"
        "nodes: [{mass: 1, position: [0.5, 0, 0]}]\n"
        "planes: [{normal: [0, 0, 1], friction: 0.4,\n"
        "          motion: {rotation: {axis: [0, 0, 1], speed: {polynomial: [0, 0.25]}}}}]\n";
    for (size_t method = 0; method < 2; method++) {
        rig r = rig_open(read_model(text, "integrator.method=%s", pcs_method_names[method]));
        CHECK_NEAR(0.25 * time_of_first_slip(&r), 2.801, 2e-3);
        CHECK_NEAR(v3_norm(rig_position(&r, 0)), 0.5, 1e-5);
        CHECK_NEAR(r.now->energy.load_work, r.now->energy.kinetic, 1e-6);
        rig_close(&r);
    }
}

static void a_tilting_plane_lets_go_at_the_angle_of_friction(void) {
    static const char text[] =
        "time: {step: 5.0e-3, end: 30}\ngravity: [0, 0, -9.81]\n"
        "nodes: [{mass: 1, radius: 0.1, position: [0.5, 0, 0.1]}]\n"
        "planes: [{normal: [0, 0, 1], friction: 0.5, restitution: 0.5, motion: {rotation:\n"
        "          {axis: [0, -1, 0], speed: {ramp: {start: 0, end: 2, to: 0.02}}}}}]\n";
    for (size_t method = 0; method < METHOD_COUNT; method++) {
        rig r = rig_open(read_model(text, "integrator.method=%s", pcs_method_names[method]));
        double angle = 0.02 * (time_of_first_slip(&r) - 1);
        CHECK_NEAR(angle * 180 / PCS_PI, 26.565, 0.01);
        rig_close(&r);
    }
}

static void the_order_of_moving_planes_does_not_matter(void) {
    const char *planes[] = {
        "  - {normal: [0, 0, 1], friction: 0.3, restitution: 0.4, motion: {translation:\n"
        "     {direction: [0, 0, 1], position: {sine: {amplitude: 0.05, frequency: 2}}}}}\n",
        "  - {normal: [1, 0, 0], restitution: 0.2,\n"
        "     motion: {translation: {direction: [1, 0, 0], speed: 0.5}}}\n"};
    rig runs[2];
    for (size_t i = 0; i < 2; i++) {
        char text[1024];
        snprintf(
            text, sizeof text,
            "gravity: [0, 0, -9.81]\nnodes: [{mass: 1, position: [0.1, 0, 0.05]}]\nplanes:\n%s%s",
            planes[i], planes[1 - i]);
        runs[i] = rig_open(read_model(text, " "));
        rig_run_to(&runs[i], 1);
    }
    CHECK_BELOW(v3_norm(v3_sub(rig_position(&runs[0], 0), rig_position(&runs[1], 0))), 1e-9);
    CHECK(rig_position(&runs[0], 0).x > 0.499); /* the wall has pushed it along */
    CHECK_NEAR(runs[0].now->energy.unexplained, 0, 1e-9);
    rig_close(&runs[0]);
    rig_close(&runs[1]);
}

static const char carried[] =
    "gravity: [0, 0, -9.81]\ncontact: {cone: exact}\n"
    "nodes: [{mass: 2, radius: 0.1, position: [0.5, 0, 0.1], velocity: [0, 1, 0]}]\n"
    "frames: [{name: table, angular_velocity: [0, 0, 2]}]\n"
    "planes: [{frame: table, normal: [0, 0, 1], friction: 0.4}]\n";

static void a_frame_gets_the_force_and_the_moment(void) {
    for (int substeps = 1; substeps <= 4; substeps += 3) {
        rig r = rig_serve(read_model(carried, "integrator.substeps=%d", substeps), NULL);
        for (int step = 1; step <= 500; step++) {
            pcs_frame frame = pcs_frame_coast(&r.model->frames[0].start, 1e-3 * step);
            rig_send(&r, (pcs_request){.frames = &frame});
        }
        vec3 out = {cos(1), sin(1), 0};
        CHECK_BELOW(v3_norm(v3_sub(rig_position(&r, 0), v3_step((vec3){0, 0, 0.1}, 0.5, out))),
                    1e-6);
        vec3 force = v3_step((vec3){0, 0, -2 * 9.81}, 2 * 0.5 * 4, out);
        CHECK_BELOW(v3_norm(v3_sub(v3_load(r.reply.reaction), force)), 0.01);
        /* The node has no spin, so the force's line goes through its centre. */
        vec3 moment = v3_cross(v3_step((vec3){0, 0, 0.1}, 0.5, out), force);
        CHECK_BELOW(v3_norm(v3_sub(v3_load(r.reply.reaction + 3), moment)), 0.01);
        rig_close(&r);
    }
}

static void frames_are_checked(void) {
    rig r = rig_serve(read_model(carried, " "), NULL);
    pcs_error error = {0};
    pcs_request request = {.step = 1, .h = 1e-3};
    CHECK(pcs_engine_step(r.engine, &request, &r.reply, &error) == PCS_BAD_INPUT);
    CHECK_CONTAINS(error.message, "`frames` is missing");
    pcs_frame frame = pcs_ground;
    frame.rotation[0] = 1.1;
    request.frames = &frame;
    CHECK(pcs_engine_step(r.engine, &request, &r.reply, &error) == PCS_BAD_INPUT);
    CHECK_CONTAINS(error.message, "\"table\" is not a rotation");
    rig_close(&r);
}

TEST_MAIN(TEST(a_turntable_carries_a_mass_until_it_slips),
          TEST(a_tilting_plane_lets_go_at_the_angle_of_friction),
          TEST(the_order_of_moving_planes_does_not_matter),
          TEST(a_frame_gets_the_force_and_the_moment), TEST(frames_are_checked))

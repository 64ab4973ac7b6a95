/* Bodies, joints and springs, against closed forms and conservation laws. */
#include "base/rotation.h"
#include "rig.h"

static vec3 angular_momentum(const rig *r, size_t index) {
    const pcs_frame *frame = &r->now->bodies[index];
    const pcs_body *body = &r->model->bodies[index];
    vec3 spin = m3_transposed_times(frame->rotation, v3_load(frame->angular_velocity));
    return v3_step(m3_times(frame->rotation, m3_times(body->inertia, spin)), body->mass,
                   v3_cross(v3_load(frame->position), v3_load(frame->velocity)));
}

static void a_tumbling_body_keeps_its_momentum(void) {
    static const char text[] =
        "time: {step: 2.0e-3, end: 3}\n"
        "bodies: [{mass: 1, inertia: [[2, 0.1, 0], [0.1, 3, 0], [0, 0, 4]],\n"
        "          rotation: [0.3, 1, 2], angular_velocity: [1, 5, 2]}]\n";
    for (size_t method = 0; method < METHOD_COUNT; method++) {
        rig r = rig_open(read_model(text, "integrator.method=%s", pcs_method_names[method]));
        vec3 momentum = angular_momentum(&r, 0);
        double energy = rig_energy(&r);
        while (rig_step(&r))
            ;
        CHECK_BELOW(v3_norm(v3_sub(angular_momentum(&r, 0), momentum)), 1e-4 * v3_norm(momentum));
        CHECK_NEAR(rig_energy(&r), energy, 1e-5 * energy);
        CHECK_BELOW(pcs_rotation_defect(r.now->bodies[0].rotation), 1e-15);
        rig_close(&r);
    }
}

static void rotation_vectors_survive_a_round_trip(void) {
    uint64_t seed = 5;
    for (int i = 0; i < 2000; i++) {
        vec3 axis = {test_random(&seed, -1, 1), test_random(&seed, -1, 1),
                     test_random(&seed, -1, 1)};
        double small = pow(10, test_random(&seed, -12, 0.49)), rotation[9];
        vec3 angle = v3_scale(i % 2 ? small : PCS_PI - small, v3_unit(axis));
        pcs_rotation_exp(angle, rotation);
        CHECK_BELOW(v3_norm(v3_sub(pcs_rotation_log(rotation), angle)), 1e-14 * v3_norm(angle));
    }
}

static void joint_springs_ring_down(void) {
    static const char text[] =
        "time: {step: 1.0e-3, end: 0.7}\n"
        "bodies: [{name: a, mass: 2, inertia: [2, 2, 2]}, {name: b, mass: 2, inertia: [2, 2, 2]}]\n"
        "joints: [{name: j, type: revolute, between: [a, b], axis: [1, 2, 2], stiffness: 100,\n"
        "          damping: 2, rest: 8}]\n";
    /* A reduced inertia of 1, released more than a turn from rest. */
    double damped = sqrt(99), t = 0.7;
    double expected = 8 - 8 * exp(-t) * (cos(damped * t) + sin(damped * t) / damped);
    for (size_t variant = 0; variant < 2 * METHOD_COUNT; variant++) {
        rig r = rig_open(read_model(text, "joints.j.type=%s integrator.method=%s",
                                    variant % 2 ? "prismatic" : "revolute",
                                    pcs_method_names[variant / 2]));
        while (rig_step(&r))
            ;
        CHECK_NEAR(r.now->joints[0], expected, 1e-3);
        CHECK_NEAR(r.now->energy.unexplained, 0, 1e-4 * r.now->energy.damping_loss);
        rig_close(&r);
    }
}

/* A planar loop of revolute joints in space: three of its constraints are redundant. */
static const char slider_crank[] =
    "time: {step: 1.0e-3, end: 1.2}\ngravity: [0, 0, -9.81]\nintegrator: {project: true}\n"
    "bodies:\n"
    "  - {name: crank, mass: 1, inertia: [0.01, 0.01, 0.01], position: [0.1, 0, 0]}\n"
    "  - {name: link, mass: 1, inertia: [0.01, 0.03, 0.03], position: [0.5, 0, 0]}\n"
    "  - {name: slider, mass: 2, inertia: [0.1, 0.1, 0.1], position: [0.8, 0, 0]}\n"
    "joints:\n"
    "  - {name: motor, type: revolute, between: [ground, crank], point: [0, 0, 0], axis: [0, 1, "
    "0],\n"
    "     drive: {speed: {ramp: {start: 0, end: 0.2, to: 8}}}}\n"
    "  - {type: revolute, between: [crank, link], point: [0.2, 0, 0], axis: [0, 1, 0]}\n"
    "  - {type: revolute, between: [link, slider], axis: [0, 1, 0]}\n"
    "  - {name: guide, type: prismatic, between: [ground, slider], axis: [1, 0, 0]}\n";

static void a_redundant_slider_crank_follows_its_drive(void) {
    for (size_t method = 0; method < METHOD_COUNT; method++) {
        rig r =
            rig_open(read_model(slider_crank, "integrator.method=%s", pcs_method_names[method]));
        REQUIRE(r.now->warning_count == 1);
        CHECK_CONTAINS(r.now->warnings[0], "3 of the 21 constraints are redundant");
        double work = 0, angle = 0;
        while (rig_step(&r)) {
            work += r.now->joints[1] * (r.now->joints[0] - angle);
            angle = r.now->joints[0];
        }
        CHECK_NEAR(angle, 8 * 1.1, 1e-9);
        CHECK_NEAR(r.now->bodies[2].position[0],
                   0.2 * cos(angle) + sqrt(0.36 - pow(0.2 * sin(angle), 2)), 1e-9);
        CHECK_NEAR(work, rig_energy(&r), 2e-3);
        CHECK_NEAR(r.now->energy.unexplained, 0, 2e-3);
        CHECK_BELOW(r.now->totals.max_joint_error, 1e-10);
        rig_close(&r);
    }
}

static void a_locked_mechanism_is_named(void) {
    rig r = rig_open(read_model(slider_crank, "joints.guide.type=clamped joints.guide.axis=null"));
    pcs_error error = {0};
    pcs_request request = {.step = 1, .h = 1e-3};
    while (request.step < 200 && pcs_engine_step(r.engine, &request, &r.reply, &error) == PCS_OK)
        request.step++;
    CHECK(error.status == PCS_NOT_CONVERGED);
    CHECK_CONTAINS(error.message, "step ");
    rig_close(&r);
}

static void inconsistent_starts_are_mended_or_refused(void) {
    static const char text[] =
        "nodes: [{name: a, mass: 1}, {name: b, mass: 3, position: [1, 0, 0],\n"
        "                               velocity: [4, 0, 0]}]\n"
        "rods: [{name: one, between: [a, b], length: 1.4}, {name: two, between: [a, b]}]\n";
    rig r = rig_open(read_model(text, "rods.two=null"));
    REQUIRE(r.now->warning_count == 2);
    CHECK_CONTAINS(r.now->warnings[0], "rod \"one\"");
    CHECK_NEAR(rig_position(&r, 0).x, -0.3, 1e-12);
    CHECK_NEAR(rig_velocity(&r, 0).x, 3, 1e-12);
    rig_close(&r);

    pcs_model *model = read_model(text, " ");
    pcs_engine *engine = NULL;
    pcs_error error = {0};
    CHECK(pcs_engine_open(model, NULL, &engine, &error) == PCS_BAD_MODEL);
    CHECK_CONTAINS(error.message, "(line 4) stays off by 0.4 m");
    pcs_model_free(&model);
}

static void clamped_bodies_swing_as_one(void) {
    static const char text[] =
        "time: {step: 1.0e-3, end: 0.5}\ngravity: [0.01, 0, -10]\nintegrator: {method: nsga}\n"
        "bodies: [{name: a, mass: 1, inertia: [0.5, 0.5, 0.5], position: [0, 0, -1]},\n"
        "         {name: b, mass: 2, inertia: [0.5, 0.5, 0.5], position: [0, 0, -2], rotation: [1, "
        "1, 0]}]\n"
        "joints: [{type: spherical, between: [ground, a], point: [0, 0, 0]},\n"
        "         {type: clamped, between: [a, b]}]\n";
    rig r = rig_open(read_model(text, " "));
    while (rig_step(&r))
        ;
    /* Its inertia about the pivot is 10, and its first moment 5. */
    CHECK_NEAR(r.now->bodies[1].position[0], 2e-3 * (1 - cos(sqrt(5) * 0.5)), 1e-8);
    rig_close(&r);
}

static void a_box_tumbles_to_rest_on_its_corners(void) {
    static const char text[] =
        "time: {step: 2.0e-3, end: 2}\ngravity: [0, 0, -9.81]\n"
        "bodies: [{name: box, mass: 2, inertia: [0.03, 0.03, 0.05], position: [0, 0, 0.5],\n"
        "          rotation: [0.3, 0.2, 0], velocity: [1, 0.3, 0]}]\n"
        "nodes: [{body: box, offset: [0.2, 0.2, -0.1]}, {body: box, offset: [0.2, -0.2, -0.1]},\n"
        "        {body: box, offset: [-0.2, 0.2, -0.1]}, {body: box, offset: [-0.2, -0.2, -0.1]}]\n"
        "planes: [{normal: [0, 0, 1], restitution: 0.4, friction: 0.6}]\n";
    for (size_t variant = 0; variant < 2 * METHOD_COUNT; variant++) {
        rig r =
            rig_open(read_model(text, "integrator.method=%s contact.cone=%s",
                                pcs_method_names[variant / 2], variant % 2 ? "exact" : "faceted"));
        while (rig_step(&r))
            ;
        double weight = 0;
        for (size_t node = 0; node < 4; node++)
            weight += rig_contact_force(&r, node).z;
        CHECK_NEAR(weight, 2 * 9.81, 1e-7);
        CHECK_BELOW(r.now->energy.kinetic, 1e-20);
        CHECK_NEAR(r.now->bodies[0].position[2], 0.1, 3e-3);
        CHECK_NEAR(r.now->energy.unexplained, 0, 0.1);
        rig_close(&r);
    }
}

static void a_pile_of_spheres_rests_on_the_floor(void) {
    static const char text[] =
        "time: {step: 2.0e-3, end: 1}\ngravity: [0, 0, -9.81]\nspheres: {friction: 0.2}\n"
        "nodes: [{repeat: 12, mass: 1, radius: 0.1, position: [0, 0, 0.1], shift: [0, 0, 0.21]}]\n"
        "planes: [{normal: [0, 0, 1]}]\n";
    for (size_t method = 0; method < 2; method++) {
        rig r = rig_open(read_model(text, "integrator.method=%s", pcs_method_names[method]));
        while (rig_step(&r))
            ;
        REQUIRE(r.now->contact_count == 12);
        CHECK_NEAR(r.now->contacts[0].normal_impulse / r.now->h, 12 * 9.81, 1e-6);
        CHECK_NEAR(rig_position(&r, 11).z, 2.3, method == PCS_NSGA ? 1e-10 : 0.02);
        rig_close(&r);
    }
}

static void a_variable_step_keeps_second_order(void) {
    static const char text[] =
        "nodes: [{name: a, mass: 1, position: [1, 0, 0], velocity: [1, 0, 0]}]\n"
        "springs: [{between: [{point: [0, 0, 0]}, a], stiffness: 100}]\n";
    for (size_t method = 0; method < METHOD_COUNT; method++) {
        double errors[2];
        for (int fine = 0; fine < 2; fine++) {
            rig r = rig_open(read_model(text, "integrator.method=%s", pcs_method_names[method]));
            int count = fine ? 400 : 200;
            for (int i = 0; i < count; i++)
                rig_send(&r, (pcs_request){.h = (1 + 0.5 * cos(6 * PCS_PI * i / count)) / count});
            errors[fine] = fabs(rig_position(&r, 0).x - 1 - 0.1 * sin(10 * r.now->t));
            rig_close(&r);
        }
        CHECK_NEAR(log2(errors[0] / errors[1]), 2, 0.1);
    }
}

TEST_MAIN(TEST(a_tumbling_body_keeps_its_momentum), TEST(rotation_vectors_survive_a_round_trip),
          TEST(joint_springs_ring_down), TEST(a_redundant_slider_crank_follows_its_drive),
          TEST(a_locked_mechanism_is_named), TEST(inconsistent_starts_are_mended_or_refused),
          TEST(clamped_bodies_swing_as_one), TEST(a_box_tumbles_to_rest_on_its_corners),
          TEST(a_pile_of_spheres_rests_on_the_floor), TEST(a_variable_step_keeps_second_order))

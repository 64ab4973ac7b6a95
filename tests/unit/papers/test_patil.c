/* Patil and Bruls, "Numerical simulation of nonsmooth multibody systems with switching bilateral
 * constraints". With one degree of freedom, a plastic switch keeps the momentum along the new path,
 * which gives each closed form here. */
#include "switching/systems.h"
#include "unit/engine/rig.h"

static void the_kink(void) {
    for (size_t method = 0; method < METHOD_COUNT; method++)
        for (int bisector = 0; bisector < 2; bisector++) {
            rig r = rig_open(read_model("papers/patil-kink.yaml",
                                        "time.end=3.2 tracks.rail.gradient=%g integrator.method=%s "
                                        "integrator.project=true",
                                        bisector ? 0.5 : 1, pcs_method_names[method]));
            while (rig_step(&r))
                ;
            double expected = bisector ? 0.5 : 0.25;
            if (method == PCS_NSGA)
                COMPARE(bisector ? "kink: energy after, bisector [J]" : "kink: energy after [J]",
                        rig_energy(&r), expected, 1e-12);
            CHECK_NEAR(rig_energy(&r), expected, 1e-12);
            CHECK_NEAR(r.now->energy.impact_loss, 0.5 - expected, 1e-12);
            CHECK_BELOW(r.now->totals.max_joint_error, 1e-10);
            rig_close(&r);
        }
}

static void a_bead_swings_through_kinks_in_space(void) {
    static const char text[] =
        "time: {step: 1.0e-3, end: 4}\ngravity: [0, 0, -9.81]\nintegrator: {method: nsga}\n"
        "nodes: [{name: bead, mass: 2, position: [-1, 0, 1]}]\n"
        "tracks: [{node: bead, gradient: 0.5,\n"
        "          points: [[-1, 0, 1], [0, 0, 0], [0.5, 0.3, 0], [0.2, 1.5, 1.4]]}]\n";
    rig r = rig_open(read_model(text, " "));
    double energy = rig_energy(&r), furthest = 0;
    while (rig_step(&r))
        furthest = pcs_max(furthest, rig_position(&r, 0).y);
    CHECK_NEAR(furthest, 0.3 + 1.2 / 1.4, 0.01);
    CHECK_NEAR(rig_energy(&r), energy, 0.01 * energy);
    CHECK_BELOW(r.now->totals.max_joint_error, 1e-10);
    rig_close(&r);
}

static pcs_system *run_for(example chosen, int steps) {
    pcs_system *system = NULL;
    pcs_error error = {0};
    chosen.definition.rho = 0.98;
    REQUIRE_OK(pcs_system_open(&chosen.definition, chosen.q, chosen.v, &system, &error), error);
    CHECK(pcs_system_now(system).warning_count == 0);
    for (int i = 0; i < steps; i++)
        if (pcs_system_step(system, 1e-3, &error) != PCS_OK)
            end_test(error.message, __FILE__, __LINE__);
    return system;
}

static void the_braiding_machine(void) {
    double radii[] = {2, 1};
    for (size_t i = 0; i < 2; i++) {
        double r = radii[i], gears = 30 + 7.5 * r * r;
        double ratio = (2 * 2 * r - 0.25 + gears) / (2 * r * r + 0.25 + gears);
        pcs_system *system = run_for(braiding_machine(&radii[i]), 4000);
        COMPARE(i == 0 ? "braiding: speed after, equal gears [rad/s]"
                       : "braiding: speed after, half-size gear [rad/s]",
                pcs_system_now(system).v[3], 1.6 * ratio, 2e-3);
        CHECK(pcs_system_now(system).mode == 1);
        pcs_system_close(&system);
    }
}

static void the_pothole(void) {
    double lean = asin(1.0 / 3), dip = 9.81 * 1.5 * (1 - cos(lean)) / 0.75;
    double ratio = (0.5 + cos(2 * lean)) / 1.5;
    for (size_t method = 0; method < METHOD_COUNT; method++) {
        example wheel = wheel_over_pothole();
        wheel.definition.method = pcs_method_names[method];
        pcs_system *system = run_for(wheel, 4000);
        double speed = sqrt((1.4 * 1.4 + dip) * ratio * ratio - dip);
        if (method == PCS_NSGA)
            COMPARE("pothole: speed after [m/s]", pcs_system_now(system).v[0], speed, 5e-3);
        CHECK_NEAR(pcs_system_now(system).v[0], speed, 5e-3);
        CHECK_NEAR(pcs_system_now(system).q[1], 1.5, 1e-10);
        pcs_system_close(&system);
    }
}

static void the_cam(void) {
    /* One cusp passes in 4 s; the energy above the base circle is kinetic there. */
    double ratio = (2 - 0.25) / (2 + 0.25), kinetic = 0.5 * 2.25 * 16;
    pcs_system *system = run_for(cam_and_follower(), 4000);
    pcs_system_state now = pcs_system_now(system);
    CHECK(now.mode == 1);
    COMPARE("cam: energy after the cusp [J]", now.energy.kinetic + now.energy.potential,
            10 + kinetic * ratio * ratio, 0.02);
    pcs_system_close(&system);
}

static void polar_mass(void *user, const double *q, double *matrix) {
    (void)user;
    matrix[0] = 1;
    matrix[3] = q[0] * q[0];
}

static void polar_force(void *user, double t, const double *q, const double *v, double *force) {
    (void)user, (void)t;
    force[0] = q[0] * v[1] * v[1];
    force[1] = -2 * q[0] * v[0] * v[1];
}

static void a_free_mass_in_polar_coordinates_goes_straight(void) {
    for (size_t method = 0; method < METHOD_COUNT; method++) {
        example free = {pcs_system_defaults(), .q = {1, 0}, .v = {0, 1}};
        free.definition.coordinates = 2;
        free.definition.mass = polar_mass;
        free.definition.force = polar_force;
        free.definition.method = pcs_method_names[method];
        pcs_system *system = run_for(free, 1000);
        CHECK_NEAR(pcs_system_now(system).q[0], sqrt(2), 1e-6);
        CHECK_NEAR(pcs_system_now(system).q[1], PCS_PI / 4, 1e-6);
        pcs_system_close(&system);
    }
}

static void a_wrong_definition_is_named(void) {
    const char *causes[] = {"`switching` is 2", "`mode` is missing", "\"euler\"",
                            "not positive definite"};
    for (size_t i = 0; i < 4; i++) {
        example cam = cam_and_follower();
        cam.definition.switching += i == 0;
        cam.definition.mode = i == 1 ? NULL : cam.definition.mode;
        cam.definition.method = i == 2 ? "euler" : "nsga";
        cam.definition.mass = i == 3 ? polar_mass : cam.definition.mass;
        cam.q[0] = 0;
        pcs_system *system = NULL;
        pcs_error error = {0};
        CHECK(pcs_system_open(&cam.definition, cam.q, cam.v, &system, &error) == PCS_BAD_INPUT);
        CHECK_CONTAINS(error.message, causes[i]);
    }
}

TEST_MAIN(TEST(the_kink), TEST(a_bead_swings_through_kinks_in_space), TEST(the_braiding_machine),
          TEST(the_pothole), TEST(the_cam), TEST(a_free_mass_in_polar_coordinates_goes_straight),
          TEST(a_wrong_definition_is_named))

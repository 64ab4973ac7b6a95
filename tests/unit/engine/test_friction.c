/* Coulomb friction on fixed planes, against closed forms. */
#include "rig.h"

static const char slider[] = "gravity: [0, 0, -9.81]\n"
                             "nodes: [{name: mass, mass: 1}]\n"
                             "planes: [{name: floor, normal: [0, 0, 1], friction: 0.5}]\n";

static vec3 slope_normal(double degrees) {
    return (vec3){-sin(degrees * PCS_PI / 180), 0, cos(degrees * PCS_PI / 180)};
}

static void a_slope_holds_or_lets_slide(void) {
    for (size_t variant = 0; variant < 2 * METHOD_COUNT; variant++) {
        const char *settings =
            "planes.floor.normal=[%.17g,0,%.17g] integrator.method=%s contact.cone=%s";
        const char *method = pcs_method_names[variant / 2],
                   *cone = variant % 2 ? "exact" : "faceted";
        vec3 n = slope_normal(20);
        rig r = rig_open(read_model(slider, settings, n.x, n.z, method, cone));
        rig_run_to(&r, variant < 2 ? 100 : 1);
        vec3 force = rig_contact_force(&r, 0);
        CHECK_BELOW(v3_norm(rig_position(&r, 0)), 1e-12);
        CHECK_NEAR(v3_dot(force, n), 9.2184, 5e-5);
        CHECK_NEAR(v3_norm(v3_cross(force, n)), 3.3552, 5e-5);
        CHECK(r.now->contacts[0].state == PCS_STICK);
        rig_close(&r);

        n = slope_normal(30);
        r = rig_open(read_model(slider, settings, n.x, n.z, method, cone));
        rig_run_to(&r, 1);
        CHECK_NEAR(v3_norm(rig_velocity(&r, 0)), 0.65715, 5e-6);
        CHECK_NEAR(v3_norm(rig_position(&r, 0)), 0.65715 / 2, 5e-6);
        CHECK_NEAR(r.now->energy.unexplained, 0, 1e-9);
        CHECK(r.now->contacts[0].state == PCS_SLIP);
        rig_close(&r);
    }
}

/* Where a mass launched at 6 m/s stops: along its heading, across it, and when. */
static vec3 launch(double heading, const char *cone) {
    vec3 along = {cos(heading), sin(heading), 0};
    rig r = rig_open(read_model(slider, "nodes.mass.velocity=[%.17g,%.17g,0] time.end=2 %s",
                                6 * along.x, 6 * along.y, cone));
    while (v3_norm(rig_velocity(&r, 0)) > 0)
        REQUIRE(rig_step(&r));
    vec3 stop = rig_position(&r, 0);
    CHECK(stop.z == 0);
    CHECK_NEAR(r.now->energy.friction_loss, 18, 1e-9);
    vec3 result = {v3_dot(stop, along), v3_cross(along, stop).z, r.now->t};
    rig_close(&r);
    return result;
}

#define FIXED " planes.floor.tangent=[1,0,0]"

static void a_launched_mass_stops_alike_at_every_heading(void) {
    double worst[3] = {0};
    for (int i = 0; i < 24; i++) {
        vec3 exact = launch(0.27 * i, "contact.cone=exact");
        CHECK_NEAR(exact.x, 3.6697, 5e-5);
        CHECK_NEAR(exact.y, 0, 1e-12);
        CHECK_NEAR(exact.z, 1.2232, 1e-3);
        CHECK_BELOW(v3_norm(v3_sub(launch(0.27 * i, "contact.facets=5"), exact)), 1e-12);
        const char *cones[] = {"contact.facets=5" FIXED, "contact.facets=16" FIXED,
                               "contact.facets=128" FIXED};
        for (size_t k = 0; k < 3; k++) {
            vec3 faceted = launch(0.27 * i, cones[k]);
            worst[k] = pcs_max(worst[k], hypot(faceted.x - exact.x, faceted.y));
        }
    }
    CHECK(worst[1] < worst[0]);
    CHECK_NEAR(log(worst[1] / worst[2]) / log(128 / 16.0), 2, 0.25);
    CHECK_BELOW(worst[2], 0.005);
}

static void a_mass_stops_on_its_way_up_a_slope(void) {
    vec3 n = slope_normal(15);
    for (size_t method = 0; method < METHOD_COUNT; method++) {
        rig r = rig_open(read_model(slider,
                                    "planes.floor.normal=[%.17g,0,%.17g] planes.floor.friction=0.3 "
                                    "nodes.mass.velocity=[%.17g,0,%.17g] integrator.method=%s",
                                    n.x, n.z, 2 * n.z, -2 * n.x, pcs_method_names[method]));
        while (v3_norm(rig_velocity(&r, 0)) > 1e-12)
            REQUIRE(rig_step(&r));
        CHECK_NEAR(r.now->t, 0.3716, 1e-3);
        rig_run_to(&r, 1);
        CHECK_NEAR(v3_norm(rig_position(&r, 0)), 0.37163, 1e-5);
        rig_close(&r);
    }
}

static void a_long_slide_never_hops(void) {
    vec3 n = slope_normal(26.565051177078);
    rig r = rig_open(read_model(slider,
                                "planes.floor.normal=[%.17g,0,%.17g] planes.floor.restitution=0.8 "
                                "nodes.mass.velocity=[%.17g,0,%.17g] time.end=100",
                                n.x, n.z, -n.z, n.x));
    while (rig_step(&r))
        ;
    CHECK(r.now->totals.contact_steps == r.step && r.now->totals.impacts == 0);
    CHECK_BELOW(r.now->totals.max_penetration, 1e-9);
    rig_close(&r);
}

static void a_penalty_plane_has_friction_too(void) {
    rig r = rig_open(
        read_model(slider, "planes.floor.penalty.law=flores planes.floor.penalty.stiffness=1e7 "
                           "planes.floor.restitution=0.5 nodes.mass.velocity=[3,4,0]"));
    rig_run_to(&r, 1.3);
    CHECK_NEAR(hypot(rig_position(&r, 0).x, rig_position(&r, 0).y), 25 / 9.81, 2e-3);
    CHECK_NEAR(rig_position(&r, 0).z, -pow(9.81e-7, 2.0 / 3), 1e-8);
    CHECK_NEAR(r.now->energy.friction_loss, 12.5, 1e-3);
    rig_close(&r);
}

TEST_MAIN(TEST(a_slope_holds_or_lets_slide), TEST(a_launched_mass_stops_alike_at_every_heading),
          TEST(a_mass_stops_on_its_way_up_a_slope), TEST(a_long_slide_never_hops),
          TEST(a_penalty_plane_has_friction_too))

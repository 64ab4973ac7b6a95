/* No impact creates energy, and each has an answer. The energy is recomputed from the motion. */
#include "ways.h"

/* Of a body whose inertia is the same about every axis, without gravity. */
static double kinetic_energy(const pcs_frame *body, double mass, double inertia) {
    vec3 v = v3_load(body->velocity), w = v3_load(body->angular_velocity);
    return 0.5 * (mass * v3_dot(v, v) + inertia * v3_dot(w, w));
}

/* Friction is above the tangent of the half angle, so no impulses in the cones give a rebound. */
static void a_node_jams_in_a_narrow_wedge(void) {
    for (size_t i = 0; i < 2 * (size_t)WAYS; i++) {
        run r = open_way(i / 2,
                         GRAVITY "%stime: {end: 0.025}\n"
                                 "planes: [{normal: [0, 4, 1], friction: 0.7, restitution: 0.6},\n"
                                 "  {normal: [0, -4, 1], friction: 0.7, restitution: 0.6}]",
                         ball(i % 2, 0, 0.0123, (vec3){0, 0, -1}).text);
        double most = 0, deepest = 0;
        while (case_step(&r)) {
            vec3 v = v3_load(r.now->velocity);
            most = pcs_max(most, 0.5 * v3_dot(v, v) + g * r.now->position[2]);
            deepest = pcs_max(deepest, -r.now->position[2]);
        }
        CASE_BELOW(most / (0.5 + g * 0.0123), 1 + 1e-3);
        CASE_BELOW(deepest, i / 2 == MOTION_HOST ? 1.2e-3 : 1e-6); /* there, a step's travel */
        CHECK(r.now->totals.impacts > 0);
        run_close(&r);
    }
}

/* Kane's paradox: the tip's slip reverses. With the tip at (a, -a) from the centre, W is
 * [[1 + c, c], [c, 1 + c]] for c = a^2 / I. The tip sticks, and leaves at e times its approach. */
static double energy_after_newton(double slip, double e) {
    const double c = 0.3 * 0.3 / 0.05;
    double along = -slip, normal = 1 + e; /* the tip's changes of velocity */
    double friction = ((1 + c) * along - c * normal) / (1 + 2 * c);
    double push = ((1 + c) * normal - c * along) / (1 + 2 * c);
    return 0.5 * (slip * slip + 1) + 0.5 * (friction * slip + push * (e - 1));
}

static void newtons_law_is_kept_unless_it_creates_energy(void) {
    for (size_t i = 0; i < 2 * (size_t)WAYS; i++) {
        double e = i % 2 ? 0.95 : 0.3, slip = -0.7, before = 0.5 * (slip * slip + 1);
        run r = open_way(i / 2,
                         "planes: [{restitution: %g, normal: [0, 0, 1], friction: 1}]\n"
                         "bodies: [{name: bar, mass: 1, inertia: [0.05, 0.05, 0.05],"
                         " position: [0, 0, 0.3042], velocity: [%g, 0, -1]}]\n"
                         "nodes: [{body: bar, offset: [0.3, 0, -0.3]}]\ntime: {end: 0.02}",
                         e, slip);
        finish(&r);
        double after = kinetic_energy(r.now->bodies, 1, 0.05),
               newton = energy_after_newton(slip, e);
        CHECK((newton > 1.02 * before) == i % 2);
        CASE_NEAR((double)r.now->totals.passive_impacts, (double)(i % 2), 0);
        if (i % 2) {
            CASE_BELOW(after / before, 1 + 1e-6);
            CASE_BELOW(energy_after_newton(slip, 0.3), after);
        } else {
            CASE_NEAR(after / newton, 1, 2e-3);
        }
        run_close(&r);
    }
}

static void a_box_rattles_in_a_rough_corner(void) {
    for (size_t way = 0; way < WAYS; way++) {
        run r = open_way(
            way, GRAVITY
            "bodies: [{name: box, mass: 2, inertia: [0.01, 0.01, 0.01], position: "
            "[0.07, 0, 0.12],\n  velocity: [-0.6, 0.3, -0.5], angular_velocity: [1, 2, 0]}]\n"
            "nodes: [{body: box, offset: [-0.06, -0.08, -0.07]},\n"
            "  {body: box, offset: [-0.06, 0.08, -0.07]}, {body: box, offset: [0.06, "
            "0.08, -0.07]},\n  {body: box, offset: [0.06, -0.08, -0.07]},\n"
            "  {body: box, offset: [-0.06, 0.08, 0.07]}, {body: box, offset: [-0.06, "
            "-0.08, 0.07]}]\n"
            "planes: [{normal: [-0.28, 0, 0.96], friction: 0.8, restitution: 0.85},\n"
            "  {normal: [1, 0, 0], friction: 1.3, restitution: 0.4}]\ntime: {end: 0.5}");
        double first = kinetic_energy(r.now->bodies, 2, 0.01) + 2 * g * 0.12, most = 0, deepest = 0;
        while (case_step(&r)) {
            most = pcs_max(most, kinetic_energy(r.now->bodies, 2, 0.01) +
                                     2 * g * r.now->bodies->position[2]);
            for (const double *x = r.now->position; x < r.now->position + 18; x += 3)
                deepest = pcs_max(deepest, pcs_max(-x[0], 0.28 * x[0] - 0.96 * x[2]));
        }
        CASE_BELOW(most / first, 1 + 1e-3);
        CASE_BELOW(deepest, way == MOTION_HOST ? 1e-3 : 1e-4);
        CHECK(r.now->totals.impacts > 3);
        run_close(&r);
    }
}

/* One to three points of a body reach their own planes at about the same time. */
static pcs_model *random_impact(uint64_t seed, size_t method, double inertia) {
    vec3 velocity = random_vector(&seed, 2), spin = random_vector(&seed, 3);
    scene s = {0};
    scene_add(&s, SETTINGS, "time: {end: 0.008}\nintegrator: {method: %s}\ncontact: {cone: %s}",
              pcs_method_names[method], random_index(&seed, 2) ? "exact" : "faceted");
    scene_add(&s, BODIES,
              "name: b, mass: 1, inertia: [%.17g, %.17g, %.17g], velocity: " VEC
              ", angular_velocity: " VEC,
              inertia, inertia, inertia, XYZ(velocity), XYZ(spin));
    for (size_t i = 1 + random_index(&seed, 3); i > 0; i--) {
        vec3 point = random_vector(&seed, 0.4), normal = random_vector(&seed, 1);
        vec3 motion = v3_add(velocity, v3_cross(spin, point));
        normal = v3_scale(v3_dot(normal, motion) > 0 ? -1 : 1, normal);
        vec3 met = v3_step(point, 1e-3 * (double)random_index(&seed, 3) / 1.7, motion);
        double friction = test_random(&seed, 0, 1.5), e = pcs_min(1, test_random(&seed, 0, 1.3));
        scene_add(&s, NODES, "name: n%zu, body: b, offset: " VEC, i, XYZ(point));
        scene_add(&s, PLANES,
                  "nodes: [n%zu], point: " VEC ", normal: " VEC ", friction: %g, restitution: %g",
                  i, XYZ(met), XYZ(normal), friction, e);
    }
    return scene_finish(&s);
}

static void no_random_impact_creates_energy(void) {
    uint64_t seed = 1, lowered = 0, struck = 0, count = 400;
    for (uint64_t i = 0; i < count; i++) {
        double inertia = pow(10, test_random(&seed, -2, -0.5)), gain = 0;
        in_case("scene %d, %s", (int)i, pcs_method_names[i % METHOD_COUNT]);
        run r = run_open(random_impact(seed + i, i % METHOD_COUNT, inertia), NULL);
        double first = kinetic_energy(r.now->bodies, 1, inertia), last = first;
        while (case_step(&r)) {
            double energy = kinetic_energy(r.now->bodies, 1, inertia);
            gain = pcs_max(gain, energy - last);
            last = energy;
        }
        CASE_BELOW(gain / first, 1e-6);
        struck += r.now->totals.impacts > 0;
        lowered += r.now->totals.passive_impacts > 0;
        run_close(&r);
    }
    CHECK(struck > 0.95 * (double)count && lowered > 0.03 * (double)count);
}

TEST_MAIN(TEST(a_node_jams_in_a_narrow_wedge), TEST(newtons_law_is_kept_unless_it_creates_energy),
          TEST(a_box_rattles_in_a_rough_corner), TEST(no_random_impact_creates_energy))

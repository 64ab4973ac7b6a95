/* Closed loops and singular poses, under every scheme and with the bundled host. */
#include "base/frame.h"
#include "base/rotation.h"
#include "scene.h"

/* The five schemes in one piece, and then the host in each coupling. */
enum { FORCE_HOST = METHOD_COUNT, MOTION_HOST, WAYS };

static const double g = 9.81;

static const char *way_name(size_t way) {
    return way < METHOD_COUNT ? pcs_method_names[way] : way == FORCE_HOST ? "force" : "motion";
}

static const char *side_of(size_t way) {
    return way < METHOD_COUNT ? "server" : "host";
}

static run start(scene *s, size_t way, double h, double end) {
    scene_add(s, SETTINGS, "time: {step: %.17g, end: %.17g}", h, end);
    scene_add(s, SETTINGS, way < METHOD_COUNT ? "integrator: {method: %s}" : "host: {coupling: %s}",
              way_name(way));
    if (way >= METHOD_COUNT)
        scene_add(s, NODES, "mass: 1, position: [0, 0, 100]");
    return run_open(scene_finish(s), way < METHOD_COUNT ? NULL : &embedded);
}

/* Cranks of unit length hang from pivots on x, and carry a bar. They turn from -z towards x. */
typedef struct parallelogram {
    const char *name;
    size_t cranks;
    double angle, speed;
    double heavier; /* each crank's mass over that of the one before */
    double torque;
    bool driven;
    vec3 tilt; /* of the whole, gravity included */
} parallelogram;

static void add_crank(scene *s, const parallelogram *p, const double *turn, size_t i, size_t way) {
    double mass = pow(p->heavier, (double)i);
    vec3 axis = m3_times(turn, (vec3){0, -1, 0}), spin = v3_scale(p->speed, axis);
    vec3 arm = m3_times(turn, (vec3){sin(p->angle), 0, -cos(p->angle)});
    vec3 pivot = m3_times(turn, (vec3){1.5 * (double)i, 0, 0}), pin = v3_add(pivot, arm);
    vec3 centre = v3_step(pivot, 0.5, arm), velocity = v3_scale(0.5, v3_cross(spin, arm));
    char drive[64] = "";
    if (p->driven && i == 0)
        snprintf(drive, sizeof drive, ", drive: {speed: %.17g}", p->speed);
    scene_add(s, BODIES,
              "name: c%zu, side: %s, mass: %g, inertia: [%g, %g, %g], position: " VEC
              ", velocity: " VEC ", angular_velocity: " VEC,
              i, side_of(way), mass, mass / 8, mass / 8, mass / 8, XYZ(centre), XYZ(velocity),
              XYZ(spin));
    scene_add(s, JOINTS, "type: revolute, between: [ground, c%zu], point: " VEC ", axis: " VEC "%s",
              i, XYZ(pivot), XYZ(axis), drive);
    scene_add(s, JOINTS, "type: revolute, between: [c%zu, bar], point: " VEC ", axis: " VEC, i,
              XYZ(pin), XYZ(axis));
}

/* The bar only translates, so the whole is a pendulum: I a'' = torque - weight sin a. */
static double pendulum_angle(const parallelogram *p, double t) {
    double cranks = 0, a = p->angle, w = p->speed, h = t / 4000;
    for (size_t i = 0; i < p->cranks; i++)
        cranks += pow(p->heavier, (double)i);
    double inertia = 2 + 0.375 * cranks, weight = g * (2 + 0.5 * cranks);
    for (size_t i = 0; i < 4000; i++) {
        a += 0.5 * h * w;
        w += p->driven ? 0 : h * (p->torque - weight * sin(a)) / inertia;
        a += 0.5 * h * w;
    }
    return a;
}

static void check_parallelogram(const parallelogram *p, size_t way, double h, double end) {
    in_case("%s, %s, h = %g", p->name, way_name(way), h);
    double turn[9];
    pcs_rotation_exp(p->tilt, turn);
    vec3 arm = m3_times(turn, (vec3){sin(p->angle), 0, -cos(p->angle)});
    vec3 axis = m3_times(turn, (vec3){0, -1, 0}), gravity = m3_times(turn, (vec3){0, 0, -g});
    vec3 centre = v3_add(arm, m3_times(turn, (vec3){0.6, 0, 0}));
    vec3 velocity = v3_scale(p->speed, v3_cross(axis, arm)), moment = v3_scale(p->torque, axis);
    scene s = {0};
    scene_add(&s, SETTINGS, "gravity: " VEC, XYZ(gravity));
    scene_add(&s, BODIES,
              "name: bar, side: %s, mass: 2, inertia: [0.3, 0.4, 0.5], position: " VEC
              ", velocity: " VEC,
              side_of(way), XYZ(centre), XYZ(velocity));
    for (size_t i = 0; i < p->cranks; i++)
        add_crank(&s, p, turn, i, way);
    scene_add(&s, LOADS, "body: c0, moment: " VEC, XYZ(moment));
    run r = start(&s, way, h, end);
    double lean = 0, drift = 0, energy = 0;
    while (case_step(&r)) {
        lean = pcs_max(
            lean, v3_norm(pcs_rotation_between(pcs_ground.rotation, r.now->bodies[0].rotation)));
        drift = pcs_max(drift, fabs(r.now->energy.unexplained));
        energy = pcs_max(energy, r.now->energy.kinetic + 2 * g); /* with the bar raised */
    }
    /* Second order: the error goes with the square of the turn in a step. */
    double error = pow(10 * h, 2);
    CASE_BELOW(lean, error);
    CASE_BELOW(drift / energy, 3 * error);
    CASE_NEAR(r.now->joints[0] + p->angle, pendulum_angle(p, r.now->t), 10 * error);
    run_close(&r);
}

static const parallelogram parallelograms[] = {
    {"plain", 2, 0, 9, .heavier = 1},
    {"unequal cranks", 2, 0.3, 9, .heavier = 30},
    {"driven", 2, 0.1, 9, 1, .driven = true},
    {"under a torque", 2, 0, 7, 1, .torque = 8},
    {"tilted", 2, 0.2, -9, 2, .tilt = {0.4, -0.7, 1.1}},
    {"three cranks", 3, 0, 9, .heavier = 2},
    {"from the flat pose", 2, PCS_PI / 2, 8, .heavier = 1},
    {"driven from the flat pose", 2, PCS_PI / 2, 8, 3, .driven = true},
};

static void a_parallelogram_turns_through_its_flat_poses(void) {
    for (size_t i = 0; i < sizeof parallelograms / sizeof *parallelograms; i++)
        for (size_t way = 0; way < WAYS; way++)
            check_parallelogram(&parallelograms[i], way, 2e-3, 0.8);
}

static void it_does_so_at_any_step(void) {
    uint64_t seed = 1;
    for (size_t i = 0; i < 24 * (size_t)WAYS; i++) {
        parallelogram p = parallelograms[i / WAYS % 6];
        double h = 1e-4 * pow(100, test_random(&seed, 0, 1));
        p.angle = PCS_PI / 2 - p.speed * h * test_random(&seed, 20, 30);
        check_parallelogram(&p, i % WAYS, h, 80 * h);
    }
}

/* A drive with round figures ends a step on the flat pose, where two paths cross. */
static void a_step_may_end_on_the_flat_pose(void) {
    static const double misses[] = {0, 1e-5, 1e-4, 1e-3, 3e-3, 0.01, 0.03, 0.05, 0.1, 0.2, 0.3};
    for (size_t i = 0; i < 16 * sizeof misses / sizeof *misses; i++) {
        char name[64];
        double h = i & 1 ? 4e-3 : 1e-3, miss = (i & 2 ? -1 : 1) * misses[i / 16];
        parallelogram flat = {
            name, 2, PCS_PI / 2, i & 4 ? 8 : 1, 3, .driven = i & 8, .tilt = {0.4, -0.7, 1.1}};
        snprintf(name, sizeof name, "%s at %g rad/s, off by %g of a step",
                 flat.driven ? "driven" : "free", flat.speed, miss);
        parallelogram p = flat;
        double t = -h * (6 + miss);
        p.angle = pendulum_angle(&flat, t);
        p.speed = (pendulum_angle(&flat, t + 1e-5) - pendulum_angle(&flat, t - 1e-5)) / 2e-5;
        for (size_t way = 0; way < WAYS; way++)
            check_parallelogram(&p, way, h, 14 * h);
    }
}

/* The crank has unit length. A rod as long as it folds onto it, which is a singular pose too. */
static void a_slider_crank_passes_its_dead_points(void) {
    for (size_t i = 0; i < 2 * (size_t)WAYS; i++) {
        size_t way = i % WAYS;
        double rod = i < WAYS ? 2.5 : 1, w = 6, h = 2e-3;
        in_case("a rod of %g, %s", rod, way_name(way));
        scene s = {0};
        const char *body = "name: %s, side: %s, mass: 1, inertia: [%g, %g, %g], position: [%g, 0, "
                           "0], velocity: [0, %.17g, 0], angular_velocity: [0, 0, %.17g]";
        scene_add(&s, BODIES, body, "slider", side_of(way), .1, .1, .1, 1 + rod, 0., 0.);
        scene_add(&s, BODIES, body, "crank", side_of(way), 3., 3., 3., 0., 0., w);
        scene_add(&s, BODIES, body, "rod", side_of(way), .2, .2, .2, 1 + rod / 2, w / 2, -w / rod);
        const char *hinge = "type: revolute, between: [%s], point: [%g, 0, 0], axis: [0, 0, 1]";
        scene_add(&s, JOINTS, hinge, "ground, crank", 0.);
        scene_add(&s, JOINTS, hinge, "crank, rod", 1.);
        scene_add(&s, JOINTS, hinge, "rod, slider", 1 + rod);
        scene_add(&s, JOINTS, "type: prismatic, between: [ground, slider], axis: [1, 0, 0]");
        run r = start(&s, way, h, 1.5);
        double energy = r.now->energy.kinetic, off = 0, drift = 0;
        while (case_step(&r)) {
            double a = r.now->joints[0];
            double x = cos(a) + (rod == 1 ? cos(a) : sqrt(rod * rod - sin(a) * sin(a)));
            off = pcs_max(off, fabs(r.now->bodies[0].position[0] - x));
            drift = pcs_max(drift, fabs(r.now->energy.kinetic / energy - 1));
        }
        CHECK(r.now->joints[0] > 2 * PCS_PI);
        CASE_BELOW(off, pow(w * h, 2));
        CASE_BELOW(drift, 5 * pow(w * h, 2));
        run_close(&r);
    }
}

/* Bennett's linkage moves only because its lengths fit, so three of its equations are redundant on
 * its path and nowhere else. Its hinges are at the corners of a tetrahedron with equal opposite
 * edges, each square to its two links. With the axes through one point it is a spherical four-bar.
 */
static void spatial_four_bars_keep_their_one_freedom(void) {
    static const vec3 corners[4] = {{.5, .3, .2}, {.5, -.3, -.2}, {-.5, -.3, .2}, {-.5, .3, -.2}};
    static const vec3 rays[4] = {{0, 0, 1}, {0.3, 0.1, 1}, {0.6, 1, 1}, {-0.5, 1, 1}};
    const char *names[] = {"ground", "a", "b", "c", "ground"};
    for (size_t i = 0; i < 2 * (size_t)WAYS; i++) {
        size_t way = i % WAYS;
        const vec3 *points = i < WAYS ? corners : rays;
        in_case("%s, %s", i < WAYS ? "Bennett" : "spherical", way_name(way));
        scene s = {0};
        for (size_t k = 0; k < 4; k++) {
            vec3 at = points[k], next = points[(k + 1) % 4],
                 centre = v3_scale(0.5, v3_add(at, next));
            vec3 axis = i < WAYS ? v3_cross(v3_sub(next, at), v3_sub(points[(k + 3) % 4], at)) : at;
            scene_add(&s, JOINTS, "type: revolute, between: [%s, %s], point: " VEC ", axis: " VEC,
                      names[k], names[k + 1], XYZ(at), XYZ(axis));
            vec3 spin = v3_scale(k == 0 ? 8 : 0, v3_unit(axis));
            if (k < 3)
                scene_add(&s, BODIES,
                          "name: %s, side: %s, mass: 1, inertia: [%d, %d, %d], position: " VEC
                          ", angular_velocity: " VEC,
                          names[k + 1], side_of(way), k ? 1 : 9, k ? 1 : 9, k ? 1 : 9, XYZ(centre),
                          XYZ(spin));
        }
        run r = start(&s, way, 2e-3, 1.5);
        double energy = r.now->energy.kinetic, drift = 0;
        while (case_step(&r))
            drift = pcs_max(drift, fabs(r.now->energy.kinetic / energy - 1));
        CASE_BELOW(2 * PCS_PI, fabs(r.now->joints[0]));
        CASE_BELOW(drift, 2e-3);
        CASE_BELOW(r.now->totals.max_joint_error, 1e-3);
        run_close(&r);
    }
}

static void a_door_on_two_hinges_swings_as_on_one(void) {
    for (size_t way = 0; way < WAYS; way++) {
        double angles[3];
        for (size_t hinges = 0; hinges < 3; hinges++) {
            in_case("%s, variant %zu", way_name(way), hinges);
            scene s = {0};
            scene_add(&s, SETTINGS, "gravity: [0, 0, -9.81]");
            scene_add(&s, BODIES,
                      "name: door, side: %s, mass: 20, inertia: [7, 8, 1.5], position: [0.4, 0, 1]",
                      side_of(way));
            const char *hinge = "type: revolute, axis: [0, 0.3, 1]";
            for (size_t k = 0; k < (hinges > 0 ? 2 : 1); k++)
                scene_add(&s, JOINTS, "%s, between: [ground, door], point: [0, %g, %g]",
                          hinges == 2 ? "type: spherical" : hinge, 0.6 * (double)k, 2. * (double)k);
            run r = start(&s, way, 2e-3, 1);
            while (case_step(&r))
                ;
            angles[hinges] = atan2(r.now->bodies[0].rotation[3], r.now->bodies[0].rotation[0]);
            CHECK(fabs(angles[hinges]) > 1);
            CASE_NEAR(angles[hinges], angles[0], 1e-4);
            run_close(&r);
        }
    }
}

/* A parallelogram lands on a corner, and comes to rest on a side. Unless a spring holds it up, it
 * folds flat: a singular pose, on redundant contacts. */
static void check_landing(size_t way, uint64_t seed, bool sprung) {
    in_case("%s, seed %d", way_name(way), (int)seed);
    vec3 corners[4] = {{0, 0, 0.02}, {0.2, 0, 0.17}, {0, 0, 0}, {-0.15, 0, 0.22}};
    for (size_t k = 1; seed > 0 && k < 4; k += 2)
        corners[k].z += test_random(&seed, -0.1, 0.1);
    corners[2] = v3_sub(v3_add(corners[1], corners[3]), corners[0]);
    scene s = {0};
    scene_add(&s, SETTINGS, "gravity: [0, 0, -9.81]");
    scene_add(&s, PLANES, "normal: [0, 0, 1], friction: 0.3, nodes: [n0, n1, n2, n3]");
    for (size_t k = 0; k < 4; k++) {
        vec3 centre = v3_scale(0.5, v3_add(corners[k], corners[(k + 1) % 4]));
        scene_add(&s, BODIES,
                  "name: b%zu, side: %s, mass: 1, inertia: [0.005, 0.005, 0.005], position: " VEC,
                  k, way == MOTION_HOST ? "host" : "server", XYZ(centre));
        scene_add(&s, NODES, "name: n%zu, body: b%zu, position: " VEC, k, k, XYZ(corners[k]));
        scene_add(&s, JOINTS, "type: revolute, between: [b%zu, b%zu], axis: [0, 1, 0], point: " VEC,
                  (k + 3) % 4, k, XYZ(corners[k]));
    }
    if (sprung)
        scene_add(&s, SPRINGS, "between: [b0, b1], stiffness: 2.0e+4, damping: 1000");
    run r = start(&s, way, 1e-3, sprung ? 1.5 : 0.6);
    double gain = 0, least = INFINITY;
    while (case_step(&r)) {
        double energy = r.now->energy.kinetic + r.now->energy.potential;
        least = pcs_min(least, energy);
        gain = pcs_max(gain, energy - least);
    }
    size_t down = 0;
    for (size_t k = 0; k < 4; k++) {
        down += fabs(r.now->bodies[k].position[2]) < 4e-3; /* a step at 4 m/s */
        CASE_BELOW(v3_norm(v3_load(r.now->bodies[k].velocity)), 1e-4);
    }
    CASE_NEAR((double)down, sprung ? 1 : 4, 0);
    CASE_BELOW(gain, 0.1);
    CASE_BELOW(r.now->totals.max_joint_error, 1e-4);
    run_close(&r);
}

static void a_linkage_folds_flat_on_a_floor(void) {
    const uint64_t seeds[] = {0, 11, 79};
    for (size_t i = 0; i < 3; i++)
        for (size_t way = 0; way <= FORCE_HOST; way++)
            check_landing(way, seeds[i], false);
}

static void a_sprung_linkage_lands_on_a_floor(void) {
    for (size_t way = 0; way < WAYS; way++)
        check_landing(way, 0, true);
}

TEST_MAIN(TEST(a_parallelogram_turns_through_its_flat_poses), TEST(it_does_so_at_any_step),
          TEST(a_step_may_end_on_the_flat_pose), TEST(a_slider_crank_passes_its_dead_points),
          TEST(spatial_four_bars_keep_their_one_freedom),
          TEST(a_door_on_two_hinges_swings_as_on_one), TEST(a_linkage_folds_flat_on_a_floor),
          TEST(a_sprung_linkage_lands_on_a_floor))

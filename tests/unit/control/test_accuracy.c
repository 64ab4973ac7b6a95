/* With the default settings, what is too quick for time.step gets shorter steps. */
#include "ways.h"

/* A triangle of 0.3 ms and 4 kN, anywhere within a step or across two. */
static void a_short_pulse_gives_its_impulse(void) {
    for (size_t i = 0; i < 4 * METHOD_COUNT; i++) {
        double start = 0.005 + 0.29e-3 * (double)(i % 4);
        run r = open_way(i / 4,
                         "loads: [{node: nail, force: [0, 4000, 0],"
                         " scale: {table: [[%.9f, 0], [%.9f, 1], [%.9f, 0]]}}]\n"
                         "nodes: [{name: nail, mass: 2}]\ntime: {end: 0.02}",
                         start, start + 1e-4, start + 3e-4);
        finish(&r);
        CASE_NEAR(r.now->velocity[1] / (0.5 * 4000 * 3e-4 / 2), 1, 0.01);
        run_close(&r);
    }
}

/* The foot stops, and the spring turns the head round within a step. The pair leaves with the
 * head's momentum, and only the foot's energy is lost in the impact. */
static void a_stiff_spring_throws_its_mass_back(void) {
    for (size_t way = 0; way < METHOD_COUNT; way++) {
        run r =
            open_way(way, "nodes: [{name: foot, mass: 3, position: [0, 0, 0.0047],"
                          " velocity: [0, 0, -2]},\n"
                          "  {name: head, mass: 1, position: [0, 0, 0.5], velocity: [0, 0, -2]}]\n"
                          "springs: [{between: [foot, head], stiffness: 3.0e+7}]\n"
                          "planes: [{normal: [0, 0, 1]}]\ntime: {end: 0.02}");
        finish(&r);
        CASE_NEAR((3 * r.now->velocity[2] + r.now->velocity[5]) / 2, 1, 0.01);
        CASE_NEAR(r.now->energy.impact_loss / 6, 1, 0.01);
        run_close(&r);
    }
}

/* Under Hunt and Crossley's law, e solves chi (1 + e) = log((1 + chi) / (1 - chi e)). */
static double true_restitution(double nominal) {
    double chi = 1.5 * (1 - nominal), e = nominal;
    for (int i = 0; i < 1000; i++)
        e = (1 - (1 + chi) * exp(-chi * (1 + e))) / chi;
    return e;
}

/* The contact lasts about a step. The anvil, far off, has a million times the ball's energy. */
static void a_heavy_part_does_not_spoil_a_penalty_impact(void) {
    for (size_t i = 0; i < 3 * METHOD_COUNT; i++) {
        run r = open_way(i / 3,
                         "nodes: [{position: [0, 0, %g], mass: 0.5, velocity: [0, 0, -1]},\n"
                         "  {mass: 5000, position: [9, 0, 1], velocity: [10, 0, 0]}]\n"
                         "planes: [{normal: [0, 0, 1], restitution: 0.8,"
                         " penalty: {law: hunt-crossley, stiffness: 4.0e+8}}]\ntime: {end: 0.01}",
                         3.1e-3 + 0.3e-3 * (double)(i % 3));
        finish(&r);
        CASE_NEAR(r.now->velocity[2] / true_restitution(0.8), 1, 0.01);
        run_close(&r);
    }
}

/* While it slides, friction's impulse is mu times the floor's, whether it bounces or not. */
static void a_throw_onto_a_rough_penalty_floor_slides_to_rest(void) {
    for (size_t i = 0; i < 2 * METHOD_COUNT; i++) {
        double stiffness = i % 2 ? 2e5 : 5e6, friction = 0.5;
        run r = open_way(i / 2,
                         GRAVITY "planes: [{penalty: {stiffness: %g, law: hunt-crossley},"
                                 " normal: [0, 0, 1], restitution: 0.3, friction: 0.5}]\n"
                                 "%stime: {end: 0.9}",
                         stiffness, ball(false, 0.05, 0.06, (vec3){3, 0, -1}).text);
        while (case_step(&r))
            if (r.now->step == 300)
                CASE_NEAR(r.now->velocity[0], 3 - friction * (g * 0.3 + r.now->velocity[2] + 1),
                          3e-3);
        CASE_NEAR(r.now->velocity[0], 0, 1e-6);
        CASE_NEAR((0.05 - r.now->position[2]) / pow(g / stiffness, 2.0 / 3), 1, 0.02);
        run_close(&r);
    }
}

static void a_joint_counts_the_turns_of_a_quick_shaft(void) {
    for (size_t i = 0; i < 2 * METHOD_COUNT; i++) {
        double spin = i % 2 ? 250 : -700;
        run r = open_way(i / 2,
                         "bodies: [{angular_velocity: [%g, 0, 0], name: fan, mass: 3,"
                         " inertia: [0.2, 0.15, 0.15]}]\ntime: {step: 0.02, end: 0.2}\n"
                         "joints: [{type: revolute, between: [ground, fan], axis: [1, 0, 0]}]",
                         spin);
        finish(&r);
        CASE_NEAR(r.now->joints[0], 0.2 * spin, 1e-6);
        run_close(&r);
    }
}

/* Its period is 2e-8 s, and the shortest step 1.5e-8 s. It rests until the foot lands. */
static void a_spring_beyond_the_shortest_step_stops_the_run(void) {
    for (size_t way = 0; way < METHOD_COUNT; way++) {
        run r = open_way(way, "nodes: [{name: foot, mass: 1000, position: [0, 0, 0.0105],"
                              " velocity: [0, 0, -1]},\n"
                              "  {name: head, mass: 1, position: [0, 0, 0.0115],"
                              " velocity: [0, 0, -1]}]\n"
                              "springs: [{between: [foot, head], stiffness: 1.0e+17}]\n"
                              "planes: [{normal: [0, 0, 1]}]");
        pcs_error error = {0};
        for (int i = 0; i < 20 && pcs_simulation_step(r.simulation, &error) == PCS_OK; i++)
            ;
        CHECK(error.status == PCS_NOT_CONVERGED);
        CHECK_CONTAINS(error.message, "t = 0.0105");
        CHECK_CONTAINS(error.message, "\"head\"");
        CHECK_CONTAINS(error.message, "stiff spring");
        r.now = pcs_simulation_snapshot(r.simulation);
        CASE_NEAR(r.now->position[2], 0.0005, 1e-9);
        run_close(&r);
    }
}

TEST_MAIN(TEST(a_short_pulse_gives_its_impulse), TEST(a_stiff_spring_throws_its_mass_back),
          TEST(a_heavy_part_does_not_spoil_a_penalty_impact),
          TEST(a_throw_onto_a_rough_penalty_floor_slides_to_rest),
          TEST(a_joint_counts_the_turns_of_a_quick_shaft),
          TEST(a_spring_beyond_the_shortest_step_stops_the_run))

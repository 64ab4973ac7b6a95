/* The closed forms, the vector lanes and the threads against the general path. */
#include "results/text.h"
#include "rig.h"
#include "support/allocations.h"

enum { NODES = 14 }; /* one alone, four that meet the wall too, twice four more, and one over */

/* A load, even of zero, takes a node off the fast paths. The wall is smooth and askew to the
 * facets, so that a corner has only one solution. */
static void write_scene(pcs_text *text, uint64_t seed, bool loaded) {
    const char *tangent = seed % 3 ? ", tangent: [1, 0, 0]" : "";
    pcs_text_format(text, "gravity: [0.3, 0, -9.81]\nintegrator: {theta: %g, gamma: %g}\n",
                    test_random(&seed, 0.5, 1), test_random(&seed, 0, 1));
    pcs_text_format(text, "planes:\n  - {normal: [%g, 0.1, 1], friction: %g, restitution: %g,",
                    test_random(&seed, -0.3, 0.3), pcs_max(0, test_random(&seed, -0.2, 0.8)),
                    pcs_max(0, test_random(&seed, -0.3, 0.6)));
    pcs_text_format(text, " tangential_restitution: %g%s}\n",
                    pcs_max(0, test_random(&seed, -1, 0.5)), tangent);
    pcs_text_add(
        text, "  - {point: [0.1, 0, 0], normal: [-1, 0.23, 0], nodes: [n1, n2, n3, n4]}\nnodes:\n");
    for (size_t i = 0; i < NODES; i++)
        pcs_text_format(
            text, "  - {name: n%zu, mass: %g, position: [0, 0, %g], velocity: [%g, %g, -0.3]}\n", i,
            pow(10, test_random(&seed, -1, 1)), test_random(&seed, 0, 0.01),
            test_random(&seed, -1, 2), test_random(&seed, -1, 1));
    if (loaded)
        pcs_text_format(text, "loads: [{repeat: %d, node: 'n{i}', force: [0, 0, 0]}]\n", NODES);
}

static rig open_scene(uint64_t seed, bool loaded, const char *solver, bool adapt) {
    static const char *const cones[] = {"cone=exact", "facets=16", "facets=7", "facets=40"};
    pcs_text text = {0};
    write_scene(&text, seed, loaded);
    rig r = rig_serve(
        read_model(pcs_text_string(&text),
                   "contact.%s contact.solver=%s integrator.substeps=%d integrator.adapt=%s",
                   cones[seed % 4], solver, seed % 5 ? 1 : 2, adapt ? "true" : "false"),
        NULL);
    pcs_text_free(&text);
    return r;
}

static void check_same_contacts(const pcs_snapshot *found, const pcs_snapshot *expected) {
    REQUIRE(found->contact_count == expected->contact_count);
    for (size_t i = 0; i < found->contact_count; i++) {
        const pcs_contact *a = &found->contacts[i], *b = &expected->contacts[i];
        CHECK(a->pair.node == b->pair.node && a->pair.other == b->pair.other);
        CHECK(a->state == b->state);
        CHECK_NEAR(a->gap, b->gap, 1e-9);
        CHECK_NEAR(a->normal_impulse, b->normal_impulse, 1e-9);
        CHECK_BELOW(v3_norm(v3_sub(v3_load(a->impulse), v3_load(b->impulse))), 1e-9);
    }
}

/* Under step control the nodes of a mechanism share their steps, so it differs from the rest. */
static void compare_paths(bool adapt) {
    size_t count = adapt ? 3 : 4;
    for (uint64_t scene = 0; scene < 16; scene++) {
        /* In lanes; one by one; through a solver; and as a mechanism. */
        rig paths[] = {
            open_scene(scene, false, "auto", adapt), open_scene(scene, false, "auto", adapt),
            open_scene(scene, false, "newton", adapt), open_scene(scene, true, "auto", adapt)};
        uint64_t seed = scene;
        for (int step = 0; step < 200; step++) {
            double force[3 * NODES];
            for (size_t i = 0; i < sizeof force / sizeof *force; i++)
                force[i] = test_random(&seed, -0.5, 0.5);
            for (size_t i = 0; i < count; i++)
                rig_send(&paths[i], (pcs_request){.force = force, .tangent = i == 1});
        }
        for (size_t i = 1; i < count; i++) {
            for (size_t node = 0; node < NODES; node++)
                CHECK_BELOW(
                    v3_norm(v3_sub(rig_position(&paths[i], node), rig_position(paths, node))),
                    1e-9);
            check_same_contacts(paths[i].now, paths[0].now);
            CHECK_NEAR(paths[i].now->energy.friction_loss, paths[0].now->energy.friction_loss,
                       1e-7);
            CHECK_NEAR(paths[i].now->energy.impact_loss, paths[0].now->energy.impact_loss, 1e-7);
            CHECK_NEAR(paths[i].now->energy.interface_work, paths[0].now->energy.interface_work,
                       1e-7);
            CHECK_NEAR(paths[i].now->totals.max_penetration, paths[0].now->totals.max_penetration,
                       1e-9);
        }
        CHECK(paths[2].now->totals.solver_iterations > paths[0].now->totals.solver_iterations);
        for (size_t i = 0; i < 4; i++)
            rig_close(&paths[i]);
    }
}

static void every_path_gives_the_same_motion(void) {
    compare_paths(false);
}

static void free_nodes_do_so_under_step_control(void) {
    compare_paths(true);
}

static void threads_change_no_bit(void) {
    static const char text[] =
        "gravity: [0, 0, -9.81]\n"
        "nodes: [{repeat: 3500, mass: 1, position: [0, 0, 0], shift: [1.0e-5, 0, 1.0e-6],\n"
        "         velocity: [-1, 0.3, 0]}]\n"
        "planes: [{normal: [0, 0, 1], friction: 0.3}, {normal: [1, 0, 0], friction: 0.2}]\n";
    rig one = rig_serve(read_model(text, "time.end=0.04"), NULL);
    rig three = rig_serve(read_model(text, "time.end=0.04 integrator.threads=3"), NULL);
    while (rig_step(&one) && rig_step(&three))
        ;
    size_t different = 0;
    for (size_t i = 0; i < 3 * one.now->node_count; i++)
        different += one.now->position[i] != three.now->position[i];
    CHECK(different == 0 && one.now->totals.impacts > 3500);
    CHECK(one.now->energy.friction_loss == three.now->energy.friction_loss);
    CHECK(one.now->energy.unexplained == three.now->energy.unexplained);
    rig_close(&one);
    rig_close(&three);
}

static void a_bad_number_is_found_anywhere_in_a_long_array(void) {
    enum { COUNT = 300 };
    double values[COUNT] = {-1e308, 1e308, 1e308};
    CHECK(pcs_first_not_finite(values, COUNT) == COUNT);
    for (size_t i = COUNT; i-- > 0;) {
        values[i] = (double[]){NAN, INFINITY, -INFINITY}[i % 3];
        CHECK(pcs_first_not_finite(values, COUNT) == i);
        values[i] = 1;
    }
}

/* Workspaces grow to their peak, so each run is taken twice from the same state. */
static void a_step_allocates_nothing(void) {
    const char *models[] = {"thesis/double-impact.yaml", "thesis/oscillator.yaml",
                            "papers/galvez-pendulum-plate.yaml",
                            "papers/bruls-bouncing-pendulum.yaml"};
    for (size_t i = 0; i < 8; i++) {
        rig r = rig_open(read_model(models[i / 2], "time.step=2e-3 time.end=1 integrator.adapt=%s",
                                    i % 2 ? "true" : "false"));
        void *start = NULL;
        size_t size = 0, before = 0;
        CHECK(pcs_engine_save(r.engine, &start, &size, NULL) == PCS_OK);
        for (int pass = 0; pass < 4; pass++) {
            CHECK(pcs_engine_load(r.engine, start, size, NULL) == PCS_OK);
            before = allocations;
            for (r.step = 0; rig_step(&r);)
                ;
        }
        CHECK(r.now->totals.impacts > 0 && before > 0);
        CHECK(allocations == before);
        free(start);
        rig_close(&r);
    }
}

TEST_MAIN(TEST(every_path_gives_the_same_motion), TEST(free_nodes_do_so_under_step_control),
          TEST(threads_change_no_bit), TEST(a_bad_number_is_found_anywhere_in_a_long_array),
          TEST(a_step_allocates_nothing))

/* The Delassus operator of a crowded mechanism, which `auto` leaves unassembled. */
#include "scene.h"
#include "support/allocations.h"

#include <string.h>

enum { LINKS = 8 };
typedef enum crowd { CHAIN, RING, TWO_CHAINS, HAIRPIN, SLED, CROWDS } crowd;
static const char *const crowd_names[] = {"chain", "ring", "two chains", "hairpin", "sled"};
static const double radius = 0.05;

/* Balls on the floor, each joined to the one before it half way between them. */
static void add_balls(scene *s, char name, const vec3 *centres, vec3 velocity, bool closed,
                      uint64_t *seed) {
    for (size_t i = 0; i < LINKS; i++) {
        double mass = pow(10, test_random(seed, -0.5, 0.5)), inertia = 0.4 * mass * radius * radius;
        vec3 own = v3_add(velocity, random_vector(seed, 0.1));
        vec3 between = v3_scale(0.5, v3_add(centres[i], centres[(i + LINKS - 1) % LINKS]));
        scene_add(s, BODIES,
                  "name: %c%zu, mass: %g, inertia: [%g, %g, %g], position: " VEC ", velocity: " VEC,
                  name, i, mass, inertia, inertia, inertia, XYZ(centres[i]), XYZ(own));
        scene_add(s, NODES, "body: %c%zu, radius: %g, offset: [0, 0, 0]", name, i, radius);
        if (i > 0 || closed)
            scene_add(s, JOINTS, "type: spherical, between: [%c%zu, %c%zu], point: " VEC, name,
                      (i + LINKS - 1) % LINKS, name, i, XYZ(between));
    }
}

static pcs_model *crowded_model(crowd kind, size_t method, const char *cone, uint64_t seed,
                                bool adapt) {
    in_case("%s, %s, %s", crowd_names[kind], pcs_method_names[method], cone);
    scene s = {0};
    scene_add(&s, SETTINGS, "integrator: {method: %s, adapt: %s}\ncontact: {cone: %s, facets: 8}",
              pcs_method_names[method], adapt ? "true" : "false", cone);
    scene_add(&s, SETTINGS, "gravity: [0, 0, -9.81]");
    vec3 centres[LINKS];
    for (size_t i = 0; i < LINKS; i++) {
        double k = (double)i, angle = 2 * PCS_PI * k / LINKS, out = i < 4 ? k : 7 - k;
        centres[i] = kind == RING      ? (vec3){0.2 * cos(angle), 0.2 * sin(angle), radius}
                     : kind == HAIRPIN ? (vec3){0.12 * out, i < 4 ? -0.0501 : 0.0501, radius}
                                       : (vec3){0.12 * k, 0.01 * sin(2 * k), radius};
    }
    add_balls(&s, 'a', centres, (vec3){0.3, 0.2, -0.1}, kind == RING, &seed);
    for (size_t i = 0; i < LINKS; i++)
        centres[i] = v3_add(centres[i], (vec3){0.003, 0.1005, 0});
    if (kind == TWO_CHAINS)
        add_balls(&s, 'b', centres, (vec3){0, -0.3, 0}, false, &seed);
    if (kind == TWO_CHAINS || kind == HAIRPIN)
        scene_add(&s, SETTINGS, "spheres: {friction: 0.1}");
    for (size_t i = 0; kind == HAIRPIN && i < LINKS; i++)
        scene_add(&s, LOADS, "body: a%zu, force: [0, %d, 0]", i, i < 4 ? 30 : -30);
    for (size_t i = 0; kind == TWO_CHAINS && i < 2 * (size_t)LINKS; i++)
        scene_add(&s, LOADS, "body: %c%zu, force: [0, %d, 0]", "ab"[i % 2], i / 2,
                  i % 2 ? -30 : 30);
    if (kind == SLED) {
        scene_add(&s, BODIES, "name: sled, mass: 3, inertia: [1, 1, 2], position: [0.4, 0, 0]");
        scene_add(&s, JOINTS, "type: planar, between: [ground, sled], axis: [0, 0, 1]");
    }
    scene_add(&s, PLANES, "normal: [0, 0, 1], friction: 0.2%s", kind == SLED ? ", body: sled" : "");
    return scene_finish(&s);
}

static void use_solver(rig *r, const char *name) {
    pcs_error error = {0};
    REQUIRE_OK(pcs_engine_set_solver(r->engine, name, &error), error);
}

/* Each fixed step is tried with `lemke`, which gets W assembled, and again with `auto`. */
static void check_against(crowd kind, size_t method) {
    rig r = rig_open(crowded_model(kind, method, "faceted", method, false));
    size_t crowded = 0, touching = 0;
    double off = 0;
    while (r.step < 20) {
        pcs_frame expected[2 * LINKS];
        use_solver(&r, "lemke");
        rig_send(&r, (pcs_request){0});
        memcpy(expected, r.now->bodies, r.now->body_count * sizeof *expected);
        r.step--;
        use_solver(&r, "auto");
        rig_send(&r, (pcs_request){0});
        for (size_t i = 0; i < r.now->body_count; i++)
            for (size_t k = 0; k < 3; k++) {
                const pcs_frame *body = &r.now->bodies[i];
                off = pcs_max(off, fabs(body->velocity[k] - expected[i].velocity[k]));
                off = pcs_max(off, radius * fabs(body->angular_velocity[k] -
                                                 expected[i].angular_velocity[k]));
            }
        crowded += r.now->contact_count > 5;
        for (size_t i = 0; i < r.now->contact_count; i++)
            touching += r.now->contacts[i].pair.other > 0;
    }
    CASE_BELOW(off, 1e-7);
    CASE_BELOW(5, (double)crowded);
    CASE_NEAR(touching > 0, kind == TWO_CHAINS || kind == HAIRPIN, 0);
    CASE_NEAR((double)r.now->totals.solver_fallbacks, 0, 0);
    rig_close(&r);
}

static void it_moves_as_the_assembled_form_does(void) {
    for (crowd kind = 0; kind < CROWDS; kind++)
        for (size_t method = 0; method < METHOD_COUNT; method++) {
            check_against(kind, method);
        }
}

typedef struct saved {
    void *bytes;
    size_t size;
} saved;

static saved save(rig *r) {
    saved state = {0};
    pcs_error error = {0};
    pcs_engine_commit(r->engine);
    REQUIRE_OK(pcs_engine_save(r->engine, &state.bytes, &state.size, &error), error);
    return state;
}

/* The second engine is new for every step, and first tries a long one, with other contacts. */
static void a_resumed_and_retried_step_is_the_same_bit_for_bit(void) {
    for (size_t i = 0; i < (size_t)CROWDS * METHOD_COUNT; i++) {
        rig r =
            rig_open(crowded_model(i % CROWDS, i / CROWDS, i % 2 ? "exact" : "faceted", i, true));
        while (r.step < 12) {
            saved before = save(&r);
            rig other = rig_open(r.model);
            CHECK(pcs_engine_load(other.engine, before.bytes, before.size, NULL) == PCS_OK);
            other.step = r.step;
            if (r.step % 2)
                pcs_engine_step(other.engine, &(pcs_request){.step = r.step + 1, .h = 5e-3},
                                &other.reply, NULL);
            rig_send(&other, (pcs_request){0});
            rig_send(&r, (pcs_request){0});
            saved a = save(&r), b = save(&other);
            CASE_NEAR(a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0, true, 0);
            free(before.bytes);
            free(a.bytes);
            free(b.bytes);
            pcs_engine_close(&other.engine);
        }
        rig_close(&r);
    }
}

static uint64_t loaded_set(const pcs_snapshot *now) {
    uint64_t hash = 0;
    for (size_t i = 0; i < now->contact_count; i++)
        hash = 1009 * hash + 31 * (uint64_t)now->contacts[i].pair.node +
               now->contacts[i].pair.other + 1;
    return hash;
}

/* A step is steady if the same contacts have carried load for a while. */
static void a_steady_step_allocates_nothing(void) {
    for (size_t i = 0; i < (size_t)CROWDS * METHOD_COUNT; i++) {
        rig r =
            rig_open(crowded_model(i % CROWDS, i / CROWDS, i % 2 ? "exact" : "faceted", i, true));
        size_t steady = 0, before = 0;
        while (steady < 15 && r.step < 500) {
            uint64_t set = loaded_set(r.now);
            before = steady <= 5 ? allocations : before;
            rig_send(&r, (pcs_request){0});
            steady = set == loaded_set(r.now) && r.now->contact_count > 5 ? steady + 1 : 0;
        }
        CASE_NEAR((double)steady, 15, 0);
        CASE_NEAR((double)(allocations - before), 0, 0);
        rig_close(&r);
    }
}

TEST_MAIN(TEST(it_moves_as_the_assembled_form_does),
          TEST(a_resumed_and_retried_step_is_the_same_bit_for_bit),
          TEST(a_steady_step_allocates_nothing))

/* The checks of a run, fed with made-up motions beside things that must not silence them. */
#include "results/checks.h"
#include "support/check.h"

#include <stdio.h>
#include <string.h>

static const double h = 1e-3;

/* A bead at the origin, a heavy sphere far from it, and a distant wall. */
typedef struct watch {
    pcs_model *model;
    pcs_pool pool;
    pcs_checks *checks;
    pcs_snapshot now;
    double position[6], velocity[6];
    pcs_contact contacts[2];
    struct {
        pcs_snapshot snapshot;
        double position[6], velocity[6];
    } before;
} watch;

static const int32_t slots[] = {0, 1};

static void step(watch *w) {
    pcs_checks_add(w->checks, &w->before.snapshot, &w->now);
    w->before.snapshot = w->now;
    w->before.snapshot.position = memcpy(w->before.position, w->position, sizeof w->position);
    w->before.snapshot.velocity = memcpy(w->before.velocity, w->velocity, sizeof w->velocity);
    w->now.t = h * (double)++w->now.step;
    w->now.h = h;
    w->now.contact_count = 0;
}

static void steps(watch *w, int count) {
    while (count-- > 0)
        step(w);
}

/* The bead slides along the floor at 1 m/s, with 0.5 J. */
static void begin(watch *w, bool whole, const char *floor, const char *more) {
    static const double planes[] = {0, 0, -0.002, 0, 0, 1, -1000, 0, 0, 1, 0, 0};
    char text[600];
    snprintf(text, sizeof text,
             "percuss: 1\nspheres: {restitution: 1}\n"
             "nodes: [{name: bead, mass: 1, radius: 0.002}, {name: heavy, mass: 1e6, radius: 2}]\n"
             "planes: [{normal: [0, 0, 1], %s}, {normal: [1, 0, 0]}]\n%s\n",
             floor, more);
    *w = (watch){.position = {0, 0, 0, 50, 0, 10}, .velocity = {1, 0, 0, 0, 3, 0}};
    pcs_error error;
    REQUIRE_OK(pcs_model_parse(text, strlen(text), NULL, &w->model, &error), error);
    REQUIRE(w->checks = pcs_checks_create(w->model, slots, whole, &w->pool));
    w->now = (pcs_snapshot){.node_count = 2,
                            .position = w->position,
                            .velocity = w->velocity,
                            .plane_count = 2,
                            .planes = planes,
                            .contacts = w->contacts};
    steps(w, 30);
}

static void touch(watch *w, uint32_t node, uint32_t other, double impulse) {
    w->contacts[w->now.contact_count++] = (pcs_contact){{node, other}, PCS_SLIP, 0, impulse, {0}};
}

static pcs_finding end(watch *w, pcs_fault fault) {
    pcs_finding worst[PCS_FAULT_COUNT];
    steps(w, 30);
    pcs_checks_findings(w->checks, worst);
    pcs_pool_free(&w->pool);
    pcs_model_free(&w->model);
    return worst[fault];
}

static void a_heavy_mass_hides_no_gain(void) {
    watch w;
    begin(&w, true, "", "");
    w.velocity[0] = 1.1;
    pcs_finding found = end(&w, PCS_ENERGY_GAINED);
    CHECK_NEAR(found.amount, 0.105, 1e-12);
    CHECK_NEAR(found.scale, 0.605, 1e-12);
    CHECK_NEAR(found.t, 0.03, 1e-12);
    CHECK(found.pair.node == 0);
}

static void an_earlier_loss_hides_no_gain(void) {
    watch w;
    begin(&w, true, "", "");
    w.velocity[0] = 0.5;
    steps(&w, 10);
    w.velocity[0] = 0.7;
    CHECK_NEAR(end(&w, PCS_ENERGY_GAINED).amount, 0.12, 1e-12);
}

static void a_load_explains_its_own_work_only(void) {
    for (int excess = 0; excess < 2; excess++) {
        watch w;
        begin(&w, true, "",
              "loads: [{node: bead, force: [1000, 0, 0], "
              "scale: {table: [[0.0292, 0], [0.0293, 1], [0.0294, 0]]}}]");
        w.velocity[0] = 1.1 + 0.1 * excess;
        CHECK_NEAR(end(&w, PCS_ENERGY_GAINED).amount, 0.1 * excess, 1e-12);
    }
}

static void only_a_contact_that_dissipates_explains_a_loss(void) {
    const char *floors[] = {"restitution: 1", "restitution: 0.9", "restitution: 1, friction: 0.1"};
    for (size_t k = 0; k < 3; k++) {
        watch w;
        begin(&w, true, floors[k], "");
        touch(&w, 0, 0, 1);
        w.velocity[0] = 0.9;
        CHECK_NEAR(end(&w, PCS_ENERGY_LOST).amount, k == 0 ? 0.095 : 0, 1e-12);
    }
}

static void touching_spheres_share_their_energy(void) {
    watch w;
    begin(&w, true, "", "");
    touch(&w, 0, 3, 1);
    w.velocity[0] = 3;
    w.velocity[4] = sqrt(9 - 8e-6);
    CHECK_BELOW(end(&w, PCS_ENERGY_GAINED).amount, 1e-8);
}

static void a_later_touch_hides_no_earlier_gain(void) {
    watch w;
    begin(&w, true, "", "");
    w.velocity[0] = 1.1;
    steps(&w, 5);
    touch(&w, 0, 3, 1e-9);
    CHECK_NEAR(end(&w, PCS_ENERGY_GAINED).scale, 0.605, 1e-12);
}

static void a_hosts_overshoot_is_no_gain(void) {
    for (int lasting = 0; lasting < 2; lasting++) {
        watch w;
        begin(&w, true, "restitution: 1", "host: {coupling: motion}");
        w.velocity[0] = 0.05;
        step(&w);
        w.velocity[0] = 1.02;
        steps(&w, 2);
        w.velocity[0] = lasting ? 1.02 : 1;
        CHECK_NEAR(end(&w, PCS_ENERGY_GAINED).amount, lasting * 0.0202, 1e-12);
    }
}

static void a_distant_wall_hides_no_penetration(void) {
    for (int whole = 0; whole < 2; whole++) {
        watch w;
        begin(&w, whole, "", "");
        w.position[2] = -0.001;
        pcs_finding found = end(&w, PCS_PENETRATION);
        CHECK_NEAR(found.amount, 0.001, 1e-15);
        CHECK_NEAR(found.scale, 0.004, 1e-15);
        CHECK(found.pair.node == 0 && found.pair.other == 0 && !found.starts_inside);
    }
}

/* The heavy sphere's earlier loss is far larger than what the bead's contact makes. */
static void a_contact_that_creates_energy_is_seen(void) {
    for (int variant = 0; variant < 4; variant++) {
        watch w;
        bool passive = variant / 2;
        begin(&w, variant % 2, "friction: 0.6", "");
        touch(&w, 1, 1, 1e5);
        w.now.energy.impact_loss = 1e5;
        step(&w);
        touch(&w, 0, 0, 1);
        w.now.energy.friction_loss -= 0.1;
        w.now.energy.impact_loss += passive ? 0.15 : 0.05;
        pcs_finding found = end(&w, PCS_CONTACTS_CREATED);
        CHECK_NEAR(found.amount, passive ? 0 : 0.05, 1e-9);
        CHECK(passive || (found.pair.node == 0 && found.scale < 1));
    }
}

static void saved_checks_go_on(void) {
    watch w;
    begin(&w, true, "", "");
    w.position[2] = -0.001;
    w.velocity[0] = 0.5;
    step(&w);
    pcs_archive saved = {0};
    CHECK(pcs_checks_archive(w.checks, &saved));
    pcs_archive reader = pcs_archive_reader(saved.written, saved.size);
    REQUIRE(w.checks = pcs_checks_create(w.model, slots, true, &w.pool));
    CHECK(pcs_checks_archive(w.checks, &reader));
    CHECK(pcs_archive_finish(&reader, "the checks", NULL) == PCS_OK);
    free(saved.written);
    w.position[2] = 0;
    w.velocity[0] = 0.7;
    step(&w);
    pcs_finding worst[PCS_FAULT_COUNT];
    pcs_checks_findings(w.checks, worst);
    CHECK_NEAR(worst[PCS_PENETRATION].amount, 0.001, 1e-15);
    CHECK_NEAR(end(&w, PCS_ENERGY_GAINED).amount, 0.12, 1e-12);
}

TEST_MAIN(TEST(a_heavy_mass_hides_no_gain), TEST(an_earlier_loss_hides_no_gain),
          TEST(a_load_explains_its_own_work_only),
          TEST(only_a_contact_that_dissipates_explains_a_loss),
          TEST(touching_spheres_share_their_energy), TEST(a_later_touch_hides_no_earlier_gain),
          TEST(a_hosts_overshoot_is_no_gain), TEST(a_distant_wall_hides_no_penetration),
          TEST(a_contact_that_creates_energy_is_seen), TEST(saved_checks_go_on))

/* No impact creates energy, and each has an answer. The energy is recomputed from the motion. */
#include "ways.h"

/* Of a body whose inertia is the same about every axis, without gravity. */
static double kinetic_energy(const pcs_frame *body, double mass, double inertia) {
    vec3 v = v3_load(body->velocity), w = v3_load(body->angular_velocity);
    return 0.5 * (mass * v3_dot(v, v) + inertia * v3_dot(w, w));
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

TEST_MAIN(TEST(newtons_law_is_kept_unless_it_creates_energy))

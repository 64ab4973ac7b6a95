/* Fancello's thesis on the co-simulation of nonsmooth contact. */
#include "unit/engine/rig.h"

static void the_double_impact(void) {
    rig r = rig_open(read_model("thesis/double-impact.yaml", " "));
    double falling = 0;
    while (r.now->totals.impacts == 0) {
        falling = rig_velocity(&r, 0).z;
        REQUIRE(rig_step(&r));
    }
    CHECK(r.reply.impact_count == 2);
    COMPARE("double impact: ratio of speeds", -rig_velocity(&r, 0).z / falling, 0.8, 1e-12);
    CHECK_NEAR(r.reply.impacts[0].impulse, r.reply.impacts[1].impulse, 1e-9);
    rig_run_to(&r, 5);
    CHECK_NEAR(rig_position(&r, 0).x, 0, 1e-9);
    rig_close(&r);
}

/* Along the slope the impulses of friction sum to mu times the normal ones, bouncing or not. */
static void the_tilted_plane(void) {
    const char *models[] = {"thesis/tilted-plane.yaml", "thesis/tilted-plane-friction.yaml"};
    for (size_t rough = 0; rough < 2; rough++) {
        rig r = rig_open(read_model(models[rough], " "));
        rig_run_to(&r, 5);
        COMPARE(rough ? "tilted plane with friction: speed at 5 s [m/s]"
                      : "tilted plane: speed at 5 s [m/s]",
                v3_norm(rig_velocity(&r, 0)), 5 * 9.81 * (sin(0.05) - 0.02 * rough * cos(0.05)),
                1e-9);
        rig_close(&r);
    }
}

static void the_oscillator_under_every_scheme(void) {
    for (size_t method = 0; method < METHOD_COUNT; method++) {
        rig r = rig_open(read_model("thesis/oscillator.yaml", "time.step=5e-5 integrator.method=%s",
                                    pcs_method_names[method]));
        double highest = 0, energy = rig_energy(&r);
        rig_run_to(&r, 0.5);
        double flying = rig_energy(&r);
        for (; r.now->t < 0.75; rig_step(&r))
            highest = pcs_max(highest, 0.5 * (rig_position(&r, 0).z + rig_position(&r, 1).z));
        printf("\n    %s", pcs_method_names[method]);
        COMPARE("oscillator: first rebound of the centre of mass", (highest - 0.7) / 0.801, 0.5272,
                3e-3);
        COMPARE("oscillator: energy lost in the first bounce [J]", energy - flying,
                r.now->energy.impact_loss, 0.01);
        CHECK_NEAR(rig_energy(&r), flying, 1e-4);
        rig_close(&r);
    }
}

/* The wall's force is the impedance sqrt(k m) times the speed, until the wave has been to the far
 * end and back. Returns the energy at the end, plus what the first mass's impacts lost. */
static double run_chain(pcs_method method, double theta, double h) {
    rig r = rig_open(read_model("thesis/chain.yaml",
                                "time.end=2.3 time.step=%g integrator.method=%s "
                                "integrator.theta=%g",
                                h, pcs_method_names[method], theta));
    double impulse = 0;
    while (rig_step(&r))
        impulse += r.now->t > 0.6 && r.now->t <= 1.6 ? r.reply.impulse[0] : 0;
    printf("\n    %s, theta = %g, h = %g", pcs_method_names[method], theta, h);
    COMPARE("chain: mean force on the wall [N]", impulse, 100, 1);
    CHECK(r.now->contact_count == 0);
    printf("\n    chain: energy at the end %.4g J", rig_energy(&r));
    double accounted = rig_energy(&r) + r.now->energy.impact_loss;
    rig_close(&r);
    return accounted;
}

static void the_chain_under_every_scheme(void) {
    for (pcs_method method = 0; method < (pcs_method)METHOD_COUNT; method++) {
        double accounted = run_chain(method, 0.5, 2e-3);
        if (method == PCS_NSGA || method == PCS_NSGA_PVA) {
            /* A position correction changes the springs' energy, by an amount of first order. */
            double finer = run_chain(method, 0.5, 1e-3);
            CHECK_BELOW(accounted, 50);
            COMPARE("chain: order of the unexplained energy", log2((50 - accounted) / (50 - finer)),
                    1, 0.1);
            accounted = 2 * finer - accounted;
        }
        COMPARE("chain: that and the impacts' loss [J]", accounted, 50, 0.1);
    }
    CHECK_BELOW(run_chain(PCS_MOREAU_JEAN, 1, 2e-3), 49); /* it damps the waves */
}

/* Both masses move as one kilogram on the spring, which is slack 0.5 m above the floor. */
static void the_linked_masses(void) {
    double speed = sqrt(2 * 9.81 * 0.5 - 10 * 0.25), sag = 0.981, offset = sag - 0.5;
    double apex = sqrt(offset * offset + 0.64 * speed * speed / 10) - offset;
    for (size_t method = 0; method < METHOD_COUNT; method++) {
        rig r = rig_open(read_model("thesis/linked-masses.yaml",
                                    "time.end=0.8 integrator.method=%s", pcs_method_names[method]));
        double highest = 0;
        while (rig_step(&r))
            highest = r.now->totals.impacts > 0 ? pcs_max(highest, rig_position(&r, 1).z - 0.1) : 0;
        if (method == PCS_MOREAU_JEAN)
            COMPARE("linked masses: first rebound [m]", highest, apex, 2e-3);
        CHECK_NEAR(highest, apex, 2e-3);
        if (method == PCS_NSGA || method == PCS_NSGA_PVA)
            CHECK_BELOW(r.now->totals.max_joint_error, 1e-10);
        rig_close(&r);
    }
}

static double effective_restitution(const char *settings) {
    rig r = rig_open(read_model("thesis/penalty-ball.yaml",
                                "gravity=[0,0,0] time.step=1e-6 nodes.ball.position=[0,0,0.10002] "
                                "nodes.ball.velocity=[0,0,-4.2] %s",
                                settings));
    while (rig_velocity(&r, 0).z <= 0 || rig_position(&r, 0).z < 0.10001)
        REQUIRE(rig_step(&r));
    double restitution = rig_velocity(&r, 0).z / 4.2;
    CHECK_NEAR(r.now->energy.unexplained, 0, 0.01);
    rig_close(&r);
    return restitution;
}

/* Under F = K d^n (1 + chi d' / v), e solves chi (1 + e) = log((1 + chi) / (1 - chi e)). */
static double restitution_for(double chi) {
    double low = 0, high = pcs_min(1, 1 / chi);
    for (int i = 0; i < 60; i++) {
        double e = 0.5 * (low + high);
        *(chi * (1 + e) > log((1 + chi) / (1 - chi * e)) ? &low : &high) = e;
    }
    return low;
}

static void the_penalty_laws(void) {
    const char *laws[] = {"hunt-crossley", "lankarani-nikravesh", "flores"};
    char settings[256], label[80];
    for (size_t i = 0; i < 6; i++) {
        double e = i % 2 ? 0.8 : 0.2,
               chi[] = {1.5 * (1 - e), 0.75 * (1 - e * e), 1.6 * (1 - e) / e};
        snprintf(settings, sizeof settings,
                 "planes.floor.penalty.law=%s planes.floor.restitution=%g", laws[i / 2], e);
        snprintf(label, sizeof label, "%s: effective restitution at e = %g", laws[i / 2], e);
        COMPARE(label, effective_restitution(settings), restitution_for(chi[i / 2]), 1e-3);
    }
    for (size_t i = 0; i < 2; i++) {
        /* The usual damping for a nominal e assumes that the floor may pull; here it lets go. */
        double e = i ? 0.8 : 0.2, zeta = -log(e) / hypot(PCS_PI, log(e)),
               root = sqrt(1 - zeta * zeta);
        snprintf(settings, sizeof settings,
                 "planes.floor.penalty.law=kelvin-voigt planes.floor.penalty.stiffness=1e7 "
                 "planes.floor.penalty.damping=%.17g",
                 2 * zeta * sqrt(1e7));
        snprintf(label, sizeof label, "kelvin-voigt: effective restitution at e = %g", e);
        COMPARE(label, effective_restitution(settings), exp(-2 * zeta / root * acos(zeta)), 1e-3);
    }
}

TEST_MAIN(TEST(the_double_impact), TEST(the_tilted_plane), TEST(the_oscillator_under_every_scheme),
          TEST(the_chain_under_every_scheme), TEST(the_linked_masses), TEST(the_penalty_laws))

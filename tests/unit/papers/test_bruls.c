/* Bruls, Acary and Cardona, "On the constraints formulation in the nonsmooth generalized-alpha
 * method". Accelerations and multipliers are not results, so these tests drive the integrator. */
#include "integrators/integrator.h"
#include "mechanics/multibody.h"
#include "unit/engine/rig.h"

typedef struct pendulum {
    pcs_model *model;
    pcs_pool pool;
    pcs_solver *solver;
    pcs_step *step;
    pcs_state states[2];
    size_t steps;
} pendulum;

static pendulum pendulum_open(pcs_model *model) {
    pendulum p = {.model = model};
    pcs_error error = {0};
    pcs_multibody *multibody = NULL;
    pcs_scheme scheme = pcs_scheme_of(&model->integrator);
    REQUIRE_OK(pcs_solver_create(&(pcs_solver_options){"auto", 0, 1e-10, true}, &p.solver, &error),
               error);
    REQUIRE_OK(pcs_multibody_build(model, PCS_SCOPE_WHOLE, NULL, &p.pool, &multibody, &error),
               error);
    for (size_t i = 0; i < 2; i++)
        pcs_state_init(&p.states[i], &multibody->dynamics, &scheme, &p.pool);
    pcs_multibody_start(multibody, p.states[0].q, p.states[0].v);
    pcs_instant at = {.q = p.states[0].q, .v = p.states[0].v};
    pcs_notes notes = {.pool = &p.pool};
    REQUIRE_OK(pcs_step_create(&multibody->dynamics, &scheme, p.solver, &at, &p.step, &error),
               error);
    REQUIRE_OK(pcs_step_start(p.step, at, model->step, &p.states[0], &notes, &error), error);
    CHECK(notes.count == 0);
    return p;
}

static const pcs_state *pendulum_step(pendulum *p) {
    pcs_error error = {0};
    pcs_interval interval = {.h = p->model->step};
    pcs_state *next = &p->states[++p->steps % 2];
    if (pcs_step_advance(p->step, &interval, &p->states[1 - p->steps % 2], next, &error) != PCS_OK)
        end_test(error.message, __FILE__, __LINE__);
    return next;
}

static void pendulum_close(pendulum *p) {
    pcs_step_free(&p->step);
    pcs_solver_free(&p->solver);
    pcs_state_free(&p->states[0]);
    pcs_state_free(&p->states[1]);
    pcs_pool_free(&p->pool);
    pcs_model_free(&p->model);
}

/* The centre x must be the body's arm r, turned: x = r, v = w ^ r, a = w' ^ r + w ^ v. The spin is
 * along y, which the body's axes share with the world's. */
static vec3 violations(const pcs_model *model, const pcs_state *state) {
    vec3 arm = m3_times(state->q + 3, v3_load(model->bodies[0].start.position));
    vec3 spin = v3_load(state->v + 3), velocity = v3_cross(spin, arm);
    vec3 acceleration = v3_add(v3_cross(v3_load(state->past + 3), arm), v3_cross(spin, velocity));
    return (vec3){v3_norm(v3_sub(v3_load(state->q), arm)),
                  v3_norm(v3_sub(v3_load(state->v), velocity)),
                  v3_norm(v3_sub(v3_load(state->past), acceleration))};
}

static void the_pendulum_meets_its_constraints_at_three_levels(void) {
    pendulum p = pendulum_open(read_model("papers/bruls-pendulum.yaml", " "));
    vec3 worst = {0};
    while (p.steps < 500) {
        vec3 now = violations(p.model, pendulum_step(&p));
        worst = (vec3){pcs_max(worst.x, now.x), pcs_max(worst.y, now.y), pcs_max(worst.z, now.z)};
    }
    /* Against 1 m, 10 m/s and 100 m/s2. */
    COMPARE("pendulum: position constraint [m]", worst.x, 0, 1e-14);
    COMPARE("pendulum: velocity constraint [m/s]", worst.y, 0, 1e-13);
    COMPARE("pendulum: acceleration constraint [m/s2]", worst.z, 0, 1e-11);
    pendulum_close(&p);
}

/* The angle below the horizontal, from 1.1 angle'' = 10 cos(angle), by Runge-Kutta. */
static double angle_after(double t) {
    double angle = PCS_PI / 6, rate = 10, h = t / 4000, g = 10 / 1.1;
    for (int i = 0; i < 4000; i++) {
        double a = g * cos(angle), b = g * cos(angle + 0.5 * h * rate + 0.125 * h * h * a);
        double c = g * cos(angle + h * rate + 0.5 * h * h * b);
        angle += h * rate + h * h * (a + 2 * b) / 6;
        rate += h * (a + 4 * b + c) / 6;
    }
    return angle;
}

static void the_pendulum_converges_at_second_order(void) {
    for (size_t variant = 0; variant <= METHOD_COUNT; variant++) {
        const char *method = pcs_method_names[variant < METHOD_COUNT ? variant : PCS_NSGA_PVA];
        const char *level = variant < METHOD_COUNT ? "acceleration" : "velocity";
        double errors[2];
        for (size_t fine = 0; fine < 2; fine++) {
            rig r = rig_open(read_model("papers/bruls-pendulum.yaml",
                                        "integrator.method=%s integrator.smooth_constraints=%s "
                                        "time.step=%g",
                                        method, level, fine ? 1e-3 : 2e-3));
            rig_run_to(&r, 0.5);
            errors[fine] = fabs(r.now->joints[0] + PCS_PI / 6 - angle_after(0.5));
            rig_close(&r);
        }
        char label[80];
        snprintf(label, sizeof label, "pendulum: order of %s%s", method,
                 variant < METHOD_COUNT ? "" : " at velocity level");
        COMPARE(label, log2(errors[0] / errors[1]), 2, 0.1);
    }
}

/* The largest second difference of the pivot's multiplier in the flight after the first impact. */
static double ringing(const char *level) {
    pendulum p =
        pendulum_open(read_model("papers/bruls-bouncing-pendulum.yaml",
                                 "integrator.rho=1 integrator.smooth_constraints=%s", level));
    while (pendulum_step(&p)->contact_count == 0)
        ;
    double last[2] = {0}, largest = 0;
    for (int i = 0; i < 200; i++) {
        double force = pendulum_step(&p)->force[0];
        if (i >= 2)
            largest = pcs_max(largest, fabs(force - 2 * last[0] + last[1]) / 4);
        last[1] = last[0];
        last[0] = force;
    }
    pendulum_close(&p);
    return largest;
}

static void the_bouncing_pendulum_does_not_ring(void) {
    COMPARE("bouncing pendulum: ringing at rho = 1 [N]", ringing("acceleration"), 0, 1e-3);
    double earlier = ringing("velocity");
    printf("\n    bouncing pendulum: the same at velocity level %g", earlier);
    CHECK(earlier > 0.1);

    rig r = rig_open(read_model("papers/bruls-bouncing-pendulum.yaml", "integrator.rho=1"));
    rig_run_to(&r, 5);
    COMPARE("bouncing pendulum: force at rest [N]", rig_contact_force(&r, 0).x, 10, 1e-8);
    CHECK_BELOW(r.now->totals.max_penetration, 1e-10);
    CHECK_BELOW(r.now->totals.max_joint_error, 1e-10);
    rig_close(&r);
}

static void the_elastic_bar_stays_two_thirds_of_a_second(void) {
    const char *variants[] = {"integrator.method=nsga-pva", "integrator.method=nsga",
                              "integrator.smooth_constraints=velocity"};
    for (size_t i = 0; i < 3; i++) {
        /* Nothing happens in the first half second of flight. */
        rig r = rig_open(read_model("papers/bruls-elastic-bar.yaml",
                                    "planes.wall.point=[4.9,0,0] time.end=0.72 %s", variants[i]));
        double energy = rig_energy(&r), steps = 0, middle = 0;
        while (rig_step(&r)) {
            steps += r.now->contact_count > 0;
            middle = r.now->t < 0.35 ? rig_contact_force(&r, 0).x : middle;
        }
        printf("\n    %s", variants[i]);
        COMPARE("bar: time on the wall [s]", steps * r.now->h, 2.0 / 3, 0.015);
        COMPARE("bar: force [N]", middle, 300, 6);
        COMPARE("bar: energy kept", rig_energy(&r) / energy, 1, 0.01);
        CHECK_BELOW(r.now->totals.max_penetration, 1e-10);
        rig_close(&r);
    }
}

TEST_MAIN(TEST(the_pendulum_meets_its_constraints_at_three_levels),
          TEST(the_pendulum_converges_at_second_order), TEST(the_bouncing_pendulum_does_not_ring),
          TEST(the_elastic_bar_stays_two_thirds_of_a_second))

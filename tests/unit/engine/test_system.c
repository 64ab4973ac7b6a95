/* A user's system that fills several blocks of the matrix: a chain of pendulums in a plane. Its
 * coordinates are the Cartesian ones through a full matrix, so every block is used. */
#include "unit/mechanics/scene.h"

#include <percuss/system.h>

enum { MOST = 32 };

typedef struct chain {
    size_t masses, rods;    /* rods beyond the masses repeat the first ones */
    double map[MOST][MOST]; /* lower triangular, from q to (x, z) of each mass */
} chain;

static double mass_of(size_t i) {
    return 1 + (double)(i % 3);
}

static double cartesian(const chain *c, const double *q, size_t k) {
    return pcs_inner(c->map[k], q, k + 1);
}

static void mass(void *user, const double *q, double *matrix) {
    (void)q;
    const chain *c = user;
    size_t n = 2 * c->masses;
    for (size_t k = 0; k < n; k++)
        for (size_t i = 0; i < n * n; i++)
            matrix[i] += mass_of(k / 2) * c->map[k][i / n] * c->map[k][i % n];
}

static void force(void *user, double t, const double *q, const double *v, double *f) {
    (void)t, (void)q, (void)v;
    const chain *c = user;
    for (size_t k = 1; k < 2 * c->masses; k += 2)
        for (size_t i = 0; i <= k; i++)
            f[i] -= 9.81 * mass_of(k / 2) * c->map[k][i];
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the callback's type is given */
static void constraint(void *user, int mode, double t, const double *q, double *value,
                       double *gradient, double *rate) {
    (void)mode, (void)t, (void)rate;
    const chain *c = user;
    size_t n = 2 * c->masses;
    for (size_t e = 0; e < c->rods; e++) {
        size_t first = 2 * (e % c->masses);
        value[e] = -0.5;
        for (size_t k = first; k < first + 2; k++) {
            double d = cartesian(c, q, k) - (first > 0 ? cartesian(c, q, k - 2) : 0);
            value[e] += 0.5 * d * d;
            for (size_t i = 0; i < n; i++)
                gradient[e * n + i] += d * (c->map[k][i] - (first > 0 ? c->map[k - 2][i] : 0));
        }
    }
}

/* The reference is the same chain as a model, which shares none of the dense code. */
static void check_chain(size_t masses, size_t rods, const char *method, uint64_t seed) {
    in_case("%zu masses, %zu rods, %s", masses, rods, method);
    chain c = {.masses = masses, .rods = rods};
    double q[MOST] = {0}, v[MOST] = {0}, at[2] = {0};
    scene s = {0};
    scene_add(&s, SETTINGS, "gravity: [0, 0, -9.81]\nintegrator: {method: nsga}");
    scene_add(&s, RODS, "between: [m0, {point: [0, 0, 0]}]");
    for (size_t i = 0; i < masses; i++) {
        double angle = test_random(&seed, -1, 1);
        at[0] += sin(angle);
        at[1] -= cos(angle);
        scene_add(&s, NODES, "name: m%zu, mass: %g, position: " VEC, i, mass_of(i), at[0], 0.,
                  at[1]);
        if (i > 0)
            scene_add(&s, RODS, "between: [m%zu, m%zu]", i - 1, i);
        for (size_t k = 2 * i; k < 2 * i + 2; k++) {
            for (size_t j = 0; j <= k; j++)
                c.map[k][j] = j == k ? 1 : test_random(&seed, -0.3, 0.3);
            q[k] = at[k % 2] - cartesian(&c, q, k);
        }
    }
    pcs_system_definition definition = pcs_system_defaults();
    definition.coordinates = 2 * masses;
    definition.constraints = rods;
    definition.user = &c;
    definition.mass = mass;
    definition.force = force;
    definition.constraint = constraint;
    definition.method = method;
    pcs_system *system = NULL;
    pcs_error error = {0};
    REQUIRE_OK(pcs_system_open(&definition, q, v, &system, &error), error);
    rig r = rig_open(scene_finish(&s));
    while (r.step < 200 && rig_step(&r))
        REQUIRE_OK(pcs_system_step(system, 1e-3, &error), error);
    pcs_system_state now = pcs_system_now(system);
    for (size_t k = 0; k < 2 * masses; k++)
        CASE_NEAR(cartesian(&c, now.q, k), r.now->position[3 * (k / 2) + 2 * (k % 2)], 1e-4);
    CASE_NEAR(now.energy.kinetic / now.energy.load_work, 1, 1e-3);
    CASE_NEAR((double)now.warning_count, rods > masses, 0);
    pcs_system_close(&system);
    rig_close(&r);
}

static void a_long_chain_moves_as_its_model_does(void) {
    static const size_t sizes[][2] = {{3, 3}, {4, 4}, {6, 6}, {7, 7}, {4, 9}, {13, 14}};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        for (size_t method = 0; method < METHOD_COUNT; method++)
            check_chain(sizes[i][0], sizes[i][1], pcs_method_names[method], i + method);
}

/* A bead in n dimensions runs along the first axis, and at 1 turns onto the diagonal. */
static void unit_mass(void *user, const double *q, double *matrix) {
    (void)q;
    for (size_t n = *(size_t *)user, i = 0; i < n; i++)
        matrix[i * n + i] = 1;
}

static int side_of_kink(void *user, double t, const double *q) {
    (void)user, (void)t;
    return q[0] > 1;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the callback's type is given */
static void on_the_wire(void *user, int mode, double t, const double *q, double *value,
                        double *gradient, double *rate) {
    (void)t, (void)rate;
    for (size_t n = *(size_t *)user, e = 0; e + 1 < n; e++) {
        value[e] = q[e + 1] - mode * (q[0] - 1);
        gradient[e * n + e + 1] = 1;
        gradient[e * n] = -mode;
    }
}

static void many_constraints_switch_at_once(void) {
    for (size_t n = 7; n <= 15; n += 4)
        for (size_t method = 0; method < METHOD_COUNT; method++) {
            in_case("%zu coordinates, %s", n, pcs_method_names[method]);
            pcs_system_definition definition = pcs_system_defaults();
            definition.coordinates = n;
            definition.constraints = definition.switching = n - 1;
            definition.user = &n;
            definition.mass = unit_mass;
            definition.constraint = on_the_wire;
            definition.mode = side_of_kink;
            definition.method = pcs_method_names[method];
            pcs_system *system = NULL;
            pcs_error error = {0};
            REQUIRE_OK(pcs_system_open(&definition, (double[MOST]){0.9953}, (double[MOST]){1},
                                       &system, &error),
                       error);
            for (size_t i = 0; i < 30; i++)
                REQUIRE_OK(pcs_system_step(system, 1e-3, &error), error);
            for (size_t i = 0; i < n; i++)
                CASE_NEAR(pcs_system_now(system).v[i], 1 / (double)n, 1e-9);
            pcs_system_close(&system);
        }
}

TEST_MAIN(TEST(a_long_chain_moves_as_its_model_does), TEST(many_constraints_switch_at_once))

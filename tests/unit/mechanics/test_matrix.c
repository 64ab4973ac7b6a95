/* The iteration matrix of random mechanisms, against dense elimination with complete pivoting. */
#include "mechanics/matrix.h"
#include "mechanics/multibody.h"
#include "scene.h"

#include <string.h>

enum { MOST = 256, CASES = 150 };
typedef long double dense[MOST][MOST + 1];

/* Reduces the first `columns` to the identity, as far as pivots exceed `least`, and returns their
 * number. The column after those is a right-hand side, which `x` solves. */
static size_t eliminate(dense a, size_t rows, size_t columns, long double least, long double *x) {
    size_t column_of[MOST], rank = 0;
    bool taken[MOST] = {0};
    for (; rank < rows; rank++) {
        size_t row = rank, column = 0;
        long double largest = 0;
        for (size_t i = rank; i < rows; i++)
            for (size_t j = 0; j < columns; j++)
                if (!taken[j] && fabsl(a[i][j]) > largest)
                    largest = fabsl(a[row = i][column = j]);
        if (largest <= least)
            break;
        taken[column_of[rank] = column] = true;
        long double pivot = a[row][column];
        for (size_t j = 0; j <= columns; j++) {
            long double entry = a[row][j] / pivot;
            a[row][j] = a[rank][j];
            a[rank][j] = entry;
        }
        for (size_t i = 0; i < rows; i++) {
            long double multiple = i == rank ? 0 : a[i][column];
            for (size_t j = 0; multiple != 0 && j <= columns; j++)
                a[i][j] -= multiple * a[rank][j];
        }
    }
    for (size_t i = 0; x && i < rank; i++)
        x[column_of[i]] = a[i][columns];
    return rank;
}

typedef struct maker {
    scene scene;
    uint64_t seed;
    double length, decades; /* the mechanism's size, and the range of its masses */
    size_t bodies, nodes;
} maker;

static double random_mass(maker *m) {
    return pow(10, m->decades * test_random(&m->seed, -0.5, 0.5));
}

/* Body `first` may be one past the last, for the ground. */
static void add_joint(maker *m, size_t first, size_t second, size_t copies) {
    static const char *const kinds[] = {"spherical",
                                        "clamped",
                                        "planar",
                                        "revolute",
                                        "prismatic",
                                        "revolute, drive: {speed: 1}",
                                        "prismatic, drive: {speed: 1}",
                                        "revolute, damping: 1e-6"};
    size_t kind = random_index(&m->seed, 8), flip = random_index(&m->seed, 2);
    vec3 point = random_vector(&m->seed, m->length), axis = random_vector(&m->seed, 1);
    char names[2][32] = {"ground"}, direction[128] = "";
    if (first < m->bodies)
        snprintf(names[0], sizeof *names, "b%zu", first);
    snprintf(names[1], sizeof *names, "b%zu", second);
    if (kind > 1)
        snprintf(direction, sizeof direction, ", axis: " VEC, XYZ(axis));
    while (copies-- > 0)
        scene_add(&m->scene, JOINTS, "type: %s, between: [%s, %s], point: " VEC "%s", kinds[kind],
                  names[flip], names[!flip], XYZ(point), direction);
}

static void add_link(maker *m, scene_list list, const char *keys) {
    size_t count = m->bodies + m->nodes + 1, parts[2] = {random_index(&m->seed, count)};
    parts[1] = (parts[0] + 1 + random_index(&m->seed, count - 1)) % count;
    char ends[2][160];
    for (size_t i = 0; i < 2; i++) {
        vec3 point = random_vector(&m->seed, m->length);
        if (parts[i] < m->bodies)
            snprintf(ends[i], sizeof *ends, "{body: b%zu, point: " VEC "}", parts[i], XYZ(point));
        else if (parts[i] + 1 < count)
            snprintf(ends[i], sizeof *ends, "n%zu", parts[i] - m->bodies);
        else
            snprintf(ends[i], sizeof *ends, "{point: " VEC "}", XYZ(point));
    }
    scene_add(&m->scene, list, "between: [%s, %s]%s", ends[0], ends[1], keys);
}

static void add_parts(maker *m) {
    for (size_t i = 0; i < m->bodies; i++) {
        double mass = random_mass(m);
        vec3 inertia = v3_scale(0.1 * mass * m->length * m->length,
                                v3_add((vec3){1, 1, 1}, random_vector(&m->seed, 0.3)));
        vec3 position = random_vector(&m->seed, m->length), turn = random_vector(&m->seed, 2);
        scene_add(&m->scene, BODIES,
                  "name: b%zu, mass: %g, inertia: " VEC ", position: " VEC ", rotation: " VEC, i,
                  mass, XYZ(inertia), XYZ(position), XYZ(turn));
    }
    for (size_t i = 0; i < m->nodes; i++) {
        vec3 position = random_vector(&m->seed, m->length);
        vec3 ahead = random_vector(&m->seed, m->length);
        scene_add(&m->scene, NODES, "name: n%zu, mass: %g, position: " VEC, i, random_mass(m),
                  XYZ(position));
        size_t hold = random_index(&m->seed, 4);
        if (hold == 0)
            scene_add(&m->scene, TRACKS, "node: n%zu, points: [" VEC ", " VEC "]", i, XYZ(position),
                      XYZ(ahead));
        if (hold == 1)
            scene_add(&m->scene, JOINTS, "type: spherical, between: [b%zu, n%zu]",
                      random_index(&m->seed, m->bodies), i);
    }
}

/* A chain, a hub or any forest, and then up to `loops` more joints and as many rods. */
static pcs_model *random_mechanism(uint64_t seed, double length, double decades, size_t loops) {
    maker m = {.seed = seed, length, decades};
    test_random(&m.seed, 0, 1);
    m.bodies = 2 + random_index(&m.seed, 7);
    m.nodes = random_index(&m.seed, 5);
    add_parts(&m);
    size_t shape = random_index(&m.seed, 3);
    for (size_t i = random_index(&m.seed, 2); i < m.bodies; i++) {
        size_t parent = shape == 0 ? i - 1 : shape == 1 ? 0 : random_index(&m.seed, i + 1);
        bool doubled = loops > 0 && random_index(&m.seed, 8) == 0;
        add_joint(&m, parent == i ? m.bodies : parent, i, 1 + doubled);
    }
    for (size_t k = random_index(&m.seed, loops + 1); k > 0; k--) {
        size_t first = random_index(&m.seed, m.bodies), second = random_index(&m.seed, m.bodies);
        add_joint(&m, first == second ? m.bodies : first, second, 1);
    }
    for (size_t k = random_index(&m.seed, loops + 1); k > 0; k--)
        add_link(&m, RODS, "");
    for (size_t k = random_index(&m.seed, 6); k > 0; k--) {
        char keys[128];
        /* Only weak springs are taut, so that the matrix stays definite. */
        if (k % 2)
            snprintf(keys, sizeof keys, ", stiffness: %g, damping: 0.1", random_mass(&m));
        else
            snprintf(keys, sizeof keys, ", stiffness: %g, length: %g", pow(10, -3 - decades / 2),
                     0.01 * length);
        add_link(&m, SPRINGS, keys);
    }
    return scene_finish(&m.scene);
}

/* A model's matrix at its start. Sizes are made comparable by `unit`, a length for a spin. */
typedef struct subject {
    pcs_sink sink;
    pcs_model *model;
    pcs_pool pool;
    pcs_dynamics *dynamics;
    pcs_instant at;
    pcs_equations equations;
    pcs_matrix *matrix;
    double unit[MOST];
    dense a, g, work;
} subject;

static void gather(pcs_sink *sink, size_t row, size_t column, const pcs_block *block) {
    for (size_t i = 0; i < PCS_BLOCK; i++)
        for (size_t j = 0; j < PCS_BLOCK; j++)
            ((subject *)sink)->a[row + i][column + j] += block->rows[i].at[j];
}

static subject *open_subject(pcs_model *model, double length) {
    static subject storage;
    subject *s = memset(&storage, 0, sizeof storage);
    pcs_multibody *multibody = NULL;
    pcs_error error = {0};
    s->sink = (pcs_sink){.add = gather, .add_square = pcs_sink_square_by_blocks};
    s->model = model;
    REQUIRE_OK(pcs_multibody_build(model, PCS_SCOPE_WHOLE, NULL, &s->pool, &multibody, &error),
               error);
    pcs_dynamics *d = s->dynamics = &multibody->dynamics;
    double *q = PCS_TAKE(&s->pool, double, d->coordinates), *v = PCS_TAKE(&s->pool, double, MOST);
    s->equations = pcs_equations_take(d, &s->pool);
    REQUIRE(!s->pool.failed && d->dofs + d->equations + PCS_BLOCK <= MOST);
    pcs_multibody_start(multibody, q, v);
    s->at = (pcs_instant){.q = q, .v = v};
    d->methods->evaluate(d, &s->at, &s->equations);
    REQUIRE_OK(pcs_matrix_create(d, &s->at, &s->matrix, &error), error);
    for (const pcs_part *part = d->parts; part < d->parts + d->part_count; part++)
        for (size_t k = 0; k < part->size; k++)
            s->unit[part->dof + k] = k < 3 ? 1 : length;
    for (size_t j = 0; j < d->dofs; j++) {
        double x[MOST] = {0}, column[MOST] = {0};
        x[j] = 1;
        pcs_equations_times(d, s->equations.gradient, 1, x, column);
        for (size_t e = 0; e < d->equations; e++)
            s->g[e][j] = column[e];
    }
    pcs_matrix_rank(s->matrix, &s->equations, 0);
    return s;
}

static void close_subject(subject *s) {
    pcs_matrix_free(&s->matrix);
    pcs_pool_free(&s->pool);
    pcs_model_free(&s->model);
}

static size_t kept_equations(const subject *s) {
    size_t count = 0;
    for (size_t e = 0; e < s->dynamics->equations; e++)
        count += !pcs_matrix_redundant(s->matrix)[e];
    return count;
}

static size_t dense_rank(subject *s, double least) {
    size_t dofs = s->dynamics->dofs;
    for (size_t e = 0; e < s->dynamics->equations; e++) {
        long double size = 0;
        for (size_t j = 0; j < dofs; j++)
            size = hypotl(size, s->g[e][j] / s->unit[j]);
        for (size_t j = 0; j < dofs; j++)
            s->work[e][j] = s->g[e][j] / s->unit[j] / size;
    }
    return eliminate(s->work, s->dynamics->equations, dofs, least, NULL);
}

static void solve_densely(subject *s, const double *right, long double *x) {
    size_t dofs = s->dynamics->dofs, order = dofs + s->dynamics->equations;
    for (size_t i = 0; i < order; i++) {
        bool dropped = i >= dofs && pcs_matrix_redundant(s->matrix)[i - dofs];
        for (size_t j = 0; j < order; j++)
            s->work[i][j] = dropped    ? i == j
                            : i < dofs ? (j < dofs ? s->a[i][j] : -s->g[j - dofs][i])
                            : j < dofs ? s->g[i - dofs][j]
                                       : 0;
        s->work[i][order] = dropped ? 0 : right[i];
    }
    REQUIRE(eliminate(s->work, order, order, 0, x) == order);
}

/* The rates that are asked for are those of some motion, so redundant equations agree. Errors are
 * measured by their kinetic energy, and the reactions by the impulse that is left unbalanced. */
static void check_solution(subject *s, uint64_t seed, double tolerance) {
    const pcs_matrix_weights weights = {.mass = 1, .damping = 0.1, .stiffness = 1};
    pcs_dynamics *d = s->dynamics;
    pcs_error error = {0};
    d->methods->add_matrix(d, &s->at, &weights, &s->sink);
    double right[MOST] = {0}, x[MOST], motion[MOST], rates[MOST] = {0};
    long double expected[MOST] = {0};
    for (size_t i = 0; i < d->dofs; i++) {
        right[i] = (double)s->a[i][i] * test_random(&seed, -1, 1) / s->unit[i];
        motion[i] = test_random(&seed, -1, 1) / s->unit[i];
    }
    pcs_equations_times(d, s->equations.gradient, 1, motion, right + d->dofs);
    memcpy(x, right, sizeof x);
    REQUIRE_OK(pcs_matrix_factor(s->matrix, &s->at, &weights,
                                 &(pcs_matrix_constraints){.gradient = s->equations.gradient},
                                 &error),
               error);
    pcs_matrix_solve(s->matrix, x);
    solve_densely(s, right, expected);

    double off = 0, size = 0, unbalanced = 0, load = 0, lacking = 0;
    for (size_t i = 0; i < d->dofs; i++) {
        long double balance = -right[i], terms = fabs(right[i]);
        for (size_t j = 0; j < d->dofs + d->equations; j++) {
            long double term = x[j] * (j < d->dofs ? s->a[i][j] : -s->g[j - d->dofs][i]);
            balance += term;
            terms += fabsl(term);
        }
        off = hypot(off, (double)(sqrtl(s->a[i][i]) * (x[i] - expected[i])));
        size = hypot(size, (double)(sqrtl(s->a[i][i]) * expected[i]));
        unbalanced = hypot(unbalanced, (double)balance / s->unit[i]);
        load = hypot(load, (double)terms / s->unit[i]);
    }
    pcs_equations_times(d, s->equations.gradient, 1, x, rates);
    for (size_t e = 0; e < d->equations; e++) {
        long double row = 0;
        for (size_t j = 0; j < d->dofs; j++)
            row += fabsl(s->g[e][j]) * (1 / s->unit[j] + fabs(x[j]));
        lacking = hypot(lacking, (rates[e] - right[d->dofs + e]) / (double)row);
    }
    CASE_BELOW(off / size, tolerance);
    CASE_BELOW(unbalanced / load, tolerance);
    CASE_BELOW(lacking, tolerance);
}

static void check_mechanisms(size_t loops, double decades, double tolerance) {
    for (uint64_t seed = 0; seed < CASES; seed++) {
        double length = pow(1000, (double)(seed % 3) - 1);
        in_case("seed %d, %g m", (int)seed, length);
        subject *s = open_subject(random_mechanism(seed, length, decades, loops), length);
        CASE_NEAR((double)kept_equations(s), (double)dense_rank(s, 1e-9), 0);
        check_solution(s, seed, tolerance);
        close_subject(s);
    }
}

static void trees_are_solved_to_rounding(void) {
    check_mechanisms(0, 1, 1e-12);
}

static void trees_bear_a_mass_ratio_of_a_million(void) {
    check_mechanisms(0, 6, 1e-9);
}

/* A loop's pivot is the square of its angle to a singular pose, and chance makes some small. */
static void loops_are_ranked_and_solved(void) {
    check_mechanisms(4, 1, 1e-8);
}

static void loops_bear_a_mass_ratio_of_a_million(void) {
    check_mechanisms(4, 6, 1e-5);
}

/* Each cell of a flat ladder is a four-bar: three redundant equations, and one freedom. */
static void a_ladder_has_a_freedom_in_each_cell(void) {
    for (uint64_t variant = 0; variant < 30; variant++) {
        uint64_t seed = variant;
        size_t cells = 1 + variant % 5;
        double length = pow(1000, (double)(variant % 3) - 1);
        vec3 axis = v3_unit(random_vector(&seed, 1)), x = v3_tangent(axis), y = v3_cross(axis, x);
        scene ladder = {0};
        in_case("variant %d", (int)variant);
        for (size_t i = 0; i <= 3 * cells; i++) {
            vec3 centre = random_vector(&seed, length);
            scene_add(&ladder, BODIES, "name: b%zu, mass: 1, inertia: [%g, %g, %g], position: " VEC,
                      i, length * length, length * length, length * length, XYZ(centre));
        }
        for (size_t i = 0; i < 4 * cells; i++) {
            size_t cell = i / 4, side = i % 2, far = i / 2 % 2;
            vec3 point =
                v3_step(v3_scale(length * (double)(cell + far), x), length * (double)side, y);
            point = v3_add(point, random_vector(&seed, 0.2 * length));
            scene_add(&ladder, JOINTS,
                      "type: revolute, between: [b%zu, b%zu], point: " VEC ", axis: " VEC,
                      3 * (cell + far), 3 * cell + 1 + side, XYZ(point), XYZ(axis));
        }
        if (variant % 2)
            scene_add(&ladder, JOINTS, "type: clamped, between: [ground, b0]");
        subject *s = open_subject(scene_finish(&ladder), length);
        CASE_NEAR((double)(s->dynamics->dofs - kept_equations(s)),
                  (double)(cells + (variant % 2 ? 0 : 6)), 0);
        check_solution(s, variant, 1e-10);
        close_subject(s);
    }
}

TEST_MAIN(TEST(trees_are_solved_to_rounding), TEST(trees_bear_a_mass_ratio_of_a_million),
          TEST(loops_are_ranked_and_solved), TEST(loops_bear_a_mass_ratio_of_a_million),
          TEST(a_ladder_has_a_freedom_in_each_cell))

#include "scenes.h"

enum { LARGEST = 30 };

static double z[LARGEST], w[LARGEST];
static const char *const names[] = {"auto", "lemke"};

static pcs_status solve(const char *name, size_t size, double *matrix, double *q) {
    pcs_solver *solver = make_solver(name, 16, true);
    pcs_status status = pcs_solver_solve_lcp(solver, &(pcs_lcp){size, matrix, q}, z, w,
                                             &(pcs_solver_tally){0}, NULL);
    pcs_solver_free(&solver);
    return status;
}

static void small_cases_with_known_answers(void) {
    for (size_t k = 0; k < 2; k++) {
        CHECK(solve(names[k], 1, (double[]){1}, (double[]){-9.8}) == PCS_OK);
        CHECK_NEAR(z[0], 9.8, 1e-15);
        CHECK(solve(names[k], 1, (double[]){-1}, (double[]){-1}) == PCS_SOLVER_FAILED);
        CHECK(solve(names[k], 1, (double[]){0}, (double[]){-1}) == PCS_SOLVER_FAILED);
        CHECK(solve(names[k], 2, (double[]){1, 1, 1, 1}, (double[]){-1, -1}) == PCS_OK);
        CHECK_NEAR(z[0] + z[1], 1, 1e-15);
        CHECK(solve(names[k], 2, (double[]){0, 0, 0, 0}, (double[]){0, 0}) == PCS_OK);
        CHECK(z[0] == 0 && z[1] == 0);
        CHECK(solve(names[k], 2, (double[]){1, 0, 0, NAN}, (double[]){-1, -1}) ==
              PCS_SOLVER_FAILED);
        CHECK(solve(names[k], 2, (double[]){1, 0, 0, 1}, (double[]){-1, NAN}) == PCS_SOLVER_FAILED);
    }
}

/* Lemke's method starts on a ray here, whatever its covering vector. */
static void auto_solves_a_game(void) {
    CHECK(solve("auto", 2, (double[]){0, 2, 4, 0}, (double[]){-1, -1}) == PCS_OK);
    CHECK_NEAR(z[0], 0.5, 1e-15);
    CHECK_NEAR(z[1], 0.25, 1e-15);
}

static void a_huge_answer_is_not_believed(void) {
    pcs_lcp lcp = {2, (double[]){1, -1, -1, 1}, (double[]){-1, -1}};
    CHECK(!pcs_passes(pcs_lcp_judge(&lcp, (double[]){1e17, 1e17}, w), 1e-10));
}

/* M = D A A^T D has the given rank, and q is made from an answer with many ties. */
static void make_problem(size_t n, size_t rank, uint64_t *seed, double *matrix, double *q,
                         double *slack, double *units) {
    double a[LARGEST][LARGEST], answer[LARGEST];
    for (size_t i = 0; i < n; i++) {
        units[i] = exp2(floor(test_random(seed, -7, 7)));
        for (size_t k = 0; k < rank; k++)
            a[i][k] = units[i] * floor(test_random(seed, -2, 3));
        double choice = floor(test_random(seed, 0, 3));
        answer[i] = (choice == 0) / units[i];
        q[i] = slack[i] = (choice == 1) * units[i];
    }
    for (size_t e = 0; e < n * n; e++) {
        matrix[e] = 0;
        for (size_t k = 0; k < rank; k++)
            matrix[e] += a[e % n][k] * a[e / n][k];
        q[e % n] -= matrix[e] * answer[e / n];
    }
}

/* For a symmetric positive semidefinite matrix, w is unique. */
static void degenerate_problems_with_known_slack(void) {
    uint64_t seed = 6;
    for (size_t trial = 0; trial < 1200; trial++) {
        size_t n = 1 + trial / 2 % LARGEST, rank = 1 + (size_t)test_random(&seed, 0, (double)n);
        double matrix[LARGEST * LARGEST], q[LARGEST], slack[LARGEST], units[LARGEST];
        make_problem(n, rank, &seed, matrix, q, slack, units);
        CHECK(solve(names[trial % 2], n, matrix, q) == PCS_OK);
        for (size_t i = 0; i < n; i++) {
            CHECK(z[i] >= 0);
            CHECK_NEAR(w[i] / units[i], slack[i] / units[i], 1e-7);
        }
    }
}

TEST_MAIN(TEST(small_cases_with_known_answers), TEST(auto_solves_a_game),
          TEST(a_huge_answer_is_not_believed), TEST(degenerate_problems_with_known_slack))

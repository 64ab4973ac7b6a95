/* A thin layer over CUnit: each test file lists its tests and is one program. */
#ifndef PCS_TESTS_CHECK_H
#define PCS_TESTS_CHECK_H

#include <CUnit/CUnit.h>
#include <percuss/status.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct test_case {
    const char *name;
    void (*run)(void);
} test_case;

/* Runs the tests whose names contain argv[1], or all of them. */
int run_tests(const test_case *tests, size_t count, int argc, char **argv);

#define TEST(function)                                                                             \
    { #function, function }
#define TEST_MAIN(...)                                                                             \
    int main(int argc, char **argv) {                                                              \
        static const test_case tests[] = {__VA_ARGS__};                                            \
        return run_tests(tests, sizeof tests / sizeof *tests, argc, argv);                         \
    }

/* The exit status that CTest shows as skipped. Print the reason first. */
enum { TEST_SKIPPED = 77 };

#define CHECK(condition) CU_ASSERT(condition)
#define CHECK_NEAR(value, expected, tolerance)                                                     \
    check_near((value), (expected), (tolerance), #value, __FILE__, __LINE__)
#define CHECK_BELOW(value, limit) check_below((value), (limit), #value, __FILE__, __LINE__)
#define CHECK_CONTAINS(text, part) check_contains((text), (part), __FILE__, __LINE__)

/* These two end the test on failure. REQUIRE_OK shows the message in `error`. */
#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)COUNT_PASS : end_test(#condition, __FILE__, __LINE__))
#define REQUIRE_OK(call, error)                                                                    \
    ((call) == PCS_OK ? (void)COUNT_PASS : end_test((error).message, __FILE__, __LINE__))
#define COUNT_PASS CU_assertImplementation(CU_TRUE, __LINE__, "", __FILE__, "", CU_FALSE)

void check_near(double value, double expected, double tolerance, const char *text, const char *file,
                int line);
void check_below(double value, double limit, const char *text, const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);
_Noreturn void end_test(const char *reason, const char *file, int line);

/* Seeded numbers, uniform in [low, high). */
double test_random(uint64_t *seed, double low, double high);

#endif

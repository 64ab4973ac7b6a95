#include "support/check.h"

#include <CUnit/Basic.h>
#include <math.h>
#include <string.h>

static void report(bool passed, const char *message, const char *file, int line) {
    CU_assertImplementation(passed, (unsigned)line, message, file, "", CU_FALSE);
}

void check_near(double value, double expected, double tolerance, const char *text, const char *file,
                int line) {
    char message[512] = "";
    bool passed = fabs(value - expected) <= tolerance;
    if (!passed)
        snprintf(message, sizeof message, "%s is %.12g, not %.12g within %g", text, value, expected,
                 tolerance);
    report(passed, message, file, line);
}

void check_below(double value, double limit, const char *text, const char *file, int line) {
    char message[512] = "";
    bool passed = value <= limit;
    if (!passed)
        snprintf(message, sizeof message, "%s is %.12g, above %g", text, value, limit);
    report(passed, message, file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    char message[2048];
    snprintf(message, sizeof message, "\"%s\" lacks \"%s\"", text ? text : "(null)", part);
    report(text && strstr(text, part), message, file, line);
}

void end_test(const char *reason, const char *file, int line) {
    /* A fatal assertion jumps back to the runner. */
    CU_assertImplementation(CU_FALSE, (unsigned)line, reason, file, "", CU_TRUE);
    abort();
}

double test_random(uint64_t *seed, double low, double high) {
    /* Knuth's 64-bit linear congruential generator; its top bits are the good ones. */
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * ldexp((double)(*seed >> 11), -53);
}

int run_tests(const test_case *tests, size_t count, int argc, char **argv) {
    if (CU_initialize_registry() != CUE_SUCCESS)
        return EXIT_FAILURE;
    const char *slash = strrchr(argv[0], '/');
    CU_pSuite suite = CU_add_suite(slash ? slash + 1 : argv[0], NULL, NULL);
    for (size_t i = 0; i < count; i++)
        if (argc < 2 || strstr(tests[i].name, argv[1]))
            CU_add_test(suite, tests[i].name, tests[i].run);
    CU_basic_set_mode(CU_BRM_VERBOSE);
    CU_basic_run_tests();
    bool passed = CU_get_number_of_tests_run() > 0 && CU_get_number_of_failures() == 0;
    CU_cleanup_registry();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

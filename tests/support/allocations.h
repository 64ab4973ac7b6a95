/* Counts the project's own allocations, in a test that links `allocation-counter`. */
#ifndef PCS_TESTS_ALLOCATIONS_H
#define PCS_TESTS_ALLOCATIONS_H

#include <stddef.h>

extern size_t allocations;

/* Defines what the linker's --wrap=NAME calls. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define COUNTED(type, name, parameters, arguments)                                                 \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters {                                                                \
        allocations++;                                                                             \
        return __real_##name arguments;                                                            \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#endif

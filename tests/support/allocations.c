#include "allocations.h"

size_t allocations;

/* NOLINTBEGIN(bugprone-reserved-identifier) */
COUNTED(void *, malloc, (size_t size), (size))
COUNTED(void *, calloc, (size_t count, size_t size), (count, size))
COUNTED(void *, realloc, (void *old, size_t size), (old, size))
/* NOLINTEND(bugprone-reserved-identifier) */

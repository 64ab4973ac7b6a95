#ifndef PCS_PROTO_CLOCK_H
#define PCS_PROTO_CLOCK_H

#include <time.h>

/* Seconds since some fixed moment, for deadlines. */
static inline double pcs_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif

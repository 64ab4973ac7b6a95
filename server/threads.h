/* Waits with deadlines on pcs_clock(). */
#ifndef PCS_SERVER_THREADS_H
#define PCS_SERVER_THREADS_H

#include "proto/clock.h"

#include <pthread.h>
#include <stdbool.h>

static inline void pcs_condition_init(pthread_cond_t *condition) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

/* False once the deadline has passed. */
static inline bool pcs_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock,
                                  double deadline) {
    struct timespec until = {.tv_sec = (time_t)deadline};
    until.tv_nsec = (long)(1e9 * (deadline - (double)until.tv_sec));
    return pthread_cond_timedwait(condition, lock, &until) == 0;
}

#endif

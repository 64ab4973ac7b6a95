/* The scene that every engine gets: unit masses that slide along x on the plane z = 0. Gravity is
 * tilted so that it just balances friction, and each should keep its speed. */
#ifndef PCS_BENCH_SLIDING_H
#define PCS_BENCH_SLIDING_H

#include <stddef.h>

#define SLIDING_STEP 1e-3
#define SLIDING_SPEED 1.0
#define SLIDING_FRICTION 0.3
#define SLIDING_GRAVITY 9.81

#ifdef __cplusplus
extern "C" {
#endif

/* Of the last node, from its start. */
typedef struct sliding_state {
    double t, distance, height;
} sliding_state;

typedef struct sliding_engine {
    const char *name;
    void *(*open)(size_t nodes);
    void (*run)(void *scene, size_t steps);
    sliding_state (*state)(void *scene);
    void (*close)(void *scene);
} sliding_engine;

extern const sliding_engine siconos_kernel, mujoco_pyramidal, mujoco_elliptic;

#ifdef __cplusplus
}
#endif

#endif

/* A mechanism above the floor z = 0, described once for Percuss and its peer. Everything is in the
 * world's axes at t = 0, which are also each part's principal axes. */
#ifndef PCS_BENCH_MECHANISM_H
#define PCS_BENCH_MECHANISM_H

#include "whole_run.h"

#define MECHANISM_STEP 1e-3
#define MECHANISM_FRICTION 0.6
#define MECHANISM_GRAVITY 9.81

enum { MECHANISM_STEPS = 3000, MECHANISM_COUNT = 4, MOST_PARTS = 20, MOST_BALLS = 8 };
enum { FREE = -2, GROUND = -1 };

typedef struct part {
    double mass;
    vec3 inertia, centre, velocity, spin;
    int parent; /* FREE; or hinged to the GROUND or to an earlier part */
    vec3 pivot, axis;
    double stiffness, damping;
    size_t ball_count; /* which touch only the floor */
    vec3 balls[MOST_BALLS];
    double radius;
} part;

typedef struct mechanism {
    const char *name;
    size_t part_count;
    part parts[MOST_PARTS]; /* one tree, depth first */
    bool has_loop;
    struct {
        size_t ends[2];
        vec3 point;
    } loop;               /* a spherical joint */
    size_t regular_steps; /* after these, small differences grow too fast to compare engines */
    double agreement;     /* how far apart their motions may be until then [m] */
    double target;        /* our time over the peer's; 0 if there is none */
} mechanism;

mechanism mechanism_at(size_t index);

/* In one piece, on the exact cone, and with the joints put back in place after each step. */
whole_run mechanism_run(const mechanism *m, const engine_calls *calls, const char *method);

typedef struct mechanism_peer {
    const char *(*version)(void);
    void *(*open)(const mechanism *m);
    void (*restart)(void *scene);
    void (*run)(void *scene, size_t steps);
    /* Gives each part's centre, and raises the joint error and the penetration to the present. */
    void (*observe)(void *scene, vec3 *centres, run_errors *errors);
    void (*close)(void *scene);
} mechanism_peer;

extern const mechanism_peer mujoco_mechanisms;

#endif

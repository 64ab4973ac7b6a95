#include "systems.h"

#include <math.h>

enum { LIFT, ANGLE, COUNT };

/* The paper gives no inertia for the cam; that of a 1 kg disc of the base radius is assumed. */
static const double follower_mass = 1, cam_inertia = 2, base = 2, rise = 1, load = 5;

static void mass(void *user, const double *q, double *matrix) {
    (void)user, (void)q;
    matrix[0] = follower_mass;
    matrix[COUNT * COUNT - 1] = cam_inertia;
}

static void force(void *user, double t, const double *q, const double *v, double *f) {
    (void)user, (void)t, (void)q, (void)v;
    f[LIFT] = -load;
}

static double potential(void *user, const double *q) {
    (void)user;
    return load * q[LIFT];
}

/* The profile has a cusp once a turn, so the mode is the number of turns. */
static int mode(void *user, double t, const double *q) {
    (void)user, (void)t;
    return (int)floor(q[ANGLE] / (2 * PI));
}

static void constraint(void *user, int turns, double t, const double *q, double *value,
                       double *gradient, double *rate) {
    (void)user, (void)t, (void)rate;
    double half = 0.5 * q[ANGLE] - PI * turns;
    value[0] = q[LIFT] - base - rise * sin(half);
    gradient[LIFT] = 1;
    gradient[ANGLE] = -0.5 * rise * cos(half);
}

example cam_and_follower(void) {
    double speed = 4;
    example cam = {
        pcs_system_defaults(), {"lift", "angle"}, {base, 0}, {0.5 * rise * speed, speed}};
    cam.definition.coordinates = COUNT;
    cam.definition.constraints = cam.definition.switching = 1;
    cam.definition.mass = mass;
    cam.definition.force = force;
    cam.definition.potential = potential;
    cam.definition.mode = mode;
    cam.definition.constraint = constraint;
    return cam;
}

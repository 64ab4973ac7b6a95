#include "systems.h"

#include <math.h>

enum { X, Y, ANGLE, COUNT };
enum { BEFORE, NEAR_EDGE, FAR_EDGE, AFTER };

static const double wheel_mass = 5, radius = 1.5, road = 2, hole = 1, gravity = 9.81;

static void mass(void *user, const double *q, double *matrix) {
    (void)user, (void)q;
    double(*row)[COUNT] = (double(*)[COUNT])matrix;
    row[X][X] = row[Y][Y] = wheel_mass;
    row[ANGLE][ANGLE] = 0.5 * wheel_mass * radius * radius;
}

static void force(void *user, double t, const double *q, const double *v, double *f) {
    (void)user, (void)t, (void)q, (void)v;
    f[Y] = -wheel_mass * gravity;
}

static double potential(void *user, const double *q) {
    (void)user;
    return wheel_mass * gravity * q[Y];
}

static int mode(void *user, double t, const double *q) {
    (void)user, (void)t;
    return (q[X] > road) + (q[X] > road + 0.5 * hole) + (q[X] > road + hole);
}

/* The wheel rolls on the road, or pivots on an edge of the hole. */
static void constraint(void *user, int phase, double t, const double *q, double *value,
                       double *gradient, double *rate) {
    (void)user, (void)t, (void)rate;
    double(*row)[COUNT] = (double(*)[COUNT])gradient;
    bool beyond = phase >= FAR_EDGE, pivots = phase == NEAR_EDGE || phase == FAR_EDGE;
    double edge = beyond ? road + hole : road;
    double lean = q[ANGLE] - road / radius - (beyond ? 2 * asin(0.5 * hole / radius) : 0);

    value[0] = q[X] - edge - radius * (pivots ? sin(lean) : lean);
    row[0][X] = 1;
    row[0][ANGLE] = -radius * (pivots ? cos(lean) : 1);
    value[1] = q[Y] - radius * (pivots ? cos(lean) : 1);
    row[1][Y] = 1;
    row[1][ANGLE] = pivots ? radius * sin(lean) : 0;
}

example wheel_over_pothole(void) {
    double speed = 1.4;
    example wheel = {
        pcs_system_defaults(), {"x", "y", "angle"}, {0, radius, 0}, {speed, 0, speed / radius}};
    wheel.definition.coordinates = COUNT;
    wheel.definition.constraints = wheel.definition.switching = 2;
    wheel.definition.mass = mass;
    wheel.definition.force = force;
    wheel.definition.potential = potential;
    wheel.definition.mode = mode;
    wheel.definition.constraint = constraint;
    return wheel;
}

#include "systems.h"

#include <math.h>

enum { X, Y, CARRIER, FIRST, SECOND, COUNT }; /* the carrier's place, and three angles */

static const double carrier_mass = 2, carrier_radius = 0.5, gear_mass = 15, first_radius = 2;

static void mass(void *user, const double *q, double *matrix) {
    (void)q;
    double second_radius = *(const double *)user;
    const double diagonal[COUNT] = {carrier_mass, carrier_mass,
                                    0.5 * carrier_mass * carrier_radius * carrier_radius,
                                    0.5 * gear_mass * first_radius * first_radius,
                                    0.5 * gear_mass * second_radius * second_radius};
    for (size_t i = 0; i < COUNT; i++)
        matrix[i * COUNT + i] = diagonal[i];
}

/* The second gear takes the carrier after half a turn. */
static int mode(void *user, double t, const double *q) {
    (void)user, (void)t;
    return q[FIRST] > PI;
}

static void constraint(void *user, int on_second, double t, const double *q, double *value,
                       double *gradient, double *rate) {
    (void)t, (void)rate;
    double(*row)[COUNT] = (double(*)[COUNT])gradient;
    double second_radius = *(const double *)user;
    double centre = on_second ? -first_radius - second_radius : 0;
    double arm = on_second ? -second_radius : first_radius;
    size_t gear = on_second ? SECOND : FIRST;

    value[0] = q[FIRST] + q[SECOND]; /* the gears mesh, in either mode */
    row[0][FIRST] = row[0][SECOND] = 1;
    value[1] = q[X] - centre - arm * cos(q[CARRIER]);
    row[1][X] = 1;
    row[1][CARRIER] = arm * sin(q[CARRIER]);
    value[2] = q[Y] - arm * sin(q[CARRIER]);
    row[2][Y] = 1;
    row[2][CARRIER] = -arm * cos(q[CARRIER]);
    value[3] = q[CARRIER] - q[gear] - (on_second ? 2 * PI : 0);
    row[3][CARRIER] = 1;
    row[3][gear] = -1;
}

example braiding_machine(double *second_radius) {
    double speed = 1.6;
    example machine = {pcs_system_defaults(),
                       {"x", "y", "carrier", "first_gear", "second_gear"},
                       {first_radius},
                       {0, first_radius * speed, speed, speed, -speed}};
    machine.definition.coordinates = COUNT;
    machine.definition.constraints = 4;
    machine.definition.switching = 3;
    machine.definition.user = second_radius;
    machine.definition.mass = mass;
    machine.definition.mode = mode;
    machine.definition.constraint = constraint;
    return machine;
}

/* The examples of Patil and Bruls, sections 5.2 to 5.4, in their own coordinates. */
#ifndef SWITCHING_SYSTEMS_H
#define SWITCHING_SYSTEMS_H

#include <percuss/system.h>

#define PI 3.14159265358979323846

typedef struct example {
    pcs_system_definition definition;
    const char *names[5]; /* of the coordinates */
    double q[5], v[5];
} example;

/* A carrier that passes from one horn gear to another, whose radius must outlive the example. */
example braiding_machine(double *second_radius);
example wheel_over_pothole(void);
example cam_and_follower(void);

#endif

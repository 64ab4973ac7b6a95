/* Integrates one blade with IDA, in steps that can be redone under another load. */
#ifndef ROTOR_INTEGRATOR_H
#define ROTOR_INTEGRATOR_H

#include "blade.h"

typedef struct integrator integrator;

/* Starts at rest. Close it whether or not this succeeds. */
pcs_status integrator_open(const blade *b, integrator **made, pcs_error *error);
void integrator_close(integrator **it);

/* Goes from the committed state to time `t`, with the stops' moment held at `stop_moment`. */
pcs_status integrator_try(integrator *it, double t, double stop_moment, pcs_error *error);
/* Where the last trial ended. */
const blade_state *integrator_state(const integrator *it);
void integrator_commit(integrator *it);

/* About how much flap rate a unit moment adds if it is held for `h` [rad/s per N m]. */
double integrator_mobility(const integrator *it, double h);

#endif

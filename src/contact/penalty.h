/* Contact as a stiff spring: the continuous laws of Fancello's thesis, section 2.1. */
#ifndef PCS_CONTACT_PENALTY_H
#define PCS_CONTACT_PENALTY_H

#include "base/vector.h"
#include "model/model.h"

/* In the contact's axes: the normal, then two tangents. */
typedef struct pcs_penalty_force {
    double force[3];
    double elastic;       /* the part of force[0] that the energy stores */
    double energy;        /* J */
    double stiffness;     /* -d force[0] / d gap */
    double damping[3];    /* -d force[i] / d velocity[i], never negative */
    double cross_damping; /* between the two tangents */
} pcs_penalty_force;

/* `approach` is the speed at which the contact last closed. The force never pulls. */
pcs_penalty_force pcs_penalty_at(const pcs_material *material, double gap, const double velocity[3],
                                 double approach);

/* The change of the force with small changes of the velocity and the gap. */
vec3 pcs_penalty_change(const pcs_penalty_force *law, vec3 velocity, double gap);

#endif

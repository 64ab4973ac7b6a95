/* Derivatives of the motion by the host's inputs, carried through each step by its own linearised
 * equations. Terms of the order of a body's turn in one step are left out. */
#ifndef PCS_INTEGRATORS_VARIATIONS_H
#define PCS_INTEGRATORS_VARIATIONS_H

#include "integrators/integrator.h"

/* The derivative along one input. */
typedef struct pcs_variation {
    double *node_force; /* the input, at the end of the exchange: as in pcs_instant, */
    double *twists;     /* and a velocity and an angular velocity for each frame */
    pcs_state now;      /* its q is a displacement, with a number for each dof */
    double *reaction;   /* of the impulses on each frame so far */

    pcs_state before;
    double *acceleration, *unknown;
} pcs_variation;

/* Start from {0}. */
typedef struct pcs_variations {
    pcs_variation *items;
    size_t count;
    double *numbers;
    vec3 *changes;
    size_t item_capacity, number_capacity, change_capacity;
} pcs_variations;

/* Makes `count` of them, all zero. False if memory ran out. */
bool pcs_variations_reset(pcs_variations *all, const pcs_step *step, size_t count, size_t ports,
                          size_t frames);
void pcs_variations_free(pcs_variations *all);

/* Carries them through the last step, over which the inputs rise from the share `start` of their
 * final value to `end`. A frame's pose changes by its twist times `pose_time`. Book the step
 * first, since this overwrites its workspace. */
pcs_status pcs_variations_advance(pcs_variations *all, pcs_step *step, double start, double end,
                                  double pose_time, pcs_error *error);

#endif

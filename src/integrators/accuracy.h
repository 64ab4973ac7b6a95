/* How far a step is from the true motion.
 *
 * A part's speed is the root of twice its kinetic energy over its mass. An error of velocity is
 * measured likewise, and against the greatest speed so far among the parts that joints and springs
 * tie it to. */
#ifndef PCS_INTEGRATORS_ACCURACY_H
#define PCS_INTEGRATORS_ACCURACY_H

#include "integrators/integrator.h"

/* Each is the error over what the accuracy allows, and falls as h^2 in smooth motion. */
typedef struct pcs_step_error {
    double certain; /* it falls with h across any event too, so it can always be met */
    double likely;  /* it may be an unforeseen impulse's, so it is met only up to a point */
    const char *item, *cause; /* of the first */
} pcs_step_error;

/* Begins the attempts at a longest step from `from`. */
void pcs_accuracy_begin(pcs_step *step, const pcs_state *from, double longest);

/* Judges the last step, and brings the speeds of its new state up to date. */
pcs_step_error pcs_accuracy_judge(pcs_step *step);

/* The halvings of a step that bring such an error below one. */
uint32_t pcs_halvings_for(double error);

/* An error below this allows a step twice as long, with a margin. */
static const double pcs_room_to_double = 0.15;

#endif

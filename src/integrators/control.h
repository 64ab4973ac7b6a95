/* Takes a system through one longest step, such as an exchange, in steps of its own choice.
 *
 * A step is the longest one over its substeps and a power of two, cut short at an impact or where a
 * contact sticks. With an accuracy of zero the steps are just the substeps. */
#ifndef PCS_INTEGRATORS_CONTROL_H
#define PCS_INTEGRATORS_CONTROL_H

#include "integrators/integrator.h"

/* The caller's side. Times are shares of the longest step. */
typedef struct pcs_route {
    double h;
    uint32_t substeps;
    /* Another trial of the last exchange. It is divided at least as finely, so that a host's
     * iteration converges. */
    bool again;
    bool hosted;   /* a host iterates on the answer */
    bool stepping; /* no event is located */
    /* The inputs at that time. They must stay valid until the next call for that `side`. */
    pcs_instant (*instant)(struct pcs_route *route, double share, size_t side);
    /* As in pcs_interval, for that part of the longest step. */
    const double *(*kick)(struct pcs_route *route, const pcs_state *state, double part);
    /* The last step stands. If `start` is `end`, it was an impact. */
    pcs_status (*accept)(struct pcs_route *route, double start, double end, pcs_error *error);
} pcs_route;

typedef struct pcs_control pcs_control;

/* NULL if memory ran out. */
pcs_control *pcs_control_create(pcs_step *step);
void pcs_control_free(pcs_control **control);

/* `to` gets the mean effort. */
pcs_status pcs_control_advance(pcs_control *control, pcs_route *route, const pcs_state *from,
                               pcs_state *to, pcs_error *error);

#endif

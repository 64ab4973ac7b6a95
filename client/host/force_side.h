/* The host in force coupling. It has a massless twin of each server node that it is linked to.
 * Springs act on a twin with a force, and rods and joints with an impulse. */
#ifndef PCS_HOST_FORCE_SIDE_H
#define PCS_HOST_FORCE_SIDE_H

#include "host/host.h"

typedef struct pcs_twin {
    const pcs_mover *mover;
    size_t port;
} pcs_twin;

struct pcs_force_side {
    size_t twin_count;
    pcs_twin *twins;
    int32_t *twin_of_dof, *twin_of_port; /* or PCS_NONE */

    /* The server takes an end force F like the impulse `weight` F [s]. */
    double weight;
    /* What the server answered to, and the host's present values: F + impulse / weight on each
     * node, then each frame's velocities. */
    double *sent_input, *input;
    double *reaction;               /* the host's present value */
    double stiffest;                /* entry of the stiffness matrix */
    double *generalized, *impulses; /* scratch, for each dof */

    /* Newton's unknowns: the dofs and rows, each twin's position and input, each frame's reaction.
     */
    size_t order;
    double *unknowns;
    pcs_triplet_list matrix;
};

/* The forces and impulses of the links, into side->generalized and side->impulses. */
void pcs_force_side_loads(pcs_host *host);

/* Solves the host's step, with the server's response taken as linear about `reply`. */
pcs_status pcs_respond_to_server(pcs_host *host, const pcs_reply *reply, pcs_error *error);

/* Puts a twin where the server has it, or will. Call pcs_step_place afterwards. */
void pcs_move_twin(pcs_step *step, const pcs_mover *twin, vec3 position, vec3 velocity);

#endif

/* The common case, several nodes to an instruction: one substep, no derivatives, and nodes that fly
 * or stay on one and the same plane. The arithmetic is that of free_node.h, without its branches.
 */
#ifndef PCS_COUPLING_FREE_LANES_H
#define PCS_COUPLING_FREE_LANES_H

#include "coupling/force/free_chunk.h"

enum { PCS_LANES = 32 };

typedef double pcs_lanes[PCS_LANES];

/* Flags are 0 or 1. */
typedef struct pcs_lane_block {
    size_t count;
    const uint32_t *planes; /* that every node of the block meets */
    uint32_t plane_count;
    uint32_t floor; /* the one that they may be on */

    pcs_lanes mass, per_mass, radius;
    pcs_lanes held;  /* the floor's last impulse, per unit mass */
    pcs_lanes other; /* a flag: the node needs the general path */
    pcs_lanes position[3], velocity[3], push[3];

    /* Within the step. */
    pcs_lanes free[3], local[3], outward[2], opening;

    /* Results, with position and velocity. */
    pcs_lanes impulse[3], pressing, gap, stuck;
    pcs_lanes kinetic, potential, impact_loss, friction_loss, interface_work;
} pcs_lane_block;

void pcs_lanes_advance(const pcs_sweep *sweep, pcs_lane_block *block);

#endif

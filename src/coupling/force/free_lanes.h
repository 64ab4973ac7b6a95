/* The common case, four nodes to an instruction: one substep, no derivatives, and nodes that fly
 * or stay on one and the same plane. The arithmetic is that of free_node.h, without its branches.
 */
#ifndef PCS_COUPLING_FREE_LANES_H
#define PCS_COUPLING_FREE_LANES_H

#include "coupling/force/free_chunk.h"

enum { PCS_LANES = 4 };

/* Nodes that have adjacent ports and meet the same planes. */
typedef struct pcs_run {
    size_t count; /* a multiple of PCS_LANES */
    size_t port;  /* of the first */
    const double *masses, *radii;
    const uint32_t *planes;
    uint32_t plane_count;
    uint32_t floor; /* the one of them that the nodes may be on */
    int64_t *left;  /* -1 for a node that is left to the general path */
} pcs_run;

/* Steps the nodes that it can, and adds them to the sweep's sums. Marks the others in run->left,
 * and says whether there are any. */
bool pcs_lanes_advance(pcs_sweep *sweep, const pcs_force_trial *trial, const pcs_run *run);

#endif

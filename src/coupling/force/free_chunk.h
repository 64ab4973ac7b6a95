/* A run of free nodes that one thread steps. Chunks have a fixed size and their own sums, so the
 * result does not depend on the number of threads. */
#ifndef PCS_COUPLING_FREE_CHUNK_H
#define PCS_COUPLING_FREE_CHUNK_H

#include "coupling/force/force.h"
#include "coupling/force/free_node.h"

typedef struct pcs_free_node {
    uint32_t node, port;
    uint32_t first_pair, pair_count;
    double mass, radius;
} pcs_free_node;

/* What a chunk adds to the ledger in one exchange. */
typedef struct pcs_chunk_sums {
    double kinetic, potential, impact_loss, friction_loss, interface_work, penetration;
    pcs_solver_tally tally;
} pcs_chunk_sums;

typedef struct pcs_free_chunk {
    const pcs_free_node *nodes;
    size_t count, index;
    pcs_impact_list impacts;
    pcs_chunk_sums sums;
    pcs_status status;
} pcs_free_chunk;

typedef struct pcs_free_worker {
    pcs_corner_work corner;
    pcs_near_plane *near; /* room for every plane */
} pcs_free_worker;

pcs_status pcs_free_chunk_advance(const pcs_force_coupling *coupling, const pcs_force_trial *trial,
                                  bool tangent, pcs_free_worker *worker, pcs_free_chunk *chunk,
                                  pcs_error *error);

#endif

/* The pieces of a free node's motion through an exchange. */
#ifndef PCS_COUPLING_FREE_PIECE_H
#define PCS_COUPLING_FREE_PIECE_H

#include "contact/events.h"
#include "coupling/force/free_chunk.h"

/* One node on its way through the substeps. */
typedef struct pcs_flight {
    const pcs_free_node *node;
    vec3 position, velocity, impulse;
    vec3 force, rise; /* the host's, at the start and over the exchange */
    bool tangent;
    uint32_t steps, events;
    double struck;              /* the impulse of the impacts that were located */
    pcs_contact_list contacts;  /* of this exchange so far, with room for all its planes */
    const pcs_contact *earlier; /* the contacts whose state is that of the last substep */
    size_t earlier_count;
    double share; /* turns their impulse into that of one substep, per unit mass */
    vec3 d_position[3], d_velocity[3]; /* columns of the derivatives by the end force */
} pcs_flight;

/* A step of it, or an impact if no time passes. */
typedef struct pcs_piece {
    double at, h;  /* `at` is counted from the start of the exchange */
    size_t count;  /* of the near planes */
    double weight; /* of the host's end force */
    vec3 push, free, after, position;
} pcs_piece;

static inline double pcs_flight_gap(const pcs_plane *plane, const pcs_flight *f) {
    return pcs_fixed_plane_gap(plane, f->position, f->node->radius);
}

static inline double pcs_flight_rounding(const pcs_plane *plane, const pcs_flight *f) {
    return pcs_plane_rounding(v3_load(plane->point), f->position, f->node->radius);
}

/* Which planes take part: by Moreau's forecast, in an impact, or in a step between impacts. */
typedef enum pcs_rule { PCS_PLANES_FORECAST, PCS_PLANES_TOUCHING, PCS_PLANES_STAYING } pcs_rule;

/* Fills the worker's near planes, and returns their number. */
size_t pcs_piece_gather(pcs_sweep *s, const pcs_flight *f, pcs_rule chosen);
/* The plane that the node approaches fastest, if any. */
const pcs_near_plane *pcs_piece_most_struck(const pcs_sweep *s, const pcs_flight *f, size_t count);
/* Fills in the rest of a piece from its times and its planes. */
pcs_status pcs_piece_solve(pcs_sweep *s, const pcs_flight *f, pcs_piece *p);
/* Books a solved piece, and moves the node to its end. */
pcs_status pcs_piece_commit(pcs_sweep *s, pcs_flight *f, const pcs_piece *p);
/* Solves and commits a piece whose shares of restitution are set. */
pcs_status pcs_piece_take(pcs_sweep *s, pcs_flight *f, pcs_piece *p);

#endif

/* Checks of a run's motion, each island against its own scale. Islands that touch become one. */
#ifndef PCS_RESULTS_CHECKS_H
#define PCS_RESULTS_CHECKS_H

#include "base/archive.h"
#include "base/memory.h"
#include "model/model.h"

/* A run is warned of beyond these shares of a scale: half of the 2% that results should be right
 * to. Joints are held far more easily. */
static const double pcs_energy_share = 1e-2, pcs_penetration_share = 1e-2, pcs_joint_share = 1e-3;

/* The size of what has no length of its own [m]. */
static const double pcs_size_of_a_point = 0.1;

typedef enum pcs_fault {
    PCS_ENERGY_GAINED,    /* beyond the work done on the island */
    PCS_ENERGY_LOST,      /* while nothing could dissipate it */
    PCS_CONTACTS_CREATED, /* negative impact and friction losses */
    PCS_PENALTY_MISSED,   /* in one step of an outside host, too long for a penalty law */
    PCS_PENETRATION,
    PCS_REBOUND_MISSED, /* how far from its place a rebound may be, in motion coupling */
    PCS_FAULT_COUNT
} pcs_fault;

/* The worst case of a fault. The amount is zero if there is none, and the scale positive if not. */
typedef struct pcs_finding {
    double amount, scale; /* J or m */
    double t, h;
    pcs_pair pair;      /* for a fault of energy, `node` is a part of the island */
    bool starts_inside; /* by half the penetration or more */
} pcs_finding;

typedef struct pcs_checks pcs_checks;

/* `slots` gives each node's place in a snapshot, or PCS_NONE. `whole`: snapshots hold all that has
 * energy. NULL if the pool fails. */
pcs_checks *pcs_checks_create(const pcs_model *model, const int32_t *slots, bool whole,
                              pcs_pool *pool);

/* `before` is the step before; only its time, motion and ledger are read, and not at the start. */
void pcs_checks_add(pcs_checks *checks, const pcs_snapshot *before, const pcs_snapshot *now);

void pcs_checks_findings(const pcs_checks *checks, pcs_finding worst[PCS_FAULT_COUNT]);
/* The largest size of an island. */
double pcs_checks_size(const pcs_checks *checks);

/* False if there is no such section. The checks then begin at the next step. */
bool pcs_checks_archive(pcs_checks *checks, pcs_archive *archive);

#endif

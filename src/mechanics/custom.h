/* A user's callbacks as a mechanical system. q is their coordinates, then the mode. */
#ifndef PCS_MECHANICS_CUSTOM_H
#define PCS_MECHANICS_CUSTOM_H

#include "base/memory.h"
#include "mechanics/dynamics.h"

#include <percuss/system.h>

/* `pool` owns the result, which is NULL if memory ran out. */
pcs_dynamics *pcs_custom_build(const pcs_system_definition *definition, pcs_pool *pool);

bool pcs_custom_mass_is_definite(pcs_dynamics *dynamics, const double *q);

#endif

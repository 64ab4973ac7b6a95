/* A large island: spheres that can roll, stacked on a floor in a close packing. */
#ifndef PCS_TESTS_PILE_H
#define PCS_TESTS_PILE_H

#include "base/memory.h"
#include "solver/solver.h"

/* Each layer lies in the hollows of the square one below. Every sphere falls at unit speed, plus a
 * random velocity of size `stir`. Without `rolling` the spheres are points with a radius. */
pcs_contact_problem make_pile(pcs_pool *pool, size_t side, size_t layers, double friction,
                              double stir, bool rolling);

#endif

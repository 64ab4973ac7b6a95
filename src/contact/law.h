/* The contact law on one island, and how far an answer is from it. */
#ifndef PCS_CONTACT_LAW_H
#define PCS_CONTACT_LAW_H

#include "base/vector.h"
#include "contact/solver.h"

#include <float.h>

/* Contacts that act on each other, with the scales that make a residual independent of units. */
typedef struct pcs_island {
    pcs_contact_problem problem;
    const pcs_cone *cone;
    const double *mobility; /* of each contact: the largest diagonal entry of its block [1/kg] */
    double speed;           /* the largest magnitude in free_velocity [m/s] */
    double tolerance;
} pcs_island;

/* A residual that is rounding alone. */
#define PCS_ROUNDING (8 * DBL_EPSILON)

/* The diagonal block of a contact, or NULL if it is not stored. */
const double *pcs_diagonal_block(const pcs_contact_problem *problem, size_t contact);

/* One contact's part of W p + free_velocity. */
static inline vec3 pcs_contact_velocity(const pcs_contact_problem *problem, size_t contact,
                                        const double *impulse) {
    vec3 u = v3_load(problem->free_velocity + 3 * contact);
    for (size_t k = problem->row_start[contact]; k < problem->row_start[contact + 1]; k++)
        u = v3_add(u, m3_times(problem->blocks + 9 * k, v3_load(impulse + 3 * problem->column[k])));
    return u;
}

/* p - projection(p - u), after Alart and Curnier: zero just where the law holds. Both are
 * velocities: p is the impulse times the mobility. */
static inline vec3 pcs_law_error(const pcs_cone *cone, double friction, vec3 p, vec3 u) {
    if (p.x <= u.x)
        return p;
    double tangential[2] = {p.y - u.y, p.z - u.z}, outward[2];
    if (pcs_cone_project(cone, friction * (p.x - u.x), tangential, outward) == PCS_CONE_INSIDE)
        return u;
    return (vec3){u.x, p.y - tangential[0], p.z - tangential[1]};
}

/* Fills `velocity`. Returns the largest error of the law over the island's speed, or infinity if
 * a number is not finite. */
double pcs_residual(const pcs_island *island, const double *impulse, double *velocity);

/* The residual that rounding alone may cause with impulses of this size. */
double pcs_residual_floor(const pcs_island *island, const double *impulse);

/* Whether a residual passes. Where impulses cancel, it may exceed the tolerance by their rounding,
 * `floor`; impulses so large that rounding could hide a real error never pass. */
static inline bool pcs_residual_passes(double residual, double floor, double tolerance) {
    return residual <= pcs_max(tolerance, floor) && floor <= pcs_max(tolerance, 1e-6);
}

/* Moves each impulse into its cone. */
void pcs_make_admissible(const pcs_island *island, double *impulse);

#endif

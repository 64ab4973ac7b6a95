/* The section of the friction cone: a disc, or the regular polygon drawn around it. */
#ifndef PCS_CONTACT_CONE_H
#define PCS_CONTACT_CONE_H

#include <stdint.h>

typedef struct pcs_cone {
    uint32_t facets;            /* 0: the exact cone */
    double half_width;          /* of a facet at unit radius: tan(pi / facets) */
    const double (*normals)[2]; /* of facet i: the cosine and sine of 2 pi i / facets */
} pcs_cone;

/* Where a projection landed. */
typedef enum pcs_cone_part { PCS_CONE_INSIDE, PCS_CONE_SIDE, PCS_CONE_CORNER } pcs_cone_part;

/* Moves p to the nearest point of the section of the given radius. Unless p was inside, `outward`
 * gets the unit normal of the circle or of the nearest facet. */
pcs_cone_part pcs_cone_project(const pcs_cone *cone, double radius, double p[2], double outward[2]);

#endif

/* The section of the friction cone: a disc, or the regular polygon drawn around it. */
#ifndef PCS_SOLVER_CONE_H
#define PCS_SOLVER_CONE_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct pcs_cone {
    uint32_t facets;            /* 0: the exact cone */
    double half_width;          /* of a facet at unit radius: tan(pi / facets) */
    const double (*normals)[2]; /* of facet i: the cosine and sine of 2 pi i / facets */
} pcs_cone;

/* Where a projection landed. */
typedef enum pcs_cone_part { PCS_CONE_INSIDE, PCS_CONE_SIDE, PCS_CONE_CORNER } pcs_cone_part;

/* `normals` needs room for `facets` pairs, and must outlive the cone. */
pcs_cone pcs_cone_make(uint32_t facets, double (*normals)[2]);

/* The section that a contact's answer obeys. Facets that turn with the slip act only where they
 * touch the disc; see turning.h. */
static inline const pcs_cone *pcs_acting_cone(const pcs_cone *cone, bool turns) {
    static const pcs_cone disc = {0};
    return turns ? &disc : cone;
}

/* The index of the facet whose normal is nearest in direction to (x, y). */
static inline uint32_t pcs_cone_facet(const pcs_cone *cone, double x, double y) {
    /* The angle in turns, good to 1e-4, is a first guess. */
    double ratio = (fabs(y) - fabs(x)) / (fabs(y) + fabs(x));
    if (!(fabs(ratio) <= 1))
        return 0;
    double square = ratio * ratio;
    double turns = 0.125 + ratio * (0.15842 + square * (-0.04595 + square * 0.01253));
    turns = 0.25 - copysign(0.25 - turns, x);
    turns = 0.5 - copysign(0.5 - turns, y);
    uint32_t count = cone->facets;
    uint32_t i = (uint32_t)(turns * count + 0.5);
    i = i < count ? i : 0;
    const double *n = cone->normals[i];
    double across = n[0] * y - n[1] * x;
    if (fabs(across) <= cone->half_width * (n[0] * x + n[1] * y))
        return i;
    double side = copysign(1, across);
    uint32_t stride = across > 0 ? 1 : count - 1;
    do {
        i = (i + stride) % count;
        n = cone->normals[i];
    } while (side * (n[0] * y - n[1] * x) > cone->half_width * fabs(n[0] * x + n[1] * y));
    return i;
}

/* Moves p to the nearest point of the section of the given radius. Unless p was inside, `outward`
 * gets the unit normal of the circle or of the nearest facet. */
static inline pcs_cone_part pcs_cone_project(const pcs_cone *cone, double radius, double p[2],
                                             double outward[2]) {
    double x = p[0], y = p[1];
    double square = x * x + y * y;
    if (square <= radius * radius)
        return PCS_CONE_INSIDE;
    if (cone->facets == 0) {
        double length = sqrt(square);
        outward[0] = x / length;
        outward[1] = y / length;
        p[0] = radius * outward[0];
        p[1] = radius * outward[1];
        return PCS_CONE_SIDE;
    }
    const double *n = cone->normals[pcs_cone_facet(cone, x, y)];
    double c = n[0], s = n[1];
    if (c * x + s * y <= radius)
        return PCS_CONE_INSIDE;
    double across = c * y - s * x, edge = radius * cone->half_width;
    pcs_cone_part part = fabs(across) < edge ? PCS_CONE_SIDE : PCS_CONE_CORNER;
    if (part == PCS_CONE_CORNER)
        across = copysign(edge, across);
    p[0] = radius * c - across * s;
    p[1] = radius * s + across * c;
    outward[0] = c;
    outward[1] = s;
    return part;
}

#endif

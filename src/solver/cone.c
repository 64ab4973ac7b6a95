#include "solver/cone.h"

#include "base/vector.h"

/* The sine of 2 pi part / whole, folded into the first quadrant so that mirrored facets have
 * mirrored normals to the last bit, and those on the axes are exact. */
static double folded_sine(uint64_t part, uint64_t whole) {
    part %= whole;
    double sign = 2 * part > whole ? -1 : 1;
    if (2 * part > whole)
        part = whole - part;
    if (4 * part > whole)
        part = whole / 2 - part;
    return sign * sin(2 * PCS_PI * (double)part / (double)whole);
}

pcs_cone pcs_cone_make(uint32_t facets, double (*normals)[2]) {
    if (facets == 0)
        return (pcs_cone){0};
    uint64_t whole = 4 * (uint64_t)facets;
    for (uint64_t i = 0; i < facets; i++) {
        normals[i][0] = folded_sine(4 * i + facets, whole);
        normals[i][1] = folded_sine(4 * i, whole);
    }
    return (pcs_cone){facets, tan(PCS_PI / facets), (const double(*)[2])normals};
}

/* Finds overlapping spheres in time linear in their number, with a hashed grid. */
#ifndef PCS_GEOMETRY_GRID_H
#define PCS_GEOMETRY_GRID_H

#include "base/memory.h"
#include "base/vector.h"

#include <stdint.h>

typedef struct pcs_sphere {
    vec3 centre;
    double radius;
} pcs_sphere;

typedef struct pcs_sphere_grid {
    size_t count;
    pcs_sphere *spheres; /* the caller fills these before each build */
    double cell_size;
    size_t bucket_mask;
    uint32_t *first, *next; /* a chain of spheres for each bucket */
    uint32_t *found;        /* the result of pcs_sphere_grid_query */
} pcs_sphere_grid;

/* Check `pool->failed` afterwards. */
void pcs_sphere_grid_init(pcs_sphere_grid *grid, size_t count, pcs_pool *pool);
void pcs_sphere_grid_build(pcs_sphere_grid *grid);

/* Lists in `grid->found` the spheres after `index` that touch it, in rising order, and counts
 * them. */
size_t pcs_sphere_grid_query(pcs_sphere_grid *grid, size_t index);

#endif

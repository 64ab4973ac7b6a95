#include "geometry/grid.h"

#include <string.h>

static const uint32_t chain_end = UINT32_MAX;

void pcs_sphere_grid_init(pcs_sphere_grid *grid, size_t count, pcs_pool *pool) {
    size_t buckets = 8;
    while (buckets < 4 * count)
        buckets *= 2;
    *grid = (pcs_sphere_grid){.count = count,
                              .spheres = PCS_TAKE(pool, pcs_sphere, count),
                              .bucket_mask = buckets - 1,
                              .first = PCS_TAKE(pool, uint32_t, buckets),
                              .next = PCS_TAKE(pool, uint32_t, count),
                              .found = PCS_TAKE(pool, uint32_t, count)};
}

static int64_t cell_of(const pcs_sphere_grid *grid, double x) {
    return (int64_t)floor(pcs_min(pcs_max(x / grid->cell_size, -1e15), 1e15));
}

static size_t bucket_of(const pcs_sphere_grid *grid, int64_t x, int64_t y, int64_t z) {
    /* Neighbours along x fall into neighbouring buckets, which the cache likes. */
    uint64_t mixed = ((uint64_t)y * 0x9E3779B97F4A7C15U + (uint64_t)z * 0xC2B2AE3D27D4EB4FU) >> 32;
    return (size_t)(mixed + (uint64_t)x) & grid->bucket_mask;
}

void pcs_sphere_grid_build(pcs_sphere_grid *grid) {
    /* With cells of two diameters, all that a sphere touches lies in 2 x 2 x 2 of them. */
    double largest = 1e-12;
    for (size_t i = 0; i < grid->count; i++)
        largest = pcs_max(largest, grid->spheres[i].radius);
    grid->cell_size = 4 * largest;

    memset(grid->first, 0xFF, (grid->bucket_mask + 1) * sizeof *grid->first);
    for (size_t i = 0; i < grid->count; i++) {
        vec3 c = grid->spheres[i].centre;
        size_t bucket = bucket_of(grid, cell_of(grid, c.x), cell_of(grid, c.y), cell_of(grid, c.z));
        grid->next[i] = grid->first[bucket];
        grid->first[bucket] = (uint32_t)i;
    }
}

/* Two cells may share a bucket, so a sphere may come twice. */
static size_t insert_once(uint32_t *sorted, size_t count, uint32_t value) {
    size_t place = count;
    while (place > 0 && sorted[place - 1] > value)
        place--;
    if (place > 0 && sorted[place - 1] == value)
        return count;
    memmove(sorted + place + 1, sorted + place, (count - place) * sizeof *sorted);
    sorted[place] = value;
    return count + 1;
}

size_t pcs_sphere_grid_query(pcs_sphere_grid *grid, size_t index) {
    pcs_sphere own = grid->spheres[index];
    double reach = 0.5 * grid->cell_size;
    int64_t x = cell_of(grid, own.centre.x - reach), y = cell_of(grid, own.centre.y - reach),
            z = cell_of(grid, own.centre.z - reach);
    size_t count = 0;
    for (int corner = 0; corner < 8; corner++) {
        size_t bucket = bucket_of(grid, x + corner % 2, y + corner / 2 % 2, z + corner / 4);
        /* Chains run from high indices to low. */
        for (uint32_t i = grid->first[bucket]; i != chain_end && i > index; i = grid->next[i]) {
            vec3 apart = v3_sub(grid->spheres[i].centre, own.centre);
            double radii = grid->spheres[i].radius + own.radius;
            if (v3_dot(apart, apart) <= radii * radii)
                count = insert_once(grid->found, count, i);
        }
    }
    return count;
}

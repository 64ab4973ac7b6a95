#include "coupling/force/free_lanes.h"

/* With more facets than this, looking each one up beats trying them all. */
enum { MOST_FACETS_SCANNED = 32 };

static inline vec3 get(pcs_lanes lanes[3], size_t i) {
    return (vec3){lanes[0][i], lanes[1][i], lanes[2][i]};
}

static inline void put(pcs_lanes lanes[3], size_t i, vec3 value) {
    lanes[0][i] = value.x;
    lanes[1][i] = value.y;
    lanes[2][i] = value.z;
}

/* A node is left to the general path unless it is near just the plane that it was on. */
static void forecast(const pcs_sweep *s, uint32_t index, pcs_lane_block *restrict b) {
    const pcs_plane *plane = &s->planes[index];
    vec3 normal = v3_load(plane->axes[0]), point = v3_load(plane->point);
    double on_floor = index == b->floor, lookahead = s->lookahead;
    for (size_t i = 0; i < b->count; i++) {
        vec3 position = get(b->position, i), velocity = get(b->velocity, i);
        double gap = v3_dot(normal, v3_sub(position, point)) - b->radius[i];
        double opening = v3_dot(normal, velocity), held = on_floor * b->held[i];
        bool near = pcs_plane_is_near(lookahead, point, b->radius[i], position, velocity, gap,
                                      opening, held);
        b->other[i] = near == (held > 0) ? b->other[i] : 1;
        b->opening[i] = opening;
    }
}

/* The impulse that would stop the node on the floor. */
static void press(const pcs_sweep *s, const pcs_plane *floor, pcs_lane_block *restrict b) {
    vec3 fall = v3_scale(s->h, s->gravity);
    pcs_near_plane near = {.plane = floor};
    for (size_t i = 0; i < b->count; i++) {
        vec3 before = get(b->velocity, i);
        vec3 free = v3_step(v3_add(before, fall), b->per_mass[i], get(b->push, i));
        near.opening = b->opening[i];
        vec3 law = pcs_free_law_velocity(&near, before, free);
        bool loaded = b->held[i] > 0;
        b->other[i] = loaded & !(law.x < 0) ? 1 : b->other[i];
        put(b->free, i, free);
        put(b->local, i, (vec3){loaded ? -law.x : 0, loaded ? -law.y : 0, loaded ? -law.z : 0});
    }
}

/* The normal of the cone's section that is nearest in direction to the friction. */
static void aim(const pcs_cone *cone, pcs_lane_block *restrict b) {
    const double *x = b->local[1], *y = b->local[2];
    double *c = b->outward[0], *s = b->outward[1];
    if (cone->facets == 0) {
        for (size_t i = 0; i < b->count; i++) {
            double length = pcs_max(sqrt(x[i] * x[i] + y[i] * y[i]), 1e-300);
            c[i] = x[i] / length;
            s[i] = y[i] / length;
        }
    } else if (cone->facets <= MOST_FACETS_SCANNED && cone->facets % 4 == 0 && b->count > 2) {
        /* By symmetry one quadrant is enough. */
        pcs_lanes best = {0};
        for (size_t k = 0; k <= cone->facets / 4; k++) {
            double cosine = fabs(cone->normals[k][0]), sine = fabs(cone->normals[k][1]);
            for (size_t i = 0; i < b->count; i++) {
                double reach = cosine * fabs(x[i]) + sine * fabs(y[i]);
                c[i] = reach >= best[i] ? copysign(cosine, x[i]) : c[i];
                s[i] = reach >= best[i] ? copysign(sine, y[i]) : s[i];
                best[i] = pcs_max(reach, best[i]);
            }
        }
    } else {
        for (size_t i = 0; i < b->count; i++) {
            const double *normal = cone->normals[pcs_cone_facet(cone, x[i], y[i])];
            c[i] = normal[0];
            s[i] = normal[1];
        }
    }
}

static void project(const pcs_cone *cone, double friction, pcs_lane_block *restrict b) {
    double half_width = cone->facets ? cone->half_width : 0;
    for (size_t i = 0; i < b->count; i++) {
        double x = b->local[1][i], y = b->local[2][i], c = b->outward[0][i], s = b->outward[1][i];
        double radius = friction * b->local[0][i], edge = radius * half_width;
        double across = pcs_max(pcs_min(c * y - s * x, edge), -edge);
        bool stuck = (c * x + s * y <= radius) & (radius > 0);
        b->local[1][i] = stuck ? x : radius * c - across * s;
        b->local[2][i] = stuck ? y : radius * s + across * c;
        b->stuck[i] = stuck ? 1 : 0;
    }
}

static void move(const pcs_sweep *s, const pcs_plane *floor, pcs_lane_block *restrict b) {
    vec3 normal = v3_load(floor->axes[0]), point = v3_load(floor->point), gravity = s->gravity;
    double h = s->h, theta = s->theta, rough = floor->surface.friction > 0 ? 1 : 0;
    double grips = floor->surface.tangential_restitution == 0 ? 1 : 0;
    for (size_t i = 0; i < b->count; i++) {
        double local[3] = {b->local[0][i], b->local[1][i], b->local[2][i]}, mass = b->mass[i];
        vec3 change = pcs_plane_to_world(floor, local), before = get(b->velocity, i);
        vec3 sliding = v3_add(get(b->free, i), change);
        vec3 held = v3_scale(0 - floor->surface.restitution * b->opening[i], normal);
        bool stuck = grips * b->stuck[i] > 0;
        vec3 after = {stuck ? held.x : sliding.x, stuck ? held.y : sliding.y,
                      stuck ? held.z : sliding.z};
        vec3 mean = v3_scale(0.5, v3_add(before, after)), impulse = v3_scale(mass, change);
        vec3 position =
            v3_step(get(b->position, i), h, v3_step(v3_scale(theta, after), 1 - theta, before));
        put(b->position, i, position);
        put(b->velocity, i, after);
        put(b->impulse, i, impulse);
        b->pressing[i] = mass * local[0];
        b->gap[i] = v3_dot(normal, v3_sub(position, point)) - b->radius[i];
        b->impact_loss[i] = -b->pressing[i] * v3_dot(normal, mean);
        b->friction_loss[i] = rough * (-v3_dot(impulse, mean) - b->impact_loss[i]);
        b->interface_work[i] = v3_dot(get(b->push, i), mean);
        b->kinetic[i] = 0.5 * mass * v3_dot(after, after);
        b->potential[i] = -mass * v3_dot(gravity, position);
        b->other[i] = b->kinetic[i] < INFINITY ? b->other[i] : 1;
    }
}

static void advance(const pcs_sweep *s, pcs_lane_block *restrict b) {
    /* The floor goes last, so that its speeds are the ones that stay. */
    for (uint32_t k = 0; k < b->plane_count; k++)
        if (b->planes[k] != b->floor)
            forecast(s, b->planes[k], b);
    pcs_plane floor = {0};
    if (b->plane_count > 0) {
        forecast(s, b->floor, b);
        floor = s->planes[b->floor];
    }
    press(s, &floor, b);
    aim(&s->cone, b);
    project(&s->cone, floor.surface.friction, b);
    move(s, &floor, b);
}

#if defined(__x86_64__) && defined(__GNUC__)
/* The same code in wider registers. Nothing is fused, so the results are the same to the bit. */
__attribute__((target("avx2"), flatten)) static void advance_wide(const pcs_sweep *sweep,
                                                                  pcs_lane_block *block) {
    advance(sweep, block);
}
#endif

void pcs_lanes_advance(const pcs_sweep *sweep, pcs_lane_block *block) {
#if defined(__x86_64__) && defined(__GNUC__)
    if (block->count > 2 && __builtin_cpu_supports("avx2")) {
        advance_wide(sweep, block);
        return;
    }
#endif
    advance(sweep, block);
}

#include "contact/search.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#define LEAST_SHIFT 1e-9

typedef struct search {
    const pcs_island *island;
    pcs_search_space *space;
    size_t size;
    double *best, residual;
    double *p, *u, *next, *centre, *trial;
    uint64_t iterations;
    bool out_of_memory;
} search;

static void copy(const search *s, double *to, const double *from) {
    memcpy(to, from, s->size * sizeof *to);
}

/* Fills s->u for s->p, and keeps s->p if it is the best so far. */
static double consider(search *s) {
    double residual = pcs_residual(s->island, s->p, s->u);
    if (residual < s->residual) {
        s->residual = residual;
        copy(s, s->best, s->p);
    }
    return residual;
}

static bool finished(const search *s) {
    return s->out_of_memory ||
           pcs_residual_passes(2 * s->residual, pcs_residual_floor(s->island, s->best),
                               s->island->tolerance);
}

static bool newton_step(search *s, double shift) {
    s->iterations++;
    if (!pcs_newton_step(&s->space->newton, s->island, shift, s->p, s->u, s->next))
        s->out_of_memory = true;
    return !s->out_of_memory;
}

static void plain_newton(search *s, int steps) {
    consider(s);
    for (int k = 0; k < steps && s->residual > pcs_residual_floor(s->island, s->best); k++) {
        bool was_finished = finished(s);
        double before = s->residual;
        if (!newton_step(s, LEAST_SHIFT))
            return;
        copy(s, s->p, s->next);
        if (consider(s) > before / 2 && was_finished)
            return;
    }
}

static double shifted_merit(search *s, double shift, const double *p) {
    const pcs_island *island = s->island;
    double sum = 0;
    for (size_t i = 0; i < island->problem.count; i++) {
        double mobility = island->mobility[i];
        vec3 own = v3_load(p + 3 * i);
        vec3 u = v3_step(pcs_contact_velocity(&island->problem, i, p), shift * mobility,
                         v3_sub(own, v3_load(s->centre + 3 * i)));
        vec3 error =
            v3_scale(1 / island->speed, pcs_law_error(island->cone, island->problem.friction[i],
                                                      v3_scale(mobility, own), u));
        v3_store(s->u + 3 * i, u);
        sum += v3_dot(error, error) / mobility;
    }
    return sum;
}

static bool solve_shifted(search *s, double shift) {
    double start = shifted_merit(s, shift, s->p);
    for (int k = 0; k < 6 && newton_step(s, shift); k++) {
        copy(s, s->p, s->next);
        if (shifted_merit(s, shift, s->p) <= 0.01 * start)
            return true;
    }
    return false;
}

static void proximal_newton(search *s, double shift, int rounds) {
    for (int k = 0; k < rounds && !finished(s); k++) {
        copy(s, s->centre, s->p);
        if (solve_shifted(s, shift)) {
            consider(s);
            shift = pcs_max(shift / 4, LEAST_SHIFT);
        } else {
            copy(s, s->p, s->centre);
            shift *= 6;
        }
    }
}

bool pcs_search(pcs_search_space *space, const pcs_island *island, double *impulse,
                uint64_t *iterations) {
    size_t size = 3 * island->problem.count;
    if (!PCS_RESERVE(space->numbers, space->capacity, 5 * size) ||
        !pcs_newton_prepare(&space->newton, island))
        return false;
    double *v = space->numbers;
    search s = {island,   space,        size,         impulse,      INFINITY, v,
                v + size, v + 2 * size, v + 3 * size, v + 4 * size, 0,        false};
    copy(&s, s.p, impulse);
    plain_newton(&s, 8);
    for (int round = 0; round < 4 && !finished(&s); round++) {
        copy(&s, s.p, s.best);
        if (round % 2)
            memset(s.p, 0, size * sizeof *s.p);
        proximal_newton(&s, 0.3 * (round + 1), 200);
    }
    copy(&s, s.p, s.best);
    plain_newton(&s, 4);
    *iterations += s.iterations;
    return !s.out_of_memory;
}

void pcs_search_space_free(pcs_search_space *space) {
    pcs_newton_free(&space->newton);
    free(space->numbers);
    *space = (pcs_search_space){0};
}

#include "solver/newton.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* In a given state a contact's impulse is a sum of `size` directions, and as many components of
 * its velocity vanish: none if it is open, one on a corner of the cone, two on a side, three if it
 * sticks. Only these enter the linear system. */
typedef struct pcs_newton_contact {
    uint32_t size;
    uint32_t offset; /* of its first unknown */
    uint32_t reach;  /* the first unknown that it is coupled to */
    vec3 direction[3];
    vec3 equation[3];
    double curvature; /* of the exact cone: adds to the mobility across the sliding [1/kg] */
} contact;

#define UNVISITED UINT32_MAX
enum { ORDERED_FROM = 12 };

/* Breadth first from `seed`, which gives Cuthill and McKee's narrow band. The order is stored
 * backwards, since the reverse has the smaller envelope. */
static void order_from(pcs_newton *newton, const pcs_contact_problem *problem, uint32_t seed) {
    contact *contacts = newton->contacts;
    uint32_t n = (uint32_t)problem->count, tail = n, unseen = 0;
    for (size_t i = 0; i < n; i++)
        contacts[i].offset = UNVISITED;
    for (uint32_t head = n; head-- > 0;) {
        if (tail > head) {
            while (contacts[seed].offset != UNVISITED)
                seed = unseen++;
            newton->order[contacts[seed].offset = --tail] = seed;
        }
        uint32_t i = newton->order[head];
        for (size_t k = problem->row_start[i]; k < problem->row_start[i + 1]; k++) {
            uint32_t j = problem->column[k];
            if (contacts[j].offset == UNVISITED)
                newton->order[contacts[j].offset = --tail] = j;
        }
    }
}

/* Numbers the unknowns, finds the envelope and its cost, and returns the number of unknowns. */
static uint32_t lay_out(pcs_newton *newton, const pcs_contact_problem *problem) {
    contact *contacts = newton->contacts;
    uint32_t size = 0;
    for (size_t k = 0; k < problem->count; k++) {
        contact *c = &contacts[newton->order[k]];
        c->offset = c->reach = size;
        size += c->size;
    }
    for (size_t i = 0; i < problem->count; i++) {
        contact *c = &contacts[i];
        for (size_t k = problem->row_start[i]; c->size && k < problem->row_start[i + 1]; k++) {
            contact *other = &contacts[problem->column[k]];
            if (other->size && other->offset < c->reach)
                c->reach = other->offset;
            if (c->offset < other->reach)
                other->reach = c->offset;
        }
    }
    newton->cost = 50.0 * problem->row_start[problem->count];
    for (size_t i = 0; i < problem->count; i++) {
        double width = contacts[i].offset - contacts[i].reach;
        newton->cost += contacts[i].size * width * (width / 2 + 20);
    }
    return size;
}

bool pcs_newton_prepare(pcs_newton *newton, const pcs_island *island) {
    size_t n = island->problem.count;
    if (!PCS_RESERVE(newton->contacts, newton->contact_capacity, n) ||
        !PCS_RESERVE(newton->order, newton->order_capacity, n) ||
        !PCS_RESERVE(newton->change, newton->change_capacity, 3 * n))
        return false;
    for (uint32_t i = 0; i < n; i++) {
        newton->order[i] = i;
        newton->contacts[i].size = island->problem.friction[i] > 0 ? 3 : 1;
    }
    if (n >= ORDERED_FROM) {
        order_from(newton, &island->problem, 0);
        order_from(newton, &island->problem, newton->order[0]);
    }
    lay_out(newton, &island->problem);
    return true;
}

/* Chooses the contact's state, and returns its impulse moved into that state's directions. Any
 * positive `weight` of the impulse against the velocity leads to the same answers. */
static vec3 classify(contact *c, const pcs_island *island, size_t i, vec3 p, vec3 u,
                     double weight) {
    double mobility = island->mobility[i] * weight, friction = island->problem.friction[i];
    vec3 trial = v3_sub(v3_scale(mobility, p), u);
    c->curvature = 0;
    c->size = 0;
    if (!(trial.x > 0))
        return (vec3){0};
    c->size = 1;
    c->direction[0] = c->equation[0] = v3_axis(0);
    double radius = friction * trial.x;
    if (radius == 0)
        return (vec3){p.x, 0, 0};

    double tangential[2] = {trial.y, trial.z}, outward[2];
    pcs_cone_part part = pcs_cone_project(island->cone, radius, tangential, outward);
    /* Friction that would turn round tries sticking first, or it may swing to and fro for ever. */
    if (part == PCS_CONE_INSIDE || trial.y * p.y + trial.z * p.z < 0) {
        c->size = 3;
        c->direction[1] = c->equation[1] = v3_axis(1);
        c->direction[2] = c->equation[2] = v3_axis(2);
        return p;
    }
    if (part == PCS_CONE_CORNER) {
        c->direction[0] = (vec3){1, tangential[0] / trial.x, tangential[1] / trial.x};
        return v3_scale(p.x, c->direction[0]);
    }
    vec3 across = {0, -outward[1], outward[0]};
    c->size = 2;
    c->direction[0] = (vec3){1, friction * outward[0], friction * outward[1]};
    c->direction[1] = c->equation[1] = across;
    if (island->cone->facets == 0)
        c->curvature = mobility * ((trial.y * outward[0] + trial.z * outward[1]) / radius - 1);
    return v3_step(v3_scale(p.x, c->direction[0]), v3_dot(across, p), across);
}

/* The first equation is always the normal one. */
static inline void add_block(pcs_skyline *matrix, const contact *row, const contact *column,
                             const double *block) {
    size_t i = row->offset, size = row->size;
    for (size_t b = 0, j = column->offset; b < column->size; b++, j++) {
        vec3 response = column->size == 3 ? (vec3){block[b], block[3 + b], block[6 + b]}
                                          : m3_times(block, column->direction[b]);
        *pcs_skyline_at(matrix, i, j) = response.x;
        if (size == 2) {
            *pcs_skyline_at(matrix, i + 1, j) =
                row->equation[1].y * response.y + row->equation[1].z * response.z;
        } else if (size == 3) {
            *pcs_skyline_at(matrix, i + 1, j) = response.y;
            *pcs_skyline_at(matrix, i + 2, j) = response.z;
        }
    }
}

/* The rows of contact i, and their right-hand side, about the impulses `base`. */
static void assemble(pcs_newton *newton, const pcs_island *island, size_t i, double shift,
                     const double *impulse, const double *velocity, const double *base) {
    const pcs_contact_problem *problem = &island->problem;
    const contact *c = &newton->contacts[i];
    double damping = shift * island->mobility[i];
    vec3 own = v3_load(base + 3 * i);
    vec3 u = v3_step(v3_load(velocity + 3 * i), damping, v3_sub(own, v3_load(impulse + 3 * i)));
    for (size_t k = problem->row_start[i]; k < problem->row_start[i + 1]; k++) {
        size_t j = problem->column[k];
        const double *block = problem->blocks + 9 * k;
        if (newton->contacts[j].size < 3)
            u = v3_add(u, m3_times(block, v3_sub(v3_load(base + 3 * j), v3_load(impulse + 3 * j))));
        add_block(&newton->matrix, c, &newton->contacts[j], block);
    }
    for (size_t a = 0; a < c->size; a++) {
        double curvature = a == 1 ? c->curvature : 0;
        *pcs_skyline_at(&newton->matrix, c->offset + a, c->offset + a) += damping + curvature;
        newton->change[c->offset + a] = -v3_dot(c->equation[a], v3_step(u, curvature, own));
    }
}

bool pcs_newton_step(pcs_newton *newton, const pcs_island *island, double shift, double weight,
                     const double *impulse, const double *velocity, double *next) {
    size_t n = island->problem.count;
    contact *contacts = newton->contacts;
    pcs_skyline *matrix = &newton->matrix;
    for (size_t i = 0; i < n; i++)
        v3_store(next + 3 * i, classify(&contacts[i], island, i, v3_load(impulse + 3 * i),
                                        v3_load(velocity + 3 * i), weight));
    if (!pcs_skyline_resize(matrix, lay_out(newton, &island->problem)))
        return false;
    for (size_t i = 0; i < n; i++)
        for (size_t a = 0; a < contacts[i].size; a++)
            matrix->lines[contacts[i].offset + a].first = contacts[i].reach;
    if (!pcs_skyline_clear(matrix))
        return false;
    for (size_t i = 0; i < n; i++)
        if (contacts[i].size)
            assemble(newton, island, i, shift, impulse, velocity, next);
    pcs_skyline_factor(matrix);
    pcs_skyline_solve(matrix, newton->change);
    for (size_t i = 0; i < n; i++)
        for (size_t a = 0; a < contacts[i].size; a++)
            v3_accumulate(next + 3 * i, v3_scale(newton->change[contacts[i].offset + a],
                                                 contacts[i].direction[a]));
    return true;
}

void pcs_newton_free(pcs_newton *newton) {
    free(newton->contacts);
    free(newton->order);
    free(newton->change);
    pcs_skyline_free(&newton->matrix);
    *newton = (pcs_newton){0};
}

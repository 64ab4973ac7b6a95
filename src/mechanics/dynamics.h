/* A mechanical system as the integrators see it:
 *   M(q) dv = f(t, q, v) dt + G' di + H' dp,   g(t, q) = 0,   contact laws on H v.
 * Multibody models and users' own systems both provide it. */
#ifndef PCS_MECHANICS_DYNAMICS_H
#define PCS_MECHANICS_DYNAMICS_H

#include "base/memory.h"
#include "base/vector.h"
#include "contact/log.h"

typedef struct pcs_instant {
    double t;
    const double *q, *v;
    const pcs_frame *carriers; /* of each plane that no body of the system carries */
    const double *node_force;  /* from the other side of the interface, or NULL */
    const double *frame_load;  /* likewise, on the bodies that stand for frames */
} pcs_instant;

/* Kinds of force, kept apart for the energy ledger. */
enum {
    PCS_INNER_FORCES = 1, /* weights, springs, gyroscopic terms and penalty contacts */
    PCS_DAMPING_FORCES = 2,
    PCS_LOAD_FORCES = 4,
    PCS_INTERFACE_FORCES = 8,
    PCS_ALL_FORCES = 15
};

/* The degrees of freedom of an element's two ends. A local row has six numbers for each end, of
 * which the first `size` count. */
typedef struct pcs_span {
    uint32_t dof[2];
    uint32_t size[2];
} pcs_span;

enum { PCS_LOCAL = 12 };

static inline double pcs_span_dot(const pcs_span *span, const double *row, const double *x) {
    double sum = 0;
    for (size_t end = 0; end < 2; end++)
        for (size_t i = 0; i < span->size[end]; i++)
            sum += row[6 * end + i] * x[span->dof[end] + i];
    return sum;
}

static inline void pcs_span_add(const pcs_span *span, const double *row, double scale, double *x) {
    for (size_t end = 0; end < 2; end++)
        for (size_t i = 0; i < span->size[end]; i++)
            x[span->dof[end] + i] += scale * row[6 * end + i];
}

/* Receives the blocks of a matrix. */
typedef struct pcs_sink {
    void (*add)(struct pcs_sink *sink, size_t row, size_t column, size_t rows, size_t columns,
                const double *values, size_t stride);
} pcs_sink;

/* mass M - damping df/dv - stiffness df/dq - geometry d(G' multiplier)/dq */
typedef struct pcs_matrix_weights {
    double mass, damping, stiffness, geometry;
    const double *multiplier; /* or NULL */
} pcs_matrix_weights;

typedef struct pcs_row_info {
    const char *kind; /* "joint", "rod"... */
    const char *name;
    uint32_t line;
    int32_t mode;    /* for a switching constraint, where q keeps its mode; else PCS_NONE */
    double gradient; /* the weight of the new mode in the impulse's direction */
    /* If it is the one joint by which a leaf hangs on a hub: the leaf's dofs, then the hub's. */
    pcs_span hanging;
} pcs_row_info;

/* g, with dg/dt = G v + rate and d2g/dt2 = G dv/dt + curvature. */
typedef struct pcs_constraints {
    double *value, *gradient, *rate, *curvature;
} pcs_constraints;

/* Check `pool->failed` afterwards. */
static inline pcs_constraints pcs_constraints_take(size_t rows, size_t entries, pcs_pool *pool) {
    return (pcs_constraints){.value = PCS_TAKE(pool, double, rows),
                             .gradient = PCS_TAKE(pool, double, entries),
                             .rate = PCS_TAKE(pool, double, rows),
                             .curvature = PCS_TAKE(pool, double, rows)};
}

/* One pair's geometry. The relative velocity, along `axes`, is jacobian v + carried. */
typedef struct pcs_touch {
    pcs_pair pair;
    const pcs_material *material;
    double gap;
    double rounding; /* a gap below this is closed */
    vec3 axes[3];    /* the normal, towards the node, and two tangents */
    vec3 point;
    pcs_span span;
    double jacobian[3][PCS_LOCAL];
    double carried[3];
    int32_t frame;   /* the host's frame that carries the plane, or PCS_NONE */
    bool driven;     /* the plane has a prescribed motion */
    bool linear;     /* a point mass on a fixed plane: only rounding can make its gap drift */
    bool soft;       /* a penalty law gives the force */
    double force[3]; /* of that law */
    double elastic;  /* the part of force[0] that has a potential */
} pcs_touch;

typedef struct pcs_pair_list {
    pcs_pair *items;
    size_t count, capacity;
} pcs_pair_list;

typedef struct pcs_dynamics pcs_dynamics;

typedef struct pcs_dynamics_methods {
    /* to = q exp(d), for the head of q. */
    void (*displace)(pcs_dynamics *self, const double *q, const double *d, double *to);
    /* y += scale M x */
    void (*add_momentum)(pcs_dynamics *self, const double *q, double scale, const double *x,
                         double *y);
    /* x = inverse(M) x */
    void (*divide_by_mass)(pcs_dynamics *self, const double *q, double *x);
    /* f += the given kinds of force */
    void (*add_forces)(pcs_dynamics *self, const pcs_instant *at, unsigned kinds, double *f);
    /* With all weights nonzero and a multiplier, it adds every block that it ever will. */
    void (*add_matrix)(pcs_dynamics *self, const pcs_instant *at, const pcs_matrix_weights *weights,
                       pcs_sink *sink);
    void (*constraints)(pcs_dynamics *self, const pcs_instant *at, pcs_constraints *constraints);
    void (*energy)(pcs_dynamics *self, const pcs_instant *at, double *kinetic, double *potential);
    /* These two write the tail of `q`, which is at->q: the modes, and what a finished step leaves
     * for the next. The second may be NULL. */
    void (*select_modes)(pcs_dynamics *self, const pcs_instant *at, double *q);
    void (*remember)(pcs_dynamics *self, const pcs_instant *at, double *q);
    const char *(*name_of)(const pcs_dynamics *self, size_t dof);

    /* Only if has_contacts. `find` lists, in order, the rigid pairs that are closed after
     * `lookahead` seconds at their present speed; false means no memory. */
    bool (*find)(pcs_dynamics *self, const pcs_instant *at, double lookahead, pcs_pair_list *pairs);
    bool (*has_pair)(const pcs_dynamics *self, pcs_pair pair);
    void (*touch)(pcs_dynamics *self, const pcs_instant *at, pcs_pair pair, pcs_touch *touch);
    /* The travel of the node over the other surface, along the tangents of `touch`, made at `to`.
     */
    void (*slip)(pcs_dynamics *self, const pcs_instant *from, const pcs_instant *to,
                 const pcs_touch *touch, double slip[2]);
} pcs_dynamics_methods;

struct pcs_dynamics {
    const pcs_dynamics_methods *methods;
    size_t positions;   /* the head of q */
    size_t coordinates; /* with the tail: modes, whole turns and speeds of approach */
    size_t dofs;
    size_t rows;
    const uint32_t *row_start, *row_dof; /* where G has entries */
    const pcs_row_info *row_info;
    unsigned force_kinds; /* that occur */
    bool has_contacts;
    size_t soft_count;
    const pcs_pair *soft_pairs; /* with a penalty law, in order */
};

static inline void pcs_touch_velocity(const pcs_touch *touch, const double *v, double u[3]) {
    for (size_t i = 0; i < 3; i++)
        u[i] = pcs_span_dot(&touch->span, touch->jacobian[i], v) + touch->carried[i];
}

/* x += scale H' p */
static inline void pcs_touch_apply(const pcs_touch *touch, double scale, const double p[3],
                                   double *x) {
    for (size_t i = 0; i < 3; i++)
        pcs_span_add(&touch->span, touch->jacobian[i], scale * p[i], x);
}

static inline vec3 pcs_touch_to_world(const pcs_touch *touch, const double p[3]) {
    return v3_step(v3_step(v3_scale(p[0], touch->axes[0]), p[1], touch->axes[1]), p[2],
                   touch->axes[2]);
}

#endif

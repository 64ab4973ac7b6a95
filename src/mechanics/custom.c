#include "mechanics/custom.h"

#include <string.h>

typedef struct custom {
    pcs_dynamics dynamics;
    pcs_system_definition user;
    double *matrix;                 /* n x n */
    double *moved, *ahead, *behind; /* n each */
    pcs_equations probe;            /* with rows of n numbers */
    const char **names;             /* of the coordinates */
} custom;

static const double *mass_at(custom *self, const double *q) {
    size_t n = self->user.coordinates;
    memset(self->matrix, 0, n * n * sizeof *self->matrix);
    self->user.mass(self->user.user, q, self->matrix);
    return self->matrix;
}

static void force_at(const custom *self, double t, const double *q, const double *v, double *f) {
    memset(f, 0, self->user.coordinates * sizeof *f);
    if (self->user.force)
        self->user.force(self->user.user, t, q, v, f);
}

static void constraints_at(const custom *self, double mode, double t, const double *q,
                           const pcs_equations *result) {
    size_t rows = self->user.constraints;
    memset(result->value, 0, rows * sizeof *result->value);
    memset(result->gradient, 0, rows * self->user.coordinates * sizeof *result->gradient);
    memset(result->rate, 0, rows * sizeof *result->rate);
    if (rows > 0)
        self->user.constraint(self->user.user, (int)mode, t, q, result->value, result->gradient,
                              result->rate);
}

static void displace(pcs_dynamics *dynamics, const double *q, const double *d, double *to) {
    for (size_t i = 0; i < dynamics->dofs; i++)
        to[i] = q[i] + d[i];
}

static void add_momentum(pcs_dynamics *dynamics, const double *q, double scale, const double *x,
                         double *y) {
    const double *mass = mass_at((custom *)dynamics, q);
    for (size_t i = 0, n = dynamics->dofs; i < n; i++)
        y[i] += scale * pcs_inner(mass + i * n, x, n);
}

/* Cholesky's factor, in the lower triangle. A matrix that is not definite leaves a NaN or a zero
 * at the end of the diagonal. */
static const double *mass_factor(custom *self, const double *q) {
    size_t n = self->user.coordinates;
    double *l = self->matrix;
    mass_at(self, q);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++) {
            double rest = l[i * n + j] - pcs_inner(l + i * n, l + j * n, j);
            l[i * n + j] = i == j ? sqrt(rest) : rest / l[j * n + j];
        }
    return l;
}

bool pcs_custom_mass_is_definite(pcs_dynamics *dynamics, const double *q) {
    return mass_factor((custom *)dynamics, q)[dynamics->dofs * dynamics->dofs - 1] > 0;
}

static void divide_by_mass(pcs_dynamics *dynamics, const double *q, double *x) {
    size_t n = dynamics->dofs;
    const double *l = mass_factor((custom *)dynamics, q);
    for (size_t i = 0; i < n; i++)
        x[i] = (x[i] - pcs_inner(l + i * n, x, i)) / l[i * n + i];
    for (size_t i = n; i-- > 0;) {
        x[i] /= l[i * n + i];
        for (size_t j = 0; j < i; j++)
            x[j] -= l[i * n + j] * x[i];
    }
}

static void add_forces(pcs_dynamics *dynamics, const pcs_instant *at, unsigned kinds, double *f) {
    custom *self = (custom *)dynamics;
    if (!(kinds & dynamics->force_kinds))
        return;
    force_at(self, at->t, at->q, at->v, self->ahead);
    for (size_t i = 0; i < dynamics->dofs; i++)
        f[i] += self->ahead[i];
}

/* Adds -weight df/dq or -weight df/dv to self->matrix, by central differences. */
static void add_force_derivative(custom *self, const pcs_instant *at, bool by_position,
                                 double weight) {
    size_t n = self->user.coordinates;
    const double *x = by_position ? at->q : at->v;
    const double *q = by_position ? self->moved : at->q, *v = by_position ? at->v : self->moved;
    memcpy(self->moved, x, n * sizeof *x);
    for (size_t j = 0; j < n && weight != 0; j++) {
        double nudge = 1e-6 * (1 + fabs(x[j]));
        self->moved[j] = x[j] + nudge;
        force_at(self, at->t, q, v, self->ahead);
        self->moved[j] = x[j] - nudge;
        force_at(self, at->t, q, v, self->behind);
        self->moved[j] = x[j];
        for (size_t i = 0; i < n; i++)
            self->matrix[i * n + j] += weight * (self->behind[i] - self->ahead[i]) / (2 * nudge);
    }
}

static void add_matrix(pcs_dynamics *dynamics, const pcs_instant *at,
                       const pcs_matrix_weights *weights, pcs_sink *sink) {
    custom *self = (custom *)dynamics;
    size_t n = dynamics->dofs;
    mass_at(self, at->q);
    for (size_t i = 0; i < n * n; i++)
        self->matrix[i] = weights->mass ? self->matrix[i] : 0;
    add_force_derivative(self, at, false, weights->damping);
    add_force_derivative(self, at, true, weights->stiffness);
    const pcs_part *end = dynamics->parts + dynamics->part_count;
    for (const pcs_part *row = dynamics->parts; row < end; row++)
        for (const pcs_part *column = dynamics->parts; column < end; column++) {
            pcs_block block = {0};
            for (size_t i = 0; i < row->size; i++)
                block.rows[i] =
                    v6_load(self->matrix + (row->dof + i) * n + column->dof, column->size);
            sink->add(sink, row->dof, column->dof, &block);
        }
}

/* The curvature is the change of G v + dg/dt along the motion, by central differences. */
static void find_curvature(custom *self, const pcs_instant *at, double *curvature) {
    size_t n = self->dynamics.dofs, count = self->dynamics.equations;
    memset(curvature, 0, count * sizeof *curvature);
    double span = 1e-5 / (1 + sqrt(pcs_inner(at->v, at->v, n)));
    for (int side = -1; side <= 1; side += 2) {
        for (size_t i = 0; i < n; i++)
            self->moved[i] = at->q[i] + side * span * at->v[i];
        constraints_at(self, at->q[n], at->t + side * span, self->moved, &self->probe);
        for (size_t e = 0; e < count; e++)
            curvature[e] +=
                side * (pcs_inner(self->probe.gradient + e * n, at->v, n) + self->probe.rate[e]) /
                (2 * span);
    }
}

static void evaluate(pcs_dynamics *dynamics, const pcs_instant *at, const pcs_equations *result) {
    custom *self = (custom *)dynamics;
    size_t n = dynamics->dofs;
    constraints_at(self, at->q[n], at->t, at->q,
                   &(pcs_equations){result->value, self->probe.gradient, result->rate, NULL});
    for (size_t e = 0; e < dynamics->equations; e++)
        memcpy(result->gradient + e * dynamics->stride, self->probe.gradient + e * n,
               n * sizeof(double));
    if (result->curvature)
        find_curvature(self, at, result->curvature);
}

static void energy(pcs_dynamics *dynamics, const pcs_instant *at, double *kinetic,
                   double *potential) {
    custom *self = (custom *)dynamics;
    memset(self->ahead, 0, dynamics->dofs * sizeof *self->ahead);
    add_momentum(dynamics, at->q, 0.5, at->v, self->ahead);
    *kinetic = pcs_inner(self->ahead, at->v, dynamics->dofs);
    *potential = self->user.potential ? self->user.potential(self->user.user, at->q) : 0;
}

static void select_modes(pcs_dynamics *dynamics, const pcs_instant *at, double *q) {
    const custom *self = (custom *)dynamics;
    if (self->user.mode)
        q[dynamics->dofs] = self->user.mode(self->user.user, at->t, at->q);
}

static const char *name_of(const pcs_dynamics *dynamics, size_t dof) {
    return ((const custom *)dynamics)->names[dof];
}

static const pcs_dynamics_methods methods = {.displace = displace,
                                             .add_momentum = add_momentum,
                                             .divide_by_mass = divide_by_mass,
                                             .add_forces = add_forces,
                                             .add_matrix = add_matrix,
                                             .evaluate = evaluate,
                                             .energy = energy,
                                             .select_modes = select_modes,
                                             .name_of = name_of};

static uint32_t up_to_a_block(size_t count) {
    return count < PCS_BLOCK ? (uint32_t)count : PCS_BLOCK;
}

/* The equations go six at a time, with those that switch apart from the others. */
static size_t list_constraints(const pcs_system_definition *definition, pcs_constraint *list) {
    size_t n = definition->coordinates, fixed = definition->constraints - definition->switching;
    size_t count = 0;
    for (uint32_t e = 0; e < definition->constraints; e += list[count++].count)
        list[count] = (pcs_constraint){
            .kind = "constraint",
            .first = e,
            .count = up_to_a_block((e < fixed ? fixed : definition->constraints) - e),
            .span.size = {(uint32_t)n},
            .mode = e < fixed ? PCS_NONE : (int32_t)n,
            .gradient = definition->gradient};
    return count;
}

pcs_dynamics *pcs_custom_build(const pcs_system_definition *definition, pcs_pool *pool) {
    size_t n = definition->coordinates, part_count = (n + PCS_BLOCK - 1) / PCS_BLOCK;
    custom *self = PCS_TAKE(pool, custom, 1);
    pcs_part *parts = PCS_TAKE(pool, pcs_part, part_count);
    pcs_constraint *constraints = PCS_TAKE(pool, pcs_constraint, definition->constraints);
    const char **names = PCS_TAKE(pool, const char *, n);
    if (pool->failed)
        return NULL;
    for (size_t i = 0; i < n; i++) {
        char name[32];
        names[i] = pcs_pool_copy_text(pool, name, snprintf(name, sizeof name, "q[%zu]", i));
    }
    for (uint32_t i = 0; i < part_count; i++)
        parts[i] = (pcs_part){PCS_BLOCK * i, up_to_a_block(n - PCS_BLOCK * (size_t)i), false, 1};
    pcs_dynamics dynamics = {.methods = &methods,
                             .positions = n,
                             .coordinates = n + 1,
                             .dofs = n,
                             .equations = definition->constraints,
                             .stride = PCS_LOCAL + PCS_BLOCK * part_count,
                             .part_count = part_count,
                             .constraint_count = list_constraints(definition, constraints),
                             .parts = parts,
                             .constraints = constraints,
                             .length = 1,
                             /* Without a potential, the ledger books the force as a load. */
                             .force_kinds =
                                 definition->potential ? PCS_INNER_FORCES : PCS_LOAD_FORCES};
    *self = (custom){dynamics,
                     .user = *definition,
                     .matrix = PCS_TAKE(pool, double, n *n),
                     .moved = PCS_TAKE(pool, double, n),
                     .ahead = PCS_TAKE(pool, double, n),
                     .behind = PCS_TAKE(pool, double, n),
                     .probe = pcs_equations_take(&dynamics, pool),
                     .names = names};
    return pool->failed ? NULL : &self->dynamics;
}

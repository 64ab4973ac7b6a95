/* Which constraints are redundant. That is a matter of geometry, so it is decided with unit masses:
 * with the real ones, a light link between heavy bodies would look like a redundant one. */
#include "mechanics/matrix_parts.h"

/* Squares of angles. Below the first, a pivot is rounding. Off the constraints by an angle a,
 * equations that are redundant on them differ by some multiple of a, which the second allows for up
 * to the third. */
static const double least_margin = 1e-11, margin_per_error = 1e3, most_error_margin = 1e-4;

static double unit_mass(const pcs_matrix *matrix, size_t dof) {
    const pcs_dynamics *dynamics = matrix->dynamics;
    const pcs_part *part = &dynamics->parts[matrix->tree.part_of_dof[dof]];
    return part->turns && dof >= part->dof + 3 ? dynamics->length * dynamics->length : 1;
}

/* Of one equation with unit masses: that of `to` less `from`, which may be NULL. */
static double mobility(const pcs_matrix *matrix, const pcs_constraint *c, size_t equation,
                       const double *from, const double *to) {
    double sum = 0;
    for (size_t end = 0; end < 2; end++)
        for (size_t k = 0; k < c->span.size[end]; k++) {
            size_t at = equation * matrix->dynamics->stride + PCS_BLOCK * end + k;
            double entry = to[at] - (from ? from[at] : 0);
            sum += entry * entry / unit_mass(matrix, c->span.dof[end] + k);
        }
    return sum;
}

double pcs_matrix_turning(const pcs_matrix *matrix, const double *from, const double *to) {
    double most = 0;
    for (size_t i = 0; i < matrix->dynamics->constraint_count; i++) {
        const pcs_constraint *c = &matrix->dynamics->constraints[i];
        for (size_t e = c->first; c->mode == PCS_NONE && e < c->first + c->count; e++)
            most =
                pcs_max(mobility(matrix, c, e, from, to) / mobility(matrix, c, e, NULL, to), most);
    }
    return most;
}

bool pcs_matrix_has_loops(const pcs_matrix *matrix) {
    return matrix->tree.unit_count > matrix->dynamics->part_count;
}

const bool *pcs_matrix_redundant(const pcs_matrix *matrix) {
    return matrix->redundant;
}

/* Cholesky's method on minus the unit's block, taking the most independent equation each time. */
static double choose_equations(pcs_matrix *matrix, pcs_unit *unit, pcs_block left,
                               const double *own_mobility, double margin) {
    double least = INFINITY;
    unit->dropped = (1U << unit->size) - 1;
    for (;;) {
        size_t best = 0;
        double largest = 0;
        for (size_t e = 0; e < unit->size; e++)
            if (unit->dropped >> e & 1 && -left.rows[e].at[e] > largest * own_mobility[e]) {
                largest = -left.rows[e].at[e] / own_mobility[e];
                best = e;
            }
        if (largest <= margin)
            break;
        least = largest;
        unit->dropped &= ~(1U << best);
        vec6 row = left.rows[best];
        m6_add_outer(&left, -1 / row.at[best], &row, row);
    }
    for (size_t e = 0; e < unit->size; e++)
        matrix->redundant[unit->unknown - matrix->dynamics->dofs + e] = unit->dropped >> e & 1;
    return least;
}

double pcs_matrix_rank(pcs_matrix *matrix, const pcs_equations *equations, double margin) {
    const pcs_dynamics *dynamics = matrix->dynamics;
    const pcs_pattern *pattern = &matrix->pattern;
    double least = INFINITY, error = 0;
    if (!pcs_matrix_has_loops(matrix))
        return least;
    memset(matrix->assembled, 0, pcs_block_count(pattern) * sizeof(pcs_block));
    for (size_t dof = 0; dof < dynamics->dofs; dof++) {
        size_t k = dof - dynamics->parts[matrix->tree.part_of_dof[dof]].dof;
        matrix->assembled[pcs_matrix_place(matrix, dof)].rows[k].at[k] = unit_mass(matrix, dof);
    }
    pcs_matrix_add_constraints(matrix, &(pcs_matrix_constraints){.gradient = equations->gradient});
    memcpy(matrix->factor.blocks, matrix->assembled, pcs_block_count(pattern) * sizeof(pcs_block));

    vec6 *mobilities = matrix->factor.work;
    for (size_t i = 0; i < dynamics->constraint_count; i++) {
        const pcs_constraint *c = &dynamics->constraints[i];
        size_t unit = matrix->tree.unit_of_constraint[i];
        for (size_t e = 0; unit >= dynamics->part_count && e < c->count; e++) {
            double own = mobility(matrix, c, c->first + e, NULL, equations->gradient);
            double value = equations->value[c->first + e] / dynamics->length;
            mobilities[pattern->place[unit]].at[e] = own;
            error = pcs_max(value * value / own, error);
        }
    }
    margin += least_margin + pcs_min(margin_per_error * error, most_error_margin);
    for (size_t place = 0; place < pattern->count; place++) {
        size_t unit = pattern->order[place];
        if (unit >= dynamics->part_count)
            least = pcs_min(least, choose_equations(matrix, &matrix->tree.units[unit],
                                                    matrix->factor.blocks[place],
                                                    mobilities[place].at, margin));
        pcs_factor_eliminate(&matrix->factor, place);
    }
    return least;
}

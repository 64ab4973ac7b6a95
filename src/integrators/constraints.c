/* The bilateral constraints within a step. */
#include "integrators/step.h"

/* With the matrix kept symmetric, the iteration contracts by about the turn of the gradients in a
 * step over the angle to a singular pose. This many such turns from one, it is still quick. */
static const double safe_turns = 3;

/* A step ends at a singular pose if its angle to it has shrunk to this share. */
static const double crossing_share = 0.25;

/* A mechanism that stays this near a singular pose is in it: the square of an angle. */
static const double staying_margin = 1e-4;

/* Equations that wait may not add up an error beyond this [m or rad]. */
static const double longest_wait = 1e-5;

/* sqrt(G inverse(M) G') for one equation. */
static double equation_size(pcs_step *step, const double *gradient, size_t equation) {
    pcs_dynamics *dynamics = step->dynamics;
    double *motion = step->spare, *unit = motion + dynamics->dofs;
    memset(motion, 0, pcs_step_order(step) * sizeof *motion);
    unit[equation] = 1;
    pcs_equations_apply(dynamics, gradient, unit, motion);
    dynamics->methods->divide_by_mass(dynamics, step->to->q, motion);
    unit[equation] = 0;
    pcs_equations_times(dynamics, gradient, 1, motion, unit);
    return sqrt(unit[equation]);
}

static void blend(pcs_step *step, size_t first, size_t count, double start, double end) {
    const double *before = step->start_equations.gradient, *after = step->equations.gradient;
    double *restrict mean = step->blend;
    size_t stride = step->dynamics->stride;
    for (size_t k = first * stride; k < (first + count) * stride; k++)
        mean[k] = end * after[k] + start * before[k];
    step->direction = mean;
}

/* Patil and Bruls, equation 45, scaled to the size of the new gradient. */
static void blend_across_switch(pcs_step *step, const pcs_constraint *c) {
    if (step->direction != step->blend)
        blend(step, 0, step->dynamics->equations, 0, 1);
    for (size_t e = c->first; e < c->first + c->count; e++) {
        double before = equation_size(step, step->start_equations.gradient, e);
        double after = equation_size(step, step->equations.gradient, e);
        blend(step, e, 1, before > 0 ? (1 - c->gradient) * after / before : 0, c->gradient);
    }
}

PCS_WIDE void pcs_step_evaluate(pcs_step *step) {
    pcs_dynamics *dynamics = step->dynamics;
    step->equations_current &= !step->equations.curvature;
    pcs_step_evaluate_end(step);
    step->direction = step->equations.gradient;
    if (step->end_weight < 1)
        blend(step, 0, dynamics->equations, 1 - step->end_weight, step->end_weight);
    for (size_t i = 0; i < dynamics->constraint_count; i++) {
        const pcs_constraint *c = &dynamics->constraints[i];
        bool switched = c->mode != PCS_NONE && step->to->q[c->mode] != step->from->q[c->mode];
        step->use[i] = switched ? PCS_CONSTRAINT_OBLIQUE : PCS_CONSTRAINT_NORMAL;
        if (switched)
            blend_across_switch(step, c);
    }
}

static void note_place(pcs_step *step, size_t which, const pcs_instant *at) {
    memcpy(step->known_q[which], at->q, step->dynamics->coordinates * sizeof *at->q);
    step->known_t[which] = at->t;
}

static bool is_known(const pcs_step *step, size_t which, const pcs_instant *at) {
    return step->known_t[which] == at->t &&
           memcmp((const char *)step->known_q[which], (const char *)at->q,
                  step->dynamics->coordinates * sizeof *at->q) == 0;
}

void pcs_step_evaluate_start(pcs_step *step) {
    pcs_dynamics *dynamics = step->dynamics;
    const pcs_instant *start = &step->interval.start;
    if (dynamics->equations == 0)
        return;
    /* A user's own system may have been changed between the steps. */
    bool repeatable = dynamics->stride == PCS_LOCAL;
    if (repeatable && is_known(step, 1, start)) {
        pcs_equations spare = step->start_equations;
        step->start_equations = step->equations;
        step->equations = spare;
    } else if (!repeatable || !is_known(step, 0, start)) {
        dynamics->methods->evaluate(dynamics, start, &step->start_equations);
    }
    note_place(step, 0, start);
    step->known_t[1] = NAN;
}

void pcs_step_evaluate_end(pcs_step *step) {
    if (!step->equations_current && step->dynamics->equations > 0)
        step->dynamics->methods->evaluate(step->dynamics, &step->interval.end, &step->equations);
    step->equations_current = true;
}

void pcs_step_keep_equations(pcs_step *step) {
    pcs_step_evaluate_end(step);
    if (step->dynamics->equations > 0)
        note_place(step, 1, &step->interval.end);
}

void pcs_step_lacking_rates(pcs_step *step) {
    const pcs_dynamics *dynamics = step->dynamics;
    double *lacking = step->delta + dynamics->dofs;
    for (size_t e = 0; e < dynamics->equations; e++)
        lacking[e] = -step->equations.rate[e];
    pcs_equations_times(dynamics, step->equations.gradient, -1, step->to->v, lacking);
}

void pcs_step_add_multipliers(pcs_step *step, pcs_level level) {
    const double *change = step->delta + step->dynamics->dofs;
    for (size_t e = 0; e < step->dynamics->equations; e++)
        step->multiplier[level][e] += change[e];
}

static double turning(const pcs_step *step) {
    return pcs_matrix_turning(step->matrix, step->start_equations.gradient,
                              step->equations.gradient);
}

double pcs_step_turn(pcs_step *step) {
    pcs_step_evaluate(step);
    return sqrt(turning(step));
}

static double singular_margin(const pcs_step *step) {
    double margin = safe_turns * safe_turns * turning(step);
    return step->singular == PCS_STAYING ? pcs_max(margin, staying_margin) : margin;
}

bool pcs_step_is_nearly_singular(const pcs_step *step) {
    return pcs_matrix_has_loops(step->matrix) && step->least_independence < singular_margin(step);
}

bool pcs_step_may_be_singular(const pcs_step *step, pcs_status status) {
    if (!pcs_matrix_has_loops(step->matrix))
        return false;
    if (status == PCS_SOLVER_FAILED)
        return step->least_independence < staying_margin || pcs_step_is_nearly_singular(step);
    return status == PCS_NOT_CONVERGED;
}

void pcs_step_rank_start(pcs_step *step) {
    if (!pcs_matrix_has_loops(step->matrix))
        return;
    if (step->singular)
        pcs_step_evaluate(step);
    step->least_independence = pcs_matrix_rank(step->matrix, &step->start_equations,
                                               step->singular ? singular_margin(step) : 0);
    /* What the first guess puts on an equation that is left out would stay there. */
    const bool *redundant = pcs_matrix_redundant(step->matrix);
    for (size_t e = 0; e < step->dynamics->equations; e++)
        if (redundant[e])
            step->multiplier[PCS_VELOCITY][e] = step->multiplier[PCS_ACCELERATION][e] = 0;
}

static size_t count_redundant(const pcs_step *step) {
    size_t count = 0;
    for (size_t e = 0; e < step->dynamics->equations; e++)
        count += pcs_matrix_redundant(step->matrix)[e];
    return count;
}

/* Paths cross at a singular pose, and right at it the weakest equations would choose among them by
 * the step's own error. So they wait for the next step, which ends well past it. */
static void look_for_crossing(pcs_step *step) {
    double least = pcs_matrix_rank(step->matrix, &step->start_equations, 0);
    size_t before = count_redundant(step);
    double margin = crossing_share * crossing_share * pcs_min(least, singular_margin(step));
    pcs_matrix_rank(step->matrix, &step->equations, margin);
    step->end_margin = count_redundant(step) > before ? margin : 0;
}

void pcs_step_rank_end(pcs_step *step) {
    pcs_step_evaluate(step);
    if (step->singular == PCS_STAYING)
        step->end_margin = pcs_max(step->end_margin, singular_margin(step));
    else if (step->singular && step->end_margin == 0)
        look_for_crossing(step);
    step->least_independence = pcs_matrix_rank(step->matrix, &step->equations, step->end_margin);
}

double pcs_step_waiting_error(const pcs_step *step) {
    if (step->end_margin == 0)
        return 0;
    /* They drift by the step's turn times their angle to the others. */
    double square = turning(step), drift = square + sqrt(square * step->end_margin);
    double earlier = pcs_largest(step->start_equations.value, step->dynamics->equations);
    return pcs_min(earlier, longest_wait) + pcs_max(step->dynamics->length, 1) * drift;
}

pcs_status pcs_step_check_equations(const pcs_step *step, const double *residual, double limit,
                                    const char *unit, pcs_error *error) {
    if (pcs_largest(residual, step->dynamics->equations) <= limit)
        return PCS_OK;
    size_t worst = pcs_worst_equation(step->dynamics, residual);
    char label[PCS_LABEL_SIZE];
    return pcs_fail(error, PCS_NOT_CONVERGED,
                    "%s stays off by %.3g %s: the constraints contradict one another, or the "
                    "mechanism has locked",
                    pcs_equation_label(step->dynamics, worst, label), fabs(residual[worst]), unit);
}

#include "integrators/step.h"

#include <stdlib.h>
#include <string.h>

static bool take_workspace(pcs_step *step) {
    const pcs_dynamics *dynamics = step->dynamics;
    pcs_pool *pool = &step->pool;
    size_t entries = dynamics->row_start[dynamics->rows];
    double **vectors[] = {&step->coast, &step->drift, &step->acceleration, &step->jump,
                          &step->shift, &step->delta, &step->last_delta,   &step->spare};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
        *vectors[i] = PCS_TAKE(pool, double, dynamics->dofs + dynamics->rows);
    for (size_t level = 0; level < PCS_LEVELS; level++)
        step->multiplier[level] = PCS_TAKE(pool, double, dynamics->rows);
    step->start_rows = pcs_constraints_take(dynamics->rows, entries, pool);
    step->rows = pcs_constraints_take(dynamics->rows, entries, pool);
    step->direction = PCS_TAKE(pool, double, entries);
    step->row_use = PCS_TAKE(pool, pcs_row_use, dynamics->rows);
    pcs_delassus_init(&step->delassus, dynamics, pool);
    return !pool->failed;
}

pcs_status pcs_step_create(pcs_dynamics *dynamics, const pcs_scheme *scheme, pcs_solver *solver,
                           const pcs_instant *at, pcs_step **result, pcs_error *error) {
    pcs_step *step = calloc(1, sizeof *step);
    if (!step)
        return pcs_out_of_memory(error);
    *step = (pcs_step){.dynamics = dynamics, .scheme = *scheme, .solver = solver};
    pcs_status status = take_workspace(step) ? pcs_matrix_create(dynamics, at, &step->matrix, error)
                                             : pcs_out_of_memory(error);
    if (status != PCS_OK)
        pcs_step_free(&step);
    *result = step;
    return status;
}

void pcs_step_free(pcs_step **step) {
    pcs_step *own = *step;
    if (!own)
        return;
    pcs_matrix_free(&own->matrix);
    pcs_delassus_free(&own->delassus);
    free(own->candidates);
    free(own->found.items);
    free(own->work.touches);
    free(own->work.numbers);
    free(own->work.states);
    pcs_pool_free(&own->pool);
    free(own);
    *step = NULL;
}

static void add_kick(pcs_step *step) {
    pcs_dynamics *dynamics = step->dynamics;
    double travel =
        step->from->course ? step->jump_travel : step->formula.end_weight * step->interval.h;
    memcpy(step->spare, step->interval.kick, dynamics->dofs * sizeof *step->spare);
    dynamics->methods->divide_by_mass(dynamics, step->from->q, step->spare);
    for (size_t i = 0; i < dynamics->dofs; i++) {
        step->coast[i] += step->spare[i];
        step->drift[i] += travel * step->spare[i];
    }
}

/* The position formula, with the acceleration that would give the whole change of velocity. */
static void follow_course(pcs_step *step) {
    const pcs_formula *formula = &step->formula;
    size_t dofs = step->dynamics->dofs;
    step->jump_travel = formula->position[PCS_NEW] / formula->velocity[PCS_NEW];
    for (size_t i = 0; i < dofs; i++) {
        const double *course = step->from->course + i;
        double v = step->from->v[i];
        double ahead =
            step->coast[i] - v - pcs_combine(formula, formula->velocity, 0, course, dofs);
        step->drift[i] = step->interval.h * v + step->jump_travel * ahead +
                         pcs_combine(formula, formula->position, 0, course, dofs);
    }
}

static void keep_course(pcs_step *step) {
    const pcs_formula *formula = &step->formula;
    size_t dofs = step->dynamics->dofs;
    for (size_t i = 0; i < dofs; i++) {
        const double *course = step->from->course + i;
        double known = step->from->v[i] + pcs_combine(formula, formula->velocity, 0, course, dofs);
        double a = (step->to->v[i] - known) / formula->velocity[PCS_NEW];
        for (size_t j = 0; j < formula->depth; j++)
            step->to->course[j * dofs + i] =
                pcs_combine(formula, formula->keep[j], a, course, dofs);
    }
}

void pcs_step_begin(pcs_step *step, const pcs_interval *interval, const pcs_state *from,
                    pcs_state *to) {
    pcs_dynamics *dynamics = step->dynamics;
    const pcs_formula *formula = &step->formula;
    double h = interval->h;
    bool joined = step->scheme.splitting == PCS_SPLIT_JOINED;
    step->formula = pcs_formula_make(step->scheme.formula, step->scheme.parameter, h, from->h);
    step->jump_travel = joined ? formula->end_weight * h : 0;
    step->from = from;
    step->to = to;
    step->interval = *interval;
    step->interval.start.q = from->q;
    step->interval.start.v = from->v;
    step->interval.end.q = to->q;
    step->interval.end.v = to->v;
    step->tally = (pcs_solver_tally){0};
    step->candidate_count = 0;
    step->friction_frozen = false;

    size_t dofs = dynamics->dofs;
    for (size_t i = 0; i < dofs; i++) {
        const double *past = from->past + i;
        step->coast[i] = from->v[i] + pcs_combine(formula, formula->velocity, 0, past, dofs);
        step->drift[i] = h * from->v[i] + pcs_combine(formula, formula->position, 0, past, dofs);
    }
    if (from->course)
        follow_course(step);
    if (interval->kick)
        add_kick(step);
    for (size_t i = 0; i < dofs; i++) {
        /* The last acceleration of a stiff mode is no guide to the next, so the first guess keeps
         * the velocity. */
        double lacking = from->v[i] - step->coast[i], gain = formula->velocity[PCS_NEW];
        step->acceleration[i] = joined ? from->past[i] : lacking / gain;
        step->jump[i] = joined ? lacking - gain * from->past[i] : 0;
        step->shift[i] = 0;
    }
    for (size_t row = 0; row < dynamics->rows; row++) {
        step->multiplier[PCS_POSITION][row] = step->multiplier[PCS_VELOCITY][row] = 0;
        step->multiplier[PCS_ACCELERATION][row] = from->force[row];
    }
    dynamics->methods->constraints(dynamics, &step->interval.start, &step->start_rows);
    size_t head = dynamics->positions;
    memcpy(to->q + head, from->q + head, (dynamics->coordinates - head) * sizeof *to->q);
    pcs_step_place(step);
}

void pcs_step_place(pcs_step *step) {
    pcs_dynamics *dynamics = step->dynamics;
    double velocity_gain = step->formula.velocity[PCS_NEW];
    double position_gain = step->formula.position[PCS_NEW];
    for (size_t i = 0; i < dynamics->dofs; i++) {
        double a = step->acceleration[i], jump = step->jump[i];
        step->to->v[i] = step->coast[i] + velocity_gain * a + jump;
        step->spare[i] =
            step->drift[i] + position_gain * a + step->jump_travel * jump + step->shift[i];
    }
    dynamics->methods->displace(dynamics, step->from->q, step->spare, step->to->q);
}

pcs_status pcs_step_finish(pcs_step *step, pcs_error *error) {
    pcs_dynamics *dynamics = step->dynamics;
    const pcs_formula *formula = &step->formula;
    const pcs_state *from = step->from;
    pcs_state *to = step->to;
    size_t dofs = dynamics->dofs;
    for (size_t j = 0; j < formula->depth; j++)
        for (size_t i = 0; i < dofs; i++)
            to->past[j * dofs + i] =
                pcs_combine(formula, formula->keep[j], step->acceleration[i], from->past + i, dofs);
    if (to->course)
        keep_course(step);
    to->h = step->interval.h;
    for (size_t row = 0; row < dynamics->rows; row++) {
        to->force[row] = step->multiplier[PCS_ACCELERATION][row];
        to->effort[row] =
            0.5 * (from->force[row] + to->force[row]) + step->multiplier[PCS_VELOCITY][row] / to->h;
    }
    PCS_TRY(pcs_candidates_store(step, error));
    if (dynamics->methods->remember)
        dynamics->methods->remember(dynamics, &step->interval.end, to->q);
    return PCS_OK;
}

void pcs_step_imbalance(pcs_step *step, double weight) {
    pcs_dynamics *dynamics = step->dynamics;
    memset(step->delta, 0, (dynamics->dofs + dynamics->rows) * sizeof *step->delta);
    if (weight == 0)
        return;
    dynamics->methods->add_forces(dynamics, &step->interval.end, PCS_ALL_FORCES, step->delta);
    dynamics->methods->add_momentum(dynamics, step->to->q, -1, step->acceleration, step->delta);
    pcs_rows_apply(dynamics, step->rows.gradient, step->multiplier[PCS_ACCELERATION], step->delta);
    for (size_t i = 0; i < dynamics->dofs; i++)
        step->delta[i] *= weight;
}

pcs_status pcs_step_factor(pcs_step *step, const pcs_matrix_weights *weights, pcs_error *error) {
    pcs_matrix_rows rows = {step->rows.gradient, step->direction, step->row_use};
    return pcs_matrix_factor(step->matrix, &step->interval.end, weights, &rows, error);
}

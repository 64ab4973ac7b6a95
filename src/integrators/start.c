/* Consistent initial conditions, from the same three parts as a step. */
#include "integrators/step.h"

#include <string.h>

/* Errors below this are the rounding of typed numbers, and are mended without a word. */
static const double worth_a_note = 1e-6;

void pcs_step_begin_instant(pcs_step *step, const pcs_interval *interval, const pcs_state *from,
                            pcs_state *to) {
    step->singular = PCS_REGULAR;
    pcs_step_begin(step, interval, from, to);
    step->duration = 0;
    memset(step->multiplier[PCS_VELOCITY], 0, step->dynamics->equations * sizeof(double));
    step->formula = (pcs_formula){.depth = step->formula.depth, .end_weight = 1};
    step->jump_travel = 0;
    step->end_weight = 1;
    step->least_independence = INFINITY;
    for (size_t i = 0; i < step->dynamics->dofs; i++) {
        step->coast[i] = from->v[i];
        step->drift[i] = step->acceleration[i] = step->jump[i] = 0;
    }
    memcpy(to->q, from->q, step->dynamics->coordinates * sizeof *to->q);
    pcs_step_place(step);
}

static void note_redundancy(pcs_step *step, pcs_notes *notes) {
    const pcs_dynamics *dynamics = step->dynamics;
    const bool *redundant = pcs_matrix_redundant(step->matrix);
    size_t count = 0, first = 0;
    for (size_t e = dynamics->equations; e-- > 0;) {
        count += redundant[e];
        first = redundant[e] ? e : first;
    }
    char label[PCS_LABEL_SIZE];
    if (count > 0)
        pcs_note(notes,
                 "%zu of the %zu constraints are redundant, starting in %s; the motion is "
                 "unaffected, but the joints' reactions are not unique",
                 count, dynamics->equations, pcs_equation_label(dynamics, first, label));
}

static void note_error(const pcs_step *step, const double *errors, const char *unit,
                       const char *remedy, pcs_notes *notes) {
    size_t worst = pcs_worst_equation(step->dynamics, errors);
    char label[PCS_LABEL_SIZE];
    if (fabs(errors[worst]) > worth_a_note)
        pcs_note(notes, "%s is off by %.3g %s at the start; %s",
                 pcs_equation_label(step->dynamics, worst, label), fabs(errors[worst]), unit,
                 remedy);
}

static pcs_status meet_constraints(pcs_step *step, pcs_notes *notes, pcs_error *error) {
    double moved = 0;
    note_error(step, step->start_equations.value, "m or rad",
               "the initial positions were moved as little as possible to fit", notes);
    PCS_TRY(pcs_solve_correction(step, 0, false, &moved, error));
    pcs_step_rank_end(step);
    note_redundancy(step, notes);
    pcs_step_lacking_rates(step);
    note_error(step, step->delta + step->dynamics->dofs, "m/s or rad/s",
               "the initial velocities were changed to fit, as by an impact", notes);
    return pcs_solve_jump(step, 0, false, &moved, error);
}

static pcs_status start_history(pcs_step *step, pcs_state *state, pcs_error *error) {
    pcs_dynamics *dynamics = step->dynamics;
    size_t dofs = dynamics->dofs;
    double moved = 0;
    if (step->scheme.splitting == PCS_SPLIT_JOINED) {
        pcs_step_evaluate(step);
        pcs_step_imbalance(step, 1, PCS_ACCELERATION);
        dynamics->methods->divide_by_mass(dynamics, state->q, step->delta);
        memcpy(step->acceleration, step->delta, dofs * sizeof *step->delta);
    } else {
        PCS_TRY(pcs_solve_smooth(step, true, &moved, error));
    }
    for (size_t j = 0; j < step->formula.depth && j < 2; j++)
        memcpy(state->past + j * dofs, step->acceleration, dofs * sizeof *state->past);
    if (state->total_past)
        memcpy(state->total_past, state->past, step->formula.depth * dofs * sizeof *state->past);
    memcpy(state->force, step->multiplier[PCS_ACCELERATION],
           dynamics->equations * sizeof *state->force);
    return PCS_OK;
}

void pcs_step_restart(pcs_step *step, const pcs_interval *instant, pcs_state *state,
                      pcs_state *scratch) {
    pcs_step_begin_instant(step, instant, state, scratch);
    (void)start_history(step, state, NULL);
}

static pcs_status start(pcs_step *step, pcs_instant at, double h, pcs_state *state,
                        pcs_state *scratch, pcs_notes *notes, pcs_error *error) {
    pcs_dynamics *dynamics = step->dynamics;
    at.q = state->q;
    at.v = state->v;
    if (dynamics->equations > 0) {
        pcs_step_begin_instant(step, &(pcs_interval){at, at, .h = h}, state, scratch);
        pcs_error cause = {0};
        pcs_status status = meet_constraints(step, notes, &cause);
        if (status != PCS_OK)
            return pcs_fail(error, status == PCS_NOT_CONVERGED ? PCS_BAD_MODEL : status,
                            "the initial state cannot be made consistent: %.900s", cause.message);
        memcpy(state->q, scratch->q, dynamics->coordinates * sizeof *state->q);
        memcpy(state->v, scratch->v, dynamics->dofs * sizeof *state->v);
    }
    if (dynamics->methods->remember)
        dynamics->methods->remember(dynamics, &at, state->q);
    pcs_step_begin_instant(step, &(pcs_interval){at, at, .h = h}, state, scratch);
    return start_history(step, state, error);
}

pcs_status pcs_step_start(pcs_step *step, pcs_instant at, double h, pcs_state *state,
                          pcs_notes *notes, pcs_error *error) {
    pcs_pool pool = {0};
    pcs_state scratch;
    pcs_state_init(&scratch, step->dynamics, &step->scheme, &pool);
    pcs_status status =
        pool.failed ? pcs_out_of_memory(error) : start(step, at, h, state, &scratch, notes, error);
    step->from = step->to = NULL;
    pcs_pool_free(&pool);
    return status;
}

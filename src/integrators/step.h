/* The workspace of a step, and the parts that the schemes are made of. The end of the step is
 *   v = coast + formula(a) + jump,   q = q0 exp(drift + formula(a) + jump_travel jump + shift). */
#ifndef PCS_INTEGRATORS_STEP_H
#define PCS_INTEGRATORS_STEP_H

#include "integrators/delassus.h"
#include "integrators/integrator.h"

/* The engaged candidates, as the solver wants them. */
typedef struct pcs_contact_work {
    const pcs_touch **touches;
    double *numbers;
    pcs_contact_state *states;
    size_t touch_capacity, number_capacity, state_capacity;
} pcs_contact_work;

struct pcs_step {
    pcs_dynamics *dynamics;
    pcs_scheme scheme;
    pcs_solver *solver;
    pcs_matrix *matrix;
    pcs_pool pool;

    pcs_interval interval;
    pcs_formula formula;
    const pcs_state *from;
    pcs_state *to;
    double jump_travel;
    bool friction_frozen; /* in the position correction, to end a cycle */

    double *coast, *drift;               /* for each dof */
    double *acceleration, *jump, *shift; /* the unknowns */
    double *multiplier[PCS_LEVELS];      /* for each row */
    double *delta, *last_delta, *spare;  /* for each dof, then each row */

    pcs_constraints start_rows, rows;
    double *direction; /* of the constraints' impulses */
    pcs_row_use *row_use;

    pcs_candidate *candidates;
    size_t candidate_count, candidate_capacity;
    pcs_pair_list found;
    pcs_delassus delassus;
    pcs_contact_work work;
    pcs_solver_tally tally;
};

/* A joined scheme moves the positions by the smooth acceleration and half a step of the jump. Where
 * joints carry the force of stiff springs, both are large and their difference leaves the joints,
 * which is unstable. So with joints the formula is applied to the velocity's actual course. The
 * theta method does that anyway. */
static inline bool pcs_follows_course(const pcs_dynamics *dynamics, const pcs_scheme *scheme) {
    return scheme->splitting == PCS_SPLIT_JOINED && scheme->formula != PCS_FORMULA_THETA &&
           dynamics->rows > 0;
}

/* step.c */

/* Sets up a step, with the acceleration as it was and the velocity unchanged. */
void pcs_step_begin(pcs_step *step, const pcs_interval *interval, const pcs_state *from,
                    pcs_state *to);
/* Makes q and v from the unknowns. */
void pcs_step_place(pcs_step *step);
/* Stores the history and the contacts in the new state. */
pcs_status pcs_step_finish(pcs_step *step, pcs_error *error);
/* delta = weight (f + G' smooth multiplier - M a), and zero in the rows. */
void pcs_step_imbalance(pcs_step *step, double weight);
pcs_status pcs_step_factor(pcs_step *step, const pcs_matrix_weights *weights, pcs_error *error);

/* rows.c */

/* Evaluates the constraints. Impulses act along `end_weight` of the gradient at the end of the step
 * and the rest of that at the start; across a switch, along the intermediate gradient. */
void pcs_step_evaluate_rows(pcs_step *step, double end_weight);
double pcs_row_times(const pcs_dynamics *dynamics, const double *gradient, size_t row,
                     const double *x);
/* x += gradient' multiplier */
void pcs_rows_apply(const pcs_dynamics *dynamics, const double *gradient, const double *multiplier,
                    double *x);
/* The row with the largest entry of `values`, in magnitude. There must be a row. */
size_t pcs_worst_row(const pcs_dynamics *dynamics, const double *values);
/* An error if the constraints that `residual` belongs to cannot all be met. */
pcs_status pcs_rows_check(const pcs_step *step, const double *residual, double limit,
                          const char *unit, pcs_error *error);
enum { PCS_LABEL_SIZE = 160 };
const char *pcs_row_label(const pcs_row_info *info, char label[PCS_LABEL_SIZE]);

/* candidates.c */

/* Starts the candidates from the contacts of the last step. */
pcs_status pcs_candidates_recall(pcs_step *step, pcs_error *error);
/* Adds the pairs that are closed `lookahead` after `at`, and marks them as near. */
pcs_status pcs_candidates_search(pcs_step *step, const pcs_instant *at, double lookahead,
                                 pcs_error *error);
void pcs_candidates_update(pcs_step *step);
bool pcs_candidates_engaged(const pcs_step *step);
/* Takes out of delta what the smooth contact forces already gave, with the formula's `weights`, so
 * that the contact laws apply to the whole impulse. */
void pcs_candidates_discount(pcs_step *step, const pcs_combination weights);
/* With friction_frozen, adds the friction as it stands to delta. */
void pcs_candidates_hold_friction(pcs_step *step, pcs_level level);
/* Solves for the engaged candidates' multipliers, and adds their effect to delta, which holds the
 * solution without them. `rebuild` is needed after a new matrix, geometry or set. */
pcs_status pcs_candidates_solve(pcs_step *step, pcs_level level, bool rebuild, pcs_error *error);
pcs_status pcs_candidates_store(pcs_step *step, pcs_error *error);

/* newton.c */

typedef struct pcs_convergence {
    const char *task;
    double unit; /* turns the unknown into a velocity */
    uint32_t count;
    double first, last; /* changes, as velocities */
    bool refresh;       /* the next iteration needs a new matrix */
    bool cycling;       /* the changes have stopped shrinking */
    bool done;
} pcs_convergence;

static inline pcs_convergence pcs_convergence_begin(const char *task, double unit) {
    return (pcs_convergence){.task = task, .unit = unit, .refresh = true};
}

/* The change of velocity that counts as none. */
double pcs_step_resolution(const pcs_step *step);
double pcs_largest(const double *x, size_t count);
pcs_status pcs_convergence_assess(const pcs_step *step, pcs_convergence *newton, double change,
                                  pcs_error *error);
/* Assesses step->delta, and shortens it if the iteration is going back and forth. */
pcs_status pcs_convergence_judge(pcs_step *step, pcs_convergence *newton, pcs_error *error);

/* The three parts. Each iterates until it has converged, and raises `*moved` to its first change.
 * `weight` is that of the change of the smooth forces in its balance. */

pcs_status pcs_solve_smooth(pcs_step *step, bool acceleration_level, double *moved,
                            pcs_error *error);
pcs_status pcs_solve_correction(pcs_step *step, double weight, bool with_contacts, double *moved,
                                pcs_error *error);
/* If `joined`, the acceleration is solved for along with the jump. */
pcs_status pcs_solve_jump(pcs_step *step, double weight, bool joined, double *moved,
                          pcs_error *error);

/* jump.c: the pieces of one iteration, for a host that adds equations of its own. */

/* Fills delta with the residual of the jump. */
void pcs_jump_residual(pcs_step *step, double weight, bool joined);
pcs_matrix_weights pcs_jump_weights(const pcs_step *step, double weight, bool joined);
/* Applies delta to a joined step. `impulse` holds any further generalized impulse, and is
 * overwritten. */
void pcs_jump_update_joined(pcs_step *step, double *impulse);
/* Ends a joined step. */
pcs_status pcs_step_project(pcs_step *step, pcs_error *error);

#endif

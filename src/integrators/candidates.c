/* The contacts within a step. */
#include "integrators/step.h"

#include <float.h>
#include <string.h>

static void start_candidate(pcs_step *step, const pcs_contact_memory *memory,
                            pcs_candidate *candidate) {
    pcs_dynamics *dynamics = step->dynamics;
    *candidate =
        (pcs_candidate){.memory = *memory, .was_loaded = memory->multiplier[PCS_VELOCITY][0] > 0};
    dynamics->methods->touch(dynamics, &step->interval.start, memory->pair, &candidate->start);
    pcs_touch_velocity(&candidate->start, step->from->v, candidate->before);
}

pcs_status pcs_candidates_recall(pcs_step *step, pcs_error *error) {
    const pcs_state *from = step->from;
    if (!PCS_RESERVE(step->candidates, step->candidate_capacity, from->contact_count))
        return pcs_out_of_memory(error);
    for (size_t i = 0; i < from->contact_count; i++)
        start_candidate(step, &from->contacts[i], &step->candidates[i]);
    step->candidate_count = from->contact_count;
    return PCS_OK;
}

/* Both lists are in order. The merge runs from the back, in place. */
static pcs_status include(pcs_step *step, const pcs_pair *pairs, size_t count, pcs_error *error) {
    size_t old = step->candidate_count, total = old + count;
    for (size_t i = 0, j = 0; i < old && j < count;) {
        uint64_t own = pcs_pair_key(step->candidates[i].memory.pair), key = pcs_pair_key(pairs[j]);
        total -= own == key;
        i += own <= key;
        j += own >= key;
    }
    if (!PCS_RESERVE(step->candidates, step->candidate_capacity, total))
        return pcs_out_of_memory(error);
    pcs_candidate *list = step->candidates;
    step->candidate_count = total;
    while (count > 0) {
        uint64_t key = pcs_pair_key(pairs[count - 1]);
        pcs_candidate *place = &list[--total];
        if (old > 0 && pcs_pair_key(list[old - 1].memory.pair) >= key) {
            if (place != &list[--old])
                *place = list[old];
        } else {
            start_candidate(step, &(pcs_contact_memory){.pair = pairs[count - 1]}, place);
        }
        if (pcs_pair_key(place->memory.pair) == key) {
            place->near = true;
            count--;
        }
    }
    return PCS_OK;
}

pcs_status pcs_candidates_search(pcs_step *step, const pcs_instant *at, double lookahead,
                                 pcs_error *error) {
    pcs_dynamics *dynamics = step->dynamics;
    if (!dynamics->has_contacts)
        return PCS_OK;
    if (!dynamics->methods->find(dynamics, at, lookahead, &step->found))
        return pcs_out_of_memory(error);
    return include(step, step->found.items, step->found.count, error);
}

void pcs_candidates_update(pcs_step *step) {
    for (size_t i = 0; i < step->candidate_count; i++) {
        pcs_candidate *candidate = &step->candidates[i];
        step->dynamics->methods->touch(step->dynamics, &step->interval.end, candidate->memory.pair,
                                       &candidate->touch);
    }
}

bool pcs_candidates_engaged(const pcs_step *step) {
    for (size_t i = 0; i < step->candidate_count; i++)
        if (step->candidates[i].engaged)
            return true;
    return false;
}

void pcs_candidates_discount(pcs_step *step, const pcs_combination weights) {
    if (!step->scheme.acceleration_level)
        return;
    for (size_t i = 0; i < step->candidate_count; i++) {
        const pcs_candidate *candidate = &step->candidates[i];
        const pcs_contact_memory *memory = &candidate->memory;
        double given = pcs_combine(&step->formula, weights, memory->multiplier[PCS_ACCELERATION][0],
                                   memory->past, 1);
        pcs_span_add(&candidate->touch.span, candidate->touch.jacobian[0], -given, step->delta);
    }
}

static bool holds_friction(const pcs_step *step, pcs_level level) {
    return step->friction_frozen && level == PCS_POSITION;
}

void pcs_candidates_hold_friction(pcs_step *step, pcs_level level) {
    for (size_t i = 0; holds_friction(step, level) && i < step->candidate_count; i++) {
        const double *held = step->candidates[i].memory.multiplier[level];
        pcs_touch_apply(&step->candidates[i].touch, 1, (double[3]){0, held[1], held[2]},
                        step->delta);
    }
}

/* Lists the engaged candidates' geometry, and unloads the others. */
static bool list_engaged(pcs_step *step, pcs_level level, size_t *count) {
    pcs_contact_work *work = &step->work;
    size_t most = step->candidate_count;
    if ((most > work->touch_capacity &&
         !pcs_grow(&work->touches, &work->touch_capacity, most, sizeof(const pcs_touch *))) ||
        !PCS_RESERVE(work->states, work->state_capacity, most) ||
        !PCS_RESERVE(work->numbers, work->number_capacity, 10 * most))
        return false;
    *count = 0;
    for (size_t i = 0; i < most; i++) {
        pcs_candidate *candidate = &step->candidates[i];
        if (candidate->engaged)
            work->touches[(*count)++] = &candidate->touch;
        else
            v3_store(candidate->memory.multiplier[level], (vec3){0});
    }
    return true;
}

static double normal_mobility(const pcs_delassus *delassus, size_t contact) {
    size_t k = delassus->row_start[contact];
    while (delassus->column[k] != contact)
        k++;
    return delassus->blocks[9 * k];
}

/* What rounding leaves in the contacts' free motion. */
static double rounding_at(const pcs_step *step, pcs_level level) {
    const pcs_dynamics *dynamics = step->dynamics;
    double h = step->interval.h;
    if (level == PCS_POSITION)
        return 8 * DBL_EPSILON * pcs_largest(step->to->q, dynamics->positions);
    double speed = pcs_largest(step->to->v, dynamics->dofs) +
                   h * pcs_largest(step->acceleration, dynamics->dofs);
    return 8 * DBL_EPSILON * (level == PCS_VELOCITY ? speed : speed / h);
}

pcs_status pcs_candidates_solve(pcs_step *step, pcs_level level, bool rebuild, pcs_error *error) {
    pcs_contact_work *work = &step->work;
    pcs_delassus *delassus = &step->delassus;
    size_t count = 0, order = step->dynamics->dofs + step->dynamics->rows;
    if (!list_engaged(step, level, &count))
        return pcs_out_of_memory(error);
    if (count == 0)
        return PCS_OK;
    if (rebuild && !pcs_delassus_build(delassus, step->matrix, work->touches, count))
        return pcs_out_of_memory(error);

    bool frictionless = level == PCS_ACCELERATION || holds_friction(step, level);
    double *free_motion = work->numbers, *multiplier = free_motion + 3 * count;
    double *motion = multiplier + 3 * count, *friction = motion + 3 * count;
    for (size_t i = 0, k = 0; k < count; i++) {
        const pcs_candidate *candidate = &step->candidates[i];
        if (!candidate->engaged)
            continue;
        const pcs_touch *touch = &candidate->touch;
        for (size_t axis = 0; axis < 3; axis++) {
            multiplier[3 * k + axis] = candidate->memory.multiplier[level][axis];
            free_motion[3 * k + axis] =
                candidate->offset[axis] +
                pcs_span_dot(&touch->span, touch->jacobian[axis], step->delta);
        }
        friction[k++] = frictionless ? 0 : touch->material->friction;
    }
    if (pcs_first_not_finite(free_motion, 3 * count) < 3 * count)
        return pcs_fail(error, PCS_NOT_CONVERGED, "the motion is no longer finite");
    pcs_solver_allow_noise(step->solver, rounding_at(step, level));
    pcs_contact_problem problem = {
        count, delassus->row_start, delassus->column, delassus->blocks, free_motion, friction};
    pcs_status status = pcs_solver_solve(step->solver, &problem, multiplier, motion, work->states,
                                         &step->tally, error);
    pcs_solver_allow_noise(step->solver, 0);
    PCS_TRY(status);

    memset(step->spare, 0, order * sizeof *step->spare);
    for (size_t i = 0, k = 0; k < count; i++) {
        pcs_candidate *candidate = &step->candidates[i];
        if (!candidate->engaged)
            continue;
        memcpy(candidate->memory.multiplier[level], multiplier + 3 * k,
               (frictionless ? 1 : 3) * sizeof *multiplier);
        pcs_touch_apply(&candidate->touch, 1, multiplier + 3 * k, step->spare);
        candidate->state = work->states[k];
        candidate->mobility = normal_mobility(delassus, k++);
    }
    pcs_matrix_solve(step->matrix, step->spare, 1);
    for (size_t i = 0; i < order; i++)
        step->delta[i] += step->spare[i];
    return PCS_OK;
}

static void integrate_penalty(const pcs_step *step, pcs_candidate *candidate) {
    double weight = step->formula.end_weight;
    for (size_t axis = 0; axis < 3; axis++)
        candidate->memory.multiplier[PCS_VELOCITY][axis] =
            step->interval.h *
            (weight * candidate->touch.force[axis] + (1 - weight) * candidate->start.force[axis]);
    const double *force = candidate->touch.force;
    bool saturated =
        hypot(force[1], force[2]) >= (1 - 1e-9) * candidate->touch.material->friction * force[0];
    candidate->state = saturated ? PCS_SLIP : PCS_STICK;
}

pcs_status pcs_candidates_store(pcs_step *step, pcs_error *error) {
    const pcs_formula *formula = &step->formula;
    pcs_state *to = step->to;
    PCS_TRY(include(step, step->dynamics->soft_pairs, step->dynamics->soft_count, error));
    if (!PCS_RESERVE(to->contacts, to->contact_capacity, step->candidate_count))
        return pcs_out_of_memory(error);
    pcs_candidates_update(step);
    to->contact_count = 0;
    for (size_t i = 0; i < step->candidate_count; i++) {
        pcs_candidate *candidate = &step->candidates[i];
        const pcs_contact_memory *memory = &candidate->memory;
        if (candidate->touch.soft)
            integrate_penalty(step, candidate);
        double impulse = memory->multiplier[PCS_VELOCITY][0];
        double force = memory->multiplier[PCS_ACCELERATION][0];
        if (candidate->touch.soft || (impulse <= 0 && force <= 0))
            continue;
        pcs_contact_memory *kept = &to->contacts[to->contact_count++];
        *kept = *memory;
        kept->reach = 0.5 * step->interval.h * impulse * candidate->mobility;
        for (size_t j = 0; j < formula->depth; j++)
            kept->past[j] = pcs_combine(formula, formula->keep[j], force, memory->past, 1);
    }
    return PCS_OK;
}

const pcs_candidate *pcs_step_contacts(const pcs_step *step, size_t *count) {
    *count = step->candidate_count;
    return step->candidates;
}

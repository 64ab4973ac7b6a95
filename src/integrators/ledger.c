/* The energy of a step. An impulse does the work impulse . (v0 + v) / 2, which is exactly its share
 * of the change of kinetic energy. */
#include "integrators/step.h"

#include <string.h>

static double power_at(pcs_step *step, const pcs_instant *at, unsigned kind, const double *mean) {
    pcs_dynamics *dynamics = step->dynamics;
    memset(step->delta, 0, dynamics->dofs * sizeof *step->delta);
    dynamics->methods->add_forces(dynamics, at, kind, step->delta);
    return pcs_inner(step->delta, mean, dynamics->dofs);
}

static double work_of(pcs_step *step, unsigned kind, const double *mean) {
    if (!(step->dynamics->force_kinds & kind))
        return 0;
    const pcs_interval *interval = &step->interval;
    double weight = step->formula.end_weight;
    return interval->h * ((1 - weight) * power_at(step, &interval->start, kind, mean) +
                          weight * power_at(step, &interval->end, kind, mean));
}

static void book_rows(pcs_step *step, const double *mean, pcs_energy *energy, pcs_totals *totals) {
    pcs_dynamics *dynamics = step->dynamics;
    dynamics->methods->constraints(dynamics, &step->interval.end, &step->rows);
    for (size_t row = 0; row < dynamics->rows; row++) {
        double impulse = step->to->effort[row] * step->interval.h;
        double drive_speed = -0.5 * (step->start_rows.rate[row] + step->rows.rate[row]);
        energy->load_work += impulse * drive_speed;
        if (step->row_use[row] == PCS_ROW_OBLIQUE)
            energy->impact_loss -=
                impulse * (pcs_row_times(dynamics, step->direction, row, mean) - drive_speed);
        totals->max_joint_error = pcs_max(totals->max_joint_error, fabs(step->rows.value[row]));
    }
}

static void book_contact(const pcs_step *step, const pcs_candidate *candidate, const double *mean,
                         pcs_energy *energy) {
    const pcs_touch *touch = &candidate->touch;
    const double *impulse = candidate->memory.multiplier[PCS_VELOCITY], *before = candidate->before;
    vec3 sliding = pcs_touch_to_world(&candidate->start, (double[3]){0, before[1], before[2]});
    double relative[3], carried = 0;
    pcs_touch_velocity(touch, step->to->v, relative);
    for (size_t axis = 0; axis < 3; axis++) {
        double first = axis == 0 ? before[0] : v3_dot(touch->axes[axis], sliding);
        relative[axis] = 0.5 * (first + relative[axis]);
        carried += impulse[axis] *
                   (pcs_span_dot(&touch->span, touch->jacobian[axis], mean) - relative[axis]);
    }
    double weight = step->formula.end_weight;
    double stored =
        step->interval.h * (weight * touch->elastic + (1 - weight) * candidate->start.elastic);
    energy->impact_loss -= (impulse[0] - stored) * relative[0];
    energy->friction_loss -= impulse[1] * relative[1] + impulse[2] * relative[2];
    if (touch->frame != PCS_NONE)
        energy->interface_work += carried;
    else if (touch->driven)
        energy->load_work += carried;
}

void pcs_step_book(pcs_step *step, pcs_energy *energy, pcs_totals *totals) {
    pcs_dynamics *dynamics = step->dynamics;
    double *mean = step->spare;
    for (size_t i = 0; i < dynamics->dofs; i++)
        mean[i] = 0.5 * (step->from->v[i] + step->to->v[i]);
    energy->damping_loss -= work_of(step, PCS_DAMPING_FORCES, mean);
    energy->load_work += work_of(step, PCS_LOAD_FORCES, mean);
    energy->interface_work += work_of(step, PCS_INTERFACE_FORCES, mean);
    if (step->interval.kick)
        energy->interface_work += pcs_inner(step->interval.kick, mean, dynamics->dofs);
    book_rows(step, mean, energy, totals);
    for (size_t i = 0; i < step->candidate_count; i++) {
        const pcs_candidate *candidate = &step->candidates[i];
        book_contact(step, candidate, mean, energy);
        totals->max_penetration =
            pcs_max(totals->max_penetration, -pcs_min(candidate->start.gap, candidate->touch.gap));
    }
    dynamics->methods->energy(dynamics, &step->interval.end, &energy->kinetic, &energy->potential);
    pcs_totals_add_tally(totals, &step->tally);
}

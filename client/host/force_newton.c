/* Newton's method on the host's equations, closed by the server's jacobian. With it the coupling is
 * a semismooth Newton iteration; without it, the thesis's fixed-point iteration. */
#include "host/force_side.h"

#include <string.h>

static size_t twin_unknowns(const pcs_host *host, size_t twin) {
    return host->step->dynamics->dofs + host->step->dynamics->rows + 6 * twin;
}

static size_t reaction_unknowns(const pcs_host *host) {
    return twin_unknowns(host, host->force_side->twin_count);
}

/* One pass over the dynamics' matrix, with the factors that differ between twins and the rest. */
typedef struct pass {
    pcs_sink sink;
    pcs_host *host;
    double own_row, twin_row;
    bool by_position;
    double largest;
} pass;

static void add_block(pcs_sink *sink, size_t row, size_t column, size_t rows, size_t columns,
                      const double *values, size_t stride) {
    pass *p = (pass *)sink;
    struct pcs_force_side *side = p->host->force_side;
    const pcs_formula *formula = &p->host->step->formula;
    double factor = side->twin_of_dof[row] == PCS_NONE ? p->own_row : p->twin_row;
    if (p->by_position && side->twin_of_dof[column] != PCS_NONE)
        column = twin_unknowns(p->host, side->twin_of_dof[column]);
    else if (p->by_position)
        factor *= formula->position[PCS_NEW] / formula->velocity[PCS_NEW];
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < columns; j++) {
            double value = values[i * stride + j];
            p->largest = pcs_max(p->largest, fabs(value));
            if (factor * value != 0)
                pcs_triplets_add(&side->matrix, row + i, column + j, factor * value);
        }
}

static double add_pass(pass p, pcs_matrix_weights weights) {
    pcs_step *step = p.host->step;
    p.sink.add = add_block;
    step->dynamics->methods->add_matrix(step->dynamics, &step->interval.end, &weights, &p.sink);
    return p.largest;
}

/* A twin's row says that its input is the force of its links. */
static void add_dynamics(pcs_host *host) {
    struct pcs_force_side *side = host->force_side;
    const pcs_step *step = host->step;
    const pcs_dynamics *dynamics = step->dynamics;
    double gain = step->formula.velocity[PCS_NEW], per_impulse = 1 / side->weight;
    add_pass((pass){.host = host, 1, 0}, (pcs_matrix_weights){.mass = 1});
    add_pass((pass){.host = host, gain, 1}, (pcs_matrix_weights){.damping = 1});
    side->stiffest =
        add_pass((pass){.host = host, gain, 1, true}, (pcs_matrix_weights){.stiffness = 1});
    add_pass((pass){.host = host, 1, per_impulse, true},
             (pcs_matrix_weights){.geometry = step->formula.end_weight,
                                  .multiplier = step->multiplier[PCS_VELOCITY]});
    for (size_t row = 0; row < dynamics->rows; row++) {
        size_t unknown = dynamics->dofs + row;
        for (size_t k = dynamics->row_start[row]; k < dynamics->row_start[row + 1]; k++) {
            size_t dof = dynamics->row_dof[k];
            double factor = side->twin_of_dof[dof] == PCS_NONE ? 1 : per_impulse;
            pcs_triplets_add(&side->matrix, unknown, dof, step->rows.gradient[k]);
            pcs_triplets_add(&side->matrix, dof, unknown, -factor * step->direction[k]);
        }
        pcs_triplets_add(&side->matrix, unknown, unknown, pcs_matrix_softness(step->matrix, row));
    }
}

static const pcs_mover *body_of_frame(const pcs_host *host, size_t frame) {
    int32_t body = host->model->frames[frame].body;
    return body == PCS_NONE ? NULL : host->multibody->body_movers[body];
}

/* Adds `value` times the derivative of a frame's velocity `which` by the dofs: as a row, or
 * transposed as a column. */
static void add_frame_entries(pcs_host *host, size_t which, size_t other, double value,
                              bool transposed) {
    const pcs_mover *body = body_of_frame(host, which / 6);
    for (size_t j = 0; body && j < 3; j++) {
        size_t axis = which % 3, dof = body->dof + which % 6 - axis + j;
        double entry = which % 6 < 3 ? axis == j : host->next->q[body->q + 3 + 3 * axis + j];
        pcs_triplets_add(&host->force_side->matrix, transposed ? dof : other,
                         transposed ? other : dof, value * entry);
    }
}

/* The equation of one of the jacobian's rows, or SIZE_MAX for a node without a twin. A twin's
 * velocity equation stands in the place of its input. */
static size_t equation_of(const pcs_host *host, size_t row) {
    size_t size = 3 * host->model->server_node_count;
    if (row >= 2 * size)
        return reaction_unknowns(host) + row - 2 * size;
    int32_t twin = host->force_side->twin_of_port[row % size / 3];
    return twin == PCS_NONE ? SIZE_MAX : twin_unknowns(host, twin) + 3 * (row / size) + row % 3;
}

static void add_jacobian(pcs_host *host, const pcs_triplets *jacobian) {
    struct pcs_force_side *side = host->force_side;
    size_t size = 3 * host->model->server_node_count;
    for (size_t k = 0; k < jacobian->count; k++) {
        size_t equation = equation_of(host, jacobian->row[k]), column = jacobian->column[k];
        double value = jacobian->value[k];
        if (equation == SIZE_MAX)
            continue;
        side->unknowns[equation] += value * (side->input[column] - side->sent_input[column]);
        if (column >= size)
            add_frame_entries(host, column - size, equation, -value, false);
        else if (side->twin_of_port[column / 3] != PCS_NONE)
            pcs_triplets_add(&side->matrix, equation, equation_of(host, size + column), -value);
    }
}

static void add_twins(pcs_host *host, const pcs_reply *reply) {
    struct pcs_force_side *side = host->force_side;
    pcs_force_side_loads(host);
    for (size_t twin = 0; twin < side->twin_count; twin++) {
        const pcs_mover *mover = side->twins[twin].mover;
        for (size_t i = 0; i < 3; i++) {
            size_t at = 3 * side->twins[twin].port + i, dof = mover->dof + i;
            size_t position = twin_unknowns(host, twin) + i, input = position + 3;
            side->unknowns[dof] =
                side->generalized[dof] + side->impulses[dof] / side->weight - side->input[at];
            side->unknowns[position] = reply->position[at] - host->next->q[mover->q + i];
            side->unknowns[input] = reply->velocity[at] - host->next->v[dof];
            pcs_triplets_add(&side->matrix, dof, input, 1);
            pcs_triplets_add(&side->matrix, position, position, 1);
            pcs_triplets_add(&side->matrix, input, dof, 1);
        }
    }
}

/* The reaction is a mean over the step, so it acts on the body as an impulse. */
static void add_frames(pcs_host *host, const pcs_reply *reply) {
    struct pcs_force_side *side = host->force_side;
    const pcs_interval *interval = &host->step->interval;
    pcs_host_apply(host, interval->end, NULL, side->reaction, interval->h, side->generalized);
    for (size_t i = 0; i < host->step->dynamics->dofs; i++)
        side->unknowns[i] += side->generalized[i];
    for (size_t i = 0; i < 6 * host->model->frame_count; i++) {
        size_t unknown = reaction_unknowns(host) + i, at = 3 * host->model->server_node_count + i;
        const pcs_mover *body = body_of_frame(host, i / 6);
        pcs_frame frame = body ? pcs_mover_frame(body, &interval->end) : host->frames[i / 6];
        side->input[at] = (i % 6 < 3 ? frame.velocity : frame.angular_velocity)[i % 3];
        side->unknowns[unknown] = reply->reaction[i] - side->reaction[i];
        pcs_triplets_add(&side->matrix, unknown, unknown, 1);
        add_frame_entries(host, i, unknown, -interval->h, true);
    }
}

void pcs_move_twin(pcs_step *step, const pcs_mover *twin, vec3 position, vec3 velocity) {
    vec3 jump = v3_sub(velocity, v3_load(step->coast + twin->dof));
    vec3 travel = v3_sub(position, v3_load(step->from->q + twin->q));
    v3_store(step->acceleration + twin->dof, (vec3){0});
    v3_store(step->jump + twin->dof, jump);
    v3_store(step->shift + twin->dof,
             v3_step(v3_sub(travel, v3_load(step->drift + twin->dof)), -step->jump_travel, jump));
}

static void update(pcs_host *host) {
    struct pcs_force_side *side = host->force_side;
    pcs_step *step = host->step;
    for (size_t i = 0; i < 6 * host->model->frame_count; i++)
        side->reaction[i] += side->unknowns[reaction_unknowns(host) + i];
    pcs_host_apply(host, step->interval.end, NULL, side->reaction, step->interval.h,
                   side->generalized);
    pcs_jump_update_joined(step, side->generalized);
    for (size_t twin = 0; twin < side->twin_count; twin++) {
        const pcs_mover *mover = side->twins[twin].mover;
        const double *change = side->unknowns + twin_unknowns(host, twin);
        pcs_move_twin(
            step, mover, v3_add(v3_load(host->next->q + mover->q), v3_load(change)),
            v3_add(v3_load(host->next->v + mover->dof), v3_load(step->delta + mover->dof)));
        v3_accumulate(side->input + 3 * side->twins[twin].port, v3_load(change + 3));
    }
    pcs_step_place(step);
}

pcs_status pcs_respond_to_server(pcs_host *host, const pcs_reply *reply, pcs_error *error) {
    struct pcs_force_side *side = host->force_side;
    pcs_step *step = host->step;
    size_t own_bytes = (step->dynamics->dofs + step->dynamics->rows) * sizeof *step->delta;
    pcs_convergence newton = pcs_convergence_begin("the velocity", 1);
    while (!newton.done) {
        pcs_jump_residual(step, step->formula.velocity[PCS_NEW], true);
        memcpy(side->unknowns, step->delta, own_bytes);
        side->matrix.count = 0;
        add_dynamics(host);
        add_twins(host, reply);
        add_frames(host, reply);
        add_jacobian(host, &reply->jacobian);
        PCS_TRY(pcs_triplets_solve(&side->matrix, side->order, side->unknowns, error));
        memcpy(step->delta, side->unknowns, own_bytes);

        double change = pcs_largest(step->delta, step->dynamics->dofs);
        for (size_t twin = 0; twin < side->twin_count; twin++)
            change = pcs_max(change, pcs_largest(side->unknowns + twin_unknowns(host, twin), 3) /
                                         step->interval.h);
        PCS_TRY(pcs_convergence_assess(step, &newton, change, error));
        update(host);
    }
    return PCS_OK;
}

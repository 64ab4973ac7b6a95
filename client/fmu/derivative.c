/* Derivatives of the last step. They come from the engine's jacobian where that covers the whole
 * step, and otherwise from repeating the step with the inputs nudged along the seed. */
#include "base/vector.h"
#include "fmu/unit.h"

#include <string.h>

/* As a share of the velocities: far above the solver's tolerance, and seldom enough to change a
 * contact's state. */
static const double relative_nudge = 1e-5, least_speed = 1e-3;
/* It must leave a rotation matrix one, to within the engine's tolerance. */
static const double rotation_nudge = 1e-8;

/* Repeats the last step into unit->work, with `amount` times the seed added to its inputs. */
static pcs_status repeat(pcs_fmu *unit, double amount, pcs_triplets *jacobian, pcs_error *error) {
    const pcs_fmu_state *state = &unit->state;
    unit->has_jacobian = false;
    if (!unit->probe)
        PCS_TRY(pcs_engine_open(unit->model, NULL, &unit->probe, error));
    PCS_TRY(pcs_engine_load(unit->probe, state->before.data, state->before.size, error));
    for (size_t i = 0; i < unit->layout.start[PCS_FMU_OUTPUTS]; i++)
        unit->work[i] = state->taken[i] + amount * unit->seed[i];
    return pcs_fmu_advance(unit, unit->probe, state->h, unit->work, jacobian, error);
}

/* The jacobian is by the force at the end of one step. In Moreau-Jean's scheme that force acts on a
 * point mass as theta times a held one would. */
static bool jacobian_serves(const pcs_fmu *unit, const pcs_fmu_direction *direction) {
    const pcs_integrator_settings *integrator = &unit->model->integrator;
    return integrator->method == PCS_MOREAU_JEAN && integrator->substeps == 1 &&
           pcs_fmu_pieces(unit->model, unit->state.h) == 1 &&
           pcs_fmu_group_size(&unit->layout, PCS_FMU_BODIES) == 0 &&
           pcs_fmu_check_references(unit, direction->inputs, direction->input_count, PCS_FMU_FORCES,
                                    PCS_FMU_FRAMES, NULL) == PCS_OK &&
           pcs_fmu_check_references(unit, direction->outputs, direction->output_count,
                                    PCS_FMU_POSITIONS, PCS_FMU_IMPULSES, NULL) == PCS_OK;
}

static pcs_status apply_jacobian(pcs_fmu *unit, pcs_error *error) {
    if (!unit->has_jacobian)
        PCS_TRY(repeat(unit, 0, &unit->jacobian, error));
    unit->has_jacobian = true;
    const pcs_fmu_layout *layout = &unit->layout;
    const pcs_triplets *jacobian = &unit->jacobian;
    const double *seed = unit->seed + layout->start[PCS_FMU_FORCES];
    double *rows = unit->work + layout->start[PCS_FMU_POSITIONS];
    memset(unit->work, 0, layout->start[PCS_FMU_GROUPS] * sizeof *unit->work);
    for (size_t i = 0; i < jacobian->count; i++)
        if (jacobian->column[i] < pcs_fmu_group_size(layout, PCS_FMU_FORCES))
            rows[jacobian->row[i]] +=
                jacobian->value[i] * seed[jacobian->column[i]] / unit->model->integrator.theta;
    return PCS_OK;
}

static double typical_speed(const pcs_fmu *unit) {
    const double *velocity = unit->state.taken + unit->layout.start[PCS_FMU_VELOCITIES];
    double speed = 0;
    for (size_t i = 0; i < pcs_fmu_group_size(&unit->layout, PCS_FMU_VELOCITIES); i++)
        speed = pcs_max(speed, fabs(velocity[i]));
    return speed + unit->state.h * v3_norm(v3_load(unit->model->gravity)) + least_speed;
}

/* The change of one input that alters the velocities by about `speed`. */
static double nudge_of(const pcs_fmu *unit, size_t reference, double speed) {
    const pcs_model *model = unit->model;
    const size_t *start = unit->layout.start;
    double h = unit->state.h;
    if (reference < start[PCS_FMU_FRAMES]) {
        const pcs_node *node =
            &model->nodes[model->server_nodes[(reference - start[PCS_FMU_FORCES]) / 3]];
        double mass = node->body != PCS_NONE ? model->bodies[node->body].mass : node->mass;
        return speed * (mass > 0 ? mass : 1) / h +
               relative_nudge * fabs(unit->state.taken[reference]);
    }
    size_t offset = (reference - start[PCS_FMU_FRAMES]) % PCS_FMU_FRAME_WIDTH * sizeof(double);
    return offset < offsetof(pcs_frame, rotation)   ? speed * h
           : offset < offsetof(pcs_frame, velocity) ? rotation_nudge
                                                    : speed;
}

static pcs_status take_difference(pcs_fmu *unit, const pcs_fmu_direction *direction,
                                  pcs_error *error) {
    double speed = relative_nudge * typical_speed(unit), amount = INFINITY;
    for (size_t i = 0; i < direction->input_count; i++) {
        uint32_t input = direction->inputs[i];
        if (unit->seed[input] != 0)
            amount = pcs_min(amount, nudge_of(unit, input, speed) / fabs(unit->seed[input]));
    }
    if (isinf(amount))
        amount = 1; /* the seed is zero */
    PCS_TRY(repeat(unit, amount, NULL, error));
    for (size_t i = 0; i < unit->layout.start[PCS_FMU_GROUPS]; i++)
        unit->work[i] = (unit->work[i] - unit->state.taken[i]) / amount;
    return PCS_OK;
}

pcs_status pcs_fmu_differentiate(pcs_fmu *unit, const pcs_fmu_direction *direction, double *result,
                                 pcs_error *error) {
    PCS_TRY(pcs_fmu_check_references(unit, direction->inputs, direction->input_count,
                                     PCS_FMU_INPUTS, PCS_FMU_OUTPUTS, error));
    PCS_TRY(pcs_fmu_check_references(unit, direction->outputs, direction->output_count,
                                     PCS_FMU_OUTPUTS, PCS_FMU_GROUPS, error));
    if (pcs_first_not_finite(direction->seed, direction->input_count) < direction->input_count)
        return pcs_fail(error, PCS_BAD_INPUT, "the seed is not finite");
    memset(unit->seed, 0, unit->layout.start[PCS_FMU_OUTPUTS] * sizeof *unit->seed);
    for (size_t i = 0; i < direction->input_count; i++)
        unit->seed[direction->inputs[i]] += direction->seed[i];

    bool stepped = unit->state.h > 0;
    if (stepped)
        PCS_TRY(jacobian_serves(unit, direction) ? apply_jacobian(unit, error)
                                                 : take_difference(unit, direction, error));
    for (size_t i = 0; i < direction->output_count; i++)
        result[i] = stepped ? unit->work[direction->outputs[i]] : 0;
    return PCS_OK;
}

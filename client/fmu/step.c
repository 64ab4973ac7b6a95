/* A communication step: forces are held, and frames go on at the velocities that they were given.
 */
#include "coupling/request.h"
#include "fmu/unit.h"
#include "geometry/planes.h"

#include <stdlib.h>
#include <string.h>

/* Importers add up their times, so a step may be longer than the model's by rounding. */
static const double rounding = 1e-6;
static const double most_pieces = 1e9;

double pcs_fmu_pieces(const pcs_model *model, double h) {
    return fmax(1, ceil(h / model->step - rounding));
}

static void put(const pcs_fmu_layout *layout, pcs_fmu_group group, const void *from,
                double *values) {
    size_t count = pcs_fmu_group_size(layout, group);
    if (count > 0)
        memcpy(values + layout->start[group], from, count * sizeof *values);
}

void pcs_fmu_read_snapshot(const pcs_fmu_layout *layout, const pcs_snapshot *snapshot,
                           double *values) {
    put(layout, PCS_FMU_POSITIONS, snapshot->position, values);
    put(layout, PCS_FMU_VELOCITIES, snapshot->velocity, values);
    put(layout, PCS_FMU_BODIES, snapshot->bodies, values);
    put(layout, PCS_FMU_ENERGY, &snapshot->energy, values);
    for (size_t i = 0; i < pcs_fmu_group_size(layout, PCS_FMU_JOINTS); i += 2)
        values[layout->start[PCS_FMU_JOINTS] + i] = snapshot->joints[i];
}

/* Impulses add up over the pieces; reactions and efforts are averaged. */
static void add_piece(const pcs_fmu_layout *layout, const pcs_reply *reply, double share,
                      double *values) {
    for (size_t i = 0; i < pcs_fmu_group_size(layout, PCS_FMU_IMPULSES); i++)
        values[layout->start[PCS_FMU_IMPULSES] + i] += reply->impulse[i];
    for (size_t i = 0; i < pcs_fmu_group_size(layout, PCS_FMU_REACTIONS); i++)
        values[layout->start[PCS_FMU_REACTIONS] + i] += share * reply->reaction[i];
    for (size_t i = 1; i < pcs_fmu_group_size(layout, PCS_FMU_JOINTS); i += 2)
        values[layout->start[PCS_FMU_JOINTS] + i] += share * reply->snapshot->joints[i];
}

static void coast_frames(pcs_fmu *unit, const double *values, double t) {
    for (size_t i = 0; i < unit->model->frame_count; i++) {
        pcs_frame given;
        memcpy(&given, values + unit->layout.start[PCS_FMU_FRAMES] + PCS_FMU_FRAME_WIDTH * i,
               sizeof given);
        unit->frames[i] = pcs_frame_coast(&given, t);
    }
}

pcs_status pcs_fmu_advance(pcs_fmu *unit, pcs_engine *engine, double h, double *values,
                           pcs_triplets *jacobian, pcs_error *error) {
    const pcs_fmu_layout *layout = &unit->layout;
    uint64_t pieces = (uint64_t)pcs_fmu_pieces(unit->model, h);
    pcs_request request = {.h = h / (double)pieces,
                           .frames = unit->frames,
                           .impulse = unit->push,
                           .jacobian = jacobian != NULL};
    for (size_t i = 0; i < pcs_fmu_group_size(layout, PCS_FMU_FORCES); i++)
        unit->push[i] = request.h * values[layout->start[PCS_FMU_FORCES] + i];
    for (size_t i = layout->start[PCS_FMU_OUTPUTS]; i < layout->start[PCS_FMU_GROUPS]; i++)
        values[i] = 0;

    for (uint64_t piece = 1; piece <= pieces; piece++) {
        coast_frames(unit, values, (double)piece * request.h);
        request.step = pcs_engine_steps(engine) + 1;
        request.snapshot = piece == pieces || pcs_fmu_group_size(layout, PCS_FMU_JOINTS) > 0;
        pcs_reply reply;
        PCS_TRY(pcs_engine_step(engine, &request, &reply, error));
        add_piece(layout, &reply, 1 / (double)pieces, values);
        unit->fallbacks += reply.fallbacks;
        if (piece == pieces)
            pcs_fmu_read_snapshot(layout, reply.snapshot, values);
        if (jacobian)
            *jacobian = reply.jacobian;
        pcs_engine_commit(engine);
    }
    return PCS_OK;
}

static pcs_status check_step(const pcs_fmu *unit, double t, double h, pcs_error *error) {
    double now = unit->state.values[PCS_FMU_TIME];
    if (!(h > 0) || pcs_fmu_pieces(unit->model, h) > most_pieces)
        return pcs_fail(error, PCS_BAD_INPUT,
                        "the step is %g s; it must be positive, and at most %g of the model's", h,
                        most_pieces);
    if (!(fabs(t - now) <= rounding * h + 1e-10 * fabs(now)))
        return pcs_fail(error, PCS_BAD_INPUT,
                        "the step starts at t = %.17g s, but the FMU is at %.17g s; to go back, "
                        "set a saved state",
                        t, now);
    const double *frames = unit->state.values + unit->layout.start[PCS_FMU_FRAMES];
    memcpy(unit->frames, frames, unit->model->frame_count * sizeof *unit->frames);
    return pcs_check_start(unit->model, &(pcs_start){.frames = unit->frames}, error);
}

pcs_status pcs_fmu_step(pcs_fmu *unit, double t, double h, pcs_error *error) {
    PCS_TRY(check_step(unit, t, h, error));
    pcs_fmu_state *state = &unit->state;
    size_t size = unit->layout.start[PCS_FMU_GROUPS] * sizeof(double);
    pcs_fmu_bytes before;
    PCS_TRY(pcs_engine_save(unit->engine, &before.data, &before.size, error));
    memcpy(unit->work, state->values, size);
    unit->fallbacks = 0;
    pcs_status status = pcs_fmu_advance(unit, unit->engine, h, unit->work, NULL, error);
    if (status != PCS_OK) {
        pcs_status undone = pcs_engine_load(unit->engine, before.data, before.size, error);
        free(before.data);
        return undone == PCS_OK ? status : undone;
    }
    unit->work[PCS_FMU_TIME] = t + h;
    memcpy(state->values, unit->work, size);
    memcpy(state->taken, unit->work, size);
    free(state->before.data);
    state->before = before;
    state->h = h;
    unit->has_jacobian = false;
    return PCS_OK;
}

/* The storage of one state, and its saved form. */
#include "coupling/motion/motion.h"

#include <stdlib.h>
#include <string.h>

void pcs_motion_state_init(pcs_motion *motion, pcs_motion_state *state) {
    const pcs_model *model = motion->model;
    pcs_pool *pool = &motion->pool;
    size_t traces = PCS_END_TRACES * motion->geometry.end_count;
    size_t nodes = 3 * model->server_node_count;
    *state = (pcs_motion_state){
        .traces = PCS_TAKE(pool, pcs_trace, traces),
        .noise = PCS_TAKE(pool, double, motion->geometry.end_count),
        .given = PCS_NONE,
        .opening = PCS_TAKE(pool, double, traces),
        .force = PCS_TAKE(pool, double, motion->order),
        .position = PCS_TAKE(pool, double, nodes),
        .velocity = PCS_TAKE(pool, double, nodes),
        .planes = PCS_TAKE(pool, double, 6 * model->plane_count),
    };
    state->reaction = state->force ? state->force + nodes : NULL;
    pool->failed |= !PCS_RESERVE(state->items, state->capacity, 1);
}

void pcs_motion_state_free(pcs_motion_state *state) {
    free(state->items);
    free(state->learned);
    free(state->impacts.items);
    free(state->contacts.items);
}

static bool reserve(pcs_motion_state *state, size_t count) {
    return PCS_RESERVE(state->items, state->capacity, count) &&
           PCS_RESERVE(state->learned, state->learned_capacity, 9 * count * count);
}

static bool is_in_use(const pcs_interaction *item, uint32_t most_idle) {
    return item->idle <= most_idle || pcs_is_loaded(item);
}

bool pcs_motion_carry(const pcs_motion_state *from, pcs_motion_state *to, uint32_t most_idle) {
    if (!reserve(to, from->count))
        return false;
    to->count = 0;
    for (size_t i = 0; i < from->count; i++)
        if (is_in_use(&from->items[i], most_idle))
            to->items[to->count++] = from->items[i];
    size_t order = 3 * from->count;
    double *entry = to->learned;
    for (size_t row = 0; row < order; row++) {
        for (size_t j = 0; is_in_use(&from->items[row / 3], most_idle) && j < from->count; j++) {
            if (is_in_use(&from->items[j], most_idle)) {
                memcpy(entry, from->learned + row * order + 3 * j, 3 * sizeof *entry);
                entry += 3;
            }
        }
    }
    return true;
}

pcs_status pcs_motion_add(pcs_motion_state *state, const pcs_interaction *item, pcs_error *error) {
    if (state->count == PCS_MOST_INTERACTIONS)
        return pcs_fail(error, PCS_LIMIT,
                        "motion coupling takes at most %d contacts and nodes with mass at a time",
                        PCS_MOST_INTERACTIONS);
    if (!reserve(state, state->count + 1))
        return pcs_out_of_memory(error);
    size_t old = 3 * state->count, order = old + 3;
    state->items[state->count++] = *item;
    for (size_t row = order; row-- > 0;) {
        size_t kept = row < old && state->given == PCS_NONE ? old : 0;
        double *entries = state->learned + row * order;
        memmove(entries, state->learned + row * kept, kept * sizeof *entries);
        memset(entries + kept, 0, (order - kept) * sizeof *entries);
    }
    return PCS_OK;
}

static void archive_each(pcs_archive *archive, double *const *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        pcs_archive_doubles(archive, numbers[i], 1);
}

#define ARCHIVE_NUMBERS(archive, ...)                                                              \
    archive_each((archive), (double *const[]){__VA_ARGS__},                                        \
                 sizeof((double *[]){__VA_ARGS__}) / sizeof(double *))

static void archive_traces(pcs_archive *archive, pcs_trace *traces, size_t count) {
    for (pcs_trace *t = traces; t < traces + count; t++)
        ARCHIVE_NUMBERS(archive, &t->q, &t->v, &t->a, &t->q_old, &t->v_old, &t->memory, &t->line);
}

static bool fits(const pcs_motion *motion, const pcs_interaction *item) {
    const pcs_model *model = motion->model;
    if (item->kind == PCS_INERTIA)
        return item->id.a < model->node_count && model->nodes[item->id.a].side == PCS_SERVER &&
               model->nodes[item->id.a].mass > 0 && item->impact.speed == 0;
    return pcs_geometry_has(&motion->geometry, item->id) &&
           pcs_material_is_rigid(pcs_contact_material(model, item->id)) ==
               (item->kind == PCS_RIGID_CONTACT);
}

static void archive_interaction(const pcs_motion *motion, pcs_interaction *item,
                                pcs_archive *archive) {
    if (archive->reading)
        *item = (pcs_interaction){0};
    item->kind = (pcs_interaction_kind)pcs_archive_bounded(archive, item->kind, PCS_INERTIA);
    item->id.kind =
        (pcs_contact_kind)pcs_archive_bounded(archive, item->id.kind, PCS_CONTACT_KINDS - 1);
    uint32_t *numbers[] = {&item->id.a, &item->id.b, &item->id.feature};
    for (size_t k = 0; k < 3; k++)
        *numbers[k] = (uint32_t)pcs_archive_bounded(archive, *numbers[k], UINT32_MAX);
    item->state = (pcs_contact_state)pcs_archive_bounded(archive, item->state, PCS_SLIP);
    item->known_axes = (uint32_t)pcs_archive_bounded(archive, item->known_axes, 3);
    item->idle = (uint32_t)pcs_archive_bounded(archive, item->idle, UINT32_MAX);
    item->struck = pcs_archive_bounded(archive, item->struck, 1);
    pcs_archive_doubles(archive, item->force, 3);
    pcs_archive_doubles(archive, item->compensation, 3);
    archive_traces(archive, item->pending, 3);
    ARCHIVE_NUMBERS(archive, &item->closing, &item->own_acceleration, &item->gap,
                    &item->impact.time, &item->impact.speed, &item->impact.impulse);
    for (vec3 *axis = item->row.near.axes; axis < item->row.near.axes + 3; axis++)
        ARCHIVE_NUMBERS(archive, &axis->x, &axis->y, &axis->z);
    archive_traces(archive, item->unreported, 3);
    pcs_archive_doubles(archive, item->acceleration, 3);
    archive->failed |= !fits(motion, item);
}

/* A state may lack the frames that were added to the model, and then has only the departure of
 * every frame and drive from a uniform motion. Those frames are as the host gave them on opening.
 */
static void archive_ends(pcs_motion *motion, pcs_motion_state *state, pcs_archive *archive) {
    const pcs_geometry *geometry = &motion->geometry;
    bool relative = pcs_archive_optional(archive, "motion.relative", false);
    size_t frames = motion->model->frame_count - (relative ? motion->model->added_frame_count : 0);
    for (size_t i = 1 + frames; i <= motion->model->frame_count; i++)
        state->ends[i] = motion->states[0].ends[i];
    pcs_archive_section(archive, "motion.frames");
    pcs_archive_frames(archive, state->ends + 1, frames);
    pcs_archive_section(archive, "motion.traces");
    for (size_t i = 0; i < geometry->end_count; i++)
        archive_traces(archive, state->traces + PCS_END_TRACES * i,
                       pcs_coordinates_of(geometry->ends[i]));
    pcs_archive_optional_doubles(archive, "motion.noise", state->noise, geometry->end_count);
    if (archive->reading)
        pcs_motion_restore_ends(motion, state, relative);
}

/* A mobility that is read goes to a buffer that no other state uses. */
static void archive_given(pcs_motion *motion, pcs_motion_state *state, pcs_archive *archive) {
    size_t size = motion->order * motion->order;
    size_t count = pcs_archive_count(archive, state->given == PCS_NONE ? 0 : size, sizeof(double));
    archive->failed |= count != 0 && count != size;
    if (archive->reading) {
        state->given = PCS_NONE;
        archive->failed |= count > 0 && !archive->failed && !pcs_motion_claim_buffer(motion, state);
    }
    if (state->given != PCS_NONE)
        pcs_archive_doubles(archive, motion->given[state->given], size);
}

bool pcs_motion_claim_buffer(pcs_motion *motion, pcs_motion_state *state) {
    bool used[PCS_STATE_SLOTS] = {false};
    for (size_t i = 0; i < PCS_STATE_SLOTS; i++)
        if (&motion->states[i] != state && motion->states[i].given != PCS_NONE)
            used[motion->states[i].given] = true;
    int buffer = !used[0] ? 0 : !used[1] ? 1 : 2;
    if (!motion->given[buffer])
        motion->given[buffer] = malloc(motion->order * motion->order * sizeof(double));
    state->given = motion->given[buffer] ? buffer : PCS_NONE;
    return state->given != PCS_NONE;
}

void pcs_motion_archive(pcs_coupling *coupling, size_t slot, pcs_archive *archive) {
    pcs_motion *motion = (pcs_motion *)coupling;
    pcs_motion_state *state = &motion->states[slot];
    pcs_host_traits *host = &state->host;
    pcs_archive_section(archive, "motion.shape");
    pcs_archive_expect(archive, motion->contact_only);
    pcs_archive_expect(archive, motion->geometry.end_count);
    pcs_archive_expect(archive, motion->order);
    pcs_archive_section(archive, "motion.clock");
    ARCHIVE_NUMBERS(archive, &state->t, &state->h, &state->previous_h);
    pcs_archive_section(archive, "motion.host");
    ARCHIVE_NUMBERS(archive, &host->lag, &host->mobility, &host->scale, &host->theta, &host->misfit,
                    &host->jolt, &host->strays, &host->credit);
    archive_ends(motion, state, archive);
    pcs_archive_ledger(archive, &state->energy, &state->totals);
    pcs_archive_optional_doubles(archive, "motion.in_transit", &state->in_transit, 1);
    state->uneven = pcs_archive_optional(archive, "motion.uneven", state->uneven);
    pcs_archive_optional_doubles(archive, "motion.speed", &state->speed, 1);
    pcs_archive_section(archive, "motion.given");
    archive_given(motion, state, archive);

    pcs_archive_section(archive, "motion.interactions");
    size_t count = pcs_archive_bounded(archive, state->count, PCS_MOST_INTERACTIONS);
    archive->failed |= !reserve(state, count);
    if (archive->failed)
        return;
    state->count = count;
    for (pcs_interaction *item = state->items; item < state->items + count; item++) {
        archive_interaction(motion, item, archive);
        for (const pcs_interaction *other = state->items; archive->reading && other < item; other++)
            archive->failed |=
                other->kind == item->kind && pcs_contact_order(other->id, item->id) == 0;
    }
    pcs_archive_section(archive, "motion.learned");
    if (count > 0)
        pcs_archive_doubles(archive, state->learned, 9 * count * count);
}

#include "geometry/geometry.h"
#include "integrators/step.h"

#include <stdlib.h>

static size_t past_size(const pcs_dynamics *dynamics, const pcs_scheme *scheme) {
    return pcs_formula_make(scheme->formula, scheme->parameter, 1, 0).depth * dynamics->dofs;
}

void pcs_state_init(pcs_state *state, const pcs_dynamics *dynamics, const pcs_scheme *scheme,
                    pcs_pool *pool) {
    *state = (pcs_state){.q = PCS_TAKE(pool, double, dynamics->coordinates),
                         .v = PCS_TAKE(pool, double, dynamics->dofs),
                         .past = PCS_TAKE(pool, double, past_size(dynamics, scheme)),
                         .force = PCS_TAKE(pool, double, dynamics->rows),
                         .effort = PCS_TAKE(pool, double, dynamics->rows)};
    if (pcs_follows_course(dynamics, scheme))
        state->course = PCS_TAKE(pool, double, past_size(dynamics, scheme));
}

void pcs_state_free(pcs_state *state) {
    free(state->contacts);
    state->contacts = NULL;
    state->contact_count = state->contact_capacity = 0;
}

static pcs_contact_id archive_id(pcs_archive *archive, pcs_contact_id id) {
    id.kind = (pcs_contact_kind)pcs_archive_bounded(archive, id.kind, PCS_CONTACT_KINDS - 1);
    id.a = pcs_archive_bounded(archive, id.a, INT32_MAX);
    id.b = pcs_archive_bounded(archive, id.b, INT32_MAX);
    id.feature = pcs_archive_bounded(archive, id.feature, UINT32_MAX);
    return id;
}

static void archive_contacts(const pcs_model *model, const pcs_dynamics *dynamics, pcs_state *state,
                             pcs_archive *archive) {
    size_t count = pcs_archive_count(archive, state->contact_count, 4 * sizeof(uint64_t));
    if (!PCS_RESERVE(state->contacts, state->contact_capacity, count)) {
        archive->failed = true;
        return;
    }
    state->contact_count = count;
    for (size_t i = 0; i < count; i++) {
        pcs_contact_memory *contact = &state->contacts[i];
        if (archive->reading)
            *contact = (pcs_contact_memory){0};
        pcs_contact_id id = archive_id(archive, pcs_contact_of(model, contact->pair));
        contact->pair = pcs_pair_of(model, id);
        archive->failed |= pcs_contact_order(id, pcs_contact_of(model, contact->pair)) != 0;
        for (size_t level = 0; level < PCS_LEVELS; level++)
            pcs_archive_doubles(archive, contact->multiplier[level], 3);
        pcs_archive_doubles(archive, contact->past, PCS_PAST);
        pcs_archive_doubles(archive, &contact->reach, 1);
        if (!dynamics->has_contacts || !dynamics->methods->has_pair(dynamics, contact->pair) ||
            (i > 0 && pcs_pair_key(contact[-1].pair) >= pcs_pair_key(contact->pair)))
            archive->failed = true;
    }
}

void pcs_state_archive(const pcs_model *model, const pcs_step *step, pcs_state *state,
                       pcs_archive *archive) {
    const pcs_dynamics *dynamics = step->dynamics;
    pcs_archive_section(archive, "state.shape");
    pcs_archive_expect(archive, step->scheme.splitting);
    pcs_archive_expect(archive, step->scheme.formula);
    pcs_archive_expect(archive, dynamics->coordinates);
    pcs_archive_expect(archive, dynamics->rows);
    pcs_archive_section(archive, "state.q");
    pcs_archive_doubles(archive, state->q, dynamics->coordinates);
    pcs_archive_section(archive, "state.v");
    pcs_archive_doubles(archive, state->v, dynamics->dofs);
    pcs_archive_section(archive, "state.past");
    pcs_archive_doubles(archive, state->past, past_size(dynamics, &step->scheme));
    if (state->course) {
        pcs_archive_section(archive, "state.course");
        pcs_archive_doubles(archive, state->course, past_size(dynamics, &step->scheme));
    }
    pcs_archive_section(archive, "state.force");
    pcs_archive_doubles(archive, state->force, dynamics->rows);
    pcs_archive_section(archive, "state.effort");
    pcs_archive_doubles(archive, state->effort, dynamics->rows);
    pcs_archive_section(archive, "state.h");
    pcs_archive_doubles(archive, &state->h, 1);
    pcs_archive_section(archive, "state.contacts");
    archive_contacts(model, dynamics, state, archive);
}

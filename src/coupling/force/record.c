/* A state of the force coupling, as a snapshot and as saved bytes. */
#include "coupling/force/force.h"
#include "mechanics/frame.h"

/* The chunks' lists follow one another in order, and the mechanism's is merged into them. */
static bool gather_contacts(const pcs_force_coupling *coupling, pcs_force_state *state) {
    const pcs_contact_list *mechanism = &state->contacts[coupling->chunks];
    pcs_contact_list *all = &state->all_contacts;
    size_t total = 0, next = 0;
    for (size_t i = 0; i <= coupling->chunks; i++)
        total += state->contacts[i].count;
    if (!PCS_RESERVE(all->items, all->capacity, total))
        return false;
    all->count = 0;
    for (size_t i = 0; i < coupling->chunks; i++)
        for (size_t k = 0; k < state->contacts[i].count; k++) {
            const pcs_contact *contact = &state->contacts[i].items[k];
            while (next < mechanism->count && mechanism->items[next].pair.node < contact->pair.node)
                all->items[all->count++] = mechanism->items[next++];
            all->items[all->count++] = *contact;
        }
    while (next < mechanism->count)
        all->items[all->count++] = mechanism->items[next++];
    return true;
}

static void describe_mechanism(pcs_force_coupling *coupling, pcs_force_state *state,
                               pcs_snapshot *snapshot) {
    const pcs_model *model = coupling->model;
    const pcs_multibody *multibody = coupling->mechanism->multibody;
    pcs_instant at = pcs_mechanism_instant(coupling, state);
    for (size_t i = 0; i < model->body_count; i++)
        if (multibody->body_movers[i])
            state->bodies[snapshot->body_count++] = pcs_mover_frame(multibody->body_movers[i], &at);
    for (size_t i = 0; i < model->plane_count; i++) {
        pcs_frame carrier = pcs_multibody_carrier(multibody, &at, i);
        pcs_plane_pose(&model->planes[i], &carrier, state->planes + 6 * i);
    }
    snapshot->joint_count = multibody->joint_count;
    pcs_multibody_joint_states(multibody, &at, state->mechanism.effort, state->joints);
}

bool pcs_force_snapshot(pcs_coupling *base, size_t slot, pcs_snapshot *snapshot) {
    pcs_force_coupling *coupling = (pcs_force_coupling *)base;
    const pcs_model *model = coupling->model;
    pcs_force_state *state = &coupling->states[slot];
    if (!gather_contacts(coupling, state))
        return false;
    if (coupling->mechanism)
        describe_mechanism(coupling, state, snapshot);
    for (size_t i = 0; !coupling->mechanism && i < model->plane_count; i++) {
        pcs_frame carrier = pcs_plane_carrier(&model->planes[i], state->t, state->frames);
        pcs_plane_pose(&model->planes[i], &carrier, state->planes + 6 * i);
    }
    snapshot->node_count = coupling->ports;
    snapshot->position = state->position;
    snapshot->velocity = state->velocity;
    snapshot->bodies = state->bodies;
    snapshot->plane_count = model->plane_count;
    snapshot->planes = state->planes;
    snapshot->joints = state->joints;
    snapshot->contact_count = state->all_contacts.count;
    snapshot->contacts = state->all_contacts.items;
    snapshot->energy = state->energy;
    snapshot->totals = state->totals;
    snapshot->warning_count = coupling->notes.count;
    snapshot->warnings = coupling->notes.items;
    return true;
}

static void archive_contacts(const pcs_model *model, pcs_contact_list *list, pcs_archive *archive) {
    size_t count = pcs_archive_count(archive, list->count, 8 * sizeof(double));
    if (!PCS_RESERVE(list->items, list->capacity, count)) {
        archive->failed = true;
        return;
    }
    list->count = count;
    for (size_t i = 0; i < count; i++) {
        pcs_contact *contact = &list->items[i];
        if (archive->reading)
            *contact = (pcs_contact){0};
        contact->pair.node =
            pcs_archive_bounded(archive, contact->pair.node, model->node_count - 1);
        contact->pair.other = pcs_archive_bounded(archive, contact->pair.other,
                                                  model->plane_count + model->node_count - 1);
        contact->state = (pcs_contact_state)pcs_archive_bounded(archive, contact->state, PCS_SLIP);
        pcs_archive_doubles(archive, &contact->gap, 1);
        pcs_archive_doubles(archive, &contact->normal_impulse, 1);
        pcs_archive_doubles(archive, contact->impulse, 3);
    }
}

void pcs_force_archive(pcs_coupling *base, size_t slot, pcs_archive *archive) {
    pcs_force_coupling *coupling = (pcs_force_coupling *)base;
    const pcs_model *model = coupling->model;
    pcs_force_state *state = &coupling->states[slot];
    bool has_mechanism = coupling->mechanism && coupling->mechanism->step;
    pcs_archive_expect(archive, coupling->ports);
    pcs_archive_expect(archive, coupling->chunks);
    pcs_archive_expect(archive, model->frame_count);
    pcs_archive_expect(archive, has_mechanism);
    pcs_archive_doubles(archive, &state->t, 1);
    pcs_archive_doubles(archive, state->position, 3 * coupling->ports);
    pcs_archive_doubles(archive, state->velocity, 3 * coupling->ports);
    state->forced = pcs_archive_bounded(archive, state->forced, 1);
    pcs_archive_doubles(archive, state->force, state->forced ? 3 * coupling->ports : 0);
    pcs_archive_frames(archive, state->frames, model->frame_count);
    for (size_t i = 0; i <= coupling->chunks; i++)
        archive_contacts(model, &state->contacts[i], archive);
    if (has_mechanism)
        pcs_state_archive(coupling->mechanism->step, &state->mechanism, archive);
    pcs_archive_ledger(archive, &state->energy, &state->totals);
    pcs_archive_doubles(archive, &state->initial_energy, 1);
}

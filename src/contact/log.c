#include "contact/log.h"

#include <string.h>

/* Less than this is the rounding of typed numbers [m]. */
static const double notable_depth = 1e-9;

static size_t place_of(const pcs_contact_list *list, uint64_t key) {
    size_t low = 0, high = list->count;
    if (high > 0 && pcs_pair_key(list->items[high - 1].pair) < key)
        return high;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (pcs_pair_key(list->items[middle].pair) < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool pcs_log_contact(pcs_contact_list *list, pcs_contact contact) {
    uint64_t key = pcs_pair_key(contact.pair);
    size_t at = place_of(list, key);
    if (at < list->count && pcs_pair_key(list->items[at].pair) == key) {
        contact.normal_impulse += list->items[at].normal_impulse;
        v3_accumulate(contact.impulse, v3_load(list->items[at].impulse));
    } else {
        if (!PCS_RESERVE(list->items, list->capacity, list->count + 1))
            return false;
        if (at < list->count)
            memmove(list->items + at + 1, list->items + at, (list->count - at) * sizeof contact);
        list->count++;
    }
    list->items[at] = contact;
    return true;
}

bool pcs_log_impact(pcs_impact_list *list, const pcs_contact *contact, double gap, double opening,
                    double speed, double t, double h) {
    double delay;
    if (!pcs_contact_struck(gap, opening, speed, h, &delay))
        return true;
    return pcs_impacts_add(
        list, (pcs_impact){contact->pair, t + delay, -opening, contact->normal_impulse});
}

void pcs_note_overlap(pcs_notes *notes, const pcs_model *model, pcs_contact_id id, double depth) {
    bool plane = id.kind == PCS_CONTACT_PLANE;
    if (depth > notable_depth && pcs_material_is_rigid(pcs_contact_material(model, id)))
        pcs_note(notes, "node \"%s\" starts %.3g m inside %s \"%s\"", model->nodes[id.a].name,
                 depth, plane ? "plane" : "node",
                 plane ? model->planes[id.b].name : model->nodes[id.b].name);
}

/* What the results say of contacts: those that carried load, the impacts, and overlaps at the
 * start. */
#ifndef PCS_CONTACT_LOG_H
#define PCS_CONTACT_LOG_H

#include "base/notes.h"
#include "contact/activation.h"

/* In the order of their pairs. */
typedef struct pcs_contact_list {
    pcs_contact *items;
    size_t count, capacity;
} pcs_contact_list;

typedef struct pcs_impact_list {
    pcs_impact *items;
    size_t count, capacity;
} pcs_impact_list;

static inline uint64_t pcs_pair_key(pcs_pair pair) {
    return (uint64_t)pair.node << 32 | pair.other;
}

/* Adds a substep's impulses to the pair's line, which takes the state and the gap. It is quickest
 * in the order of the pairs. False if memory ran out. */
bool pcs_log_contact(pcs_contact_list *list, pcs_contact contact);

static inline bool pcs_impacts_add(pcs_impact_list *list, pcs_impact impact) {
    if (!PCS_RESERVE(list->items, list->capacity, list->count + 1))
        return false;
    list->items[list->count++] = impact;
    return true;
}

/* Whether a contact that takes load anew was struck, and if so how long after the instant of `gap`
 * and `opening`. `speed` is the scale of the velocities, below whose rounding there is no approach.
 */
static inline bool pcs_contact_struck(double gap, double opening, double speed, double h,
                                      double *delay) {
    if (opening >= -pcs_speed_resolution * speed)
        return false;
    *delay = pcs_min(pcs_max(gap / -opening, -h), h);
    return true;
}

/* Logs such a contact of the step from `t` to `t + h`. False if memory ran out. */
bool pcs_log_impact(pcs_impact_list *list, const pcs_contact *contact, double gap, double opening,
                    double speed, double t, double h);

/* Warns of a rigid contact that starts `depth` inside. */
void pcs_note_overlap(pcs_notes *notes, const pcs_model *model, pcs_contact_id id, double depth);

#endif

#include "contact/events.h"

/* A flight shorter than this share of a step is chatter. */
static const double shortest_flight = 0.25;

static const double slowest_contraction = 0.8;

/* Only a grazing contact needs so many. It then ends on any try that it is still open after. */
enum { PATIENT_TRIES = 8, MOST_TRIES = 16, BISECTIONS = 48 };

/* Hermite's cubic through both ends, which is exact for a constant acceleration. */
static double gap_within(pcs_approach start, pcs_approach end, double length, double s) {
    double rise = end.gap - start.gap, r = 1 - s;
    return start.gap + s * rise +
           s * r * (r * (length * start.opening - rise) - s * (length * end.opening - rise));
}

static double within_the_step(const pcs_search *search, double root) {
    double instant = pcs_instant_share * search->h;
    root = pcs_max(root, instant);
    return root < search->rest - instant ? root : search->rest;
}

void pcs_search_foresee(pcs_search *search, pcs_approach start) {
    if (start.gap > 0 && start.gap + search->length * start.opening < 0)
        search->length = within_the_step(search, start.gap / -start.opening);
}

void pcs_search_see(pcs_search *search, pcs_approach start, pcs_approach end, double rounding) {
    double length = search->length, level = pcs_min(start.gap, 0), root = INFINITY;
    bool departs = start.opening >= 0 && pcs_is_touching(start, rounding, search->h);
    double low = 0, high = 1;
    if (start.opening < 0 && end.opening > 0)
        high = start.opening / (start.opening - end.opening);
    if (gap_within(start, end, length, high) < level - rounding) {
        for (size_t i = 0; i < BISECTIONS; i++) {
            double middle = 0.5 * (low + high);
            *(gap_within(start, end, length, middle) < level ? &high : &low) = middle;
        }
        root = high * length;
    } else if (end.opening < 0) {
        root = length + (end.gap - level > rounding ? (end.gap - level) / -end.opening : 0);
    }
    search->root = pcs_min(search->root, root);
    if (departs && root < shortest_flight * search->h)
        search->chatter = pcs_max(search->chatter, -end.opening);
}

bool pcs_search_settles(pcs_search *search) {
    double next = within_the_step(search, search->root);
    if (fabs(next - search->length) <= search->tolerance * search->h ||
        ++search->count > (next > search->length ? PATIENT_TRIES : MOST_TRIES))
        return true;
    /* Beside stiff springs the motion itself depends on the length, and the tries converge only
     * linearly. The secant of their changes hastens that. */
    double change = next - search->length, ratio = change / search->change;
    bool hasten =
        search->count > 2 && ratio > 0 && ratio < slowest_contraction && next < search->rest;
    search->change = hasten ? 0 : change;
    search->length = hasten ? within_the_step(search, search->length + change / (1 - ratio)) : next;
    search->root = INFINITY;
    search->chatter = 0;
    return false;
}

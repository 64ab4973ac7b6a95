/* When the next contact will close, for a host that picks its own steps. */
#include "coupling/motion/motion.h"

enum { STEPS_AHEAD = 100 };

/* The first root of gap + opening t + acceleration t^2 / 2, or infinity. */
static double time_to_touch(double gap, double opening, double acceleration) {
    double discriminant = opening * opening - 2 * acceleration * gap;
    double divisor = discriminant >= 0 ? sqrt(discriminant) - opening : 0;
    return divisor > 0 ? 2 * gap / divisor : INFINITY;
}

bool pcs_motion_forecast(pcs_exchange *x, double *next_impact) {
    pcs_motion *motion = x->motion;
    double horizon = STEPS_AHEAD * pcs_max(x->scheme.h, motion->model->step), soonest = horizon;
    bool smooth = true;
    for (const pcs_interaction *item = x->to->items; item < x->to->items + x->to->count; item++)
        smooth &= !(item->struck && pcs_is_loaded(item));
    double strongest = 0;
    for (size_t i = 0; smooth && i < motion->geometry.end_count; i++) {
        const pcs_trace *t = x->end + PCS_END_TRACES * i;
        strongest = pcs_max(strongest, v3_norm((vec3){t[0].a, t[1].a, t[2].a}));
    }
    if (!pcs_geometry_sweep(&motion->geometry, motion->after, horizon,
                            strongest * horizon * horizon, &motion->found))
        return false;
    for (size_t i = 0; i < motion->found.count; i++) {
        pcs_row row;
        const pcs_interaction *item = pcs_motion_find(x, motion->found.items[i]);
        if (item && pcs_is_loaded(item) && !item->rebounds)
            continue;
        pcs_row_make(&motion->geometry, x->ends, motion->found.items[i], NULL, &row);
        double opening = pcs_row_velocity(&row, smooth ? x->ends : motion->after).x;
        double acceleration = smooth ? pcs_motion_acceleration(&row, x->end).x : 0;
        if (row.near.gap > row.near.rounding + x->scheme.h * x->tolerance)
            soonest = pcs_min(soonest, time_to_touch(row.near.gap, opening, acceleration));
    }
    *next_impact = soonest < horizon ? soonest : 0;
    return true;
}

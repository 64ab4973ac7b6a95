#include "channels.h"

#include "schedule.h"

/* The report puts names that differ only in digits in one plot. */
static const char *const quantities[QUANTITIES][2] = {{"flap_angle", "deg"},
                                                      {"tip_deflection", "m"},
                                                      {"stop_load", "N m"},
                                                      {"root_moment", "N m"},
                                                      {"lag_angle", "deg"}};
/* It animates NAME.x, .y and .z as a point, which the model's `sketch` can join to others. */
static const char *const points[POINTS] = {"hinge", "inner", "middle", "outer", "tip"};

void channels_name(channels *c) {
    c->names[0] = "shaft_speed [rad/s]";
    for (int i = 1; i < CHANNELS; i++) {
        int number = (i - 1) / PER_BLADE + 1, k = (i - 1) % PER_BLADE, p = k - QUANTITIES;
        if (k < QUANTITIES)
            snprintf(c->text[i], sizeof c->text[i], "%s%d [%s]", quantities[k][0], number,
                     quantities[k][1]);
        else
            snprintf(c->text[i], sizeof c->text[i], "%s%d.%c", points[p / 3], number, "xyz"[p % 3]);
        c->names[i] = c->text[i];
    }
    for (int k = 0; k < QUANTITIES; k++) {
        c->least[k] = INFINITY;
        c->most[k] = -INFINITY;
    }
}

/* The points are only drawn, and whole millimetres keep the file short. */
static vector to_millimetres(vector p) {
    return (vector){round(1000 * p.x) / 1000, round(1000 * p.y) / 1000, round(1000 * p.z) / 1000};
}

/* A rigid stop answers a blow with an impulse, so the moment in one step grows as the step shrinks.
 * The load is therefore read as by a gauge with a first-order lag. */
static double read_gauge(channels *c, int index, const figures *f, double t, double moment) {
    double share = 1 - exp((c->read_at[index] - t) / f->gauge_time);
    c->read_at[index] = t;
    c->stop_loads[index] += share * (moment - c->stop_loads[index]);
    return c->stop_loads[index];
}

void channels_measure(channels *c, int index, const blade *b, const blade_state *state,
                      double stop_moment) {
    blade_shape shape = blade_shape_in(b, state);
    vector tip = shape.ends[ELEMENTS - 1];
    double stop_load = read_gauge(c, index, b->figures, state->t, stop_moment);
    double measured[QUANTITIES] = {state->angle[FLAP] / DEGREE, tip.z, stop_load, shape.root_moment,
                                   -state->angle[LEAD] / DEGREE};
    vector drawn[POINTS] = {shape.link.position, shape.ends[0], shape.ends[ELEMENTS / 2 - 1],
                            shape.ends[ELEMENTS / 2], tip};
    double *values = c->values + 1 + index * PER_BLADE;
    c->values[0] = shaft_at(b->figures, state->t).rate;
    for (int k = 0; k < QUANTITIES; k++) {
        values[k] = measured[k];
        c->least[k] = fmin(c->least[k], measured[k]);
        c->most[k] = fmax(c->most[k], measured[k]);
    }
    for (int p = 0; p < POINTS; p++)
        store(values + QUANTITIES + 3 * p, to_millimetres(drawn[p]));
}

void channels_print_ranges(const channels *c) {
    for (int k = 0; k < QUANTITIES; k++)
        printf("%-15s %10.5g to %10.5g %s\n", quantities[k][0], c->least[k], c->most[k],
               quantities[k][1]);
}

/* The host's integration formula, applied to one coordinate at a time. It tells the velocity that
 * the coordinate would settle at if all acceleration stopped: its coasting velocity. */
#ifndef PCS_MOTION_SCHEME_H
#define PCS_MOTION_SCHEME_H

#include "model/model.h"

/* What the formula remembers of a coordinate. */
typedef struct pcs_trace {
    double q, v, a;
    double q_old, v_old; /* one step earlier */
    double memory;       /* multistep: the earlier a; alpha methods: the pseudo-acceleration */
    double line;         /* the straight line that q would settle on, at this instant */
} pcs_trace;

typedef struct pcs_trace_weights {
    double old, a, memory; /* of v_old - v, of a, and of memory */
} pcs_trace_weights;

/* The coefficients of one step. */
typedef struct pcs_host_formula {
    double h;
    bool two_step;
    pcs_trace_weights known; /* the next v, if the next a is zero */
    double response;         /* d v / d a [s] */
    struct {
        double a, memory, next;
    } remember; /* the next memory, from a, memory and the next a */
    pcs_trace_weights coasting;
    double span;           /* d coasting velocity / d a [s]; h, unless the step has just changed */
    double travel;         /* d q / d v [s] */
    double bend;           /* one-step methods: the weight of memory in the next q [s^2] */
    pcs_trace_weights lag; /* one-step methods: line - q */
    double fading;         /* the share of an error of the history that is left a step later */
    double lead;           /* the step's force acts on the line at this time ahead [s] */
} pcs_host_formula;

/* `previous` is the last step's length, or zero at the start. A host that holds its force over the
 * step moves by h (theta v_next + (1 - theta) v). */
pcs_host_formula pcs_host_formula_make(const pcs_host_settings *host, double h, double previous,
                                       double theta);

static inline pcs_trace pcs_trace_start(double q, double v, double a) {
    return (pcs_trace){.q = q, .v = v, .a = a, .q_old = q, .v_old = v, .memory = a, .line = q};
}

static inline void pcs_trace_add(pcs_trace *sum, double factor, const pcs_trace *t) {
    *sum = (pcs_trace){sum->q + factor * t->q,         sum->v + factor * t->v,
                       sum->a + factor * t->a,         sum->q_old + factor * t->q_old,
                       sum->v_old + factor * t->v_old, sum->memory + factor * t->memory,
                       sum->line + factor * t->line};
}

static inline double pcs_trace_weigh(const pcs_trace_weights *weights, const pcs_trace *trace) {
    return weights->old * (trace->v_old - trace->v) + weights->a * trace->a +
           weights->memory * trace->memory;
}

static inline double pcs_trace_coasting(const pcs_host_formula *scheme, const pcs_trace *trace) {
    return trace->v + pcs_trace_weigh(&scheme->coasting, trace);
}

/* The coasting velocity that the step began with, given its end. */
static inline double pcs_trace_before(const pcs_host_formula *scheme, const pcs_trace *next) {
    return pcs_trace_coasting(scheme, next) - scheme->span * next->a;
}

/* The end of the step, at which the host reports q and v. */
pcs_trace pcs_trace_advance(const pcs_host_formula *scheme, const pcs_trace *from, double q,
                            double v);

/* The q that the formula gives with this v. */
double pcs_trace_position(const pcs_host_formula *scheme, const pcs_trace *from, double v);

/* The host spreads an impulse over later steps by their lengths, so a change of step would change
 * its total. `pending` is the part of past impulses that is still to be delivered, as the trace of
 * a unit mass whose coasting velocity is zero. The compensation is the force that keeps it so. */
double pcs_pending_compensation(const pcs_host_formula *scheme, const pcs_trace *pending);
pcs_trace pcs_pending_advance(const pcs_host_formula *scheme, const pcs_trace *pending,
                              double force);

/* The end of the step if the acceleration is `share` times what it was. */
pcs_trace pcs_trace_expect(const pcs_host_formula *scheme, const pcs_trace *from, double share);

/* How far a change of the coasting velocity moves the place of the next step's force [s]. It is h,
 * but in the first step of a two-step formula. */
double pcs_formula_reach(const pcs_host_formula *scheme);

/* The start has no line yet. This is where the first step's force leaves a point that it stops. */
double pcs_formula_first_place(const pcs_host_formula *scheme, const pcs_trace *start);

#endif

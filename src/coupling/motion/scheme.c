#include "coupling/motion/scheme.h"

/* v' = (1 - beta) v + beta v_old + h (b0 a' + b1 a + b2 a_old), and the same for q. */
typedef struct two_step {
    double beta, b0, b1, b2;
} two_step;

/* `ratio` is the previous step over this one. */
static two_step multistep_weights(double rho, double ratio) {
    double b0 = (1 + ratio) / (2 + ratio * (1 + 2 * rho - rho * rho));
    return (two_step){(b0 * (1 + rho) * (1 + rho) - 1) / ratio, b0, 2 * rho * b0, rho * rho * b0};
}

static pcs_host_formula multistep(double rho, double h, double previous) {
    two_step now = previous > 0 ? multistep_weights(rho, previous / h) : (two_step){0, 0.5, 0.5, 0};
    two_step later = multistep_weights(rho, 1);
    double share = 1 / (1 + later.beta);
    return (pcs_host_formula){
        .two_step = true,
        .known = {now.beta, h * now.b1, h * now.b2},
        .response = h * now.b0,
        .remember = {.a = 1},
        .coasting = {later.beta * share, h * (later.b1 + later.b2) * share, h * later.b2 * share},
        .travel = h * now.b0,
        .lead = h,
    };
}

/* Newmark's formulas in A, where (1 - am) A' + am A = (1 - af) a' + af a. If a stops, the later A
 * sum to af a - am A. */
static pcs_host_formula alpha(double am, double af, double h) {
    double gamma = 0.5 + af - am, beta = (gamma + 0.5) * (gamma + 0.5) / 4;
    double from_a = af / (1 - am), from_memory = -am / (1 - am), from_next = (1 - af) / (1 - am);
    return (pcs_host_formula){
        .known = {0, h * gamma * from_a, h * (1 - gamma + gamma * from_memory)},
        .response = h * gamma * from_next,
        .remember = {from_a, from_memory, from_next},
        .coasting = {0, h * af, h * (0.5 - af)},
        .travel = h * beta / gamma,
        .bend = h * h * (0.5 - beta / gamma),
        .lag = {0, h * h * af * (af - 1), h * h * (af - af * am - beta)},
        .lead = h,
    };
}

static pcs_host_formula scheme_of(const pcs_host_settings *host, double h, double previous,
                                  double theta) {
    double rho = host->rho;
    switch (host->method) {
    case PCS_HOST_MULTISTEP:
        return multistep(rho, h, previous);
    case PCS_HOST_TRAPEZOIDAL:
        return alpha(0, 0, h);
    case PCS_HOST_GENERALIZED_ALPHA:
        return alpha((2 * rho - 1) / (rho + 1), rho / (rho + 1), h);
    case PCS_HOST_HHT:
        return alpha(0, (1 - rho) / (1 + rho), h);
    default:
        return (pcs_host_formula){.response = h, .travel = theta * h, .lead = (1 - theta) * h};
    }
}

pcs_host_formula pcs_host_formula_make(const pcs_host_settings *host, double h, double previous,
                                       double theta) {
    pcs_host_formula scheme = scheme_of(host, h, previous, theta);
    scheme.h = h;
    scheme.fading = host->method == PCS_HOST_TRAPEZOIDAL ? 1 : (1 + host->rho) / 2;
    scheme.span = (1 - scheme.coasting.old) * scheme.response + scheme.coasting.a +
                  scheme.coasting.memory * scheme.remember.next;
    return scheme;
}

/* The coasting formula, applied to q, gives the line half a step ahead, less the distance that v
 * covers while it settles. */
static double two_step_line(const pcs_host_formula *scheme, const pcs_trace *trace) {
    const pcs_trace_weights *w = &scheme->coasting;
    double excess = pcs_trace_weigh(w, trace);
    double ahead = w->old * (trace->q_old - trace->q) + w->a * trace->v + w->memory * trace->v_old;
    double settling = w->old * excess - w->memory * trace->a;
    return trace->q + ahead + scheme->h * (settling - (trace->v + excess) / 2);
}

pcs_trace pcs_trace_advance(const pcs_host_formula *scheme, const pcs_trace *from, double q,
                            double v) {
    double a = (v - from->v - pcs_trace_weigh(&scheme->known, from)) / scheme->response;
    pcs_trace next = {.q = q, .v = v, .a = a, .q_old = from->q, .v_old = from->v};
    next.memory = scheme->remember.a * from->a + scheme->remember.memory * from->memory +
                  scheme->remember.next * a;
    next.line =
        scheme->two_step ? two_step_line(scheme, &next) : q + pcs_trace_weigh(&scheme->lag, &next);
    return next;
}

double pcs_trace_position(const pcs_host_formula *scheme, const pcs_trace *from, double v) {
    const pcs_trace_weights *w = &scheme->known;
    if (scheme->two_step)
        return from->q + w->old * (from->q_old - from->q) + scheme->travel * v + w->a * from->v +
               w->memory * from->v_old;
    return from->q + scheme->h * from->v + scheme->travel * (v - from->v) +
           scheme->bend * from->memory;
}

pcs_trace pcs_trace_expect(const pcs_host_formula *scheme, const pcs_trace *from, double share) {
    double v = from->v + pcs_trace_weigh(&scheme->known, from) + scheme->response * share * from->a;
    return pcs_trace_advance(scheme, from, pcs_trace_position(scheme, from, v), v);
}

double pcs_formula_reach(const pcs_host_formula *scheme) {
    pcs_trace unit = pcs_trace_advance(scheme, &(pcs_trace){0}, scheme->travel, 1);
    return scheme->lead + unit.line / pcs_trace_coasting(scheme, &unit);
}

double pcs_formula_first_place(const pcs_host_formula *scheme, const pcs_trace *start) {
    pcs_trace end = pcs_trace_expect(scheme, start, 1);
    return end.line + (scheme->lead - pcs_formula_reach(scheme)) * pcs_trace_coasting(scheme, &end);
}

double pcs_pending_compensation(const pcs_host_formula *scheme, const pcs_trace *pending) {
    pcs_trace next = pcs_trace_expect(scheme, pending, 1);
    return -pcs_trace_before(scheme, &next) / scheme->span;
}

pcs_trace pcs_pending_advance(const pcs_host_formula *scheme, const pcs_trace *pending,
                              double force) {
    double v = pending->v + pcs_trace_weigh(&scheme->known, pending) + scheme->response * force;
    pcs_trace next = pcs_trace_advance(scheme, pending, 0, v);
    double coasting = pcs_trace_coasting(scheme, &next);
    next.v -= coasting;
    next.v_old -= coasting;
    return next;
}

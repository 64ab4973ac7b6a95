/* Integrating a system in your own coordinates, given by callbacks:
 *   M(q) dv = f(t, q, v) dt + G' di,   g(mode, t, q) = 0,   dq/dt = v.
 * Some constraints may switch from one expression to another as the mode changes. The velocity then
 * jumps, by an impulse along a gradient between the old and the new (Patil and Bruls). */
#ifndef PERCUSS_SYSTEM_H
#define PERCUSS_SYSTEM_H

#include <percuss/exchange.h>
#include <percuss/status.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pcs_system pcs_system;

/* Start from pcs_system_defaults(). Matrices are dense and stored by rows. Every output is zero
 * when a callback starts. Derivatives beyond G are taken by differences. */
typedef struct pcs_system_definition {
    size_t coordinates;
    size_t constraints; /* in all */
    size_t switching;   /* how many of them, at the end, depend on the mode */
    void *user;

    void (*mass)(void *user, const double *q, double *matrix); /* positive definite */
    /* Optional, as are the rest. It includes the velocity terms of a mass matrix that varies. */
    void (*force)(void *user, double t, const double *q, const double *v, double *force);
    /* The potential of `force`, for the energy ledger. */
    double (*potential)(void *user, const double *q);
    /* g, G = dg/dq and dg/dt. Each mode's expression must go on smoothly past its switch. */
    void (*constraint)(void *user, int mode, double t, const double *q, double *value,
                       double *gradient, double *rate);
    int (*mode)(void *user, double t, const double *q);

    /* The weight of the new mode's gradient in a switch: 1 (the default) is a plastic impact, and
     * 0.5 the bisector, which keeps the energy if there is one switching constraint. Below 1, each
     * row must point to the same side of the path in both modes. */
    double gradient;

    const char *method; /* as integrator.method in a model; default "nsga" */
    double theta, rho;
    double tolerance;
} pcs_system_definition;

typedef struct pcs_system_state {
    double t;
    const double *q, *v;
    const double *impulse; /* of each constraint, over the last step */
    int mode;
    pcs_energy energy;
    size_t warning_count;
    const char *const *warnings; /* what was found or adjusted at the start */
} pcs_system_state;

PCS_API pcs_system_definition pcs_system_defaults(void);

/* Starts at t = 0. `q` and `v` are made to fit the constraints, with a warning if they did not. */
PCS_API pcs_status pcs_system_open(const pcs_system_definition *definition, const double *q,
                                   const double *v, pcs_system **system, pcs_error *error);
PCS_API void pcs_system_close(pcs_system **system);

/* A step that fails changes nothing. */
PCS_API pcs_status pcs_system_step(pcs_system *system, double h, pcs_error *error);

/* Valid until the next step. */
PCS_API pcs_system_state pcs_system_now(const pcs_system *system);

#ifdef __cplusplus
}
#endif

#endif

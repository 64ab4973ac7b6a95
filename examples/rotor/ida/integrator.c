/* IDA's unknowns are y = (angles, rates). A change of the stops' moment is a discontinuity, so IDA
 * must start again from order 1. Two things keep that cheap: each blade has its own IDA, which runs
 * on while its moment stays the same, and the linearised equations outlive the restarts. */
#include "integrator.h"

#include "linear.h"

#include <ida/ida.h>
#include <nvector/nvector_serial.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#if SUNDIALS_VERSION_MAJOR < 7
#define SUN_COMM_NULL NULL
#endif

enum { UNKNOWNS = 2 * JOINTS, STEPS_PER_LINEARISATION = 20, MOST_IDA_STEPS = 100000 };

static const double relative_tolerance = 1e-6, angle_tolerance = 1e-7, rate_tolerance = 1e-4;
/* Of the coupling step. IDA then takes steps of 1, 1, 2 and 4 times this, at rising order. */
static const double first_step = 0.13;

struct integrator {
    blade blade;
    blade_state committed, trial;
    blade_state integrated; /* IDA's last answer */
    bool adjusted;          /* the trial differs from it */
    double stop_moment;     /* that IDA runs under; NAN if it must start again */
    long commits;
    linear_blade linear;

    SUNContext context;
    void *ida;
    N_Vector y, yp;
    SUNLinearSolver solver;
};

static blade_state unpack(double t, N_Vector y, N_Vector yp) {
    blade_state state = {.t = t};
    memcpy(state.angle, NV_DATA_S(y), sizeof state.angle);
    memcpy(state.rate, NV_DATA_S(y) + JOINTS, sizeof state.rate);
    memcpy(state.acceleration, NV_DATA_S(yp) + JOINTS, sizeof state.acceleration);
    return state;
}

static void pack(const blade_state *state, N_Vector y, N_Vector yp) {
    for (int j = 0; j < JOINTS; j++) {
        NV_Ith_S(y, j) = state->angle[j];
        NV_Ith_S(y, JOINTS + j) = NV_Ith_S(yp, j) = state->rate[j];
        NV_Ith_S(yp, JOINTS + j) = state->acceleration[j];
    }
}

static int ida_residual(double t, N_Vector y, N_Vector yp, N_Vector residual, void *data) {
    const integrator *it = data;
    blade_state state = unpack(t, y, yp);
    for (int j = 0; j < JOINTS; j++)
        NV_Ith_S(residual, j) = NV_Ith_S(yp, j) - state.rate[j];
    blade_residual(&it->blade, &state, it->stop_moment, NV_DATA_S(residual) + JOINTS);
    return 0;
}

/* Solves IDA's Newton equations, (dF/dy + c dF/dy') x = b, with the angles eliminated. */
static int ida_solve(SUNLinearSolver solver, SUNMatrix none, N_Vector x, N_Vector b, double slack) {
    (void)none, (void)slack;
    const integrator *it = solver->content;
    double c, *angle = NV_DATA_S(x), *rate = angle + JOINTS;
    const double *drift = NV_DATA_S(b), *moment = drift + JOINTS;
    IDAGetCurrentCj(it->ida, &c);
    for (int i = 0; i < JOINTS; i++) {
        double sum = c * moment[i];
        for (int j = 0; j < JOINTS; j++)
            sum -= it->linear.stiffness[i][j] * drift[j];
        rate[i] = sum / (c * c);
    }
    linear_solve(&it->linear, 1 / c, 1 / (c * c), rate);
    for (int i = 0; i < JOINTS; i++)
        angle[i] = (drift[i] + rate[i]) / c;
    return 0;
}

static SUNLinearSolver_Type ida_solver_type(SUNLinearSolver solver) {
    (void)solver;
    return SUNLINEARSOLVER_MATRIX_EMBEDDED;
}

/* The rates that a unit flap moment adds if it is held for `h`, to second order in h. */
static void respond(const integrator *it, double h, double rates[JOINTS]) {
    for (int j = 0; j < JOINTS; j++)
        rates[j] = j == FLAP ? h : 0;
    linear_solve(&it->linear, h / 2, h * h / 6, rates);
}

double integrator_mobility(const integrator *it, double h) {
    double rates[JOINTS];
    respond(it, h, rates);
    return rates[FLAP];
}

/* Goes back to the committed state, with the accelerations that the new moment gives it. */
static int restart(integrator *it, double h) {
    blade_state state = it->committed;
    double excess[JOINTS];
    blade_residual(&it->blade, &state, it->stop_moment, excess);
    linear_solve(&it->linear, 0, 0, excess);
    for (int j = 0; j < JOINTS; j++)
        state.acceleration[j] -= excess[j];
    pack(&state, it->y, it->yp);
    IDASetInitStep(it->ida, first_step * h);
    return IDAReInit(it->ida, state.t, it->y, it->yp);
}

static pcs_status integrate(integrator *it, double t, double stop_moment, pcs_error *error) {
    bool changed = stop_moment != it->stop_moment;
    it->stop_moment = stop_moment;
    int flag = changed ? restart(it, t - it->committed.t) : IDA_SUCCESS;
    double reached;
    if (flag == IDA_SUCCESS)
        flag = IDASolve(it->ida, t, &reached, it->y, it->yp, IDA_NORMAL);
    if (flag != IDA_SUCCESS)
        return pcs_fail(error, PCS_NOT_CONVERGED, "IDA failed with flag %d after t = %g s", flag,
                        it->committed.t);
    it->trial = it->integrated = unpack(t, it->y, it->yp);
    it->adjusted = false;
    return PCS_OK;
}

/* Two runs of IDA may choose other steps, and so differ by its tolerance however close their loads
 * are. The coupling could not converge through that noise, so a change of the moment whose effect
 * is of that size is added linearly. False: the change is too large. */
static bool adjust(integrator *it, double change) {
    double h = it->integrated.t - it->committed.t, rates[JOINTS] = {0};
    if (change != 0)
        respond(it, h, rates);
    if (fabs(change * rates[FLAP]) > 4 * rate_tolerance)
        return false;
    it->trial = it->integrated;
    for (int j = 0; j < JOINTS; j++) {
        it->trial.angle[j] += change * rates[j] * h / 2;
        it->trial.rate[j] += change * rates[j];
    }
    it->adjusted = change != 0;
    return true;
}

pcs_status integrator_try(integrator *it, double t, double stop_moment, pcs_error *error) {
    if (t == it->integrated.t && adjust(it, stop_moment - it->stop_moment))
        return PCS_OK;
    return integrate(it, t, stop_moment, error);
}

const blade_state *integrator_state(const integrator *it) {
    return &it->trial;
}

void integrator_commit(integrator *it) {
    it->committed = it->trial;
    if (it->adjusted)
        it->stop_moment = NAN;
    if (++it->commits % STEPS_PER_LINEARISATION == 0)
        linear_update(&it->linear, &it->blade, it->committed);
}

static bool create_ida(integrator *it) {
    if (SUNContext_Create(SUN_COMM_NULL, &it->context) != 0)
        return false;
    it->ida = IDACreate(it->context);
    it->y = N_VNew_Serial(UNKNOWNS, it->context);
    it->yp = N_VNew_Serial(UNKNOWNS, it->context);
    it->solver = SUNLinSolNewEmpty(it->context);
    if (!it->ida || !it->y || !it->yp || !it->solver)
        return false;
    it->solver->content = it;
    it->solver->ops->gettype = ida_solver_type;
    it->solver->ops->solve = ida_solve;
    pack(&it->committed, it->y, it->yp);
    if (IDAInit(it->ida, ida_residual, 0, it->y, it->yp) != IDA_SUCCESS)
        return false;
    N_Vector tolerances = it->y; /* IDA takes a copy */
    for (int i = 0; i < UNKNOWNS; i++)
        NV_Ith_S(tolerances, i) = i < JOINTS ? angle_tolerance : rate_tolerance;
    return IDASVtolerances(it->ida, relative_tolerance, tolerances) == IDA_SUCCESS &&
           IDASetUserData(it->ida, it) == IDA_SUCCESS &&
           IDASetMaxNumSteps(it->ida, MOST_IDA_STEPS) == IDA_SUCCESS &&
           IDASetLinearSolver(it->ida, it->solver, NULL) == IDA_SUCCESS;
}

pcs_status integrator_open(const blade *b, integrator **made, pcs_error *error) {
    integrator *it = *made = calloc(1, sizeof *it);
    if (!it)
        return pcs_fail(error, PCS_NO_MEMORY, "out of memory");
    it->blade = *b;
    it->committed.angle[FLAP] = b->figures->start_flap * DEGREE;
    it->trial = it->committed;
    it->stop_moment = NAN;
    linear_update(&it->linear, &it->blade, it->committed);
    return create_ida(it) ? PCS_OK : pcs_fail(error, PCS_NO_MEMORY, "cannot set up IDA");
}

void integrator_close(integrator **it) {
    if (!*it)
        return;
    IDAFree(&(*it)->ida);
    SUNLinSolFreeEmpty((*it)->solver);
    N_VDestroy((*it)->y);
    N_VDestroy((*it)->yp);
    SUNContext_Free(&(*it)->context);
    free(*it);
    *it = NULL;
}

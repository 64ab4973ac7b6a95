#include "mbdyn/bridge.h"

#include "mbdyn/console.h"
#include "mbdyn/points.h"

#include <percuss/engine.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

/* MBDyn's list of steps is read after each of the first few, and then after so many. */
enum { FIRST_CHECKS = 4, CHECK_EVERY = 100 };

static const double connect_pause = 0.002; /* s */

struct pcs_mbdyn {
    const pcs_model *model;
    pcs_model *with_frames; /* stands in for the caller's model, if frames have to be added */
    pcs_mbdyn_options options;
    pcs_mbdyn_points points;
    pcs_mbdyn_process process;
    pcs_mbdyn_wire wire;
    bool unanswered; /* the wire holds the first step's prediction */
    pcs_mbdyn_steps steps;
    pcs_engine *engine; /* or */
    pcs_session *session;
    pcs_snapshot snapshot;
    uint32_t exchanges;
};

pcs_status pcs_mbdyn_open(const pcs_model *model, const pcs_mbdyn_options *options,
                          pcs_mbdyn **bridge, pcs_error *error) {
    pcs_mbdyn *b = *bridge = calloc(1, sizeof *b);
    if (!b)
        return pcs_out_of_memory(error);
    b->options = *options;
    pcs_status status = pcs_model_add_frames(model, PCS_ADD_FOR_MBDYN, &b->with_frames, error);
    b->model = b->with_frames ? b->with_frames : model;
    if (status == PCS_OK)
        status = pcs_mbdyn_points_init(&b->points, b->model, error);
    if (status == PCS_OK)
        status = pcs_mbdyn_process_prepare(&b->process, options->deck, error);
    if (status != PCS_OK)
        pcs_mbdyn_close(bridge);
    return status;
}

void pcs_mbdyn_close(pcs_mbdyn **bridge) {
    pcs_mbdyn *b = *bridge;
    if (!b)
        return;
    if (b->wire.count > 0 && !b->wire.ended)
        pcs_mbdyn_wire_stop(&b->wire);
    pcs_mbdyn_process_end(&b->process);
    pcs_mbdyn_wire_close(&b->wire);
    pcs_mbdyn_steps_close(&b->steps);
    pcs_mbdyn_points_free(&b->points);
    pcs_engine_close(&b->engine);
    if (b->session)
        pcs_session_close(&b->session, NULL);
    pcs_model_free(&b->with_frames);
    free(b);
    *bridge = NULL;
}

static pcs_status check_patience(const pcs_mbdyn *b, double silence, pcs_error *error) {
    if (b->options.interrupted && *b->options.interrupted)
        return pcs_fail(error, PCS_INTERRUPTED, "interrupted after t = %.9g s", b->snapshot.t);
    if (silence >= b->options.timeout)
        return pcs_fail(error, PCS_TIMED_OUT,
                        "MBDyn has been silent for %.3g s, after t = %.9g s; if it needs longer, "
                        "raise --timeout",
                        silence, b->snapshot.t);
    return PCS_OK;
}

/* A process that MBDyn started may keep the socket open after MBDyn has died. */
static pcs_status keep_waiting(void *bridge, double silence, pcs_error *error) {
    pcs_mbdyn *b = bridge;
    pcs_mbdyn_process_wait(&b->process, 0);
    return check_patience(b, silence, error);
}

static pcs_status await_exit(pcs_mbdyn *b, pcs_error *error) {
    for (int waits = 1; !pcs_mbdyn_process_wait(&b->process, 0.1); waits++)
        PCS_TRY(check_patience(b, 0.1 * waits, error));
    return PCS_OK;
}

static pcs_status check_steps(pcs_mbdyn *b, uint64_t coupled, pcs_error *error) {
    return pcs_mbdyn_steps_check(&b->steps, &b->process, b->model->step, coupled, error);
}

static pcs_status connect_to_mbdyn(pcs_mbdyn *b, pcs_error *error) {
    int socket;
    for (long tries = 0; (socket = pcs_mbdyn_process_connect(&b->process)) < 0; tries++) {
        if (pcs_mbdyn_process_wait(&b->process, connect_pause))
            return pcs_mbdyn_explain_start(&b->process, error);
        check_steps(b, 0, NULL);
        if (b->steps.begun)
            return pcs_mbdyn_uncoupled(&b->process, error);
        PCS_TRY(check_patience(b, (double)tries * connect_pause, error));
    }
    PCS_TRY(pcs_mbdyn_wire_open(&b->wire, socket, b->points.count, error));
    b->wire.waiting = keep_waiting;
    b->wire.context = b;
    PCS_TRY(pcs_mbdyn_wire_negotiate(&b->wire, error));
    if (!b->wire.ended)
        PCS_TRY(pcs_mbdyn_wire_receive(&b->wire, error));
    if (!b->wire.ended)
        return PCS_OK;
    PCS_TRY(await_exit(b, error));
    return pcs_mbdyn_explain_start(&b->process, error);
}

static pcs_status keep_snapshot(pcs_mbdyn *b, const pcs_snapshot *snapshot, pcs_error *error) {
    if (!snapshot)
        return pcs_out_of_memory(error);
    b->snapshot = *snapshot;
    if (b->points.both_sides) {
        b->snapshot.node_count = b->model->node_count;
        b->snapshot.position = b->points.all_position;
        b->snapshot.velocity = b->points.all_velocity;
    }
    return PCS_OK;
}

static pcs_status open_contact(pcs_mbdyn *b, pcs_error *error) {
    pcs_start start = {
        .position = b->points.position, .velocity = b->points.velocity, .frames = b->points.frames};
    if (!b->options.server) {
        PCS_TRY(pcs_engine_open(b->model, &start, &b->engine, error));
        return keep_snapshot(b, pcs_engine_snapshot(b->engine), error);
    }
    pcs_session_options options = *b->options.server;
    options.model = b->model->text;
    options.start = start;
    options.node_count = b->model->server_node_count;
    options.frame_count = b->model->frame_count;
    options.no_results = true;
    PCS_TRY(pcs_session_open(&options, &b->session, error));
    return keep_snapshot(b, pcs_session_describe(b->session)->start, error);
}

/* The first exchange belongs to MBDyn's initial derivatives, which get no force. But if those need
 * no iteration there is no such exchange, and what comes is the first step's prediction. */
pcs_status pcs_mbdyn_start(pcs_mbdyn *b, const char *directory, pcs_error *error) {
    PCS_TRY(pcs_mbdyn_points_write(&b->points, b->process.elements, b->process.socket, error));
    PCS_TRY(pcs_mbdyn_process_start(&b->process, directory, error));
    PCS_TRY(connect_to_mbdyn(b, error));
    PCS_TRY(check_steps(b, 0, error));
    b->unanswered = b->steps.begun;
    pcs_mbdyn_points_take_motion(&b->points, &b->wire, b->unanswered ? b->model->step : 0);
    PCS_TRY(open_contact(b, error));
    if (!b->unanswered)
        pcs_mbdyn_wire_send(&b->wire, true);
    return PCS_OK;
}

/* MBDyn has left the socket: at its final time, or because it failed. */
static pcs_status see_off(pcs_mbdyn *b, bool within_step, pcs_error *error) {
    PCS_TRY(await_exit(b, error));
    PCS_TRY(check_steps(b, b->snapshot.step, error));
    if (b->process.status == 0 && !within_step)
        return PCS_OK;
    return pcs_mbdyn_explain_end(&b->process, b->snapshot.t, error);
}

static pcs_status answer(pcs_mbdyn *b, bool *converged, pcs_error *error) {
    pcs_mbdyn_points_take_motion(&b->points, &b->wire, 0);
    pcs_request request = {.step = b->snapshot.step + 1,
                           .h = b->model->step,
                           .frames = b->points.frames,
                           .snapshot = !b->engine,
                           .position = b->points.position,
                           .velocity = b->points.velocity};
    pcs_reply reply;
    PCS_TRY(b->engine ? pcs_engine_step(b->engine, &request, &reply, error)
                      : pcs_session_step(b->session, &request, &reply, error));
    pcs_mbdyn_points_give_forces(&b->points, &reply, &b->wire);
    pcs_mbdyn_wire_send(&b->wire, reply.converged);
    *converged = reply.converged;
    if (!reply.converged)
        return PCS_OK;
    if (b->engine)
        pcs_engine_commit(b->engine);
    return keep_snapshot(b, b->engine ? pcs_engine_snapshot(b->engine) : reply.snapshot, error);
}

pcs_status pcs_mbdyn_step(pcs_mbdyn *b, bool *ended, pcs_error *error) {
    uint64_t done = b->snapshot.step;
    PCS_TRY(check_patience(b, 0, error));
    bool converged = false;
    for (b->exchanges = 0; !converged; b->exchanges++) {
        if (!b->unanswered)
            PCS_TRY(pcs_mbdyn_wire_receive(&b->wire, error));
        b->unanswered = false;
        *ended = b->wire.ended;
        if (*ended)
            return see_off(b, b->exchanges > 0, error);
        if (b->exchanges == 0 && (done < FIRST_CHECKS || done % CHECK_EVERY == 0))
            PCS_TRY(check_steps(b, done, error));
        pcs_status status = answer(b, &converged, error);
        if (status != PCS_OK) { /* MBDyn's own list may know the cause better */
            PCS_TRY(check_steps(b, done, error));
            return status;
        }
    }
    return PCS_OK;
}

/* Rounding can make MBDyn take one step more than its final time calls for. Once told to stop, it
 * still completes the step that it has begun, under the last force. */
pcs_status pcs_mbdyn_finish(pcs_mbdyn *b, bool *cut_short, pcs_error *error) {
    *cut_short = false;
    for (int extra = 0; !b->wire.ended; extra++) {
        PCS_TRY(pcs_mbdyn_wire_receive(&b->wire, error));
        if (b->wire.ended)
            break;
        PCS_TRY(check_steps(b, b->snapshot.step + (uint64_t)extra, error));
        if (extra == 1) {
            *cut_short = b->wire.ended = true;
            pcs_mbdyn_wire_stop(&b->wire);
            return await_exit(b, error);
        }
        pcs_mbdyn_wire_send(&b->wire, true);
    }
    PCS_TRY(await_exit(b, error));
    return b->process.status == 0 ? PCS_OK
                                  : pcs_mbdyn_explain_end(&b->process, b->snapshot.t, error);
}

const char *pcs_mbdyn_doubt(const pcs_mbdyn *bridge) {
    return bridge->steps.file && !bridge->steps.begun
               ? "the deck keeps MBDyn from listing its steps, so times here may lag its own by "
                 "one "
                 "step; add `output: messages;` to its initial value block"
               : NULL;
}

bool pcs_mbdyn_has_both_sides(const pcs_mbdyn *bridge) {
    return bridge->points.both_sides;
}

const pcs_snapshot *pcs_mbdyn_snapshot(const pcs_mbdyn *bridge) {
    return &bridge->snapshot;
}

uint32_t pcs_mbdyn_exchanges(const pcs_mbdyn *bridge) {
    return bridge->exchanges;
}

const char *pcs_mbdyn_solver(const pcs_mbdyn *bridge) {
    return bridge->engine ? pcs_engine_solver(bridge->engine) : pcs_session_solver(bridge->session);
}

const char *pcs_mbdyn_failed_problem(const pcs_mbdyn *bridge) {
    return bridge->engine    ? pcs_engine_failed_problem(bridge->engine)
           : bridge->session ? pcs_session_failed_problem(bridge->session)
                             : NULL;
}

/* A ball that bounces and slides, in either coupling. Any thread may run one. */
#ifndef PCS_TESTS_HOSTS_H
#define PCS_TESTS_HOSTS_H

#include <percuss/client.h>
#include <string.h>

#define FLOOR                                                                                      \
    "percuss: 1\noutput: {report: false}\n"                                                        \
    "planes: [{point: [0, 0, 0], normal: [0, 0, 1], restitution: 0.8, friction: 0.3}]\n"

static const char *const ball_models[] = {
    "gravity: [0, 0, -9.81]\nnodes: [{name: ball, mass: 1, position: [0, 0, 0]}]\n" FLOOR,
    "host: {coupling: motion, method: constant-force}\nnodes: [{name: ball, mass: 0}]\n" FLOOR};

typedef struct ball {
    pcs_session *session;
    uint64_t steps;
    double position[3], velocity[3], force[3];
    pcs_error error;
} ball;

/* Odd numbers use motion coupling. */
static inline pcs_status open_ball(ball *self, pcs_session_options options, int number) {
    *self = (ball){.position = {0, 0, 1e-3}, .velocity = {0.1 * number, 0, -0.1}};
    options.model = ball_models[number % 2];
    options.node_count = 1;
    options.start = (pcs_start){.position = self->position, .velocity = self->velocity};
    return pcs_session_open(&options, &self->session, &self->error);
}

static inline pcs_status step_ball(ball *self) {
    const double h = 1e-3;
    double x[3], v[3];
    pcs_request request = {.step = ++self->steps, .h = h};
    pcs_reply reply = {0};
    if (!pcs_session_describe(self->session)->motion_coupling) {
        PCS_TRY(pcs_session_step(self->session, &request, &reply, &self->error));
        memcpy(self->position, reply.position, sizeof x);
        memcpy(self->velocity, reply.velocity, sizeof v);
        return PCS_OK;
    }
    request.position = x;
    request.velocity = v;
    do {
        for (int i = 0; i < 3; i++) {
            v[i] = self->velocity[i] + h * (self->force[i] - 9.81 * (i == 2));
            x[i] = self->position[i] + h * (self->velocity[i] + v[i]) / 2;
        }
        PCS_TRY(pcs_session_step(self->session, &request, &reply, &self->error));
        memcpy(self->force, reply.force, sizeof self->force);
    } while (!reply.converged);
    memcpy(self->position, x, sizeof x);
    memcpy(self->velocity, v, sizeof v);
    return PCS_OK;
}

static inline pcs_status run_ball(ball *self, pcs_session_options options, int number, int steps) {
    pcs_status status = open_ball(self, options, number);
    for (int i = 0; i < steps && status == PCS_OK; i++)
        status = step_ball(self);
    if (status == PCS_OK)
        return pcs_session_close(&self->session, &self->error);
    pcs_session_abort(&self->session, NULL, NULL);
    return status;
}

static inline bool same_ball(const ball *a, const ball *b) {
    bool same = true;
    for (int i = 0; i < 3; i++)
        same = same && a->position[i] == b->position[i] && a->velocity[i] == b->velocity[i];
    return same;
}

#endif

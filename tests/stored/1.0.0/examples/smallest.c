/* The smallest host. It pushes a 1 kg block with 5 N across a floor with friction 0.3.
 * Usage: smallest-host [ENDPOINT] */
#include <percuss/client.h>

static const char model[] =
    "percuss: 1\n"
    "gravity: [0, 0, -9.81]\n"
    "nodes: [{name: block, mass: 1, position: [0, 0, 0]}]\n"
    "planes: [{name: floor, point: [0, 0, 0], normal: [0, 0, 1], friction: 0.3}]\n";

int main(int argc, char **argv) {
    const double push[3] = {5, 0, 0};
    pcs_session_options options = {.endpoint = argc > 1 ? argv[1] : NULL,
                                   .model = model,
                                   .start.force = push,
                                   .node_count = 1};
    pcs_session *session;
    pcs_error error;
    pcs_status status = pcs_session_open(&options, &session, &error);

    for (uint64_t step = 1; step <= 1000 && status == PCS_OK; step++) {
        /* A host whose force depends on the reply repeats the step until the two agree. */
        pcs_request request = {.step = step, .h = 1e-3, .force = push};
        pcs_reply reply;
        status = pcs_session_step(session, &request, &reply, &error);
        if (status == PCS_OK && step % 250 == 0)
            printf("t = %.2f s, x = %.6f m\n", reply.t, reply.position[0]);
    }

    if (status == PCS_OK && pcs_session_close(&session, &error) == PCS_OK)
        return 0;
    fprintf(stderr, "%s\n", error.message);
    pcs_session_abort(&session, error.message, NULL);
    return 1;
}

/* A host for soak.py. It links only the client library.
 * Usage: soak-host ENDPOINT SESSIONS STEPS, one session after another, in alternate couplings.
 *        soak-host ENDPOINT NAME STEPS NUMBER, one session with checkpoints, resumed if it can be.
 */
#include "unit/server/hosts.h"

#include <stdlib.h>

enum { CHECKPOINT_STEPS = 200 };

static pcs_status run_resumable(ball *host, pcs_session_options options, int number,
                                uint64_t steps) {
    options.resume = "host";
    pcs_status status = open_ball(host, options, number);
    if (status == PCS_BAD_INPUT && strstr(host->error.message, "No such file")) {
        options.resume = NULL;
        options.overwrite = true;
        status = open_ball(host, options, number);
    }
    PCS_TRY(status);
    pcs_session *session = host->session;
    if (options.resume) {
        memcpy(host, pcs_session_describe(session)->host_state, offsetof(ball, error));
        host->session = session;
    }
    printf("from step %lu\n", (unsigned long)host->steps);
    while (host->steps < steps) {
        PCS_TRY(step_ball(host));
        if (host->steps % CHECKPOINT_STEPS == 0)
            PCS_TRY(pcs_session_checkpoint(session, host, offsetof(ball, error), &host->error));
    }
    return pcs_session_close(&host->session, &host->error);
}

int main(int argc, char **argv) {
    if (argc != 4 && argc != 5)
        return 2;
    pcs_session_options options = {.endpoint = argv[1]};
    int steps = (int)strtol(argv[3], NULL, 10);
    ball host;
    pcs_status status = PCS_OK;
    if (argc == 5) {
        options.results = argv[2];
        options.timeout = 3;
        status = run_resumable(&host, options, (int)strtol(argv[4], NULL, 10), (uint64_t)steps);
    } else {
        for (long i = 0; i < strtol(argv[2], NULL, 10) && status == PCS_OK; i++)
            status = run_ball(&host, options, 8 + (int)(i % 2), steps);
    }
    if (status == PCS_OK)
        return 0;
    fprintf(stderr, "%s\n", host.error.message);
    pcs_session_abort(&host.session, host.error.message, NULL);
    return 1;
}

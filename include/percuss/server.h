/* percussd as a library: a server that listens on threads of the calling process.
 * A host that only wants the engine in its own process opens a session on "embedded://". */
#ifndef PERCUSS_SERVER_H
#define PERCUSS_SERVER_H

#include <percuss/model.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pcs_server pcs_server;

typedef enum pcs_log_level {
    PCS_LOG_ERROR = 0,
    PCS_LOG_WARNING = 1,
    PCS_LOG_INFO = 2,
    PCS_LOG_DEBUG = 3
} pcs_log_level;

/* Zero selects the default. */
typedef struct pcs_server_limits {
    size_t message_bytes;
    size_t message_nesting;
    size_t sessions;
    pcs_model_limits model;
} pcs_server_limits;

/* Start from {0}: zero and NULL select the defaults. Times are in seconds. */
typedef struct pcs_server_options {
    const char *endpoint;
    const char *results; /* the folder to record in; without one nothing is written */
    const char *key;     /* the file with the server's secret key */
    const char *allow;   /* the file with the public keys that may connect */
    bool insecure;       /* let anyone connect who can reach the endpoint */
    pcs_server_limits limits;
    double abandon_after;    /* a session ends this long after its host's connection did */
    double idle_limit;       /* or after this long without a request */
    double checkpoint_every; /* instead of each model's output.checkpoint_every */
    /* Called from any of the server's threads, with one line. NULL: no log. */
    void (*log)(void *context, pcs_log_level level, const char *line);
    void *log_context;
    pcs_log_level log_level; /* the most detailed one that is logged */
} pcs_server_options;

/* Returns once the server is listening. */
PCS_API pcs_status pcs_server_start(const pcs_server_options *options, pcs_server **server,
                                    pcs_error *error);
/* With the port that the system chose, if it was given as a star. */
PCS_API const char *pcs_server_endpoint(const pcs_server *server);
/* Whether a client has sent `stop`. */
PCS_API bool pcs_server_stop_requested(pcs_server *server);
/* Checkpoints and closes every session, frees the server and leaves `*server` NULL. If a step
 * does not end within 30 s, it gives PCS_TIMED_OUT and leaves the threads running. */
PCS_API pcs_status pcs_server_stop(pcs_server **server, pcs_error *error);

#ifdef __cplusplus
}
#endif

#endif

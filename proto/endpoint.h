/* Where a server is found. */
#ifndef PCS_PROTO_ENDPOINT_H
#define PCS_PROTO_ENDPOINT_H

#include "proto/message.h"

enum {
    PCS_ENDPOINT_SIZE = 320,
    PCS_ALWAYS_ANSWERED = 16 << 20 /* bytes; a larger request may be dropped without a refusal */
};

/* What follows `scheme`, such as "ipc://", or NULL if the endpoint has another. */
const char *pcs_endpoint_address(const char *endpoint, const char *scheme);

/* Refuses what is neither ipc:// nor tcp://. */
pcs_status pcs_endpoint_check(const char *endpoint, pcs_error *error);
/* Refuses a tcp:// endpoint whose port is neither * nor a number up to 65535. */
pcs_status pcs_endpoint_check_port(const char *endpoint, pcs_error *error);

/* A socket in a folder that only this user can enter. The folder is made if it is missing. */
pcs_status pcs_default_endpoint(char endpoint[PCS_ENDPOINT_SIZE], pcs_error *error);

/* Has the kernel notice a TCP peer whose machine is gone. A slow peer's kernel still answers. */
void pcs_keep_alive(void *socket);

/* The server inside the host's process. The client library finds this table by name when it runs,
 * so it does not link the engine. */
typedef struct pcs_embedded pcs_embedded;
typedef struct pcs_embedding {
    const char *release; /* both sides must be of the same one */
    /* `results` may be NULL. */
    pcs_status (*start)(const char *results, pcs_embedded **server, pcs_error *error);
    /* The reply stays valid until the next call. It is empty if memory ran out. */
    pcs_bytes (*exchange)(pcs_embedded *server, pcs_bytes request);
    /* A step without the codec. */
    pcs_status (*step)(pcs_embedded *server, const pcs_call *call, pcs_answer *answer,
                       pcs_error *error);
    void (*stop)(pcs_embedded *server);
} pcs_embedding;

#define PCS_SERVER_LIBRARY "libpercuss-server.so.2"
PCS_API extern const pcs_embedding pcs_embedding_1;

#endif

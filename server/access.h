/* Binds the server's socket, and decides who may connect to it. */
#ifndef PCS_SERVER_ACCESS_H
#define PCS_SERVER_ACCESS_H

#include "proto/endpoint.h"
#include "proto/keys.h"

#include <percuss/server.h>
#include <pthread.h>
#include <sys/types.h>

/* Start from {0}. */
typedef struct pcs_access {
    const pcs_server_options *options;
    char endpoint[PCS_ENDPOINT_SIZE];
    ino_t socket_file; /* of an ipc endpoint, or zero */
    pcs_key *allowed;
    size_t allowed_count;
    bool guarded; /* a thread checks keys */
    pthread_t guard;
    void *guard_socket;
} pcs_access;

/* Close it even if this fails. */
pcs_status pcs_access_bind(pcs_access *access, const pcs_server_options *options, void *context,
                           void *socket, pcs_error *error);
/* Call it once the context is terminated. */
void pcs_access_close(pcs_access *access);

#endif

/* The service called directly by a host in the same process: no sockets and no threads. */
#include "lifetime.h"
#include "proto/endpoint.h"

struct pcs_embedded {
    pcs_service service;
    pcs_desk desk;
};

static void stop(pcs_embedded *server) {
    pcs_end_all(&server->service, NULL);
    pcs_desk_free(&server->desk);
    pcs_service_free(&server->service);
    free(server);
}

static pcs_status start(const char *results, pcs_embedded **server, pcs_error *error) {
    pcs_embedded *made = calloc(1, sizeof *made);
    if (!made)
        return pcs_out_of_memory(error);
    pcs_server_options options = {.results = results, .limits.message_bytes = SIZE_MAX};
    pcs_status status = pcs_service_init(&made->service, &options, error);
    if (status == PCS_OK)
        *server = made;
    else
        stop(made);
    return status;
}

static pcs_bytes exchange(pcs_embedded *server, pcs_bytes request) {
    pcs_peer host = {.descriptor = -1};
    const pcs_parcel *reply = pcs_service_answer(&server->service, &server->desk, host, request);
    pcs_service_finish(&server->service, &server->desk);
    return reply ? pcs_buffer_bytes(&reply->buffer) : (pcs_bytes){0};
}

static pcs_status step(pcs_embedded *server, const pcs_call *call, pcs_answer *answer,
                       pcs_error *error) {
    pcs_error ignored;
    return pcs_service_step(&server->service, call, answer, error ? error : &ignored);
}

const pcs_embedding pcs_embedding_1 = {PCS_VERSION, start, exchange, step, stop};

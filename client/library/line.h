/* A line to a server, over which calls are made one at a time. */
#ifndef PCS_CLIENT_LINE_H
#define PCS_CLIENT_LINE_H

#include "proto/endpoint.h"
#include "proto/parcel.h"

#include <percuss/client.h>
#include <zmq.h>

typedef struct pcs_line {
    uint64_t sequence;
    pcs_parcel *request;
    pcs_decoder decoder;
    pcs_error broken; /* once a call was given up, nobody knows whether it took effect */

    const pcs_embedding *embedding;
    pcs_embedded *embedded;

    char endpoint[PCS_ENDPOINT_SIZE];
    void *context, *socket;
    void *monitor; /* reports a refused key */
    zmq_msg_t reply;
    double timeout;
    pcs_status (*waiting)(void *context, double silence, pcs_error *error);
    void *waiting_context;
} pcs_line;

/* Uses the options that say how to reach the server. Close the line even if this fails. */
pcs_status pcs_line_open(pcs_line *line, const pcs_session_options *options, pcs_error *error);
void pcs_line_close(pcs_line *line);

/* A refusal is returned as its status. `answer` is valid until the next call. */
pcs_status pcs_line_call(pcs_line *line, pcs_call *call, pcs_answer *answer, pcs_error *error);

/* The two kinds of line. An exchange sends `line->request`. */
pcs_status pcs_remote_open(pcs_line *line, const pcs_session_options *options, pcs_error *error);
pcs_status pcs_remote_exchange(pcs_line *line, const pcs_call *call, pcs_answer *answer,
                               pcs_error *error);
void pcs_remote_close(pcs_line *line);
pcs_status pcs_find_embedding(const pcs_embedding **embedding, pcs_error *error);

#endif

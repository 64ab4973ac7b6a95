/* Calls over ZeroMQ. While a reply is late the server is asked whether it is working on the call.
 * If it is, the wait goes on; if it is not, the call or its reply was lost, and is sent again. */
#include "line.h"

#include "proto/clock.h"
#include "proto/keys.h"

#include <errno.h>
#include <math.h>

enum { SLICE_MS = 50, RECONNECT_MS = 20, MOST_LARGE_RESENDS = 3 };
static const double default_timeout = 20;

static pcs_status socket_error(const pcs_line *line, const char *action, pcs_error *error) {
    pcs_status status = errno == EINVAL || errno == ENAMETOOLONG ? PCS_BAD_INPUT : PCS_IO_ERROR;
    return pcs_fail(error, status, "cannot %s %s: %s", action, line->endpoint, zmq_strerror(errno));
}

static bool set_integer(void *socket, int option, int value) {
    return zmq_setsockopt(socket, option, &value, sizeof value) == 0;
}

static pcs_status use_keys(pcs_line *line, const pcs_session_options *options, pcs_error *error) {
    if (!options->key || !options->server_key)
        return pcs_fail(error, PCS_BAD_INPUT,
                        "both your secret key and the server's public key are needed");
    pcs_key secret, server;
    PCS_TRY(pcs_read_key(options->key, PCS_SECRET_KEY, &secret, error));
    PCS_TRY(pcs_read_key(options->server_key, PCS_PUBLIC_KEY, &server, error));
    char secret_text[PCS_KEY_TEXT + 1], public_text[PCS_KEY_TEXT + 1];
    zmq_z85_encode(secret_text, secret.bytes, PCS_KEY_BYTES);
    if (zmq_curve_public(public_text, secret_text) != 0 ||
        zmq_setsockopt(line->socket, ZMQ_CURVE_SERVERKEY, server.bytes, PCS_KEY_BYTES) != 0 ||
        zmq_setsockopt(line->socket, ZMQ_CURVE_PUBLICKEY, public_text, sizeof public_text) != 0 ||
        zmq_setsockopt(line->socket, ZMQ_CURVE_SECRETKEY, secret.bytes, PCS_KEY_BYTES) != 0)
        return socket_error(line, "use CURVE for", error);

    line->monitor = zmq_socket(line->context, ZMQ_PAIR);
    if (!line->monitor ||
        zmq_socket_monitor(line->socket, "inproc://denied", ZMQ_EVENT_HANDSHAKE_FAILED_AUTH) != 0 ||
        zmq_connect(line->monitor, "inproc://denied") != 0)
        return socket_error(line, "watch", error);
    return PCS_OK;
}

pcs_status pcs_remote_open(pcs_line *line, const pcs_session_options *options, pcs_error *error) {
    if (!(options->timeout >= 0))
        return pcs_fail(error, PCS_BAD_INPUT, "the timeout must be positive, got %g s",
                        options->timeout);
    line->timeout = options->timeout > 0 ? options->timeout : default_timeout;
    line->waiting = options->waiting;
    line->waiting_context = options->waiting_context;
    if (options->endpoint) {
        PCS_TRY(pcs_endpoint_check(options->endpoint, error));
        PCS_TRY(pcs_endpoint_check_port(options->endpoint, error));
        snprintf(line->endpoint, sizeof line->endpoint, "%s", options->endpoint);
    } else {
        PCS_TRY(pcs_default_endpoint(line->endpoint, error));
    }

    zmq_msg_init(&line->reply);
    line->context = zmq_ctx_new();
    line->socket = line->context ? zmq_socket(line->context, ZMQ_DEALER) : NULL;
    if (!line->socket || !set_integer(line->socket, ZMQ_LINGER, 0) ||
        !set_integer(line->socket, ZMQ_RCVTIMEO, SLICE_MS) ||
        !set_integer(line->socket, ZMQ_RECONNECT_IVL, RECONNECT_MS) ||
        !set_integer(line->socket, ZMQ_RECONNECT_IVL_MAX, 10 * RECONNECT_MS) ||
        !set_integer(line->socket, ZMQ_IPV6, strchr(line->endpoint, '[') != NULL))
        return socket_error(line, "make a socket for", error);
    pcs_keep_alive(line->socket);
    if (options->key || options->server_key)
        PCS_TRY(use_keys(line, options, error));
    if (zmq_connect(line->socket, line->endpoint) != 0)
        return socket_error(line, "connect to", error);
    return PCS_OK;
}

void pcs_remote_close(pcs_line *line) {
    if (!line->context)
        return;
    zmq_msg_close(&line->reply);
    if (line->monitor) {
        zmq_socket_monitor(line->socket, NULL, 0);
        zmq_close(line->monitor);
    }
    if (line->socket)
        zmq_close(line->socket);
    while (zmq_ctx_term(line->context) != 0 && errno == EINTR)
        continue;
}

/* What cannot be queued counts as lost. */
static void send_parcel(pcs_line *line, pcs_parcel *parcel) {
    zmq_msg_t message;
    pcs_parcel_lend(parcel, &message);
    while (zmq_msg_size(&message) > 0 && zmq_msg_send(&message, line->socket, ZMQ_DONTWAIT) < 0 &&
           errno == EINTR)
        continue;
    zmq_msg_close(&message);
}

static pcs_status send_ping(pcs_line *line, const pcs_call *call, pcs_error *error) {
    pcs_call ping = {.op = PCS_OP_PING,
                     .session = call->session,
                     .token = call->token,
                     .sequence = call->sequence};
    pcs_parcel *parcel = NULL;
    PCS_TRY(pcs_parcel_reuse(&parcel, error));
    pcs_status status = pcs_encode_call(&ping, &parcel->buffer, error);
    if (status == PCS_OK)
        send_parcel(line, parcel);
    pcs_parcel_drop(&parcel);
    return status;
}

/* Times are in seconds of waiting. */
typedef struct waiting {
    double clock;
    double silence;    /* since the server last showed that it has the call */
    double since_ping; /* or since the call was sent */
    bool asked;        /* a ping went out after the call last did */
    int resends;
} waiting;

static pcs_status give_up(const pcs_line *line, pcs_error *error) {
    return pcs_fail(error, PCS_TIMED_OUT, "no answer from the server at %s after %g s%s",
                    line->endpoint, line->timeout,
                    line->sequence > 1 ? ""
                    : line->monitor    ? "; is percussd running there, with this server key?"
                                       : "; is percussd running there, and does it need a key?");
}

static pcs_status keep_waiting(pcs_line *line, const pcs_call *call, waiting *wait,
                               pcs_error *error) {
    /* Time for which this process was itself suspended is not the server's silence. */
    double now = pcs_clock();
    double passed = fmin(now - wait->clock, 10 * SLICE_MS * 1e-3);
    wait->clock = now;
    wait->silence += passed;
    wait->since_ping += passed;

    char event;
    if (line->monitor && zmq_recv(line->monitor, &event, sizeof event, ZMQ_DONTWAIT) >= 0)
        return pcs_fail(error, PCS_DENIED, "the server at %s does not allow your key",
                        line->endpoint);
    if (line->waiting)
        PCS_TRY(line->waiting(line->waiting_context, wait->silence, error));
    size_t size = line->request->buffer.size;
    if (size > PCS_ALWAYS_ANSWERED && wait->resends >= MOST_LARGE_RESENDS)
        return pcs_fail(error, PCS_LIMIT,
                        "the server at %s drops a request of %zu bytes, which must be far above "
                        "its limit message-bytes",
                        line->endpoint, size);
    if (wait->silence >= line->timeout)
        return give_up(line, error);
    if (wait->since_ping < fmin(line->timeout / 4, 0.5))
        return PCS_OK;
    wait->since_ping = 0;
    wait->asked = true;
    return send_ping(line, call, error);
}

static void heed_pong(pcs_line *line, bool working, waiting *wait) {
    if (working)
        wait->silence = 0;
    if (working || !wait->asked)
        return;
    wait->asked = false;
    wait->resends++;
    send_parcel(line, line->request);
}

pcs_status pcs_remote_exchange(pcs_line *line, const pcs_call *call, pcs_answer *answer,
                               pcs_error *error) {
    send_parcel(line, line->request);
    waiting wait = {.clock = pcs_clock()};
    for (;;) {
        if (zmq_msg_recv(&line->reply, line->socket, 0) >= 0) {
            pcs_bytes reply = {zmq_msg_data(&line->reply), zmq_msg_size(&line->reply)};
            pcs_error cause;
            if (pcs_decode_answer(&line->decoder, reply, answer, &cause) != PCS_OK)
                return pcs_fail(error, PCS_IO_ERROR, "cannot read the reply from %s: %s",
                                line->endpoint, cause.message);
            /* A call that the server could not read is refused without its number. */
            bool current = answer->sequence == call->sequence || answer->sequence == 0;
            bool pong = answer->server && !answer->sessions;
            if (current && !pong)
                return PCS_OK;
            if (current)
                heed_pong(line, answer->working, &wait);
        } else if (errno != EAGAIN && errno != EINTR) {
            return socket_error(line, "receive from", error);
        }
        PCS_TRY(keep_waiting(line, call, &wait, error));
    }
}

#include "access.h"

#include "log.h"

#include <arpa/inet.h>
#include <errno.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>
#include <zmq.h>

/* The frames of a request in ZeroMQ's authentication protocol, RFC 27. */
enum { VERSION, REQUEST, DOMAIN, ADDRESS, IDENTITY, MECHANISM, CREDENTIALS, FRAMES };

typedef struct frame {
    char bytes[256];
    size_t size;
} frame;

static bool receive_frames(void *socket, frame frames[FRAMES]) {
    memset(frames, 0, FRAMES * sizeof *frames);
    int more = 1;
    for (size_t i = 0; more; i += i + 1 < FRAMES) {
        int size;
        while ((size = zmq_recv(socket, frames[i].bytes, sizeof frames->bytes - 1, 0)) < 0)
            if (errno != EINTR)
                return false;
        frames[i].size = (size_t)size < sizeof frames->bytes ? (size_t)size : 0;
        zmq_getsockopt(socket, ZMQ_RCVMORE, &more, &(size_t){sizeof more});
    }
    return true;
}

static bool is_allowed(const pcs_access *access, const frame frames[FRAMES]) {
    const frame *key = &frames[CREDENTIALS];
    if (strcmp(frames[MECHANISM].bytes, "CURVE") != 0 || key->size != PCS_KEY_BYTES)
        return false;
    for (size_t i = 0; i < access->allowed_count; i++)
        if (!memcmp(access->allowed[i].bytes, key->bytes, PCS_KEY_BYTES))
            return true;
    char text[PCS_KEY_TEXT + 1];
    pcs_log(access->options, PCS_LOG_WARNING, "refused the key %s from %s",
            zmq_z85_encode(text, (const uint8_t *)key->bytes, PCS_KEY_BYTES),
            frames[ADDRESS].bytes);
    return false;
}

/* Ends when the context is terminated. */
static void *guard(void *context) {
    const pcs_access *access = context;
    void *socket = access->guard_socket;
    frame frames[FRAMES];
    while (receive_frames(socket, frames)) {
        zmq_send(socket, "1.0", 3, ZMQ_SNDMORE);
        zmq_send(socket, frames[REQUEST].bytes, frames[REQUEST].size, ZMQ_SNDMORE);
        zmq_send(socket, is_allowed(access, frames) ? "200" : "400", 3, ZMQ_SNDMORE);
        zmq_send(socket, "", 0, ZMQ_SNDMORE); /* no reason, */
        zmq_send(socket, "", 0, ZMQ_SNDMORE); /* user */
        zmq_send(socket, "", 0, 0);           /* or metadata */
    }
    zmq_close(socket);
    return NULL;
}

static pcs_status require_keys(pcs_access *access, void *context, void *socket, pcs_error *error) {
    const pcs_server_options *options = access->options;
    if (!options->key || !options->allow || options->insecure)
        return pcs_fail(error, PCS_BAD_INPUT,
                        "--key and --allow are needed together, and exclude --insecure");
    pcs_key secret;
    PCS_TRY(pcs_read_key(options->key, PCS_SECRET_KEY, &secret, error));
    PCS_TRY(pcs_read_keys(options->allow, PCS_PUBLIC_KEY, &access->allowed, &access->allowed_count,
                          error));
    int on = 1;
    if (zmq_setsockopt(socket, ZMQ_CURVE_SERVER, &on, sizeof on) != 0 ||
        zmq_setsockopt(socket, ZMQ_CURVE_SECRETKEY, secret.bytes, PCS_KEY_BYTES) != 0 ||
        zmq_setsockopt(socket, ZMQ_ZAP_DOMAIN, "percuss", 7) != 0)
        return pcs_fail(error, PCS_IO_ERROR, "this ZeroMQ has no CURVE: %s", zmq_strerror(errno));

    access->guard_socket = zmq_socket(context, ZMQ_REP);
    access->guarded = access->guard_socket &&
                      zmq_bind(access->guard_socket, "inproc://zeromq.zap.01") == 0 &&
                      pthread_create(&access->guard, NULL, guard, access) == 0;
    if (access->guarded)
        return PCS_OK;
    zmq_close(access->guard_socket);
    return pcs_fail(error, PCS_IO_ERROR, "cannot start the thread that checks keys");
}

static bool is_loopback(const char *address) {
    char host[PCS_ENDPOINT_SIZE];
    const char *colon = strrchr(address, ':');
    snprintf(host, sizeof host, "%.*s", colon ? (int)(colon - address) : 0, address);
    struct in_addr number;
    if (inet_pton(AF_INET, host, &number) == 1)
        return ntohl(number.s_addr) >> 24 == 127;
    return !strcmp(host, "[::1]") || !strcmp(host, "lo");
}

/* ZeroMQ would delete whatever is at the path, be it a file or a running server's socket. */
static pcs_status check_vacant(const char *path, pcs_error *error) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address.sun_path)
        return pcs_fail(error, PCS_BAD_INPUT, "the socket's path has %zu bytes; it may have %zu",
                        strlen(path), sizeof address.sun_path - 1);
    struct stat found;
    if (lstat(path, &found) != 0)
        return PCS_OK;
    if (!S_ISSOCK(found.st_mode))
        return pcs_fail(error, PCS_BAD_INPUT, "%s exists and is not a socket", path);
    memcpy(address.sun_path, path, strlen(path) + 1);
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (probe < 0)
        return pcs_fail(error, PCS_IO_ERROR, "cannot make a socket: %s", strerror(errno));
    bool stale =
        connect(probe, (struct sockaddr *)&address, sizeof address) != 0 && errno == ECONNREFUSED;
    close(probe);
    if (!stale)
        return pcs_fail(error, PCS_IO_ERROR, "a server is already listening on ipc://%s", path);
    return PCS_OK;
}

static pcs_status choose_endpoint(pcs_access *access, pcs_error *error) {
    const char *given = access->options->endpoint;
    if (!given)
        return pcs_default_endpoint(access->endpoint, error);
    PCS_TRY(pcs_endpoint_check(given, error));
    const char *port = pcs_endpoint_address(given, "tcp://localhost:");
    snprintf(access->endpoint, sizeof access->endpoint, "%s%s", port ? "tcp://127.0.0.1:" : "",
             port ? port : given);
    return PCS_OK;
}

static pcs_status bind_endpoint(pcs_access *access, void *socket, pcs_error *error) {
    int six = strchr(access->endpoint, '[') != NULL;
    zmq_setsockopt(socket, ZMQ_IPV6, &six, sizeof six);
    if (zmq_bind(socket, access->endpoint) != 0) {
        pcs_status status = errno == EINVAL || errno == ENODEV ? PCS_BAD_INPUT : PCS_IO_ERROR;
        return pcs_fail(error, status, "cannot listen on %s: %s", access->endpoint,
                        zmq_strerror(errno));
    }
    zmq_getsockopt(socket, ZMQ_LAST_ENDPOINT, access->endpoint, &(size_t){PCS_ENDPOINT_SIZE});
    return PCS_OK;
}

static pcs_status bind_ipc(pcs_access *access, void *socket, pcs_error *error) {
    const char *path = pcs_endpoint_address(access->endpoint, "ipc://");
    PCS_TRY(check_vacant(path, error));
    /* The kernel vouches for the peer's user, so there is no gap before the mode is set. */
    bool private = !access->guarded && !access->options->insecure;
    uid_t user = geteuid();
    if (private && zmq_setsockopt(socket, ZMQ_IPC_FILTER_UID, &user, sizeof user) != 0)
        return pcs_fail(error, PCS_IO_ERROR, "this ZeroMQ cannot keep other users out");
    PCS_TRY(bind_endpoint(access, socket, error));
    struct stat found;
    if (lstat(path, &found) == 0 && S_ISSOCK(found.st_mode)) {
        access->socket_file = found.st_ino;
        chmod(path, private ? 0600 : 0666);
    }
    return PCS_OK;
}

pcs_status pcs_access_bind(pcs_access *access, const pcs_server_options *options, void *context,
                           void *socket, pcs_error *error) {
    access->options = options;
    PCS_TRY(choose_endpoint(access, error));
    if (options->key || options->allow)
        PCS_TRY(require_keys(access, context, socket, error));
    if (options->insecure)
        pcs_log(options, PCS_LOG_WARNING, "insecure: anyone who can reach %s can use this server",
                access->endpoint);
    const char *address = pcs_endpoint_address(access->endpoint, "tcp://");
    if (!address)
        return bind_ipc(access, socket, error);

    bool open = !access->guarded && !options->insecure;
    if (open && !is_loopback(address))
        return pcs_fail(error, PCS_BAD_INPUT,
                        "%s can be reached from other machines: give --key and --allow (see "
                        "`percuss keygen --help`), or --insecure",
                        access->endpoint);
    PCS_TRY(pcs_endpoint_check_port(access->endpoint, error));
    if (open)
        pcs_log(options, PCS_LOG_WARNING,
                "every user of this machine can reach a TCP port; ipc:// or --key keeps them out");
    return bind_endpoint(access, socket, error);
}

void pcs_access_close(pcs_access *access) {
    if (access->guarded)
        pthread_join(access->guard, NULL);
    free(access->allowed);
    /* By now the path may be another server's. */
    const char *path = pcs_endpoint_address(access->endpoint, "ipc://");
    struct stat found;
    if (access->socket_file && check_vacant(path, NULL) == PCS_OK && lstat(path, &found) == 0 &&
        found.st_ino == access->socket_file)
        unlink(path);
}

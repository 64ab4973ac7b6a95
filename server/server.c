#include "access.h"
#include "intake.h"
#include "lifetime.h"
#include "listener.h"
#include "log.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zmq.h>

enum { LINGER_MS = 500, QUEUED_MESSAGES = 64 };
static const double sweep_period = 0.25;

struct pcs_server {
    pcs_service service;
    void *context, *socket;
    pcs_access access;
    pcs_listener *listener;

    /* The sweeper ends abandoned sessions. */
    bool sweeping;
    pthread_t sweeper;
    pthread_mutex_t lock;
    pthread_cond_t stop;
    bool stopping;
};

static void *sweep(void *context) {
    pcs_server *server = context;
    pthread_mutex_lock(&server->lock);
    while (!server->stopping) {
        pcs_wait_until(&server->stop, &server->lock, pcs_clock() + sweep_period);
        pthread_mutex_unlock(&server->lock);
        pcs_end_abandoned(&server->service);
        pthread_mutex_lock(&server->lock);
    }
    pthread_mutex_unlock(&server->lock);
    return NULL;
}

/* A folder that cannot be written is better found now than by the first host. */
static pcs_status prepare_results(char *folder, pcs_error *error) {
    for (char *slash = folder; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(folder, 0777);
        *slash = '/';
    }
    struct stat found;
    if ((mkdir(folder, 0777) != 0 && errno != EEXIST) || stat(folder, &found) != 0 ||
        (S_ISDIR(found.st_mode) && access(folder, W_OK | X_OK) != 0))
        return pcs_fail(error, PCS_BAD_INPUT, "cannot write results in %s: %s", folder,
                        strerror(errno));
    if (!S_ISDIR(found.st_mode))
        return pcs_fail(error, PCS_BAD_INPUT, "%s is not a folder", folder);
    return PCS_OK;
}

static pcs_status make_socket(pcs_server *server, pcs_error *error) {
    server->context = zmq_ctx_new();
    server->socket = server->context ? zmq_socket(server->context, ZMQ_ROUTER) : NULL;
    if (!server->socket)
        return pcs_fail(error, PCS_IO_ERROR, "cannot make a socket: %s", zmq_strerror(errno));
    size_t cutoff = pcs_intake_cutoff(server->service.options.limits.message_bytes);
    int64_t largest_frame = cutoff == SIZE_MAX ? -1 : (int64_t)cutoff;
    zmq_setsockopt(server->socket, ZMQ_MAXMSGSIZE, &largest_frame, sizeof largest_frame);
    zmq_setsockopt(server->socket, ZMQ_LINGER, &(int){LINGER_MS}, sizeof(int));
    zmq_setsockopt(server->socket, ZMQ_RCVHWM, &(int){QUEUED_MESSAGES}, sizeof(int));
    zmq_setsockopt(server->socket, ZMQ_SNDHWM, &(int){QUEUED_MESSAGES}, sizeof(int));
    zmq_setsockopt(server->socket, ZMQ_ROUTER_HANDOVER, &(int){1}, sizeof(int));
    pcs_keep_alive(server->socket);
    return PCS_OK;
}

static pcs_status begin(pcs_server *server, const pcs_server_options *given, pcs_error *error) {
    pcs_service *service = &server->service;
    PCS_TRY(pcs_service_init(service, given, error));
    PCS_TRY(make_socket(server, error));
    PCS_TRY(pcs_access_bind(&server->access, &service->options, server->context, server->socket,
                            error));
    if (service->results)
        PCS_TRY(prepare_results(service->results, error));
    server->sweeping = pthread_create(&server->sweeper, NULL, sweep, server) == 0;
    if (!server->sweeping)
        return pcs_fail(error, PCS_IO_ERROR, "cannot start the server's threads");
    pcs_log(&service->options, PCS_LOG_INFO, "listening on %s", server->access.endpoint);
    return pcs_listener_start(service, server->socket, &server->listener, error);
}

static void release(pcs_server *server) {
    pthread_mutex_lock(&server->lock);
    server->stopping = true;
    pthread_cond_signal(&server->stop);
    pthread_mutex_unlock(&server->lock);
    if (server->sweeping)
        pthread_join(server->sweeper, NULL);
    pcs_listener_stop(server->listener);
    if (server->socket)
        zmq_close(server->socket);
    while (server->context && zmq_ctx_term(server->context) != 0 && errno == EINTR)
        continue;
    pcs_access_close(&server->access);
    pcs_service_free(&server->service);
    pthread_cond_destroy(&server->stop);
    pthread_mutex_destroy(&server->lock);
    free(server);
}

pcs_status pcs_server_start(const pcs_server_options *options, pcs_server **server,
                            pcs_error *error) {
    *server = NULL;
    pcs_server *made = calloc(1, sizeof *made);
    if (!made)
        return pcs_out_of_memory(error);
    pthread_mutex_init(&made->lock, NULL);
    pcs_condition_init(&made->stop);
    pcs_status status = begin(made, options ? options : &(pcs_server_options){0}, error);
    if (status == PCS_OK)
        *server = made;
    else
        release(made);
    return status;
}

const char *pcs_server_endpoint(const pcs_server *server) {
    return server->access.endpoint;
}

bool pcs_server_stop_requested(pcs_server *server) {
    return atomic_load(&server->service.stop_requested);
}

pcs_status pcs_server_stop(pcs_server **server, pcs_error *error) {
    if (!*server)
        return PCS_OK;
    bool hosts = pcs_table_close(&(*server)->service.table) > 0;
    pcs_status status = pcs_end_all(&(*server)->service, error);
    /* A host in the middle of its run is told why it ends, and need not wait for its timeout. */
    if (hosts || pcs_server_stop_requested(*server))
        nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
    if (status != PCS_TIMED_OUT)
        release(*server);
    *server = NULL;
    return status;
}

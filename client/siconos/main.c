/* percuss-siconos: answers the engine's requests with Siconos's solvers, until the engine is gone.
 * On any fault it simply ends, and the engine starts another. */
#include "drivers.h"

#include <dirent.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

static void *receive(pcs_pool *pool, size_t count, size_t size) {
    char *bytes = take_or_exit(pool, count, size);
    for (size_t done = 0; done < count * size;) {
        ssize_t got = read(PCS_WORKER_CHANNEL, bytes + done, count * size - done);
        if (got <= 0)
            _Exit(EXIT_SUCCESS);
        done += (size_t)got;
    }
    return bytes;
}

static void reply_with(const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t sent = write(PCS_WORKER_CHANNEL, (const char *)bytes + done, size - done);
        if (sent <= 0)
            _Exit(EXIT_SUCCESS);
        done += (size_t)sent;
    }
}

/* Zero lifts the limit. */
static void limit_processor_time(double seconds) {
    long long micros = (long long)ceil(1e6 * pcs_min(seconds, 1e8));
    struct itimerval timer = {.it_value = {micros / 1000000, micros % 1000000}};
    setitimer(ITIMER_PROF, &timer, NULL);
}

static double *serve_lcp(pcs_pool *pool, const pcs_worker_request *request, uint32_t *iterations) {
    size_t n = request->unknowns;
    double *numbers = receive(pool, n * n + n, sizeof *numbers);
    double *z = take_or_exit(pool, n, sizeof *z);
    *iterations = drive_lcp(pool, request, &(pcs_lcp){n, numbers, numbers + n * n}, z);
    return z;
}

static double *serve_friction(pcs_pool *pool, const pcs_worker_request *request,
                              uint32_t *iterations) {
    size_t n = request->unknowns / 3, blocks = request->blocks;
    uint32_t *indices = receive(pool, n + 1 + blocks, sizeof *indices);
    double *numbers = receive(pool, 9 * blocks + 7 * n, sizeof *numbers);
    double *velocity = numbers + 9 * blocks, *impulse = velocity + 4 * n;
    pcs_contact_problem problem = {
        n, indices, indices + n + 1, numbers, velocity, velocity + 3 * n, NULL, NULL, 0};
    *iterations = drive_friction(pool, request, &problem, impulse);
    return impulse;
}

static void serve(void) {
    pcs_pool pool = {0};
    const pcs_worker_request *request = receive(&pool, 1, sizeof *request);
    if (request->version != PCS_WORKER_VERSION)
        _Exit(EXIT_FAILURE);
    pcs_worker_reply reply = {.version = PCS_WORKER_VERSION};
    limit_processor_time(request->time_limit);
    double *answer =
        (request->blocks ? serve_friction : serve_lcp)(&pool, request, &reply.iterations);
    limit_processor_time(0);
    reply_with(&reply, sizeof reply);
    reply_with(answer, request->unknowns * sizeof *answer);
    pcs_pool_free(&pool);
}

/* Ends the process when the engine's end of the channel closes, even in the middle of a solve. */
static void *watch_parent(void *unused) {
    (void)unused;
    while (poll(&(struct pollfd){.fd = PCS_WORKER_CHANNEL}, 1, -1) <= 0)
        continue;
    _Exit(EXIT_SUCCESS);
}

/* A host's open files and sockets must not live on here. */
static void close_inherited_files(void) {
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        int file = (int)strtol(entry->d_name, NULL, 10);
        if (file > PCS_WORKER_CHANNEL && file != dirfd(folder))
            close(file);
    }
    closedir(folder);
}

int main(void) {
    struct stat channel;
    if (fstat(PCS_WORKER_CHANNEL, &channel) != 0 || !S_ISSOCK(channel.st_mode)) {
        fputs("percuss-siconos is started by Percuss when one of Siconos's solvers is chosen.\n"
              "See `percuss solvers`.\n",
              stderr);
        return 2;
    }
    close_inherited_files();
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    pthread_t watcher;
    if (pthread_create(&watcher, NULL, watch_parent, NULL) != 0)
        return EXIT_FAILURE;
    for (;;)
        serve();
}

#include "solver/worker.h"

#include "solver/worker_wire.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Some solvers leak a little on each call, so a worker retires after this many. */
enum { WORKER_LIFETIME = 100000 };

/* The worker limits its own processor time. This many times as long on the clock is the backstop
 * for one that hangs without computing. */
enum { PATIENCE = 10 };

typedef struct part {
    const void *bytes;
    size_t size;
} part;

typedef enum outcome { DONE, BROKEN, LATE } outcome;

/* The parent's environment, behind settings that keep BLAS to one thread. */
static char **worker_environment(void) {
    static char *const settings[] = {"OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1"};
    size_t count = 0;
    while (environ && environ[count])
        count++;
    char **list = calloc(count + 3, sizeof *list);
    for (size_t i = 0; list && i < count + 2; i++)
        list[i] = i < 2 ? settings[i] : environ[i - 2];
    return list;
}

/* In a process group of its own, so that Ctrl-C does not turn into a fallback. Returns errno. */
static int spawn(char *path, int channel, pid_t *process) {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    int failure = posix_spawn_file_actions_adddup2(&files, channel, PCS_WORKER_CHANNEL);
    for (int stream = 0; stream < 3 && !failure; stream++)
        failure = posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
    char *arguments[] = {path, NULL}, **environment = worker_environment();
    if (!failure)
        failure = environment
                      ? posix_spawn(process, path, &files, &attributes, arguments, environment)
                      : ENOMEM;
    free(environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

static pcs_status start(pcs_worker *worker, pcs_error *error) {
    char path[PATH_MAX];
    int ends[2];
    if (!pcs_worker_locate(path))
        return pcs_fail(error, PCS_SOLVER_FAILED, "could not start: " PCS_WORKER_NAME " is gone");
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return pcs_fail(error, PCS_SOLVER_FAILED, "could not start: %s", strerror(errno));
    pid_t process = 0;
    int failure = spawn(path, ends[1], &process);
    close(ends[1]);
    if (failure) {
        close(ends[0]);
        return pcs_fail(error, PCS_SOLVER_FAILED, "could not start: %.300s: %s", path,
                        strerror(failure));
    }
    worker->process = process;
    worker->channel = ends[0];
    worker->served = 0;
    return PCS_OK;
}

/* Returns the wait status. A host may have reaped the child, whose number is then not ours. */
static int end_process(pcs_worker *worker) {
    int status = 0;
    if (waitpid(worker->process, &status, WNOHANG) == 0) {
        kill(worker->process, SIGKILL);
        while (waitpid(worker->process, &status, 0) < 0 && errno == EINTR)
            continue;
    }
    close(worker->channel);
    worker->process = 0;
    return status;
}

void pcs_worker_stop(pcs_worker *worker) {
    if (worker->process)
        end_process(worker);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* `direction` is POLLOUT to send or POLLIN to receive. */
static outcome transfer(int channel, short direction, part data, double deadline) {
    char *bytes = (char *)data.bytes;
    for (size_t left = data.size; left > 0;) {
        ssize_t moved = direction == POLLOUT
                            ? send(channel, bytes, left, MSG_DONTWAIT | MSG_NOSIGNAL)
                            : recv(channel, bytes, left, MSG_DONTWAIT);
        if (moved > 0) {
            bytes += moved;
            left -= (size_t)moved;
            continue;
        }
        if (moved == 0 || (errno != EAGAIN && errno != EINTR))
            return BROKEN;
        double wait = deadline - now();
        if (wait <= 0)
            return LATE;
        poll(&(struct pollfd){channel, direction, 0}, 1, (int)(1000 * pcs_min(wait, 60)) + 1);
    }
    return DONE;
}

static pcs_status explain_loss(pcs_worker *worker, outcome result, pcs_error *error) {
    int status = end_process(worker);
    if (result == LATE || (WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF))
        return pcs_fail(error, PCS_TIMED_OUT, "ran past its time limit of %g s",
                        worker->time_limit);
    if (result == DONE)
        return pcs_fail(error, PCS_SOLVER_FAILED, "gave a reply that is not of this version");
    if (WIFSIGNALED(status))
        return pcs_fail(error, PCS_SOLVER_FAILED, "%s (signal %d)",
                        WTERMSIG(status) == SIGABRT ? "aborted" : "crashed", WTERMSIG(status));
    return pcs_fail(error, PCS_SOLVER_FAILED, "exited with status %d", WEXITSTATUS(status));
}

/* An idle worker has nothing to say, unless it has died. */
static bool is_fit(const pcs_worker *worker) {
    return worker->process && worker->served < WORKER_LIFETIME &&
           poll(&(struct pollfd){worker->channel, POLLIN, 0}, 1, 0) <= 0;
}

/* `parts` ends with an empty one. */
static pcs_status exchange(pcs_worker *worker, pcs_worker_request request, const part *parts,
                           double *answer, uint64_t *iterations, pcs_error *error) {
    if (!is_fit(worker)) {
        pcs_worker_stop(worker);
        PCS_TRY(start(worker, error));
    }
    worker->served++;
    request.version = PCS_WORKER_VERSION;
    request.tolerance = worker->tolerance;
    request.time_limit = worker->time_limit;
    int channel = worker->channel;
    double deadline = now() + 1 + PATIENCE * worker->time_limit;
    outcome result = transfer(channel, POLLOUT, (part){&request, sizeof request}, deadline);
    for (; result == DONE && parts->bytes; parts++)
        result = transfer(channel, POLLOUT, *parts, deadline);
    pcs_worker_reply reply = {0};
    if (result == DONE)
        result = transfer(channel, POLLIN, (part){&reply, sizeof reply}, deadline);
    if (result == DONE && reply.version == PCS_WORKER_VERSION)
        result =
            transfer(channel, POLLIN, (part){answer, request.unknowns * sizeof *answer}, deadline);
    if (result != DONE || reply.version != PCS_WORKER_VERSION)
        return explain_loss(worker, result, error);
    *iterations += reply.iterations;
    return PCS_OK;
}

pcs_status pcs_worker_solve_lcp(pcs_worker *worker, int32_t solver, const pcs_lcp *lcp, double *z,
                                uint64_t *iterations, pcs_error *error) {
    size_t n = lcp->size;
    pcs_worker_request request = {.solver = solver, .unknowns = (uint32_t)n};
    part parts[] = {{lcp->matrix, n * n * sizeof *z}, {lcp->q, n * sizeof *z}, {0}};
    return exchange(worker, request, parts, z, iterations, error);
}

pcs_status pcs_worker_solve_friction(pcs_worker *worker, int32_t solver,
                                     const pcs_contact_problem *problem, double *impulse,
                                     uint64_t *iterations, pcs_error *error) {
    size_t n = problem->count, blocks = problem->row_start[n];
    pcs_worker_request request = {
        .solver = solver, .unknowns = (uint32_t)(3 * n), .blocks = (uint32_t)blocks};
    part parts[] = {{problem->row_start, (n + 1) * sizeof(uint32_t)},
                    {problem->column, blocks * sizeof(uint32_t)},
                    {problem->blocks, 9 * blocks * sizeof(double)},
                    {problem->free_velocity, 3 * n * sizeof(double)},
                    {problem->friction, n * sizeof(double)},
                    {impulse, 3 * n * sizeof(double)},
                    {0}};
    return exchange(worker, request, parts, impulse, iterations, error);
}

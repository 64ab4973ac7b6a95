#include "arguments.h"
#include "meter.h"
#include "proto/clock.h"
#include "proto/endpoint.h"

#include <libgen.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, SLICE_MS = 100, PARENT_GRACE_MS = 10000 };

static void print_line(void *context, pcs_log_level level, const char *line) {
    (void)context;
    time_t now = time(NULL);
    struct tm local;
    char stamp[32] = "";
    if (localtime_r(&now, &local))
        strftime(stamp, sizeof stamp, "%Y-%m-%d %H:%M:%S", &local);
    fprintf(stderr, "%s %-7s %s\n", stamp, level_names[level], line);
}

/* Every session holds a connection and several files. */
static void allow_many_files(void) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

static sigset_t stop_signals(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* not nohup */
        sigaddset(&signals, SIGHUP);
    return signals;
}

static bool input_closes(int milliseconds) {
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    char ignored[256];
    return poll(&input, 1, milliseconds) > 0 && read(STDIN_FILENO, ignored, sizeof ignored) <= 0;
}

/* Returns whether it is the parent's end that stops the server. */
static bool await_stop(pcs_server *server, int signals, bool private) {
    struct pollfd events[] = {{.fd = signals, .events = POLLIN},
                              {.fd = private ? STDIN_FILENO : -1, .events = POLLIN}};
    while (!pcs_server_stop_requested(server)) {
        if (poll(events, 2, SLICE_MS) <= 0)
            continue;
        if (events[1].revents && input_closes(0))
            return true;
        struct signalfd_siginfo caught;
        /* A batch system signals every process of a job, and the parent needs us to save. */
        if (events[0].revents && read(signals, &caught, sizeof caught) > 0)
            return private && input_closes(PARENT_GRACE_MS);
    }
    return false;
}

/* The parent makes a folder for the socket alone, and cannot remove it if it is killed. */
static void remove_private_folder(char *endpoint) {
    char *path = (char *)pcs_endpoint_address(endpoint, "ipc://");
    if (!path || !strstr(path, "/percuss-private-"))
        return;
    unlink(path);
    rmdir(dirname(path));
}

static int complain(const pcs_error *error) {
    fprintf(stderr, "percussd: %s\n", error->message);
    return error->status == PCS_BAD_INPUT ? EXIT_USAGE : EXIT_FAILURE;
}

static int serve(daemon_arguments *given) {
    allow_many_files();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then an error, like a full disk */
    sigset_t signals = stop_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    int caught = signalfd(-1, &signals, SFD_CLOEXEC);
    if (caught < 0) {
        perror("percussd: cannot watch for signals");
        return EXIT_FAILURE;
    }

    given->server.log = print_line;
    meter_connections(&given->server);
    pcs_server *server;
    pcs_error error;
    if (pcs_server_start(&given->server, &server, &error) != PCS_OK)
        return complain(&error);
    char endpoint[PCS_ENDPOINT_SIZE];
    snprintf(endpoint, sizeof endpoint, "%s", pcs_server_endpoint(server));
    if (given->private) {
        puts(endpoint);
        fflush(stdout);
    }

    bool orphaned = await_stop(server, caught, given->private);
    if (given->private)
        remove_private_folder(endpoint);
    if (orphaned && !given->server.results)
        _exit(EXIT_SUCCESS); /* nothing is left to save, so no step is waited for */
    sigdelset(&signals, SIGTERM);
    sigdelset(&signals, SIGHUP);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL); /* a second Ctrl-C ends it at once */
    if (pcs_server_stop(&server, &error) != PCS_OK)
        return complain(&error);
    if (given->server.log_level >= PCS_LOG_INFO)
        print_line(NULL, PCS_LOG_INFO, "stopped");
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    daemon_arguments given;
    pcs_error error;
    if (read_arguments(argc, argv, &given, &error) != PCS_OK) {
        fprintf(stderr, "percussd: %s\nTry `percussd --help`.\n", error.message);
        return EXIT_USAGE;
    }
    if (!given.help && !given.version)
        return serve(&given);
    fputs(given.help ? usage : "percussd " PCS_VERSION "\n", stdout);
    return EXIT_SUCCESS;
}

#include "mbdyn/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

extern char **environ;

static const char variable[] = "PERCUSS_ELEMENTS=";

static bool is_program(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 && S_ISREG(about.st_mode) && access(path, X_OK) == 0;
}

static bool search_path(const char *name, char found[PATH_MAX]) {
    for (const char *entry = getenv("PATH"); entry && *entry;) {
        int length = (int)strcspn(entry, ":");
        if (length > 0 && snprintf(found, PATH_MAX, "%.*s/%s", length, entry, name) < PATH_MAX &&
            is_program(found))
            return true;
        entry += length + (entry[length] == ':');
    }
    return false;
}

static pcs_status find_program(char found[PATH_MAX], pcs_error *error) {
    const char *name = getenv("MBDYN");
    if (!name || !*name)
        return search_path("mbdyn", found)
                   ? PCS_OK
                   : pcs_fail(error, PCS_BAD_INPUT,
                              "MBDyn was not found: put `mbdyn` on PATH, or name it in $MBDYN");
    snprintf(found, PATH_MAX, "%s", name);
    if (strchr(name, '/') ? is_program(name) : search_path(name, found))
        return PCS_OK;
    return pcs_fail(error, PCS_BAD_INPUT,
                    "MBDyn was not found: $MBDYN is \"%.500s\", which is not a program", name);
}

/* The path goes into a deck and into a socket address, so it must be plain and short. */
static const char *temporary_folder(void) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/_.-";
    const char *folder = getenv("TMPDIR");
    bool fits = folder && folder[0] == '/' && strlen(folder) < 56 && !folder[strspn(folder, plain)];
    return fits ? folder : "/tmp";
}

pcs_status pcs_mbdyn_process_prepare(pcs_mbdyn_process *process, const char *deck,
                                     pcs_error *error) {
    struct stat about;
    if (access(deck, R_OK) != 0 || stat(deck, &about) != 0)
        return pcs_fail(error, PCS_BAD_INPUT, "cannot read the deck %.500s: %s", deck,
                        strerror(errno));
    if (S_ISDIR(about.st_mode))
        return pcs_fail(error, PCS_BAD_INPUT, "the deck %.500s is a folder", deck);
    snprintf(process->deck, sizeof process->deck, "%s", deck);
    PCS_TRY(find_program(process->program, error));
    char folder[sizeof process->folder];
    snprintf(folder, sizeof folder, "%.56s/percuss-mbdyn-XXXXXX", temporary_folder());
    if (!mkdtemp(folder))
        return pcs_fail(error, PCS_IO_ERROR, "cannot make %s: %s", folder, strerror(errno));
    memcpy(process->folder, folder, sizeof folder);
    snprintf(process->socket, sizeof process->socket, "%s/socket", folder);
    snprintf(process->elements, sizeof process->elements, "%s/percuss.elm", folder);
    return PCS_OK;
}

/* Ours, with `setting` in place of any value that the variable had. */
static char **make_environment(char *setting) {
    size_t count = 0, kept = 0;
    while (environ[count])
        count++;
    char **list = calloc(count + 2, sizeof *list);
    for (size_t i = 0; list && i < count; i++)
        if (strncmp(environ[i], variable, sizeof variable - 1) != 0)
            list[kept++] = environ[i];
    if (list)
        list[kept] = setting;
    return list;
}

/* In its own group MBDyn does not get the terminal's Ctrl-C, and can be ended with its children. */
static _Noreturn void become_mbdyn(pcs_mbdyn_process *process, int console, char **environment,
                                   pid_t parent) {
    static const char failure[] = "the program could not be started\n";
    char *arguments[] = {process->program, "-f", process->deck, "-o", process->output, NULL};
    setpgid(0, 0);
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    int nothing = open("/dev/null", O_RDONLY);
    if (getppid() == parent && dup2(nothing, STDIN_FILENO) >= 0 &&
        dup2(console, STDOUT_FILENO) >= 0 && dup2(console, STDERR_FILENO) >= 0)
        execve(process->program, arguments, environment);
    _exit(write(console, failure, sizeof failure - 1) < 0 ? 126 : 127);
}

pcs_status pcs_mbdyn_process_start(pcs_mbdyn_process *process, const char *directory,
                                   pcs_error *error) {
    char absolute[PATH_MAX], setting[sizeof variable + sizeof process->elements];
    if (!realpath(directory, absolute))
        return pcs_fail(error, PCS_IO_ERROR, "cannot find %.500s: %s", directory, strerror(errno));
    snprintf(process->output, sizeof process->output, "%s/mbdyn", absolute);
    snprintf(process->console, sizeof process->console, "%s.out", process->output);
    unlink(process->console); /* an earlier run's list of steps */
    snprintf(process->console, sizeof process->console, "%s.txt", process->output);
    snprintf(setting, sizeof setting, "%s%s", variable, process->elements);
    int console = open(process->console, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (console < 0)
        return pcs_fail(error, PCS_IO_ERROR, "cannot write %.500s: %s", process->console,
                        strerror(errno));
    char **environment = make_environment(setting);
    pid_t parent = getpid(), id = environment ? fork() : -1;
    if (id == 0)
        become_mbdyn(process, console, environment, parent);
    int cause = errno;
    free(environment);
    close(console);
    if (id < 0)
        return pcs_fail(error, PCS_IO_ERROR, "cannot start MBDyn: %s", strerror(cause));
    setpgid(id, id);
    process->id = id;
    return PCS_OK;
}

int pcs_mbdyn_process_connect(const pcs_mbdyn_process *process) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", process->socket);
    int peer = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (peer < 0 || connect(peer, (struct sockaddr *)&address, sizeof address) == 0)
        return peer;
    close(peer);
    return -1;
}

/* Until it is reaped, its id cannot pass to another process, so the group is safe to signal. */
static void reap(pcs_mbdyn_process *process) {
    kill(-process->id, SIGKILL);
    while (waitpid(process->id, &process->status, 0) < 0 && errno == EINTR) {
    }
    process->id = 0;
}

bool pcs_mbdyn_process_wait(pcs_mbdyn_process *process, double seconds) {
    enum { PAUSE_NS = 2000000 };
    for (long pauses = (long)(seconds * 1e9 / PAUSE_NS); process->id > 0; pauses--) {
        siginfo_t ended = {0};
        if (waitid(P_PID, (id_t)process->id, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 ||
            ended.si_pid != 0)
            reap(process);
        else if (pauses <= 0)
            return false;
        else
            nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
    }
    return true;
}

void pcs_mbdyn_process_end(pcs_mbdyn_process *process) {
    /* On SIGTERM MBDyn finishes its step and its files. */
    if (process->id > 0 && kill(-process->id, SIGTERM) == 0)
        pcs_mbdyn_process_wait(process, 1);
    if (process->id > 0)
        reap(process);
    if (process->folder[0]) {
        unlink(process->socket);
        unlink(process->elements);
        rmdir(process->folder);
    }
    process->folder[0] = 0;
}

/* Finds the worker program, in a build tree or an installed one, wherever that was moved. */
#include "base/worker_path.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const places[] = {".", "../libexec/percuss", "../../libexec/percuss", "../bin"};

/* A program that some other user left nearby is not ours to run. */
static bool is_trusted_program(const char *path, uid_t owner) {
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0 &&
           (file.st_uid == 0 || file.st_uid == owner || file.st_uid == geteuid());
}

static bool look_beside(const char *anchor, char path[PATH_MAX]) {
    char folder[PATH_MAX];
    struct stat file;
    if (!realpath(anchor, folder) || stat(folder, &file) != 0)
        return false;
    *strrchr(folder, '/') = '\0';
    for (size_t i = 0; i < sizeof places / sizeof *places; i++)
        if (snprintf(path, PATH_MAX, "%s/%s/" PCS_WORKER_NAME, folder, places[i]) < PATH_MAX &&
            is_trusted_program(path, file.st_uid))
            return true;
    return false;
}

bool pcs_worker_locate(char path[PATH_MAX]) {
    const char *chosen = getenv("PERCUSS_SICONOS_WORKER");
    if (chosen)
        return snprintf(path, PATH_MAX, "%s", chosen) < PATH_MAX && access(path, X_OK) == 0;
    Dl_info library;
    if (dladdr(places, &library) && library.dli_fname && strstr(library.dli_fname, ".so") &&
        look_beside(library.dli_fname, path))
        return true;
    return look_beside("/proc/self/exe", path);
}

bool pcs_worker_is_installed(void) {
    char path[PATH_MAX];
    return pcs_worker_locate(path);
}

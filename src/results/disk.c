#include "results/disk.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

pcs_status pcs_disk_fail(const char *verb, const char *path, pcs_error *error) {
    return pcs_fail(error, PCS_IO_ERROR, "cannot %s %.800s: %s", verb, path, strerror(errno));
}

pcs_status pcs_disk_join(char path[PATH_MAX], const char *folder, const char *name,
                         pcs_error *error) {
    if (snprintf(path, PATH_MAX, "%s/%s", folder, name) >= PATH_MAX)
        return pcs_fail(error, PCS_BAD_INPUT, "the path %.200s... is too long", folder);
    return PCS_OK;
}

bool pcs_disk_has(const char *folder, const char *name) {
    char path[PATH_MAX];
    struct stat about;
    return pcs_disk_join(path, folder, name, NULL) == PCS_OK && lstat(path, &about) == 0;
}

pcs_status pcs_disk_make_folder(const char *path, pcs_error *error) {
    char partial[PATH_MAX];
    if (!*path)
        return pcs_fail(error, PCS_BAD_INPUT, "a folder's name cannot be empty");
    PCS_TRY(pcs_disk_join(partial, path, "", error));
    for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        struct stat about;
        if (mkdir(partial, 0777) != 0) {
            int reason = errno;
            if (stat(partial, &about) != 0 || !S_ISDIR(about.st_mode)) {
                errno = reason;
                return pcs_disk_fail("make the folder", partial, error);
            }
        }
        *slash = '/';
    }
    return PCS_OK;
}

static pcs_status read_open_file(int file, const char *path, pcs_text *text, pcs_error *error) {
    struct stat about;
    if (fstat(file, &about) != 0 || !S_ISREG(about.st_mode))
        return pcs_fail(error, PCS_BAD_INPUT, "%.800s is not a file", path);
    char chunk[1 << 14];
    for (ssize_t got; (got = read(file, chunk, sizeof chunk)) != 0 && !text->failed;)
        if (got > 0)
            pcs_text_bytes(text, chunk, (size_t)got);
        else if (errno != EINTR)
            return pcs_disk_fail("read", path, error);
    return text->failed ? pcs_out_of_memory(error) : PCS_OK;
}

pcs_status pcs_disk_read(const char *path, pcs_text *text, pcs_error *error) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return pcs_fail(error, PCS_BAD_INPUT, "cannot open %.800s: %s", path, strerror(errno));
    pcs_status status = read_open_file(file, path, text, error);
    close(file);
    return status;
}

bool pcs_disk_write_all(int file, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(file, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

/* Makes a rename last. Some file systems cannot do it, and the file itself is safe either way. */
static void sync_folder_of(char *path) {
    int folder = open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

pcs_status pcs_disk_replace(const char *path, const pcs_text *text, bool durable,
                            pcs_error *error) {
    if (text->failed)
        return pcs_out_of_memory(error);
    struct stat about;
    if (lstat(path, &about) == 0 && !S_ISREG(about.st_mode))
        return pcs_fail(error, PCS_IO_ERROR, "cannot replace %.800s: it is no plain file", path);
    char draft[PATH_MAX + 16];
    snprintf(draft, sizeof draft, "%s.percuss.part", path);
    int file = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (file < 0)
        return pcs_disk_fail("write", path, error);
    pcs_status status = PCS_OK;
    if (!pcs_disk_write_all(file, text->bytes, text->size) || (durable && fsync(file) != 0))
        status = pcs_disk_fail("write", path, error);
    bool closed = close(file) == 0;
    if (status == PCS_OK && (!closed || rename(draft, path) != 0))
        status = pcs_disk_fail("write", path, error);
    if (status != PCS_OK)
        unlink(draft);
    else if (durable)
        sync_folder_of(draft);
    return status;
}

pcs_status pcs_disk_replace_in(const char *folder, const char *name, const pcs_text *text,
                               pcs_error *error) {
    char path[PATH_MAX];
    PCS_TRY(pcs_disk_join(path, folder, name, error));
    return pcs_disk_replace(path, text, false, error);
}

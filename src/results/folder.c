#include "results/folder.h"

#include "base/memory.h"
#include "results/disk.h"
#include "results/recorder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

const char *const pcs_table_files[PCS_TABLE_COUNT] = {"nodes.csv",  "bodies.csv",   "joints.csv",
                                                      "planes.csv", "energy.csv",   "channels.csv",
                                                      "steps.csv",  "contacts.csv", "run.pvd"};

pcs_status pcs_folder_open(pcs_folder *folder, const char *path, pcs_error *error) {
    PCS_TRY(pcs_disk_make_folder(path, error));
    folder->path = strdup(path);
    if (!folder->path)
        return pcs_out_of_memory(error);
    folder->lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->lock < 0)
        return pcs_disk_fail("open", path, error);
    /* A file system that has no locks is still fit for results. */
    if (flock(folder->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return pcs_fail(error, PCS_BAD_INPUT, "another run is writing to %s", path);
    return PCS_OK;
}

static bool is_result(const char *name, uint64_t unused) {
    (void)unused;
    for (size_t i = 0; i < PCS_TABLE_COUNT; i++)
        if (!strcmp(name, pcs_table_files[i]))
            return true;
    return !strcmp(name, PCS_SUMMARY_FILE) || !strcmp(name, PCS_MODEL_COPY_FILE) ||
           !strcmp(name, PCS_REPORT_FILE) || !strcmp(name, PCS_FAILED_PROBLEM_FILE) ||
           !fnmatch("*checkpoint*.pcs", name, 0);
}

static bool is_ending(const char *name, uint64_t unused) {
    (void)unused;
    return !strcmp(name, PCS_REPORT_FILE) || !strcmp(name, PCS_FAILED_PROBLEM_FILE);
}

static bool is_picture_from(const char *name, uint64_t step) {
    return !fnmatch("step-[0-9]*.vtp", name, 0) && strtoull(name + 5, NULL, 10) >= step;
}

/* Removes, or else refuses, each file that `chosen` picks. */
static pcs_status remove_files(const char *path, bool (*chosen)(const char *, uint64_t),
                               uint64_t step, bool allowed, pcs_error *error) {
    DIR *listing = opendir(path);
    if (!listing)
        return errno == ENOENT ? PCS_OK : pcs_disk_fail("list", path, error);
    pcs_status status = PCS_OK;
    for (struct dirent *entry; status == PCS_OK && (entry = readdir(listing));) {
        if (!chosen(entry->d_name, step))
            continue;
        if (!allowed)
            status = pcs_fail(error, PCS_BAD_INPUT,
                              "%.600s already holds results (%s); choose another folder, or ask "
                              "to overwrite or to resume",
                              path, entry->d_name);
        else if (unlinkat(dirfd(listing), entry->d_name, 0) != 0)
            status = pcs_disk_fail("remove the earlier results in", path, error);
    }
    closedir(listing);
    return status;
}

static pcs_status remove_pictures(const pcs_folder *folder, uint64_t step, bool allowed,
                                  pcs_error *error) {
    char path[PATH_MAX];
    PCS_TRY(pcs_disk_join(path, folder->path, PCS_VTK_FOLDER, error));
    return remove_files(path, is_picture_from, step, allowed, error);
}

pcs_status pcs_folder_clear(pcs_folder *folder, bool overwrite, pcs_error *error) {
    /* First, so that a summary never vouches for tables that are gone. */
    if (overwrite)
        unlinkat(folder->lock, PCS_SUMMARY_FILE, 0);
    PCS_TRY(remove_files(folder->path, is_result, 0, overwrite, error));
    return remove_pictures(folder, 0, overwrite, error);
}

pcs_status pcs_folder_rewind(pcs_folder *folder, uint64_t step, pcs_error *error) {
    PCS_TRY(remove_files(folder->path, is_ending, 0, true, error));
    return remove_pictures(folder, step + 1, true, error);
}

static pcs_status fail_table(const pcs_folder *folder, size_t table, const char *verb,
                             pcs_error *error) {
    return pcs_fail(error, PCS_IO_ERROR, "cannot %s %.800s/%s: %s", verb, folder->path,
                    pcs_table_files[table], strerror(errno));
}

pcs_status pcs_folder_open_table(pcs_folder *folder, pcs_table table, pcs_error *error) {
    pcs_table_file *t = folder->tables + table;
    int flags = O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW | (t->size ? 0 : O_CREAT | O_EXCL);
    t->file = openat(folder->lock, pcs_table_files[table], flags, 0666);
    t->is_open = t->file >= 0;
    struct stat about;
    if (!t->is_open || fstat(t->file, &about) != 0)
        return fail_table(folder, table, "open", error);
    if ((uint64_t)about.st_size < t->size)
        return pcs_fail(error, PCS_BAD_INPUT, "%.800s/%s is shorter than at the checkpoint",
                        folder->path, pcs_table_files[table]);
    return PCS_OK;
}

pcs_status pcs_folder_cut(pcs_folder *folder, pcs_error *error) {
    for (size_t i = 0; i < PCS_TABLE_COUNT; i++) {
        const pcs_table_file *t = folder->tables + i;
        if (t->is_open && ftruncate(t->file, (off_t)t->size) != 0)
            return fail_table(folder, i, "shorten", error);
    }
    return PCS_OK;
}

pcs_status pcs_folder_flush(pcs_folder *folder, size_t least, pcs_error *error) {
    for (size_t i = 0; i < PCS_TABLE_COUNT; i++) {
        pcs_table_file *t = folder->tables + i;
        if (t->rows.failed)
            return pcs_out_of_memory(error);
        if (!t->is_open)
            t->rows.size = 0; /* the model omits it */
        if (!t->is_open || t->rows.size < least)
            continue;
        if (!pcs_disk_write_all(t->file, t->rows.bytes, t->rows.size)) {
            pcs_status status = fail_table(folder, i, "write", error);
            pcs_folder_cut(folder, NULL); /* half a number would read as another number */
            return status;
        }
        t->size += t->rows.size;
        t->rows.size = 0;
    }
    return PCS_OK;
}

pcs_status pcs_folder_sync(pcs_folder *folder, pcs_error *error) {
    PCS_TRY(pcs_folder_flush(folder, 0, error));
    for (size_t i = 0; i < PCS_TABLE_COUNT; i++)
        if (folder->tables[i].is_open && fdatasync(folder->tables[i].file) != 0)
            return fail_table(folder, i, "write", error);
    return PCS_OK;
}

/* A network file system may report a full disk no sooner than this. */
pcs_status pcs_folder_close_tables(pcs_folder *folder, pcs_error *error) {
    pcs_status status = PCS_OK;
    for (size_t i = 0; i < PCS_TABLE_COUNT; i++) {
        pcs_table_file *t = folder->tables + i;
        if (t->is_open && close(t->file) != 0 && status == PCS_OK)
            status = fail_table(folder, i, "write", error);
        t->is_open = false;
        pcs_text_free(&t->rows);
    }
    return status;
}

void pcs_folder_close(pcs_folder *folder) {
    pcs_folder_close_tables(folder, NULL);
    if (folder->path && folder->lock >= 0)
        close(folder->lock);
    free(folder->path);
    folder->path = NULL;
}

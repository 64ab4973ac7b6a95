/* Whole files and folders. Every failure names the path and the system's reason. */
#ifndef PCS_RESULTS_DISK_H
#define PCS_RESULTS_DISK_H

#include "results/text.h"

#include <limits.h>

/* From errno: "cannot VERB PATH: reason". Returns PCS_IO_ERROR. */
pcs_status pcs_disk_fail(const char *verb, const char *path, pcs_error *error);

pcs_status pcs_disk_join(char path[PATH_MAX], const char *folder, const char *name,
                         pcs_error *error);
bool pcs_disk_has(const char *folder, const char *name);
/* Its parents too. */
pcs_status pcs_disk_make_folder(const char *path, pcs_error *error);

/* Appends a regular file to `text`. If there is none, the status is PCS_BAD_INPUT. */
pcs_status pcs_disk_read(const char *path, pcs_text *text, pcs_error *error);

/* False, with errno set, unless every byte was written. */
bool pcs_disk_write_all(int file, const void *bytes, size_t size);

/* A reader sees the old file or the new one, never a part. `durable` waits for the disk. */
pcs_status pcs_disk_replace(const char *path, const pcs_text *text, bool durable, pcs_error *error);
pcs_status pcs_disk_replace_in(const char *folder, const char *name, const pcs_text *text,
                               pcs_error *error);

#endif

#include "results/ownership.h"

#include "base/memory.h"
#include "results/disk.h"

#include <fnmatch.h>
#include <sys/stat.h>

enum { HEAD_SIZE = 4096 };

pcs_status pcs_check_replaceable(const char *path, const char *head, pcs_error *error) {
    struct stat about;
    if (lstat(path, &about) != 0 || (S_ISREG(about.st_mode) && about.st_size == 0))
        return PCS_OK;
    if (head && S_ISREG(about.st_mode)) {
        FILE *file = fopen(path, "re");
        if (!file)
            return pcs_disk_fail("read", path, error);
        char bytes[HEAD_SIZE + 1] = "";
        size_t size = fread(bytes, 1, HEAD_SIZE, file);
        fclose(file);
        for (size_t i = 0; i < size; i++)
            bytes[i] &= 0x7f; /* so that the locale does not matter */
        if (fnmatch(head, bytes, 0) == 0)
            return PCS_OK;
    }
    return pcs_fail(error, PCS_BAD_INPUT,
                    "%.800s is in the way, and is not known as a file that Percuss wrote; move it, "
                    "or write somewhere else",
                    path);
}

pcs_status pcs_check_replaceable_in(const char *folder, const char *name, const char *head,
                                    pcs_error *error) {
    char path[PATH_MAX];
    PCS_TRY(pcs_disk_join(path, folder, name, error));
    return pcs_check_replaceable(path, head, error);
}

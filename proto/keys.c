#include "proto/keys.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zmq.h>

#define SPACE " \t\r\n"

typedef struct key_file {
    const char *path, *label;
    size_t line;
    pcs_key *keys;
    size_t count;
} key_file;

static pcs_status read_line(key_file *file, char *line, pcs_error *error) {
    char *rest;
    const char *label = strtok_r(line, SPACE, &rest);
    if (!label || label[0] == '#')
        return PCS_OK;
    if (strcmp(label, file->label) != 0)
        return pcs_fail(error, PCS_BAD_INPUT,
                        "%s:%zu: expected a line that starts with %s, as in a %s file from "
                        "`percuss keygen`",
                        file->path, file->line, file->label,
                        strcmp(file->label, PCS_SECRET_KEY) ? ".pub" : ".key");
    pcs_key key;
    const char *text = strtok_r(NULL, SPACE, &rest);
    if (!text || strlen(text) != PCS_KEY_TEXT || !zmq_z85_decode(key.bytes, text))
        return pcs_fail(error, PCS_BAD_INPUT, "%s:%zu: the key is not %d characters of Z85",
                        file->path, file->line, PCS_KEY_TEXT);
    pcs_key *keys = realloc(file->keys, (file->count + 1) * sizeof key);
    if (!keys)
        return pcs_fail(error, PCS_NO_MEMORY, "out of memory");
    file->keys = keys;
    keys[file->count++] = key;
    return PCS_OK;
}

static pcs_status read_lines(key_file *file, FILE *stream, pcs_error *error) {
    char line[1024];
    for (file->line = 1; fgets(line, sizeof line, stream); file->line++)
        PCS_TRY(read_line(file, line, error));
    if (file->count == 0)
        return pcs_fail(error, PCS_BAD_INPUT, "%s holds no key", file->path);
    struct stat found;
    if (!strcmp(file->label, PCS_SECRET_KEY) && fstat(fileno(stream), &found) == 0 &&
        found.st_mode & S_IROTH)
        return pcs_fail(error, PCS_BAD_INPUT,
                        "every user can read the secret key %s; use chmod 600 on it", file->path);
    return PCS_OK;
}

pcs_status pcs_read_keys(const char *path, const char *label, pcs_key **keys, size_t *count,
                         pcs_error *error) {
    FILE *stream = fopen(path, "re");
    if (!stream)
        return pcs_fail(error, PCS_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    key_file file = {.path = path, .label = label};
    pcs_status status = read_lines(&file, stream, error);
    fclose(stream);
    if (status != PCS_OK) {
        free(file.keys);
        return status;
    }
    *keys = file.keys;
    *count = file.count;
    return PCS_OK;
}

pcs_status pcs_read_key(const char *path, const char *label, pcs_key *key, pcs_error *error) {
    pcs_key *keys;
    size_t count;
    PCS_TRY(pcs_read_keys(path, label, &keys, &count, error));
    *key = keys[0];
    free(keys);
    if (count != 1)
        return pcs_fail(error, PCS_BAD_INPUT, "%s holds %zu keys, expected one", path, count);
    return PCS_OK;
}

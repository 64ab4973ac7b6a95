#include "base/archive.h"

#include "base/memory.h"

#include <string.h>

enum { WORD = 8, LONGEST_NAME = 64 };

static void put_word(unsigned char bytes[WORD], uint64_t value) {
    for (size_t i = 0; i < WORD; i++)
        bytes[i] = (unsigned char)(value >> (8 * i));
}

pcs_archive pcs_archive_reader(const void *bytes, size_t size) {
    return (pcs_archive){.reading = true, .source = bytes, .capacity = size, .end = size};
}

void pcs_archive_bytes(pcs_archive *archive, void *bytes, size_t size) {
    if (archive->failed || size == 0)
        return;
    archive->failed = archive->reading
                          ? size > archive->end - archive->size
                          : !PCS_RESERVE(archive->written, archive->capacity, archive->size + size);
    if (archive->failed)
        return;
    if (archive->reading)
        memcpy(bytes, archive->source + archive->size, size);
    else
        memcpy(archive->written + archive->size, bytes, size);
    archive->size += size;
    if (!archive->reading && archive->section)
        put_word(archive->written + archive->start - WORD, archive->size - archive->start);
}

void pcs_archive_u64(pcs_archive *archive, uint64_t *value) {
    unsigned char bytes[WORD];
    put_word(bytes, *value);
    pcs_archive_bytes(archive, bytes, sizeof bytes);
    if (!archive->reading)
        return;
    *value = 0;
    for (size_t i = 0; i < WORD; i++)
        *value |= (uint64_t)bytes[i] << (8 * i);
}

void pcs_archive_doubles(pcs_archive *archive, double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, values + i, sizeof bits);
        pcs_archive_u64(archive, &bits);
        if (archive->reading)
            memcpy(values + i, &bits, sizeof bits);
    }
}

uint64_t pcs_archive_bounded(pcs_archive *archive, uint64_t value, uint64_t most) {
    pcs_archive_u64(archive, &value);
    if (archive->reading && value > most)
        archive->failed = true;
    return archive->reading && archive->failed ? 0 : value;
}

size_t pcs_archive_count(pcs_archive *archive, size_t count, size_t bytes_each) {
    return pcs_archive_bounded(archive, count, (archive->end - archive->size) / bytes_each);
}

void pcs_archive_expect(pcs_archive *archive, uint64_t value) {
    if (pcs_archive_bounded(archive, value, value) != value)
        archive->failed = true;
}

void pcs_archive_block(pcs_archive *archive, const void **bytes, size_t *size) {
    if (!archive->reading) {
        pcs_archive_u64(archive, &(uint64_t){*size});
        pcs_archive_bytes(archive, (void *)*bytes, *size);
        return;
    }
    uint64_t length = 0;
    pcs_archive_u64(archive, &length);
    archive->failed |= length > archive->end - archive->size;
    *size = archive->failed ? 0 : length;
    *bytes = *size > 0 ? archive->source + archive->size : NULL;
    archive->size += *size;
}

typedef struct section {
    const void *name;
    size_t name_size, start, end;
} section;

static pcs_archive walk_of(const pcs_archive *archive) {
    pcs_archive walk = pcs_archive_reader(archive->source, archive->capacity);
    pcs_archive_expect(&walk, PCS_ARCHIVE_FORMAT);
    return walk;
}

/* False at the end, or if the walk has failed. */
static bool next_section(pcs_archive *walk, size_t index, section *found) {
    if (walk->failed || walk->size == walk->end)
        return false;
    const void *fields = NULL;
    size_t size = 0;
    pcs_archive_block(walk, &found->name, &found->name_size);
    pcs_archive_block(walk, &fields, &size);
    found->start = walk->size - size;
    found->end = walk->size;
    walk->failed |= index >= PCS_MOST_SECTIONS || !found->name || found->name_size > LONGEST_NAME;
    return !walk->failed;
}

/* A reader must have taken all that the section holds. */
static void end_section(pcs_archive *archive) {
    archive->failed |= archive->section && archive->size != archive->end;
    archive->end = archive->size;
}

static bool find_section(pcs_archive *archive, const char *name) {
    end_section(archive);
    if (archive->failed)
        return false;
    archive->section = name;
    pcs_archive walk = walk_of(archive);
    section found = {0};
    for (size_t i = 0; next_section(&walk, i, &found); i++) {
        if (found.name_size != strlen(name) || memcmp(found.name, name, found.name_size) != 0)
            continue;
        archive->visited[i] = true;
        archive->size = archive->start = found.start;
        archive->end = found.end;
        return true;
    }
    archive->failed = walk.failed;
    return false;
}

static void write_section(pcs_archive *archive, const char *name) {
    archive->section = NULL;
    if (archive->size == 0)
        pcs_archive_expect(archive, PCS_ARCHIVE_FORMAT);
    pcs_archive_block(archive, &(const void *){name}, &(size_t){strlen(name)});
    pcs_archive_u64(archive, &(uint64_t){0}); /* its length, which each field brings up to date */
    archive->section = name;
    archive->start = archive->size;
}

bool pcs_archive_optional(pcs_archive *archive, const char *name, bool in_use) {
    if (archive->reading)
        return find_section(archive, name);
    if (in_use)
        write_section(archive, name);
    return in_use;
}

void pcs_archive_section(pcs_archive *archive, const char *name) {
    if (!pcs_archive_optional(archive, name, true))
        archive->failed = true;
}

bool pcs_archive_optional_doubles(pcs_archive *archive, const char *name, double *values,
                                  size_t count) {
    if (!values)
        return false;
    bool present = pcs_archive_optional(archive, name, true);
    if (present)
        pcs_archive_doubles(archive, values, count);
    else
        memset(values, 0, count * sizeof *values);
    return present;
}

static pcs_status refuse_unknown(const section *unknown, const char *what, pcs_error *error) {
    char name[LONGEST_NAME + 1] = {0};
    memcpy(name, unknown->name, unknown->name_size);
    if (strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789._") != unknown->name_size)
        return pcs_fail(error, PCS_BAD_INPUT, "%s is damaged: a section's name is not text", what);
    return pcs_fail(error, PCS_BAD_INPUT,
                    "%s has the section \"%s\", which is unknown here: it comes from a later "
                    "release, or from another model",
                    what, name);
}

pcs_status pcs_archive_finish(pcs_archive *archive, const char *what, pcs_error *error) {
    end_section(archive);
    pcs_archive walk = walk_of(archive);
    section found = {0};
    for (size_t i = 0; !archive->failed && next_section(&walk, i, &found); i++)
        if (!archive->visited[i])
            return refuse_unknown(&found, what, error);
    if (archive->failed || walk.failed)
        return pcs_fail(error, PCS_BAD_INPUT,
                        "%s does not fit at the section \"%s\": it is damaged, or comes from "
                        "another model, coupling or a later release",
                        what, archive->section ? archive->section : "");
    return PCS_OK;
}

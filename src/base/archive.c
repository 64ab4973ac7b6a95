#include "base/archive.h"

#include "base/memory.h"

#include <string.h>

pcs_archive pcs_archive_reader(const void *bytes, size_t size) {
    return (pcs_archive){.reading = true, .source = bytes, .capacity = size};
}

void pcs_archive_bytes(pcs_archive *archive, void *bytes, size_t size) {
    if (archive->failed || size == 0)
        return;
    archive->failed = archive->reading
                          ? size > archive->capacity - archive->size
                          : !PCS_RESERVE(archive->written, archive->capacity, archive->size + size);
    if (archive->failed)
        return;
    if (archive->reading)
        memcpy(bytes, archive->source + archive->size, size);
    else
        memcpy(archive->written + archive->size, bytes, size);
    archive->size += size;
}

void pcs_archive_u64(pcs_archive *archive, uint64_t *value) {
    unsigned char bytes[8];
    for (size_t i = 0; i < 8; i++)
        bytes[i] = (unsigned char)(*value >> (8 * i));
    pcs_archive_bytes(archive, bytes, sizeof bytes);
    if (!archive->reading)
        return;
    *value = 0;
    for (size_t i = 0; i < 8; i++)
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
    return pcs_archive_bounded(archive, count, (archive->capacity - archive->size) / bytes_each);
}

void pcs_archive_expect(pcs_archive *archive, uint64_t value) {
    if (pcs_archive_bounded(archive, value, value) != value)
        archive->failed = true;
}

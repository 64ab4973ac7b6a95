/* Saves and restores state through one function that visits each field, so that the two cannot
 * disagree. Every field is eight bytes, little-endian. */
#ifndef PCS_BASE_ARCHIVE_H
#define PCS_BASE_ARCHIVE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* {0} writes, into `written`, which the caller frees. After a failure every call does nothing. */
typedef struct pcs_archive {
    bool reading;
    bool failed; /* out of memory when writing; short or inconsistent data when reading */
    const unsigned char *source;
    unsigned char *written;
    size_t capacity; /* of `written`, or the length of `source` */
    size_t size;     /* bytes written or read so far */
} pcs_archive;

pcs_archive pcs_archive_reader(const void *bytes, size_t size);

void pcs_archive_u64(pcs_archive *archive, uint64_t *value);
void pcs_archive_doubles(pcs_archive *archive, double *values, size_t count);
void pcs_archive_bytes(pcs_archive *archive, void *bytes, size_t size);

/* Returns `value` when writing, and the stored one when reading. One above `most` is a failure,
 * and gives zero. */
uint64_t pcs_archive_bounded(pcs_archive *archive, uint64_t value, uint64_t most);

/* The same for the length of a list, which is also bounded by the bytes that are left. */
size_t pcs_archive_count(pcs_archive *archive, size_t count, size_t bytes_each);

/* A value that must be the same when read, such as a version or a dimension. */
void pcs_archive_expect(pcs_archive *archive, uint64_t value);

#endif

/* Saves and restores state through one function that visits each field, so that the two cannot
 * disagree. Every number is eight bytes, little-endian.
 *
 * A saved state is the number PCS_ARCHIVE_FORMAT and then sections, each a name and its fields,
 * both preceded by their length. A reader finds sections by name, in any order. What a released
 * section holds never changes: a new field gets a new, optional section. A reader refuses a section
 * that it does not know, by name, since going on without it would change the answer in silence. */
#ifndef PCS_BASE_ARCHIVE_H
#define PCS_BASE_ARCHIVE_H

#include <percuss/status.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PCS_ARCHIVE_FORMAT = 2, PCS_MOST_SECTIONS = 256 };

/* {0} writes, into `written`, which the caller frees. After a failure every call does nothing. */
typedef struct pcs_archive {
    bool reading;
    bool failed; /* out of memory when writing; short or inconsistent data when reading */
    const unsigned char *source;
    unsigned char *written;
    size_t capacity;     /* of `written`, or the length of `source` */
    size_t size;         /* the place of the next byte */
    const char *section; /* the name of the current one, or NULL */
    size_t start, end;   /* of its fields; only a reader has the end */
    bool visited[PCS_MOST_SECTIONS];
} pcs_archive;

/* For bytes that a user may have stored, see migration/migration.h. */
pcs_archive pcs_archive_reader(const void *bytes, size_t size);

/* Ends the current section and begins another, which a reader must find. A name is of lower-case
 * letters, digits, dots and underscores, and occurs once in an archive. */
void pcs_archive_section(pcs_archive *archive, const char *name);

/* The same for one that may be absent; true if it was begun. A writer begins it if `in_use`. */
bool pcs_archive_optional(pcs_archive *archive, const char *name, bool in_use);

/* An optional section of numbers, in use unless `values` is NULL. If it is absent they are zero. */
bool pcs_archive_optional_doubles(pcs_archive *archive, const char *name, double *values,
                                  size_t count);

/* Ends the reading: an error unless every section was known and did fit. `what` is for messages. */
pcs_status pcs_archive_finish(pcs_archive *archive, const char *what, pcs_error *error);

void pcs_archive_u64(pcs_archive *archive, uint64_t *value);
void pcs_archive_doubles(pcs_archive *archive, double *values, size_t count);
void pcs_archive_bytes(pcs_archive *archive, void *bytes, size_t size);

/* Bytes with their length. A reader points into its source, or gives NULL if there are none. */
void pcs_archive_block(pcs_archive *archive, const void **bytes, size_t *size);

/* Returns `value` when writing, and the stored one when reading. One above `most` is a failure,
 * and gives zero. */
uint64_t pcs_archive_bounded(pcs_archive *archive, uint64_t value, uint64_t most);

/* The same for the length of a list, which is also bounded by the rest of the section. */
size_t pcs_archive_count(pcs_archive *archive, size_t count, size_t bytes_each);

/* A value that must be the same when read, such as a dimension. */
void pcs_archive_expect(pcs_archive *archive, uint64_t value);

#endif

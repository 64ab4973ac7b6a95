/* Reading the bare fields of release 1.0.0 while writing today's sections. */
#ifndef PCS_MIGRATION_POSITIONAL_H
#define PCS_MIGRATION_POSITIONAL_H

#include "migration/migration.h"

enum {
    POSITIONAL_FORMAT = 1,
    WORD = 8,
    SOLVER_NAME_BYTES = 63,
    /* In words. */
    FRAME = 18,
    TRACE = 7,
    ENERGIES = 8,
    TOTALS = 9
};

typedef struct migration {
    pcs_archive from, to;
    const pcs_model *model;
} migration;

static inline void section(migration *m, const char *name) {
    if (!m->from.failed)
        pcs_archive_section(&m->to, name);
}

static inline void put(migration *m, uint64_t value) {
    if (!m->from.failed)
        pcs_archive_u64(&m->to, &value);
}

static inline uint64_t take(migration *m, uint64_t most) {
    return pcs_archive_bounded(&m->from, 0, most);
}

static inline uint64_t copy_number(migration *m, uint64_t most) {
    uint64_t value = take(m, most);
    put(m, value);
    return value;
}

/* No list is longer than the bytes that hold it. */
static inline size_t copy_count(migration *m) {
    return copy_number(m, m->from.capacity);
}

static inline void copy_bytes(migration *m, size_t size) {
    m->from.failed |= size > m->from.capacity - m->from.size;
    if (m->from.failed)
        return;
    pcs_archive_bytes(&m->to, (void *)(m->from.source + m->from.size), size);
    m->from.size += size;
}

static inline void copy(migration *m, size_t words) {
    copy_bytes(m, WORD * words);
}

static inline void copy_section(migration *m, const char *name, size_t words) {
    section(m, name);
    copy(m, words);
}

static inline void copy_block_section(migration *m, const char *name) {
    section(m, name);
    copy_bytes(m, copy_count(m));
}

static inline void skip_version(migration *m) {
    pcs_archive_expect(&m->from, POSITIONAL_FORMAT);
}

void pcs_migrate_motion_coupling(migration *m);

#endif

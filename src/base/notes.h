/* A short list of warnings. */
#ifndef PCS_BASE_NOTES_H
#define PCS_BASE_NOTES_H

#include "base/memory.h"

enum { PCS_MOST_NOTES = 16 };

/* Start from {.pool = ...}. When it is full, the last entry says so. */
typedef struct pcs_notes {
    pcs_pool *pool;
    size_t count;
    const char *items[PCS_MOST_NOTES];
} pcs_notes;

PCS_PRINTF(2, 3) void pcs_note(pcs_notes *notes, const char *format, ...);

#endif

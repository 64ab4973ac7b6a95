/* Checkpoint files: a version, a kind, a payload and a checksum, replaced atomically. */
#ifndef PCS_RESULTS_CHECKPOINT_H
#define PCS_RESULTS_CHECKPOINT_H

#include <percuss/status.h>
#include <stddef.h>
#include <stdint.h>

#define PCS_CHECKPOINT_FILE "checkpoint.pcs"
#define PCS_HOST_CHECKPOINT_FILE "host-checkpoint.pcs"

typedef enum pcs_checkpoint_kind {
    PCS_CHECKPOINT_SESSION = 1, /* written by percussd */
    PCS_CHECKPOINT_RUN = 2      /* written by percuss run */
} pcs_checkpoint_kind;

pcs_status pcs_checkpoint_write(const char *path, pcs_checkpoint_kind kind, const void *payload,
                                size_t size, pcs_error *error);

/* The caller frees `*payload`. */
pcs_status pcs_checkpoint_read(const char *path, pcs_checkpoint_kind kind, void **payload,
                               size_t *size, pcs_error *error);

/* Finds the payload within a file's bytes. `name` is for messages. */
pcs_status pcs_checkpoint_unwrap(const void *bytes, size_t size, const char *name,
                                 pcs_checkpoint_kind kind, const void **payload,
                                 size_t *payload_size, pcs_error *error);

/* CRC-64/XZ. */
uint64_t pcs_checksum(const void *bytes, size_t size);

#endif

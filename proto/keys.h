/* Files of CURVE keys. A line holds a label, a key in Z85 and any comment; blank lines and lines
 * that start with # are skipped. */
#ifndef PCS_PROTO_KEYS_H
#define PCS_PROTO_KEYS_H

#include <percuss/status.h>
#include <stddef.h>
#include <stdint.h>

#define PCS_PUBLIC_KEY "percuss-public-1"
#define PCS_SECRET_KEY "percuss-secret-1"

enum { PCS_KEY_BYTES = 32, PCS_KEY_TEXT = 40 };

typedef struct pcs_key {
    uint8_t bytes[PCS_KEY_BYTES];
} pcs_key;

/* At least one key, and all with `label`. The caller frees `*keys`. */
pcs_status pcs_read_keys(const char *path, const char *label, pcs_key **keys, size_t *count,
                         pcs_error *error);
/* Exactly one. */
pcs_status pcs_read_key(const char *path, const char *label, pcs_key *key, pcs_error *error);

#endif

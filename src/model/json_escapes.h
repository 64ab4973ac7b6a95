/* JSON escapes a character beyond U+FFFF as a pair of surrogates, which libyaml refuses. */
#ifndef PCS_MODEL_JSON_ESCAPES_H
#define PCS_MODEL_JSON_ESCAPES_H

#include "base/memory.h"

/* Gives a JSON text with each such pair as one YAML escape, on the same lines, and updates
 * `length`. Any other text is returned as it is. NULL if memory ran out. */
const char *pcs_join_surrogates(const char *text, size_t *length, pcs_pool *pool);

#endif

#include "intake.h"

#include "proto/endpoint.h"
#include "service.h"

#include <stdatomic.h>
#include <stdint.h>

/* Descriptors belong to the process, and so does this. Those beyond the table share entries. */
enum { DESCRIPTORS = 1 << 16 };
static atomic_size_t counts[DESCRIPTORS];

size_t pcs_intake_add(int descriptor, size_t bytes) {
    return bytes + atomic_fetch_add_explicit(&counts[(unsigned)descriptor % DESCRIPTORS], bytes,
                                             memory_order_relaxed);
}

void pcs_intake_clear(int descriptor) {
    atomic_store_explicit(&counts[(unsigned)descriptor % DESCRIPTORS], 0, memory_order_relaxed);
}

size_t pcs_intake_cutoff(size_t message_bytes) {
    size_t limit = message_bytes ? message_bytes : PCS_DEFAULT_MESSAGE_BYTES;
    return limit > SIZE_MAX / 8 ? SIZE_MAX : 2 * limit + PCS_ALWAYS_ANSWERED;
}

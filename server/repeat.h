/* Makes a request that is sent again take effect once, by keeping the last reply. */
#ifndef PCS_SERVER_REPEAT_H
#define PCS_SERVER_REPEAT_H

#include "proto/parcel.h"

/* Start from {0}. */
typedef struct pcs_last_exchange {
    pcs_parcel *reply;
    uint64_t sequence;
    /* Without sequence numbers a repeat is known by its bytes. */
    msgpack_sbuffer request;
    uint64_t sender;
    bool ambiguous; /* a host that got the reply could send the same bytes as its next trial */
    bool replayed;
} pcs_last_exchange;

/* Whether `last->reply` answers this request. Refuses one that is older still. */
pcs_status pcs_is_repeat(pcs_last_exchange *last, const pcs_call *call, pcs_bytes request,
                         uint64_t sender, bool *repeat, pcs_error *error);

/* Encodes the answer into `last->reply`. */
pcs_status pcs_keep_exchange(pcs_last_exchange *last, const pcs_call *call, pcs_bytes request,
                             uint64_t sender, const pcs_answer *answer, pcs_error *error);

/* After this the same bytes are a new request. */
void pcs_forget_request(pcs_last_exchange *last);
/* Frees the buffers. */
void pcs_forget_exchange(pcs_last_exchange *last);

#endif

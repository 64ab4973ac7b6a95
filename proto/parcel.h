/* An encoded message that ZeroMQ can send without a copy, while its owner keeps it for a resend. */
#ifndef PCS_PROTO_PARCEL_H
#define PCS_PROTO_PARCEL_H

#include "proto/message.h"

#include <stdatomic.h>
#include <zmq.h>

typedef struct pcs_parcel {
    msgpack_sbuffer buffer;
    atomic_uint holders;
} pcs_parcel;

/* Makes `*parcel` safe to write to: it is replaced if it is NULL or ZeroMQ still holds it. */
pcs_status pcs_parcel_reuse(pcs_parcel **parcel, pcs_error *error);
/* Leaves `*parcel` NULL. */
void pcs_parcel_drop(pcs_parcel **parcel);

/* Initialises `message`. It is empty if `parcel` is NULL or memory ran out. */
void pcs_parcel_lend(pcs_parcel *parcel, zmq_msg_t *message);

#endif

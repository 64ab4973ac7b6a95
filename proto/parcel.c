#include "proto/parcel.h"

enum { CHEAPER_TO_COPY = 8192 };

pcs_status pcs_parcel_reuse(pcs_parcel **parcel, pcs_error *error) {
    if (*parcel && atomic_load(&(*parcel)->holders) == 1)
        return PCS_OK;
    pcs_parcel_drop(parcel);
    *parcel = calloc(1, sizeof **parcel);
    if (!*parcel)
        return pcs_fail(error, PCS_NO_MEMORY, "out of memory");
    atomic_init(&(*parcel)->holders, 1);
    return PCS_OK;
}

static void release(void *data, void *context) {
    (void)data;
    pcs_parcel *parcel = context;
    if (atomic_fetch_sub(&parcel->holders, 1) == 1) {
        msgpack_sbuffer_destroy(&parcel->buffer);
        free(parcel);
    }
}

void pcs_parcel_drop(pcs_parcel **parcel) {
    if (*parcel)
        release(NULL, *parcel);
    *parcel = NULL;
}

void pcs_parcel_lend(pcs_parcel *parcel, zmq_msg_t *message) {
    size_t size = parcel ? parcel->buffer.size : 0;
    if (size > CHEAPER_TO_COPY &&
        zmq_msg_init_data(message, parcel->buffer.data, size, release, parcel) == 0)
        atomic_fetch_add(&parcel->holders, 1);
    else if (size > 0 && zmq_msg_init_size(message, size) == 0)
        memcpy(zmq_msg_data(message), parcel->buffer.data, size);
    else
        zmq_msg_init(message);
}

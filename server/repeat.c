#include "repeat.h"

#include "base/memory.h"

#include <inttypes.h>

/* In motion coupling a host at rest sends the same motion twice in earnest. Replaying once only
 * costs such a host an exchange; replaying for ever would hang it. A REQ socket that has lost a
 * reply must be replaced, so a repeat on a new connection is always a resend. */
static bool repeats_bytes(pcs_last_exchange *last, pcs_bytes request, uint64_t sender) {
    if (last->request.size != request.size ||
        memcmp(last->request.data, request.data, request.size) != 0)
        return false;
    if (sender != last->sender) {
        last->sender = sender;
        return true;
    }
    bool earnest = last->ambiguous && last->replayed;
    last->replayed = true;
    return !earnest;
}

pcs_status pcs_is_repeat(pcs_last_exchange *last, const pcs_call *call, pcs_bytes request,
                         uint64_t sender, bool *repeat, pcs_error *error) {
    if (call->sequence == 0) {
        *repeat = repeats_bytes(last, request, sender);
        return PCS_OK;
    }
    *repeat = call->sequence == last->sequence && last->reply;
    if (!*repeat && call->sequence <= last->sequence)
        return pcs_fail(error, PCS_BAD_INPUT,
                        "sequence is %" PRIu64 ", but the session has already had %" PRIu64,
                        call->sequence, last->sequence);
    return PCS_OK;
}

pcs_status pcs_keep_exchange(pcs_last_exchange *last, const pcs_call *call, pcs_bytes request,
                             uint64_t sender, const pcs_answer *answer, pcs_error *error) {
    pcs_forget_request(last);
    if (call->sequence)
        last->sequence = call->sequence;
    last->sender = sender;
    last->ambiguous = answer->op == PCS_OP_MOTION_STEP && !answer->reply.converged;
    last->replayed = false;
    pcs_status status = pcs_parcel_reuse(&last->reply, error);
    if (status == PCS_OK)
        status = pcs_encode_answer(answer, call->packed, &last->reply->buffer, error);
    if (status == PCS_OK && call->sequence == 0 &&
        msgpack_sbuffer_write(&last->request, request.data, request.size) != 0)
        status = pcs_out_of_memory(error);
    if (status != PCS_OK)
        pcs_forget_exchange(last);
    return status;
}

void pcs_forget_request(pcs_last_exchange *last) {
    msgpack_sbuffer_clear(&last->request);
}

void pcs_forget_exchange(pcs_last_exchange *last) {
    free(msgpack_sbuffer_release(&last->request));
    pcs_parcel_drop(&last->reply);
}

/* Any bytes as a request and as a reply. A request that is read must encode and read again. */
#include "proto/message.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void reread(const pcs_call *call) {
    static const pcs_message_limits none = {SIZE_MAX, SIZE_MAX};
    msgpack_sbuffer first = {0}, second = {0};
    pcs_decoder decoder = {0};
    pcs_call again;
    if (pcs_encode_call(call, &first, NULL) != PCS_OK ||
        pcs_decode_call(&decoder, pcs_buffer_bytes(&first), none, &again, NULL) != PCS_OK ||
        pcs_encode_call(&again, &second, NULL) != PCS_OK || first.size != second.size ||
        memcmp(first.data, second.data, first.size) != 0)
        abort();
    pcs_decoder_free(&decoder);
    msgpack_sbuffer_destroy(&first);
    msgpack_sbuffer_destroy(&second);
}

/* Encoding touches every element that the reply claims to have. */
static void touch(pcs_answer *answer, bool packed) {
    msgpack_sbuffer buffer = {0};
    for (unsigned op = 1; op <= PCS_OP_REFUSAL; op *= 2) {
        answer->op = (pcs_op)op;
        pcs_encode_answer(answer, packed, &buffer, NULL);
    }
    msgpack_sbuffer_destroy(&buffer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    pcs_bytes message = {data, size};
    pcs_decoder decoder = {0};
    pcs_error error;
    pcs_call call;
    if (pcs_decode_call(&decoder, message, (pcs_message_limits){1 << 14, 8}, &call, &error) ==
        PCS_OK)
        reread(&call);
    pcs_answer answer;
    if (pcs_decode_answer(&decoder, message, &answer, &error) == PCS_OK)
        touch(&answer, size % 2);
    pcs_decoder_free(&decoder);
    return 0;
}

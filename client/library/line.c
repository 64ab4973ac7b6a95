#include "line.h"

pcs_status pcs_line_open(pcs_line *line, const pcs_session_options *options, pcs_error *error) {
    *line = (pcs_line){0};
    const char *results =
        options->endpoint ? pcs_endpoint_address(options->endpoint, "embedded://") : NULL;
    if (!results)
        return pcs_remote_open(line, options, error);
    PCS_TRY(pcs_find_embedding(&line->embedding, error));
    if (strcmp(line->embedding->release, PCS_VERSION) != 0)
        return pcs_fail(error, PCS_IO_ERROR,
                        "the server's library is of release %s, and the client's of " PCS_VERSION,
                        line->embedding->release);
    return line->embedding->start(*results ? results : NULL, &line->embedded, error);
}

void pcs_line_close(pcs_line *line) {
    if (line->embedded)
        line->embedding->stop(line->embedded);
    pcs_remote_close(line);
    pcs_decoder_free(&line->decoder);
    pcs_parcel_drop(&line->request);
    *line = (pcs_line){0};
}

static pcs_status exchange(pcs_line *line, const pcs_call *call, pcs_answer *answer,
                           pcs_error *error) {
    if (!line->embedded)
        return pcs_remote_exchange(line, call, answer, error);
    pcs_bytes reply =
        line->embedding->exchange(line->embedded, pcs_buffer_bytes(&line->request->buffer));
    if (reply.size == 0)
        return pcs_fail(error, PCS_NO_MEMORY, "out of memory");
    return pcs_decode_answer(&line->decoder, reply, answer, error);
}

pcs_status pcs_line_call(pcs_line *line, pcs_call *call, pcs_answer *answer, pcs_error *error) {
    if (line->embedded && call->op == PCS_OP_STEP)
        return line->embedding->step(line->embedded, call, answer, error);
    answer->error = (pcs_refusal){0};
    if (line->broken.status == PCS_OK) {
        call->sequence = ++line->sequence;
        PCS_TRY(pcs_parcel_reuse(&line->request, error));
        PCS_TRY(pcs_encode_call(call, &line->request->buffer, error));
        line->broken.status = exchange(line, call, answer, &line->broken);
    }
    pcs_status status = line->broken.status;
    if (status != PCS_OK)
        return pcs_fail(error, status, "%s", line->broken.message);
    if (answer->ok)
        return PCS_OK;
    status = pcs_code_status(answer->error.code);
    return pcs_fail(error, status, "%s",
                    answer->error.message ? answer->error.message : "the reply makes no sense");
}

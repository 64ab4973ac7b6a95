#include "proto/schema.h"

/* msgpack-c's parser has a stack of this depth. */
enum { DEEPEST = 32 };

/* What follows a format byte: a big-endian length of `length_bytes`, `fixed` more bytes, and then
 * for each unit of the length one byte, or `values` values. */
typedef struct format {
    uint8_t length_bytes, fixed, values;
} format;

enum { FIRST_FORMAT = 0xc0, UNUSED_FORMAT = 0xc1, FIRST_NEGATIVE = 0xe0 };

// clang-format off
static const format formats[FIRST_NEGATIVE - FIRST_FORMAT] = {
    {0, 0, 0}, {0, 0, 0}, {0, 0, 0}, {0, 0, 0},             /* nil, unused, false, true */
    {1, 0, 0}, {2, 0, 0}, {4, 0, 0},                        /* bin */
    {1, 1, 0}, {2, 1, 0}, {4, 1, 0},                        /* ext */
    {0, 4, 0}, {0, 8, 0},                                   /* float */
    {0, 1, 0}, {0, 2, 0}, {0, 4, 0}, {0, 8, 0},             /* uint */
    {0, 1, 0}, {0, 2, 0}, {0, 4, 0}, {0, 8, 0},             /* int */
    {0, 2, 0}, {0, 3, 0}, {0, 5, 0}, {0, 9, 0}, {0, 17, 0}, /* fixext */
    {1, 0, 0}, {2, 0, 0}, {4, 0, 0},                        /* str */
    {2, 0, 1}, {4, 0, 1},                                   /* array */
    {2, 0, 2}, {4, 0, 2},                                   /* map */
};
// clang-format on

/* One value's own bytes, and how many values it holds. */
typedef struct token {
    uint64_t bytes, children;
} token;

static token read_token(const unsigned char *at, size_t left) {
    unsigned byte = at[0];
    if (byte < 0x80 || byte >= FIRST_NEGATIVE)
        return (token){1, 0};
    if (byte < 0xa0) /* fixmap, fixarray */
        return (token){1, (byte & 0x0f) * (byte < 0x90 ? 2 : 1)};
    if (byte < FIRST_FORMAT) /* fixstr */
        return (token){1 + (byte & 0x1f), 0};

    format form = formats[byte - FIRST_FORMAT];
    uint64_t header = 1U + form.length_bytes + form.fixed;
    uint64_t length = 0;
    for (size_t i = 1; i <= form.length_bytes && i < left; i++)
        length = length << 8 | at[i];
    return form.values ? (token){header, length * form.values} : (token){header + length, 0};
}

pcs_status pcs_scan(pcs_bytes message, pcs_message_limits limits, size_t *values,
                    pcs_error *error) {
    if (message.size > limits.bytes)
        return pcs_fail(error, PCS_LIMIT, "the message has %zu bytes, and the limit is %zu",
                        message.size, limits.bytes);
    const unsigned char *bytes = message.data;
    size_t deepest = limits.nesting < DEEPEST ? limits.nesting : DEEPEST;
    uint64_t outer[DEEPEST];
    uint64_t pending = 1; /* values still to come in the innermost container */
    size_t depth = 0, at = 0;
    *values = 1;
    while (pending > 0) {
        size_t left = message.size - at;
        token next = left ? read_token(bytes + at, left) : (token){1, 0};
        if (next.bytes + next.children > left || bytes[at] == UNUSED_FORMAT)
            return pcs_fail(error, PCS_BAD_INPUT,
                            "the message is not MessagePack, or is cut short, at byte %zu of %zu",
                            at, message.size);
        at += next.bytes;
        pending--;
        if (next.children > 0) {
            if (depth == deepest)
                return pcs_fail(error, PCS_LIMIT, "the message is nested more than %zu deep",
                                deepest);
            *values += next.children;
            if (*values > limits.bytes / 8)
                return pcs_fail(error, PCS_LIMIT, "the message holds more than %zu values",
                                limits.bytes / 8);
            outer[depth++] = pending;
            pending = next.children;
        }
        while (pending == 0 && depth > 0)
            pending = outer[--depth];
    }
    if (at != message.size)
        return pcs_fail(error, PCS_BAD_INPUT,
                        "the message is not one MessagePack map: %zu bytes follow its first value",
                        message.size - at);
    return PCS_OK;
}

#include "proto/text.h"

#include <errno.h>
#include <sys/random.h>

/* The length of the character of several bytes that starts here, or zero if it is malformed. */
static size_t sequence_length(const unsigned char *at, size_t left) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t length = at[0] >= 0xf0 ? 4 : at[0] >= 0xe0 ? 3 : 2;
    if (at[0] < 0xc0 || at[0] > 0xf4 || length > left)
        return 0;
    uint32_t code = at[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code < 0xe000;
    return code < least[length] || code > 0x10ffff || surrogate ? 0 : length;
}

size_t pcs_valid_text(const char *text, size_t length) {
    const unsigned char *bytes = (const unsigned char *)text;
    size_t at = 0;
    while (at < length && bytes[at] != 0) {
        size_t step = bytes[at] < 0x80 ? 1 : sequence_length(bytes + at, length - at);
        if (step == 0)
            break;
        at += step;
    }
    return at;
}

void pcs_mend_text(char *text, bool one_line) {
    size_t length = strlen(text);
    for (size_t at = 0; (at += pcs_valid_text(text + at, length - at)) < length;)
        text[at] = '?';
    for (size_t at = 0; one_line && at < length; at++)
        if ((unsigned char)text[at] < ' ' || text[at] == 0x7f)
            text[at] = '?';
}

pcs_status pcs_random_id(char id[PCS_ID_LENGTH + 1], pcs_error *error) {
    unsigned char bytes[PCS_ID_LENGTH / 2];
    if (getentropy(bytes, sizeof bytes) != 0)
        return pcs_fail(error, PCS_IO_ERROR, "cannot get random bytes: %s", strerror(errno));
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(id + 2 * i, 3, "%02x", bytes[i]);
    return PCS_OK;
}

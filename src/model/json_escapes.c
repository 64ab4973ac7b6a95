#include "model/json_escapes.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ESCAPE_LENGTH = 6, PAIR_LENGTH = 2 * ESCAPE_LENGTH };

/* An object whose first key is quoted. Every backslash in it begins an escape. */
static bool is_json(const char *text, size_t length) {
    const char *expected = "{\"";
    size_t at = length >= 3 && !memcmp(text, "\xef\xbb\xbf", 3) ? 3 : 0;
    for (; at < length && *expected; at++)
        if (!isspace((unsigned char)text[at]) && text[at] != *expected++)
            return false;
    return !*expected;
}

/* The value of \uXXXX, or zero. */
static unsigned long unit_at(const char *text) {
    char digits[5] = {0};
    memcpy(digits, text + 2, 4);
    bool valid = !memcmp(text, "\\u", 2) && strspn(digits, "0123456789abcdefABCDEF") == 4;
    return valid ? strtoul(digits, NULL, 16) : 0;
}

/* The character that a pair stands for, or zero. */
static unsigned long pair_at(const char *text, size_t length) {
    if (length < PAIR_LENGTH)
        return 0;
    unsigned long high = unit_at(text) - 0xD800, low = unit_at(text + ESCAPE_LENGTH) - 0xDC00;
    return high < 0x400 && low < 0x400 ? 0x10000 + (high << 10) + low : 0;
}

const char *pcs_join_surrogates(const char *text, size_t *length, pcs_pool *pool) {
    if (!is_json(text, *length) || !memchr(text, '\\', *length))
        return text;
    char *joined = PCS_TAKE(pool, char, *length);
    size_t used = 0;
    for (size_t at = 0; joined && at < *length;) {
        unsigned long character = text[at] == '\\' ? pair_at(text + at, *length - at) : 0;
        size_t count = text[at] == '\\' && at + 1 < *length ? 2 : 1;
        if (character) {
            used += (size_t)snprintf(joined + used, PAIR_LENGTH, "\\U%08lX", character);
            at += PAIR_LENGTH;
        } else {
            memcpy(joined + used, text + at, count);
            used += count;
            at += count;
        }
    }
    *length = used;
    return joined;
}

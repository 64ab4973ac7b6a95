#include "results/problem_scan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_WORD = 400, LONGEST_SHOWN = 32 };

void pcs_scan_complain(const pcs_scan *scan, const char *format, ...) {
    char cause[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    pcs_error_set(scan->error, PCS_BAD_INPUT, "%.500s: line %zu: %s", scan->name, scan->line,
                  cause);
}

static bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* Goes to the next word and returns its length. At the end, the line stays that of the last. */
static size_t find_word(pcs_scan *scan) {
    size_t lines = 0, length = 0;
    while (scan->at < scan->end && is_space(*scan->at))
        lines += *scan->at++ == '\n';
    while (scan->at + length < scan->end && !is_space(scan->at[length]))
        length++;
    scan->line += length ? lines : 0;
    return length;
}

static pcs_status unexpected(pcs_scan *scan, const char *what) {
    size_t length = find_word(scan);
    if (length == 0)
        return pcs_scan_fail(scan, "expected %s, but the file ends", what);
    char shown[LONGEST_SHOWN + 1] = {0};
    for (size_t i = 0; i < length && i < LONGEST_SHOWN; i++)
        shown[i] = scan->at[i] >= ' ' && scan->at[i] <= '~' ? scan->at[i] : '?';
    return pcs_scan_fail(scan, "expected %s, but found \"%s\"", what, shown);
}

pcs_status pcs_scan_number(pcs_scan *scan, const char *what, double *value) {
    size_t length = find_word(scan);
    char word[LONGEST_WORD], *end = word;
    *value = 0;
    if (length == 0 || length >= sizeof word)
        return unexpected(scan, what);
    memcpy(word, scan->at, length);
    word[length] = '\0';
    *value = strtod(word, &end);
    if (end != word + length)
        return unexpected(scan, what);
    if (!isfinite(*value))
        return pcs_scan_fail(scan, "%s must be finite, but is %.32s", what, word);
    scan->at += length;
    return PCS_OK;
}

pcs_status pcs_scan_count(pcs_scan *scan, const char *what, size_t least, size_t most,
                          size_t *value) {
    size_t length = find_word(scan), digits = 0;
    unsigned long long count = 0;
    *value = least;
    while (digits < length && digits < 18 && scan->at[digits] >= '0' && scan->at[digits] <= '9')
        count = 10 * count + (unsigned)(scan->at[digits++] - '0');
    if (length == 0 || digits < length)
        return unexpected(scan, what);
    if (least == most && count != least)
        return pcs_scan_fail(scan, "%s must be %zu, but is %llu", what, least, count);
    if (count < least || count > most)
        return pcs_scan_fail(scan, "%s must be from %zu to %zu, but is %llu", what, least, most,
                             count);
    *value = (size_t)count;
    scan->at += length;
    return PCS_OK;
}

bool pcs_scan_accept(pcs_scan *scan, const char *word) {
    size_t length = strlen(word);
    find_word(scan);
    if (length > (size_t)(scan->end - scan->at) || memcmp(scan->at, word, length) != 0)
        return false;
    scan->at += length;
    return true;
}

pcs_status pcs_scan_expect(pcs_scan *scan, const char *word) {
    if (pcs_scan_accept(scan, word))
        return PCS_OK;
    char quoted[LONGEST_SHOWN];
    snprintf(quoted, sizeof quoted, "\"%s\"", word);
    return unexpected(scan, quoted);
}

void pcs_scan_skip_line(pcs_scan *scan) {
    while (scan->at < scan->end && *scan->at != '\n')
        scan->at++;
}

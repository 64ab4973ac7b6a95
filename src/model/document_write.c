/* A document as text again. libyaml's emitter cannot keep items on their lines, which the messages
 * of a server that is sent this text refer to. */
#include "model/document.h"

#include <stdlib.h>
#include <string.h>

typedef struct writer {
    const pcs_document *document;
    FILE *file;
    uint32_t line;
} writer;

/* Writes the character at `c`, escaped if YAML would not keep it, and returns its length. */
static size_t write_character(FILE *file, const unsigned char *c) {
    if (*c == '"' || *c == '\\') {
        fprintf(file, "\\%c", *c);
    } else if (*c < ' ' || *c == 0x7f) {
        fprintf(file, "\\x%02x", *c);
    } else if (*c == 0xc2 && c[1] && c[1] < 0xa0) {
        fprintf(file, "\\x%02x", c[1]);
        return 2;
    } else if ((*c & 0xf0) == 0xe0 && c[1] && c[2]) {
        unsigned code = (*c & 0xfU) << 12 | (c[1] & 0x3fU) << 6 | (c[2] & 0x3fU);
        if (code == 0x2028 || code == 0x2029 || code == 0xfeff || code >= 0xfffe)
            fprintf(file, "\\u%04x", code);
        else
            fwrite(c, 1, 3, file);
        return 3;
    } else {
        fputc(*c, file);
    }
    return 1;
}

static void write_scalar(const writer *w, uint32_t scalar) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+-";
    const char *text = pcs_document_text(w->document, scalar);
    if (!w->document->values[scalar].quoted && !text[strspn(text, plain)] &&
        text[strspn(text, "-.")]) {
        fputs(text, w->file);
        return;
    }
    fputc('"', w->file);
    while (*text)
        text += write_character(w->file, (const unsigned char *)text);
    fputc('"', w->file);
}

static void write_flow(const writer *w, uint32_t index) {
    const pcs_yaml *values = w->document->values, *value = values + index;
    if (value->kind == PCS_YAML_NULL) {
        fputs("null", w->file);
    } else if (value->kind == PCS_YAML_SCALAR) {
        write_scalar(w, index);
    } else {
        bool is_map = value->kind == PCS_YAML_MAP;
        fputc(is_map ? '{' : '[', w->file);
        for (uint32_t at = value->first, count = 0; at; at = values[at].next, count++) {
            if (count)
                fputs(is_map && count % 2 ? ": " : ", ", w->file);
            write_flow(w, at);
        }
        fputc(is_map ? '}' : ']', w->file);
    }
}

static void begin_line(writer *w, const pcs_yaml *value) {
    uint32_t line = !value->from_setting && value->line > w->line ? value->line : w->line + 1;
    for (; w->line < line; w->line++)
        if (w->line)
            fputc('\n', w->file);
}

static void write_section(writer *w, uint32_t key) {
    const pcs_yaml *values = w->document->values, *value = values + values[key].next;
    begin_line(w, values + key);
    write_scalar(w, key);
    fputc(':', w->file);
    if (value->kind != PCS_YAML_LIST || values[value->first].kind < PCS_YAML_LIST) {
        fputc(' ', w->file);
        write_flow(w, values[key].next);
        return;
    }
    for (uint32_t at = value->first; at; at = values[at].next) {
        begin_line(w, values + at);
        fputs("  - ", w->file);
        write_flow(w, at);
    }
}

char *pcs_document_write(const pcs_document *document) {
    char *text = NULL;
    size_t size = 0;
    writer w = {.document = document, .file = open_memstream(&text, &size)};
    if (!w.file)
        return NULL;
    for (uint32_t key = document->values[document->root].first; key;
         key = pcs_document_next_key(document, key))
        if (strcmp(pcs_document_text(document, key), "definitions") != 0)
            write_section(&w, key);
    fputc('\n', w.file);
    bool failed = ferror(w.file);
    if (fclose(w.file) != 0 || failed) {
        free(text);
        return NULL;
    }
    return text;
}

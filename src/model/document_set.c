/* --set KEY=VALUE: follows a dotted path through the document and replaces what it finds. */
#include "base/memory.h"
#include "model/document.h"
#include "model/names.h"

#include <stdlib.h>
#include <string.h>

typedef struct setter {
    pcs_document *document;
    pcs_yaml place;
    const char *path; /* what is left of it */
    pcs_error *error;
} setter;

static pcs_status refuse(const setter *s, const char *cause) {
    pcs_document_fail(s->document, &s->place, PCS_BAD_MODEL, cause, s->error);
    return PCS_BAD_MODEL;
}

/* Gives a collection children of its own, so that its aliases do not change with it. */
static pcs_status unshare(setter *s, uint32_t parent) {
    pcs_document *document = s->document;
    for (uint32_t at = document->values[parent].first, last = 0; at;
         at = document->values[at].next) {
        uint32_t copy = pcs_document_add(document, document->values[at]);
        if (!copy)
            return pcs_out_of_memory(s->error);
        *(last ? &document->values[last].next : &document->values[parent].first) = copy;
        last = copy;
    }
    return PCS_OK;
}

/* The length of `word` if the path begins with it as whole parts, else zero. */
static size_t match(const setter *s, const char *word) {
    size_t length = strlen(word);
    bool begins = !strncmp(s->path, word, length);
    return begins && (s->path[length] == '.' || !s->path[length]) ? length : 0;
}

static pcs_status enter_map(setter *s, uint32_t map, uint32_t *child) {
    pcs_document *document = s->document;
    size_t length = strcspn(s->path, ".");
    uint32_t last = 0;
    *child = 0;
    for (uint32_t key = document->values[map].first; key; key = document->values[last].next) {
        last = document->values[key].next;
        if (match(s, pcs_document_text(document, key)) == length)
            *child = last;
    }
    if (!*child) {
        pcs_yaml word = s->place;
        word.kind = PCS_YAML_SCALAR;
        uint32_t key = pcs_document_add_scalar(document, word, s->path, length);
        *child = pcs_document_add(document, s->place);
        if (!key || !*child)
            return pcs_out_of_memory(s->error);
        document->values[key].next = *child;
        *(last ? &document->values[last].next : &document->values[map].first) = key;
    }
    s->path += length;
    return PCS_OK;
}

static long count_at(const pcs_document *document, uint32_t map, const char *key) {
    uint32_t value = pcs_document_find(document, map, key);
    const char *text =
        document->values[value].kind == PCS_YAML_SCALAR ? pcs_document_text(document, value) : "";
    /* Anything but plain digits is left for the reader to judge. */
    return text[strspn(text, "0123456789")] || strlen(text) > 9 ? -1 : strtol(text, NULL, 10);
}

/* Makes `item` stand for the copies from `first` up to `end`. */
static pcs_status set_copies(setter *s, uint32_t item, long first, long end) {
    PCS_TRY(unshare(s, item));
    for (size_t i = 0; i < 2; i++) {
        setter key = *s;
        key.path = i ? "repeat" : "first";
        uint32_t child = 0;
        PCS_TRY(enter_map(&key, item, &child));
        char text[32];
        int length = snprintf(text, sizeof text, "%ld", i ? end - first : first);
        pcs_yaml scalar = s->place;
        scalar.kind = PCS_YAML_SCALAR;
        uint32_t value = pcs_document_add_scalar(s->document, scalar, text, (size_t)length);
        if (!value)
            return pcs_out_of_memory(s->error);
        pcs_yaml *values = s->document->values;
        values[value].next = values[child].next;
        values[child] = values[value];
    }
    return PCS_OK;
}

/* Parts a repeated item before copy i, and moves `*item` on to the second part. */
static pcs_status split_item(setter *s, uint32_t *item, long first, long i, long end) {
    if (i == first || i == end)
        return PCS_OK;
    uint32_t rest = pcs_document_add(s->document, s->document->values[*item]);
    if (!rest)
        return pcs_out_of_memory(s->error);
    s->document->values[rest].next = s->document->values[*item].next;
    s->document->values[*item].next = rest;
    PCS_TRY(set_copies(s, *item, first, i));
    *item = rest;
    return set_copies(s, rest, i, end);
}

/* If the path names one copy of a repeated item, makes that an item of its own. */
static pcs_status enter_copy(setter *s, uint32_t list, uint32_t *child) {
    const pcs_document *document = s->document;
    for (uint32_t at = document->values[list].first; at; at = document->values[at].next) {
        uint32_t key = pcs_document_find(document, at, "name");
        if (document->values[key].kind != PCS_YAML_SCALAR)
            continue;
        const char *pattern = pcs_document_text(document, key);
        long first = count_at(document, at, "first");
        long end = first + count_at(document, at, "repeat");
        long i = pcs_name_counter(pattern, s->path);
        char name[PCS_NAME_SIZE];
        if (first < 0 || i < first || i >= end || !pcs_name_expand(pattern, i, name) ||
            !match(s, name))
            continue;
        s->path += strlen(name);
        PCS_TRY(split_item(s, &at, first, i, end));
        *child = at;
        return split_item(s, &at, i, i + 1, end);
    }
    return PCS_OK;
}

/* By name, the longest first since a name may hold dots; else by index. */
static pcs_status enter_list(setter *s, uint32_t list, uint32_t *child) {
    const pcs_document *document = s->document;
    char part[128], cause[400];
    size_t length = strcspn(s->path, "."), matched = 0, count = 0;
    snprintf(part, sizeof part, "%.*s", (int)length, s->path);
    size_t index = strspn(part, "0123456789") == length ? strtoul(part, NULL, 10) : SIZE_MAX;
    pcs_nearest nearest = {.wanted = part};
    *child = 0;
    for (uint32_t at = document->values[list].first; at; at = document->values[at].next) {
        if (count++ == index && !matched)
            *child = at;
        uint32_t name = pcs_document_find(document, at, "name");
        if (document->values[name].kind != PCS_YAML_SCALAR)
            continue;
        const char *text = pcs_document_text(document, name);
        pcs_nearest_offer(&nearest, text);
        if (matched && match(s, text) == matched)
            return refuse(s, "several items have this name; set all copies before any one of them");
        if (match(s, text) > matched) {
            matched = match(s, text);
            *child = at;
        }
    }
    if (*child)
        s->path += matched ? matched : length;
    else
        PCS_TRY(enter_copy(s, list, child));
    if (*child)
        return PCS_OK;
    if (nearest.best && index == SIZE_MAX)
        snprintf(cause, sizeof cause, "no item is named \"%s\"; the nearest is \"%.128s\"", part,
                 nearest.best);
    else
        snprintf(cause, sizeof cause, "no item \"%s\" in a list of %zu, counted from 0", part,
                 count);
    return refuse(s, cause);
}

static void remove_child(pcs_document *document, uint32_t parent, uint32_t child) {
    pcs_yaml *values = document->values;
    bool keyed = values[parent].kind == PCS_YAML_MAP;
    uint32_t *link = &values[parent].first;
    while ((keyed ? values[*link].next : *link) != child)
        link = &values[*link].next;
    *link = values[child].next;
}

static pcs_status enter(setter *s, uint32_t parent, uint32_t *child) {
    pcs_yaml *value = s->document->values + parent;
    if (!*s->path || *s->path == '.')
        return refuse(s, "the key has an empty part");
    if (value->kind == PCS_YAML_SCALAR)
        return refuse(s, "the key goes on past a single value; set that value as a whole");
    if (value->kind == PCS_YAML_NULL) {
        value->kind = PCS_YAML_MAP;
        value->first = 0;
    }
    bool is_map = value->kind == PCS_YAML_MAP;
    PCS_TRY(unshare(s, parent));
    return is_map ? enter_map(s, parent, child) : enter_list(s, parent, child);
}

static pcs_status assign(setter *s, uint32_t value) {
    pcs_document *document = s->document;
    uint32_t parent = document->root, child = 0;
    size_t known = document->value_count;
    for (size_t depth = 1;; depth++, parent = child, s->path++) {
        if (depth > document->options->limits.nesting)
            return refuse(s, "the key has too many parts");
        PCS_TRY(enter(s, parent, &child));
        if (!*s->path)
            break;
    }
    pcs_yaml *old = document->values + child;
    if (document->values[value].kind != PCS_YAML_NULL) {
        document->values[value].next = old->next;
        *old = document->values[value];
    } else if (child >= known && old->from_setting && old->kind == PCS_YAML_NULL) {
        return refuse(s, "there is no such key to remove");
    } else {
        remove_child(document, parent, child);
    }
    return PCS_OK;
}

pcs_status pcs_document_set(pcs_document *document, int setting, pcs_error *error) {
    const char *text = document->options->settings[setting], *equals = strchr(text, '=');
    setter s = {.document = document,
                .place = {.line = (uint32_t)setting, .from_setting = true},
                .error = error};
    if (!equals)
        return refuse(&s, "expected KEY=VALUE, such as planes.floor.friction=0.5");
    if (!strncmp(text, "definitions", strlen("definitions")))
        return refuse(&s, "aliases are resolved before any setting; set the key where it is used");
    uint32_t value = 0;
    PCS_TRY(pcs_document_parse(document, equals + 1, strlen(equals + 1), setting, &value, error));
    char *path = strndup(text, (size_t)(equals - text));
    if (!path)
        return pcs_out_of_memory(error);
    s.path = path;
    pcs_status status = assign(&s, value);
    free(path);
    return status;
}

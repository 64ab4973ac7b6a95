/* A YAML document as a compact tree, with aliases and merge keys resolved. */
#ifndef PCS_MODEL_DOCUMENT_H
#define PCS_MODEL_DOCUMENT_H

#include <percuss/model.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum pcs_yaml_kind {
    PCS_YAML_NULL,
    PCS_YAML_SCALAR,
    PCS_YAML_LIST,
    PCS_YAML_MAP
} pcs_yaml_kind;

/* Values refer to one another by index, and zero means none. An alias shares its children with its
 * anchor. The children of a map are a key, its value, the next key and so on. */
typedef struct pcs_yaml {
    uint32_t first; /* child, or where a scalar's text begins */
    uint32_t next;  /* sibling */
    uint32_t line;  /* from 1, or the index of the setting that made it */
    uint8_t kind;
    bool quoted;
    bool from_setting;
    bool glued; /* only a comma, with no space, parts it from the scalar before */
} pcs_yaml;

typedef struct pcs_document {
    const pcs_model_options *options; /* with every default filled in */
    pcs_yaml *values;
    size_t value_count, value_capacity;
    char *text;
    size_t text_size, text_capacity;
    size_t repeated; /* how much the aliases stand for, in values */
    uint32_t root;
} pcs_document;

/* What aliases and `repeat` may multiply a short text to, in values for each allowed item. */
enum { PCS_VALUES_PER_ITEM = 32 };

/* Adds the tree of a text: the model's if `setting` is negative, else that setting's value. */
pcs_status pcs_document_parse(pcs_document *document, const char *text, size_t length, int setting,
                              uint32_t *root, pcs_error *error);
void pcs_document_free(pcs_document *document);

/* These return the new value's index, or zero if memory ran out. */
uint32_t pcs_document_add(pcs_document *document, pcs_yaml value);
uint32_t pcs_document_add_scalar(pcs_document *document, pcs_yaml value, const char *text,
                                 size_t length);

static inline const char *pcs_document_text(const pcs_document *document, uint32_t scalar) {
    return document->text + document->values[scalar].first;
}

/* The key after this one in its map. */
static inline uint32_t pcs_document_next_key(const pcs_document *document, uint32_t key) {
    return document->values[document->values[key].next].next;
}

/* The value of a key, or zero. */
uint32_t pcs_document_find(const pcs_document *document, uint32_t map, const char *key);

/* Fills `error` with the place of `at` followed by `cause`, and returns `status`. */
pcs_status pcs_document_fail(const pcs_document *document, const pcs_yaml *at, pcs_status status,
                             const char *cause, pcs_error *error);

/* Applies the KEY=VALUE at this index of the options' settings. */
pcs_status pcs_document_set(pcs_document *document, int setting, pcs_error *error);

/* YAML in which each section and list item keeps its line if it can. The caller frees it; NULL if
 * memory ran out. */
char *pcs_document_write(const pcs_document *document);

#endif

/* The model reader. The input is a model, and then settings, each after the byte 1. Whatever is
 * accepted must read back from its own text as the same model. */
#include "model/model.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SETTINGS = 4 };

static void check_reads_back(const pcs_model *model, pcs_model_options options) {
    pcs_model *again;
    options.setting_count = 0;
    pcs_status status = pcs_model_parse(model->text, strlen(model->text), &options, &again, NULL);
    if (status == PCS_LIMIT)
        return;
    if (status != PCS_OK || again->node_count != model->node_count || again->end != model->end ||
        strcmp(again->title, model->title) != 0)
        abort();
    for (size_t i = 0; i < model->node_count; i++)
        if (strcmp(again->nodes[i].name, model->nodes[i].name) != 0 ||
            again->nodes[i].mass != model->nodes[i].mass)
            abort();
    pcs_model_free(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = calloc(size + 1, 1);
    if (!text)
        return 0;
    memcpy(text, data, size);
    const char *settings[MOST_SETTINGS];
    pcs_model_options options = {.settings = settings, .limits = {.items = 300, .pairs = 3000}};
    size_t length = size;
    for (size_t i = 0; i < size && options.setting_count < MOST_SETTINGS; i++)
        if (text[i] == 1) {
            text[i] = '\0';
            length = options.setting_count ? length : i;
            settings[options.setting_count++] = text + i + 1;
        }
    pcs_model *model;
    pcs_error error = {0};
    if (pcs_model_parse(text, length, &options, &model, &error) == PCS_OK) {
        for (size_t i = 0; i < model->load_count; i++)
            pcs_function_at(model->loads[i].scale, model->end);
        pcs_model_step_length(model, pcs_model_step_count(model));
        check_reads_back(model, options);
    } else if (model || !error.message[0]) {
        abort();
    }
    pcs_model_free(&model);
    free(text);
    return 0;
}

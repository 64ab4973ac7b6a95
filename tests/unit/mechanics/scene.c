#include "scene.h"

static const char *const list_names[SCENE_LISTS] = {NULL,      "bodies", "nodes",  "joints", "rods",
                                                    "springs", "tracks", "planes", "loads"};

void scene_add(scene *self, scene_list list, const char *format, ...) {
    if (!self->lists[list])
        self->lists[list] = open_memstream(&self->text[list], &self->size[list]);
    FILE *file = self->lists[list];
    REQUIRE(file);
    va_list arguments;
    va_start(arguments, format);
    fputs(list == SETTINGS ? "" : "  - {", file);
    vfprintf(file, format, arguments);
    fputs(list == SETTINGS ? "\n" : "}\n", file);
    va_end(arguments);
}

pcs_model *scene_finish(scene *self) {
    scene whole = {0};
    scene_add(&whole, SETTINGS, "percuss: 1");
    for (size_t list = 0; list < SCENE_LISTS; list++) {
        if (!self->lists[list])
            continue;
        fclose(self->lists[list]);
        if (list != SETTINGS)
            scene_add(&whole, SETTINGS, "%s:", list_names[list]);
        fputs(self->text[list], whole.lists[SETTINGS]);
        free(self->text[list]);
    }
    *self = (scene){0};
    fclose(whole.lists[SETTINGS]);
    if (getenv("PERCUSS_SHOW_SCENES"))
        printf("\n# %s\n%s", case_text("model"), whole.text[SETTINGS]);
    pcs_model *model = NULL;
    pcs_error error = {0};
    pcs_status status = pcs_model_parse(whole.text[SETTINGS], whole.size[SETTINGS],
                                        &(pcs_model_options){.source = "scene"}, &model, &error);
    free(whole.text[SETTINGS]);
    REQUIRE_OK(status, error);
    return model;
}

vec3 random_vector(uint64_t *seed, double size) {
    double entries[3];
    for (size_t i = 0; i < 3; i++)
        entries[i] = test_random(seed, -size, size);
    return v3_load(entries);
}

size_t random_index(uint64_t *seed, size_t count) {
    return (size_t)test_random(seed, 0, (double)count);
}

static char case_name[256];

void in_case(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(case_name, sizeof case_name, format, arguments);
    va_end(arguments);
}

const char *case_text(const char *text) {
    static char line[2048];
    snprintf(line, sizeof line, "%s: %s", case_name, text);
    return line;
}

bool case_step(run *self) {
    pcs_error error = {0};
    if (self->now->step == pcs_model_step_count(self->model))
        return false;
    if (pcs_simulation_step(self->simulation, &error) != PCS_OK) {
        CU_assertImplementation(CU_FALSE, __LINE__, case_text(error.message), __FILE__, "",
                                CU_FALSE);
        return false;
    }
    self->now = pcs_simulation_snapshot(self->simulation);
    self->exchanges += pcs_simulation_exchanges(self->simulation);
    return true;
}

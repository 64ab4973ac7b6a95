/* What the animation needs of the model. */
#include "results/report/run_data.h"
#include "results/scene.h"

#include <string.h>

enum { MOST_POINTS = 6000, MOST_PLANES = 64, MOST_TEXT = 100000 };

static void write_numbers(pcs_text *json, const double *values, size_t count) {
    pcs_text_add(json, "[");
    pcs_text_numbers(json, values, count, ',');
    pcs_text_end_with(json, ']');
}

/* Ends a list whose items each end in a comma. */
static void end_list(pcs_text *json) {
    if (json->size > 0 && json->bytes[json->size - 1] == ',')
        json->size--;
    pcs_text_add(json, "]");
}

static void write_point(pcs_text *json, const pcs_model *model, const pcs_scene_point *point) {
    if (point->node != PCS_NONE) {
        pcs_text_add(json, "{\"node\":");
        pcs_text_json(json, model->nodes[point->node].name);
        pcs_text_add(json, ",\"radius\":");
        pcs_text_json_number(json, model->nodes[point->node].radius);
    } else {
        pcs_text_add(json, "{\"at\":");
        write_numbers(json, point->point, 3);
    }
    if (point->body != PCS_NONE) {
        pcs_text_add(json, ",\"body\":");
        pcs_text_json(json, model->bodies[point->body].name);
    }
    pcs_text_add(json, "},");
}

/* Of a model too large for this, the page draws the recorded nodes alone. */
static void write_points_and_lines(pcs_text *json, const pcs_model *model, size_t most) {
    pcs_pool pool = {0};
    pcs_scene scene = {0};
    if (model->node_count > most || !pcs_scene_build(model, &pool, &scene) ||
        scene.point_count > most)
        scene = (pcs_scene){0};
    pcs_text_add(json, ",\"points\":[");
    for (size_t i = 0; i < scene.point_count; i++)
        write_point(json, model, scene.points + i);
    end_list(json);
    pcs_text_add(json, ",\"lines\":[");
    for (const pcs_scene_line *line = scene.lines; line && line < scene.lines + scene.line_count;
         line++)
        pcs_text_format(json, "[%u,%u,%d],", line->ends[0], line->ends[1], (int)line->kind);
    end_list(json);
    pcs_pool_free(&pool);
}

static void write_planes(pcs_text *json, const pcs_model *model) {
    pcs_text_add(json, ",\"planes\":[");
    for (size_t i = 0; i < model->plane_count && i < MOST_PLANES; i++) {
        const pcs_plane *plane = model->planes + i;
        double pose[6];
        pcs_scene_plane_pose(model, plane, pose);
        pcs_text_add(json, "{\"name\":");
        pcs_text_json(json, plane->name);
        pcs_text_format(json, ",\"carried\":%s,\"pose\":",
                        plane->body != PCS_NONE || plane->frame != PCS_NONE ? "true" : "false");
        write_numbers(json, pose, 6);
        pcs_text_add(json, ",\"friction\":");
        pcs_text_json_number(json, plane->material.friction);
        pcs_text_add(json, "},");
    }
    end_list(json);
}

static void write_sketches(pcs_text *json, const pcs_model *model, size_t most) {
    pcs_text_add(json, ",\"sketches\":[");
    for (size_t i = 0; i < model->sketch_count && model->sketches[i].count <= most; i++) {
        most -= model->sketches[i].count;
        pcs_text_add(json, "[");
        for (size_t k = 0; k < model->sketches[i].count; k++) {
            pcs_text_json(json, model->sketches[i].names[k]);
            pcs_text_add(json, ",");
        }
        end_list(json);
        pcs_text_add(json, ",");
    }
    end_list(json);
}

void pcs_run_write_scene(const pcs_run_data *run) {
    const pcs_model *model = run->model;
    pcs_text *json = run->json;
    if (!model)
        return;
    if (strlen(model->text) <= MOST_TEXT / run->sharers) {
        pcs_text_add(json, ",\n\"model\":");
        pcs_text_json(json, model->text);
    }
    pcs_text_add(json, ",\n\"scene\":{\"gravity\":");
    write_numbers(json, model->gravity, 3);
    pcs_text_add(json, ",\"sphereFriction\":");
    pcs_text_json_number(json, model->sphere_material.friction);
    write_points_and_lines(json, model, MOST_POINTS / run->sharers);
    write_planes(json, model);
    write_sketches(json, model, MOST_POINTS / run->sharers);
    pcs_text_add(json, "}");
}

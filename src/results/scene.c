#include "results/scene.h"

#include "geometry/planes.h"

static void add_line(pcs_scene *scene, uint32_t from, uint32_t to, pcs_line_kind kind) {
    scene->lines[scene->line_count++] = (pcs_scene_line){{from, to}, kind};
}

static uint32_t add_point(pcs_scene *scene, int32_t node, int32_t body, vec3 point) {
    scene->points[scene->point_count] = (pcs_scene_point){node, body, {point.x, point.y, point.z}};
    return (uint32_t)scene->point_count++;
}

static uint32_t add_anchor(const pcs_model *model, pcs_scene *scene, const pcs_anchor *anchor) {
    if (anchor->node != PCS_NONE)
        return (uint32_t)anchor->node;
    vec3 point = v3_load(anchor->point);
    if (anchor->body == PCS_NONE)
        return add_point(scene, PCS_NONE, PCS_NONE, point);
    const pcs_frame *start = &model->bodies[anchor->body].start;
    vec3 local = m3_transposed_times(start->rotation, v3_sub(point, v3_load(start->position)));
    uint32_t index = add_point(scene, PCS_NONE, anchor->body, local);
    add_line(scene, (uint32_t)model->node_count + (uint32_t)anchor->body, index, PCS_LINE_BODY);
    return index;
}

static void add_links(const pcs_model *model, pcs_scene *scene, const pcs_link *links, size_t count,
                      pcs_line_kind kind) {
    for (size_t i = 0; i < count; i++) {
        uint32_t from = add_anchor(model, scene, links[i].ends);
        add_line(scene, from, add_anchor(model, scene, links[i].ends + 1), kind);
    }
}

static void add_track(pcs_scene *scene, const pcs_track *track) {
    for (size_t i = 0; i < track->point_count; i++) {
        uint32_t index = add_point(scene, PCS_NONE, PCS_NONE, v3_load(track->points[i]));
        if (i > 0)
            add_line(scene, index - 1, index, PCS_LINE_TRACK);
    }
}

bool pcs_scene_build(const pcs_model *model, pcs_pool *pool, pcs_scene *scene) {
    size_t most = model->node_count + model->body_count +
                  3 * (model->spring_count + model->rod_count + model->joint_count);
    for (size_t i = 0; i < model->track_count; i++)
        most += model->tracks[i].point_count;
    *scene = (pcs_scene){.points = PCS_TAKE(pool, pcs_scene_point, most),
                         .lines = PCS_TAKE(pool, pcs_scene_line, most)};
    if (!scene->points || !scene->lines)
        return false;
    for (size_t i = 0; i < model->node_count; i++) {
        uint32_t index = add_point(scene, (int32_t)i, PCS_NONE, (vec3){0});
        if (model->nodes[i].body != PCS_NONE)
            add_line(scene, (uint32_t)model->node_count + (uint32_t)model->nodes[i].body, index,
                     PCS_LINE_BODY);
    }
    for (size_t i = 0; i < model->body_count; i++)
        add_point(scene, PCS_NONE, (int32_t)i, (vec3){0});
    for (size_t i = 0; i < 2 * model->joint_count; i++)
        if (model->joints[i / 2].type != PCS_PLANAR) /* which has no point of its own */
            add_anchor(model, scene, model->joints[i / 2].ends + i % 2);
    add_links(model, scene, model->rods, model->rod_count, PCS_LINE_ROD);
    add_links(model, scene, model->springs, model->spring_count, PCS_LINE_SPRING);
    for (size_t i = 0; i < model->track_count; i++)
        add_track(scene, model->tracks + i);
    return true;
}

void pcs_scene_plane_pose(const pcs_model *model, const pcs_plane *plane, double pose[6]) {
    const pcs_frame *carrier = plane->body != PCS_NONE    ? &model->bodies[plane->body].start
                               : plane->frame != PCS_NONE ? &model->frames[plane->frame].start
                                                          : &pcs_ground;
    pcs_plane_pose(plane, carrier, pose);
}

bool pcs_scene_plane_moves(const pcs_plane *plane) {
    return plane->motion || plane->body != PCS_NONE || plane->frame != PCS_NONE;
}

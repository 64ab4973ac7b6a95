/* The sliding scene in MuJoCo: spheres on three sliders, which touch only the plane. */
#include "bench.h"
#include "results/text.h"
#include "sliding.h"

#include <mujoco/mujoco.h>
#include <stdlib.h>
#include <string.h>

typedef struct scene {
    mjModel *model;
    mjData *data;
} scene;

static void describe(pcs_text *xml, size_t nodes, const char *cone) {
    pcs_text_format(xml,
                    "<mujoco><size nconmax='%zu' njmax='%zu'/>"
                    "<option timestep='%g' gravity='%.17g 0 %g' cone='%s'/>"
                    "<default><geom friction='%g' condim='3'/></default><worldbody>"
                    "<geom type='plane' size='0 0 1' contype='1' conaffinity='0'/>",
                    nodes + 1, 4 * nodes + 4, SLIDING_STEP, SLIDING_FRICTION * SLIDING_GRAVITY,
                    -SLIDING_GRAVITY, cone, SLIDING_FRICTION);
    for (size_t i = 0; i < nodes; i++)
        pcs_text_format(xml,
                        "<body pos='0 %zu 0.1'><joint type='slide' axis='1 0 0'/>"
                        "<joint type='slide' axis='0 1 0'/><joint type='slide' axis='0 0 1'/>"
                        "<geom size='0.1' mass='1' contype='0' conaffinity='1'/></body>",
                        i);
    pcs_text_add(xml, "</worldbody></mujoco>");
}

static void *open_scene(size_t nodes, const char *cone) {
    pcs_text xml = {0};
    describe(&xml, nodes, cone);
    const char *text = pcs_text_string(&xml);
    mjVFS *files = allocate(1, sizeof *files);
    mj_defaultVFS(files);
    mj_makeEmptyFileVFS(files, "scene.xml", (int)strlen(text) + 1);
    memcpy(files->filedata[0], text, strlen(text) + 1);
    pcs_error error;
    scene *s = allocate(1, sizeof *s);
    s->model = mj_loadXML("scene.xml", files, error.message, sizeof error.message);
    mj_deleteVFS(files);
    free(files);
    pcs_text_free(&xml);
    require(s->model ? PCS_OK : PCS_BAD_MODEL, &error);
    s->data = mj_makeData(s->model);
    for (size_t i = 0; i < nodes; i++)
        s->data->qvel[3 * i] = SLIDING_SPEED;
    return s;
}

static void *open_pyramidal(size_t nodes) {
    return open_scene(nodes, "pyramidal");
}

static void *open_elliptic(size_t nodes) {
    return open_scene(nodes, "elliptic");
}

static void run(void *context, size_t steps) {
    scene *s = context;
    while (steps-- > 0)
        mj_step(s->model, s->data);
}

static sliding_state state(void *context) {
    const scene *s = context;
    const double *last = s->data->qpos + s->model->nq - 3;
    return (sliding_state){s->data->time, last[0], last[2]};
}

static void close_scene(void *context) {
    scene *s = context;
    mj_deleteData(s->data);
    mj_deleteModel(s->model);
    free(s);
}

const sliding_engine mujoco_pyramidal = {"MuJoCo, pyramidal", open_pyramidal, run, state,
                                         close_scene};
const sliding_engine mujoco_elliptic = {"MuJoCo, elliptic", open_elliptic, run, state, close_scene};

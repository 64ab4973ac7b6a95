/* The scenes in MuJoCo, with its default integrator and solver. */
#include "bench.h"
#include "mechanism.h"
#include "sliding.h"

#include <mujoco/mujoco.h>
#include <stdlib.h>

typedef struct scene {
    mjModel *model;
    mjData *data;
} scene;

static scene *open_scene(pcs_text *xml) {
    pcs_error error;
    mjSpec *spec =
        mj_parseXMLString(pcs_text_string(xml), NULL, error.message, sizeof error.message);
    pcs_text_free(xml);
    require(spec ? PCS_OK : PCS_BAD_MODEL, &error);
    scene *s = allocate(1, sizeof *s);
    s->model = mj_compile(spec, NULL);
    require(s->model ? PCS_OK : pcs_fail(&error, PCS_BAD_MODEL, "%s", mjs_getError(spec)), &error);
    mj_deleteSpec(spec);
    s->data = mj_makeData(s->model);
    return s;
}

/* Spheres on three sliders, which touch only the plane. */
static void describe(pcs_text *xml, size_t nodes, const char *cone) {
    pcs_text_format(xml,
                    "<mujoco>"
                    "<option timestep='%g' gravity='%.17g 0 %g' cone='%s'/>"
                    "<default><geom friction='%g' condim='3'/></default><worldbody>"
                    "<geom type='plane' size='0 0 1' contype='1' conaffinity='0'/>",
                    SLIDING_STEP, SLIDING_FRICTION * SLIDING_GRAVITY, -SLIDING_GRAVITY, cone,
                    SLIDING_FRICTION);
    for (size_t i = 0; i < nodes; i++)
        pcs_text_format(xml,
                        "<body pos='0 %zu 0.1'><joint type='slide' axis='1 0 0'/>"
                        "<joint type='slide' axis='0 1 0'/><joint type='slide' axis='0 0 1'/>"
                        "<geom size='0.1' mass='1' contype='0' conaffinity='1'/></body>",
                        i);
    pcs_text_add(xml, "</worldbody></mujoco>");
}

static void *open_sliding(size_t nodes, const char *cone) {
    pcs_text xml = {0};
    describe(&xml, nodes, cone);
    scene *s = open_scene(&xml);
    for (size_t i = 0; i < nodes; i++)
        s->data->qvel[3 * i] = SLIDING_SPEED;
    return s;
}

static void *open_pyramidal(size_t nodes) {
    return open_sliding(nodes, "pyramidal");
}

static void *open_elliptic(size_t nodes) {
    return open_sliding(nodes, "elliptic");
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

/* Mechanisms */

static void add_vector(pcs_text *xml, const char *key, vec3 v) {
    pcs_text_format(xml, " %s='%.17g %.17g %.17g'", key, v.x, v.y, v.z);
}

static void open_body(pcs_text *xml, const mechanism *m, size_t index) {
    const part *p = &m->parts[index];
    pcs_text_format(xml, "<body name='p%zu'", index);
    add_vector(xml, "pos",
               p->parent < 0 ? p->centre : v3_sub(p->centre, m->parts[p->parent].centre));
    pcs_text_format(xml, "><inertial pos='0 0 0' mass='%.17g'", p->mass);
    add_vector(xml, "diaginertia", p->inertia);
    pcs_text_add(xml, p->parent == FREE ? "/><freejoint" : "/><joint");
    if (p->parent != FREE) {
        add_vector(xml, "pos", v3_sub(p->pivot, p->centre));
        add_vector(xml, "axis", p->axis);
        pcs_text_format(xml, " stiffness='%.17g' damping='%.17g'", p->stiffness, p->damping);
    }
    pcs_text_add(xml, "/>");
    for (size_t i = 0; i < p->ball_count; i++) {
        pcs_text_format(xml, "<geom size='%.17g' contype='1' conaffinity='0'", p->radius);
        add_vector(xml, "pos", v3_sub(p->balls[i], p->centre));
        pcs_text_add(xml, "/>");
    }
}

static void add_children(pcs_text *xml, const mechanism *m, int parent) {
    for (size_t i = 0; i < m->part_count; i++) {
        if (m->parts[i].parent != parent)
            continue;
        open_body(xml, m, i);
        add_children(xml, m, (int)i);
        pcs_text_add(xml, "</body>");
    }
}

/* The start is the model's one keyframe. Parts are in the order of MuJoCo's tree. */
static void add_velocities(pcs_text *xml, const mechanism *m) {
    pcs_text_add(xml, "<keyframe><key qvel='");
    for (const part *p = m->parts; p < m->parts + m->part_count; p++) {
        vec3 carried = p->parent < 0 ? (vec3){0} : m->parts[p->parent].spin;
        if (p->parent == FREE)
            pcs_text_format(xml, " %.17g %.17g %.17g %.17g %.17g %.17g", p->velocity.x,
                            p->velocity.y, p->velocity.z, p->spin.x, p->spin.y, p->spin.z);
        else
            pcs_text_format(xml, " %.17g", v3_dot(p->axis, v3_sub(p->spin, carried)));
    }
    pcs_text_add(xml, "'/></keyframe>");
}

static void *open_mechanism(const mechanism *m) {
    pcs_text xml = {0};
    pcs_text_format(&xml,
                    "<mujoco><option timestep='%g' gravity='0 0 %g' cone='elliptic'/>"
                    "<default><geom friction='%g'/></default><worldbody>"
                    "<geom type='plane' size='0 0 1' contype='0' conaffinity='1'/>",
                    MECHANISM_STEP, -MECHANISM_GRAVITY, MECHANISM_FRICTION);
    add_children(&xml, m, FREE);
    add_children(&xml, m, GROUND);
    pcs_text_add(&xml, "</worldbody>");
    if (m->has_loop) {
        pcs_text_format(&xml, "<equality><connect body1='p%zu' body2='p%zu'", m->loop.ends[0],
                        m->loop.ends[1]);
        add_vector(&xml, "anchor", v3_sub(m->loop.point, m->parts[m->loop.ends[0]].centre));
        pcs_text_add(&xml, "/></equality>");
    }
    add_velocities(&xml, m);
    pcs_text_add(&xml, "</mujoco>");
    return open_scene(&xml);
}

static void restart(void *context) {
    scene *s = context;
    mj_resetDataKeyframe(s->model, s->data, 0);
}

static void observe(void *context, vec3 *centres, run_errors *errors) {
    scene *s = context;
    mjData *data = s->data;
    mj_fwdPosition(s->model, data);
    for (int body = 1; body < s->model->nbody; body++)
        centres[body - 1] = v3_load(data->xipos + 3 * body);
    for (int i = 0; i < data->ncon; i++)
        errors->penetration = fmax(errors->penetration, -data->contact[i].dist);
    if (data->ne > 0)
        errors->joint = fmax(errors->joint, v3_norm(v3_load(data->efc_pos)));
    for (int kind = 0; kind < mjNWARNING; kind++)
        if (data->warning[kind].number > 0)
            require(PCS_NOT_CONVERGED, &(pcs_error){.message = "MuJoCo gave a warning"});
}

const mechanism_peer mujoco_mechanisms = {mj_versionString, open_mechanism, restart, run,
                                          observe,          close_scene};

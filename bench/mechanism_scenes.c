#include "mechanism.h"

static const vec3 along_x = {1, 0, 0}, along_y = {0, 1, 0};

/* Agreement with MuJoCo [m]. In flight its Euler method lags by g h t / 2. Its contacts are soft,
 * and let a foot sink by 2 cm and creep by more. */
static const double in_flight = 3e-3, after_landing = 0.05;

static int add_part(mechanism *m, part p) {
    m->parts[m->part_count] = p;
    return (int)m->part_count++;
}

/* At the corners of a box about its centre: the four lower ones, then the upper. */
static void add_corners(part *p, size_t count, vec3 half, double radius) {
    p->radius = radius;
    for (size_t i = 0; i < count; i++)
        p->balls[p->ball_count++] =
            v3_add(p->centre, (vec3){i & 1 ? half.x : -half.x, i & 2 ? half.y : -half.y,
                                     i & 4 ? half.z : -half.z});
}

static void set_velocity(mechanism *m, vec3 velocity) {
    for (size_t i = 0; i < m->part_count; i++)
        m->parts[i].velocity = velocity;
}

/* Thrown with a spin, it tumbles to rest. */
static mechanism box(void) {
    mechanism m = {"box", .regular_steps = 250, .agreement = in_flight, .target = 1};
    add_part(&m, (part){2,
                        {0.0083, 0.0167, 0.0217},
                        {0, 0, 0.5},
                        .velocity = {2, 0.5, 0},
                        .spin = {3, 7, 1},
                        .parent = FREE});
    add_corners(&m.parts[0], 8, (vec3){0.15, 0.1, 0.05}, 0.01);
    return m;
}

/* Hinged to a wall, it falls from the horizontal onto the floor. */
static mechanism chain(void) {
    mechanism m = {"chain", .regular_steps = 300, .agreement = in_flight, .target = 2};
    for (int i = 0, last = GROUND; i < 20; i++)
        last = add_part(&m, (part){0.2,
                                   {2e-5, 2e-4, 2e-4},
                                   {0.1 * i + 0.05, 0, 0.6},
                                   .parent = last,
                                   .pivot = {0.1 * i, 0, 0.6},
                                   .axis = along_y,
                                   .damping = 0.002,
                                   .ball_count = 1,
                                   .balls = {{0.1 * (i + 1), 0, 0.6}},
                                   .radius = 0.02});
    return m;
}

static void add_leg(mechanism *m, double x, double y) {
    const vec3 hip = {x, y, 0.5}, knee = {x - 0.1, y, 0.32}, foot = {x, y, 0.14};
    part leg[] = {{0.6, {6e-4, 6e-4, 6e-4}, hip, .pivot = hip, .axis = along_x},
                  {1, {5e-3, 5e-3, 1e-3}, {x - 0.05, y, 0.41}, .pivot = hip, .axis = along_y},
                  {0.2,
                   {1e-3, 1e-3, 1e-4},
                   {x - 0.05, y, 0.23},
                   .pivot = knee,
                   .axis = along_y,
                   .ball_count = 1,
                   .balls = {foot},
                   .radius = 0.02}};
    for (int i = 0, last = 0; i < 3; i++) {
        leg[i].parent = last;
        leg[i].stiffness = 80;
        leg[i].damping = 1;
        last = add_part(m, leg[i]);
    }
}

/* It lands on four sprung legs, and settles. */
static mechanism quadruped(void) {
    mechanism m = {"quadruped", .regular_steps = MECHANISM_STEPS, .agreement = after_landing,
                   .target = 2};
    add_part(&m, (part){10, {0.06, 0.25, 0.28}, {0, 0, 0.5}, .parent = FREE});
    for (size_t i = 0; i < 4; i++)
        add_leg(&m, i & 2 ? 0.25 : -0.25, i & 1 ? 0.12 : -0.12);
    set_velocity(&m, (vec3){0.6, 0.2, 0});
    return m;
}

static int add_bar(mechanism *m, int parent, vec3 from, vec3 to) {
    return add_part(m, (part){0.4,
                              {2e-3, 4e-3, 2e-3},
                              v3_scale(0.5, v3_add(from, to)),
                              .parent = parent,
                              .pivot = from,
                              .axis = along_y,
                              .stiffness = 2,
                              .damping = 0.005});
}

/* A sledge lands and skids, and the sprung four-bar linkage on it strikes the floor with a knob and
 * swings on. The loop is planar, so one of its constraints is redundant. */
static mechanism linkage(void) {
    const vec3 pins[] = {{-0.1, 0, 0.15}, {0, 0, 0.4}, {0.4, 0, 0.45}, {0.2, 0, 0.15}};
    mechanism m = {"linkage", .has_loop = true, .loop = {{3, 0}, pins[3]},
                   .regular_steps = MECHANISM_STEPS, .agreement = after_landing};
    int last = add_part(&m, (part){5, {0.05, 0.15, 0.19}, {0, 0, 0.15}, .parent = FREE});
    add_corners(&m.parts[0], 4, (vec3){0.3, 0.15, 0.05}, 0.02);
    for (size_t i = 0; i < 3; i++)
        last = add_bar(&m, last, pins[i], pins[i + 1]);
    part *coupler = &m.parts[2];
    coupler->balls[coupler->ball_count++] = (vec3){0.6, 0, 0.4};
    coupler->radius = 0.02;
    set_velocity(&m, (vec3){1.5, 0.5, 0});
    return m;
}

mechanism mechanism_at(size_t index) {
    static mechanism (*const makers[MECHANISM_COUNT])(void) = {box, chain, quadruped, linkage};
    return makers[index]();
}

static void add_vector(pcs_text *model, const char *key, vec3 v) {
    pcs_text_format(model, ", %s: [%.17g, %.17g, %.17g]", key, v.x, v.y, v.z);
}

static void add_bodies(pcs_text *model, const mechanism *m) {
    pcs_text_add(model, "bodies: [\n");
    for (size_t i = 0; i < m->part_count; i++) {
        const part *p = &m->parts[i];
        pcs_text_format(model, " {name: p%zu, mass: %.17g", i, p->mass);
        add_vector(model, "inertia", p->inertia);
        add_vector(model, "position", p->centre);
        add_vector(model, "velocity", p->velocity);
        add_vector(model, "angular_velocity", p->spin);
        pcs_text_add(model, "},\n");
    }
    pcs_text_add(model, " ]\nnodes: [\n");
    for (size_t i = 0; i < m->part_count; i++) {
        for (size_t k = 0; k < m->parts[i].ball_count; k++) {
            pcs_text_format(model, " {body: p%zu, radius: %.17g", i, m->parts[i].radius);
            add_vector(model, "position", m->parts[i].balls[k]);
            pcs_text_add(model, "},\n");
        }
    }
    pcs_text_add(model, " ]\n");
}

static void add_joints(pcs_text *model, const mechanism *m) {
    pcs_text_add(model, "joints: [\n");
    for (size_t i = 0; i < m->part_count; i++) {
        const part *p = &m->parts[i];
        if (p->parent == FREE)
            continue;
        if (p->parent == GROUND)
            pcs_text_format(model, " {between: [ground, p%zu]", i);
        else
            pcs_text_format(model, " {between: [p%d, p%zu]", p->parent, i);
        add_vector(model, "point", p->pivot);
        add_vector(model, "axis", p->axis);
        pcs_text_format(model, ", type: revolute, stiffness: %.17g, damping: %.17g},\n",
                        p->stiffness, p->damping);
    }
    if (m->has_loop) {
        pcs_text_format(model, " {between: [p%zu, p%zu]", m->loop.ends[0], m->loop.ends[1]);
        add_vector(model, "point", m->loop.point);
        pcs_text_add(model, ", type: spherical},\n");
    }
    pcs_text_add(model, " ]\n");
}

whole_run mechanism_run(const mechanism *m, const engine_calls *calls, const char *method) {
    whole_run run = {.calls = calls, .steps = MECHANISM_STEPS};
    pcs_text_format(&run.model,
                    "percuss: 1\ntime: {step: %g}\ngravity: [0, 0, %g]\ncontact: {cone: exact}\n"
                    "integrator: {method: %s, project: true}\n"
                    "planes: [{normal: [0, 0, 1], friction: %g}]\n",
                    MECHANISM_STEP, -MECHANISM_GRAVITY, method, MECHANISM_FRICTION);
    add_bodies(&run.model, m);
    add_joints(&run.model, m);
    return run;
}

/* A model with the default settings, in each way of running it. */
#ifndef PCS_TESTS_WAYS_H
#define PCS_TESTS_WAYS_H

#include "unit/mechanics/scene.h"

/* The five schemes in one piece, and then the bundled host in each coupling. */
enum { FORCE_HOST = METHOD_COUNT, MOTION_HOST, WAYS };

#define GRAVITY "gravity: [0, 0, -9.81]\n"
static const double g = 9.81;

/* The formatted text is the model. It names the case too, with the way. */
PCS_PRINTF(2, 3) static inline run open_way(size_t way, const char *format, ...) {
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    bool whole = way < METHOD_COUNT;
    const char *name = whole ? pcs_method_names[way] : way == FORCE_HOST ? "force" : "motion";
    in_case("%s, %s", name, text);
    return run_open(read_model(text, whole ? "integrator.method=%s" : "host.coupling=%s", name),
                    whole ? NULL : &embedded);
}

static inline void finish(run *r) {
    while (case_step(r))
        ;
}

/* Lines of a model: a kilogram, as a free node or as a body with a node at its centre. */
typedef struct ball_text {
    char text[512];
} ball_text;

static inline ball_text ball(bool body, double radius, double height, vec3 velocity) {
    ball_text lines;
    snprintf(lines.text, sizeof lines.text,
             body ? "nodes: [{body: ball, offset: [0, 0, 0], radius: %g}]\nbodies: [{name: ball, "
                    "inertia: [1, 1, 1], mass: 1, position: [0, 0, %.17g], velocity: " VEC "}]\n"
                  : "nodes: [{radius: %g, mass: 1, position: [0, 0, %.17g], velocity: " VEC "}]\n",
             radius, height, XYZ(velocity));
    return lines;
}

#endif

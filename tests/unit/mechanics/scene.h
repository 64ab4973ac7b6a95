/* Models that a test writes item by item, and runs of them whose failures name their case. */
#ifndef PCS_TESTS_SCENE_H
#define PCS_TESTS_SCENE_H

#include "unit/host/run.h"

typedef enum scene_list {
    SETTINGS,
    BODIES,
    NODES,
    JOINTS,
    RODS,
    SPRINGS,
    TRACKS,
    PLANES,
    LOADS,
    SCENE_LISTS
} scene_list;

/* Start from {0}. */
typedef struct scene {
    char *text[SCENE_LISTS];
    size_t size[SCENE_LISTS];
    FILE *lists[SCENE_LISTS];
} scene;

/* Adds the keys of one item, without their braces; to SETTINGS, a line. */
PCS_PRINTF(3, 4) void scene_add(scene *self, scene_list list, const char *format, ...);
/* Empties the scene. Set PERCUSS_SHOW_SCENES to see the model's text. */
pcs_model *scene_finish(scene *self);

#define VEC "[%.17g, %.17g, %.17g]"
#define XYZ(v) (v).x, (v).y, (v).z

vec3 random_vector(uint64_t *seed, double size);
size_t random_index(uint64_t *seed, size_t count);

/* Names what the next checks are about. */
PCS_PRINTF(1, 2) void in_case(const char *format, ...);
#define CASE_NEAR(value, expected, tolerance)                                                      \
    check_near((value), (expected), (tolerance), case_text(#value), __FILE__, __LINE__)
#define CASE_BELOW(value, limit)                                                                   \
    check_below((value), (limit), case_text(#value), __FILE__, __LINE__)
const char *case_text(const char *text);

/* Like run_step, but after a failed step the test goes on to its next case. */
bool case_step(run *self);

#endif

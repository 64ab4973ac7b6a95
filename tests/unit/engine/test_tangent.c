/* Force coupling's tangent and jacobian, against differences of retried steps. */
#include "base/frame.h"
#include "unit/mechanics/scene.h"

#include <string.h>

enum { MOST_NODES = 4, INPUTS = 3 * MOST_NODES + 6, OUTPUTS = 6 * MOST_NODES + 6 };

typedef struct trial {
    double force[3 * MOST_NODES];
    pcs_frame frame;
} trial;

static void retry(rig *r, const trial *inputs, bool derivatives, double *outputs) {
    size_t n = 3 * r->model->node_count, frames = r->model->frame_count;
    r->step--;
    rig_send(r, (pcs_request){.force = inputs->force,
                              .frames = frames ? &inputs->frame : NULL,
                              .tangent = derivatives,
                              .jacobian = derivatives});
    memcpy(outputs, r->reply.position, n * sizeof *outputs);
    memcpy(outputs + n, r->reply.velocity, n * sizeof *outputs);
    for (size_t i = 0; i < 6 * frames; i++)
        outputs[2 * n + i] = r->reply.reaction[i];
}

/* One column from each side. The scales make inputs and outputs velocities, for a kilogram. */
static void find_differences(rig *r, const trial *inputs, size_t column, const double *centre,
                             double sides[2][OUTPUTS]) {
    size_t n = 3 * r->model->node_count;
    double h = r->model->step;
    for (size_t side = 0; side < 2; side++) {
        double nudge = (side ? 1e-6 : -1e-6) / (column < n ? h : 1);
        trial moved = *inputs;
        if (column < n)
            moved.force[column] += nudge;
        else
            pcs_frame_nudge(&moved.frame, column - n, nudge, h / 2);
        retry(r, &moved, false, sides[side]);
        for (size_t row = 0; row < OUTPUTS; row++)
            sides[side][row] = (sides[side][row] - centre[row]) / nudge;
    }
}

typedef struct tally {
    double worst;
    size_t smooth, kinked;
} tally;

static void compare_step(rig *r, const trial *inputs, tally *sum) {
    size_t n = 3 * r->model->node_count, f = 6 * r->model->frame_count;
    double h = r->model->step, centre[OUTPUTS] = {0}, given[INPUTS][OUTPUTS] = {{0}};
    retry(r, inputs, true, centre);
    const pcs_triplets *jacobian = &r->reply.jacobian;
    for (size_t k = 0; k < jacobian->count; k++)
        given[jacobian->column[k]][jacobian->row[k]] += jacobian->value[k];
    for (size_t k = 0; k < 3 * n; k++)
        CHECK(r->reply.tangent[k] == given[k / 9 * 3 + k % 3][n + k / 3]);
    for (size_t column = 0; column < n + f; column++) {
        double sides[2][OUTPUTS] = {{0}}, off = 0, kink = 0, size = 1;
        find_differences(r, inputs, column, centre, sides);
        for (size_t row = 0; row < 2 * n + f; row++) {
            double scale = (row < n ? 1 / h : row < 2 * n ? 1 : h) / (column < n ? h : 1);
            off = pcs_max(off, scale * fabs(given[column][row] - sides[1][row]));
            kink = pcs_max(kink, scale * fabs(sides[0][row] - sides[1][row]));
            size = pcs_max(size, scale * fabs(sides[1][row]));
        }
        bool smooth = kink < 2e-3 * size;
        sum->smooth += smooth;
        sum->kinked += !smooth;
        sum->worst = pcs_max(sum->worst, smooth ? off / size : 0);
    }
    retry(r, inputs, false, centre);
}

/* The derivatives leave out terms of the order of the turn in a step, which is up to 0.01 here.
 * Those of nsga-pva are of its first sweep. */
static void check_model(const char *text) {
    for (size_t variant = 0; variant < 2 * METHOD_COUNT; variant++) {
        const char *method = pcs_method_names[variant / 2];
        const char *cone = variant % 4 == 1 || variant % 4 == 2 ? "exact" : "faceted";
        int substeps = variant % 2 ? 3 : 1;
        in_case("%s, %s, %d substeps", method, cone, substeps);
        rig r = rig_serve(read_model(text,
                                     "gravity=[0,0,-9.81] integrator.tolerance=1e-13 "
                                     "contact.tolerance=1e-13 integrator.method=%s "
                                     "integrator.substeps=%d contact.cone=%s",
                                     method, substeps, cone),
                          NULL);
        uint64_t seed = variant;
        tally sum = {0};
        while (r.step < 16) {
            trial inputs = {0};
            double outputs[OUTPUTS];
            for (size_t i = 0; i < 3 * r.model->node_count; i++)
                inputs.force[i] = test_random(&seed, -1, 1);
            r.step++;
            if (r.model->frame_count > 0)
                inputs.frame = pcs_frame_coast(&r.model->frames[0].start, 1e-3 * (double)r.step);
            retry(&r, &inputs, false, outputs);
            if (r.step % 3 == 1)
                compare_step(&r, &inputs, &sum);
        }
        CASE_BELOW(sum.worst, variant / 2 == PCS_NSGA_PVA ? 0.04 : 0.02);
        CASE_BELOW((double)sum.kinked, (double)sum.smooth / 4);
        CHECK(r.model->plane_count == 0 || r.now->totals.contact_steps > 4);
        rig_close(&r);
    }
}

#define BODY                                                                                       \
    "bodies: [{name: b, mass: 1, inertia: [0.01, 0.02, 0.025], position: [0, 0, 0.1], rotation: "  \
    "[0.1, 0.2, 0.3], velocity: [0.3, 0.1, -0.1], angular_velocity: [0.2, 0.1, 1]}]\n"             \
    "nodes: [{body: b, radius: 0.02, position: [0.05, 0.02, 0.0202]}, {body: b, position: [-0.1, " \
    "0, 0.2]}]\n"
#define FRAME                                                                                      \
    "frames: [{name: f, position: [0.1, 0.2, -0.1], velocity: [0, 0.1, 0.02], angular_velocity: "  \
    "[0.02, 0.03, 0.5]}]\n"
#define PENALTY "penalty: {law: kelvin-voigt, stiffness: 3.0e+5, damping: 300, slip_speed: 0.01}"

static void of_a_body_on_a_floor(void) {
    check_model(BODY "planes: [{normal: [0, 0, 1], friction: 0.3}]\n");
}

static void of_joints_rods_and_stiff_springs(void) {
    check_model(
        "bodies: [{name: a, mass: 1, inertia: [0.01, 0.02, 0.025], position: [0.1, 0, 0.2]},\n"
        "  {name: b, mass: 0.5, inertia: [0.01, 0.01, 0.01], position: [0.3, 0.1, 0.1]}]\n"
        "nodes: [{body: b, position: [0.4, 0.1, 0]}, {name: m, mass: 0.3, position: [0, 0.3, "
        "0.3]},\n"
        "  {name: n, mass: 0.3, position: [0.2, 0.3, 0.4]}]\n"
        "joints: [{type: revolute, between: [ground, a], point: [0, 0, 0.2], axis: [0, 1, 0.2],\n"
        "  stiffness: 1.0e+4, damping: 5}, {type: spherical, between: [a, b], point: [0.2, 0, "
        "0.2]}]\n"
        "rods: [{between: [m, a]}]\n"
        "springs: [{between: [m, n], stiffness: 1.0e+6, damping: 100}]\n"
        "planes: [{normal: [0, 0, 1], friction: 0.3}]\n");
}

static void of_a_closed_loop(void) {
    check_model("nodes: [{name: a, mass: 1, position: [0, 0, -1], velocity: [1, 0, 0]},\n"
                "  {name: b, mass: 2, position: [1, 0, -1], velocity: [1, 0, 0]}]\n"
                "rods: [{between: [a, {point: [0, 0, 0]}]}, {between: [b, {point: [1, 0, 0]}]},\n"
                "  {between: [a, b]}, {between: [b, a]}]\n");
}

static void of_a_plane_on_a_frame(void) {
    check_model(BODY FRAME "planes: [{frame: f, normal: [0, 0, 1], friction: 0.3}]\n");
    check_model(BODY FRAME
                "planes: [{frame: f, normal: [0, 0, 1], friction: 2, restitution: 0.1}]\n");
}

static void of_a_penalty_plane(void) {
    check_model(BODY "planes: [{normal: [0, 0, 1], friction: 0.3, " PENALTY "}]\n");
}

static void of_a_penalty_plane_on_a_frame(void) {
    check_model(BODY FRAME "planes: [{frame: f, normal: [0, 0, 1], friction: 0.3, " PENALTY "}]\n");
}

static void of_free_nodes_in_a_corner(void) {
    check_model("nodes: [{mass: 1, velocity: [0, 0.3, 0]}, {mass: 2}]\n"
                "planes: [{normal: [0.6, 0, 0.8], friction: 0.3}, {normal: [-0.8, 0, 0.6]}]\n");
}

static void of_spheres_that_press_on_each_other(void) {
    check_model("nodes: [{mass: 1, radius: 0.1, position: [0, 0, 0.1]},\n"
                "  {mass: 2, radius: 0.1, position: [0.12, 0, 0.26], velocity: [0, 0.1, -0.1]}]\n"
                "spheres: {friction: 0.2}\nplanes: [{normal: [0, 0, 1], friction: 0.1}]\n");
}

TEST_MAIN(TEST(of_a_body_on_a_floor), TEST(of_joints_rods_and_stiff_springs),
          TEST(of_a_closed_loop), TEST(of_a_plane_on_a_frame), TEST(of_a_penalty_plane),
          TEST(of_a_penalty_plane_on_a_frame), TEST(of_free_nodes_in_a_corner),
          TEST(of_spheres_that_press_on_each_other))

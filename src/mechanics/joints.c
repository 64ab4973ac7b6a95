/* The constraints of joints and rods. */
#include "mechanics/elements.h"

#include <string.h>

/* The vectors that a joint's rows are made of: the world's axes, each end's, and the offset from
 * the first end to the second. */
enum { X, Y, Z, X1, Y1, Z1, X2, Y2, Z2, OFFSET };

/* Each row holds two of them at right angles. */
static const struct joint_rows {
    size_t count;
    unsigned char pairs[6][2];
} joint_rows[] = {
    [PCS_SPHERICAL] = {3, {{X, OFFSET}, {Y, OFFSET}, {Z, OFFSET}}},
    [PCS_REVOLUTE] = {5, {{X, OFFSET}, {Y, OFFSET}, {Z, OFFSET}, {X1, Z2}, {Y1, Z2}}},
    [PCS_PRISMATIC] = {5, {{X1, OFFSET}, {Y1, OFFSET}, {X1, Z2}, {Y1, Z2}, {Y1, X2}}},
    [PCS_CLAMPED] = {6, {{X, OFFSET}, {Y, OFFSET}, {Z, OFFSET}, {X1, Z2}, {Y1, Z2}, {Y1, X2}}},
    [PCS_PLANAR] = {3, {{Z1, OFFSET}, {X1, Z2}, {Y1, Z2}}},
};

static pcs_vector joint_vector(const pcs_joint_element *element, size_t which) {
    if (which == OFFSET)
        return pcs_vector_between(element->ends);
    pcs_vector vector = {.constant = v3_axis(which)};
    if (which >= X1)
        vector.arm[which / 3 - 1] = element->axes[which / 3 - 1][which % 3];
    return vector;
}

static pcs_measure joint_dot(const pcs_joint_element *element, const pcs_ends *ends, size_t first,
                             size_t second) {
    pcs_vector a = joint_vector(element, first), b = joint_vector(element, second);
    return pcs_measure_dot(ends, &a, &b);
}

size_t pcs_joint_row_count(const pcs_joint *joint) {
    return joint_rows[joint->type].count + (joint->drive.function != NULL);
}

pcs_measure pcs_joint_coordinate(const pcs_joint_element *element, const pcs_ends *ends,
                                 const pcs_instant *at) {
    if (element->joint->type == PCS_PRISMATIC)
        return joint_dot(element, ends, Z1, OFFSET);
    pcs_measure angle = {0};
    if (element->joint->type != PCS_REVOLUTE)
        return angle;
    vec3 hand = m3_transposed_times(ends->pose[0].rotation,
                                    m3_times(ends->pose[1].rotation, element->axes[1][0]));
    double within_turn =
        atan2(v3_dot(hand, element->axes[0][1]), v3_dot(hand, element->axes[0][0]));
    double turns = round((at->q[element->turns] - within_turn) / (2 * PCS_PI));
    angle.value = within_turn + 2 * PCS_PI * turns;
    /* While the axes are in line, the rate is the difference of the spins along them. */
    v3_store(angle.gradient + 3, v3_scale(-1, element->axes[0][2]));
    v3_store(angle.gradient + 9, element->axes[1][2]);
    return angle;
}

typedef struct row_writer {
    const pcs_dynamics *dynamics;
    pcs_constraints *constraints;
    size_t row;
} row_writer;

static void put_row(row_writer *writer, const pcs_span *span, const pcs_measure *measure,
                    const double target[3]) {
    size_t row = writer->row++;
    pcs_constraints *constraints = writer->constraints;
    constraints->value[row] = measure->value - target[0];
    constraints->rate[row] = -target[1];
    constraints->curvature[row] = measure->curvature - target[2];
    double *gradient = constraints->gradient + writer->dynamics->row_start[row];
    memcpy(gradient, measure->gradient, span->size[0] * sizeof *gradient);
    memcpy(gradient + span->size[0], measure->gradient + 6, span->size[1] * sizeof *gradient);
}

static const double zero[3];

static void put_joint(row_writer *writer, const pcs_joint_element *element, const pcs_instant *at) {
    const struct joint_rows *rows = &joint_rows[element->joint->type];
    pcs_ends ends = pcs_element_ends(element->ends, at);
    for (size_t i = 0; i < rows->count; i++) {
        pcs_measure measure = joint_dot(element, &ends, rows->pairs[i][0], rows->pairs[i][1]);
        put_row(writer, &ends.span, &measure, zero);
    }
    if (element->joint->drive.function) {
        double target[3];
        pcs_drive_at(&element->joint->drive, at->t, target);
        pcs_measure coordinate = pcs_joint_coordinate(element, &ends, at);
        put_row(writer, &ends.span, &coordinate, target);
    }
}

void pcs_multibody_constraints(pcs_dynamics *self, const pcs_instant *at,
                               pcs_constraints *constraints) {
    const pcs_multibody *multibody = (pcs_multibody *)self;
    row_writer writer = {self, constraints, 0};
    for (size_t i = 0; i < multibody->joint_count; i++)
        put_joint(&writer, &multibody->joints[i], at);
    for (size_t i = 0; i < multibody->rod_count; i++) {
        const pcs_link_element *rod = &multibody->rods[i];
        pcs_ends ends = pcs_element_ends(rod->ends, at);
        pcs_vector offset = pcs_vector_between(rod->ends);
        pcs_measure length = pcs_measure_length(&ends, &offset);
        put_row(&writer, &ends.span, &length, (double[3]){rod->link->length});
    }
    for (size_t i = 0; i < multibody->track_count; i++) {
        const pcs_track_element *track = &multibody->tracks[i];
        pcs_ends ends = pcs_ends_of(NULL, track->point.mover, at);
        for (size_t row = 0; row < 2; row++) {
            pcs_measure offset = pcs_track_offset(track, at, row);
            put_row(&writer, &ends.span, &offset, zero);
        }
    }
}

void pcs_add_constraint_matrix(const pcs_multibody *multibody, const pcs_instant *at,
                               const pcs_matrix_weights *weights, pcs_sink *sink) {
    const double *multiplier = weights->multiplier;
    for (size_t i = 0; i < multibody->joint_count; i++) {
        const pcs_joint_element *element = &multibody->joints[i];
        const struct joint_rows *rows = &joint_rows[element->joint->type];
        pcs_ends ends = pcs_element_ends(element->ends, at);
        pcs_local_matrix matrix = {{0}};
        for (size_t row = 0; row < rows->count; row++) {
            pcs_vector a = joint_vector(element, rows->pairs[row][0]);
            pcs_vector b = joint_vector(element, rows->pairs[row][1]);
            if (multiplier[row] != 0)
                pcs_add_dot_hessian(&ends, &a, &b, -weights->geometry * multiplier[row], matrix);
        }
        pcs_sink_local(sink, &ends.span, matrix);
        multiplier += pcs_joint_row_count(element->joint);
    }
    for (size_t i = 0; i < multibody->rod_count; i++) {
        const pcs_link_element *rod = &multibody->rods[i];
        pcs_ends ends = pcs_element_ends(rod->ends, at);
        pcs_vector offset = pcs_vector_between(rod->ends);
        pcs_local_matrix matrix = {{0}};
        pcs_add_length_hessian(&ends, &offset, -weights->geometry * multiplier[i], matrix);
        pcs_sink_local(sink, &ends.span, matrix);
    }
}

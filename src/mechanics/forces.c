/* The smooth forces of a multibody system. */
#include "mechanics/elements.h"

/* A linear spring and damper on some measure: a link's length or a joint's coordinate. */
typedef struct spring {
    pcs_ends ends;
    pcs_measure measure;
    double stretch, stiffness, damping;
    const pcs_link_element *link; /* NULL on a joint */
} spring;

static size_t spring_count(const pcs_multibody *multibody) {
    return multibody->spring_count + multibody->joint_count;
}

/* False for a joint that has none. */
static bool spring_at(const pcs_multibody *multibody, const pcs_instant *at, size_t index,
                      spring *result) {
    if (index < multibody->spring_count) {
        const pcs_link_element *element = &multibody->springs[index];
        pcs_vector offset = pcs_vector_between(element->ends);
        result->ends = pcs_element_ends(element->ends, at);
        result->measure = pcs_measure_length(&result->ends, &offset);
        result->stretch = result->measure.value - element->link->length;
        result->stiffness = element->link->stiffness;
        result->damping = element->link->damping;
        result->link = element;
        return true;
    }
    const pcs_joint_element *element = &multibody->joints[index - multibody->spring_count];
    if (element->joint->stiffness == 0 && element->joint->damping == 0)
        return false;
    result->ends = pcs_element_ends(element->ends, at);
    result->measure = pcs_joint_coordinate(element, &result->ends, at);
    result->stretch = result->measure.value - element->joint->rest;
    result->stiffness = element->joint->stiffness;
    result->damping = element->joint->damping;
    result->link = NULL;
    return true;
}

static void add_spring_forces(const pcs_multibody *multibody, const pcs_instant *at, unsigned kinds,
                              double *f) {
    spring s;
    for (size_t i = 0; i < spring_count(multibody); i++) {
        if (!spring_at(multibody, at, i, &s))
            continue;
        double tension = kinds & PCS_INNER_FORCES ? s.stiffness * s.stretch : 0;
        if (kinds & PCS_DAMPING_FORCES)
            tension += s.damping * pcs_span_dot(&s.ends.span, s.measure.gradient, at->v);
        pcs_span_add(&s.ends.span, s.measure.gradient, -tension, f);
    }
}

void pcs_add_spring_matrix(const pcs_multibody *multibody, const pcs_instant *at,
                           const pcs_matrix_weights *weights, pcs_sink *sink) {
    spring s;
    for (size_t i = 0; i < spring_count(multibody); i++) {
        if (!spring_at(multibody, at, i, &s))
            continue;
        pcs_local_matrix matrix = {{0}};
        double stiffness = weights->stiffness * s.stiffness;
        pcs_add_outer(&s.ends.span, stiffness + weights->damping * s.damping, s.measure.gradient,
                      s.measure.gradient, matrix);
        if (s.link) {
            pcs_vector offset = pcs_vector_between(s.link->ends);
            if (s.measure.value > 0)
                pcs_add_length_hessian(&s.ends, &offset, stiffness * s.stretch, matrix);
            else /* no direction yet: the energy is k d.d / 2 */
                pcs_add_dot_hessian(&s.ends, &offset, &offset, 0.5 * stiffness, matrix);
        }
        pcs_sink_local(sink, &s.ends.span, matrix);
    }
}

double pcs_spring_energy(const pcs_multibody *multibody, const pcs_instant *at) {
    double energy = 0;
    spring s;
    for (size_t i = 0; i < spring_count(multibody); i++)
        if (spring_at(multibody, at, i, &s))
            energy += 0.5 * s.stiffness * s.stretch * s.stretch;
    return energy;
}

static void add_inertial_forces(const pcs_multibody *multibody, const pcs_instant *at, double *f) {
    vec3 gravity = v3_load(multibody->model->gravity);
    for (size_t i = 0; i < multibody->mover_count; i++) {
        const pcs_mover *mover = &multibody->movers[i];
        if (!mover->twin)
            v3_accumulate(f + mover->dof, v3_scale(mover->mass, gravity));
        if (mover->body) {
            vec3 spin = v3_load(at->v + mover->dof + 3);
            v3_accumulate(f + mover->dof + 3, v3_cross(m3_times(mover->body->inertia, spin), spin));
        }
    }
}

static void add_moment(const pcs_mover *mover, const pcs_instant *at, vec3 moment, double *f) {
    if (mover && mover->body)
        v3_accumulate(f + mover->dof + 3, m3_transposed_times(at->q + mover->q + 3, moment));
}

static void add_loads(const pcs_multibody *multibody, const pcs_instant *at, double *f) {
    for (size_t i = 0; i < multibody->load_count; i++) {
        const pcs_load_element *element = &multibody->loads[i];
        const pcs_load *load = element->load;
        double scale = load->scale ? pcs_function_at(load->scale, at->t).value : 1;
        pcs_point_apply(&element->point, at, v3_scale(scale, v3_load(load->force)), f);
        add_moment(element->point.mover, at, v3_scale(scale, v3_load(load->moment)), f);
    }
}

static void add_interface_forces(const pcs_multibody *multibody, const pcs_instant *at, double *f) {
    for (size_t i = 0; at->node_force && i < multibody->node_count; i++) {
        int32_t port = pcs_multibody_port(multibody, multibody->nodes[i]);
        if (port != PCS_NONE)
            pcs_point_apply(&multibody->points[i], at, v3_load(at->node_force + 3 * port), f);
    }
    for (size_t i = 0; at->frame_load && i < multibody->model->frame_count; i++) {
        int32_t body = multibody->model->frames[i].body;
        if (body == PCS_NONE)
            continue;
        pcs_point centre = {.mover = multibody->body_movers[body]};
        pcs_point_apply(&centre, at, v3_load(at->frame_load + 6 * i), f);
        add_moment(centre.mover, at, v3_load(at->frame_load + 6 * i + 3), f);
    }
}

void pcs_multibody_add_forces(pcs_dynamics *self, const pcs_instant *at, unsigned kinds,
                              double *f) {
    const pcs_multibody *multibody = (pcs_multibody *)self;
    if (kinds & PCS_INNER_FORCES) {
        add_inertial_forces(multibody, at, f);
        pcs_add_soft_forces(multibody, at, f);
    }
    if (kinds & (PCS_INNER_FORCES | PCS_DAMPING_FORCES))
        add_spring_forces(multibody, at, kinds, f);
    if (kinds & PCS_LOAD_FORCES)
        add_loads(multibody, at, f);
    if (kinds & PCS_INTERFACE_FORCES)
        add_interface_forces(multibody, at, f);
}

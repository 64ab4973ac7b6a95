/* The geometry and the law of each port. */
#include "contact/penalty.h"
#include "coupling/motion/motion.h"
#include "geometry/planes.h"
#include "solver/law.h"

#include <string.h>

static const double least_tolerance = 1e-9; /* m/s */
/* With the host's mobility, contacts this many times the worst violation from closing take part in
 * the correction, which may close them. */
static const double given_reach = 4;

void pcs_motion_place_planes(pcs_motion *motion, const pcs_frame *frames, double t) {
    for (size_t i = 0; i < motion->model->plane_count; i++) {
        const pcs_plane *plane = &motion->model->planes[i];
        pcs_placed_plane *placed = &motion->planes[i];
        placed->carrier = plane->frame != PCS_NONE ? frames[plane->frame]
                          : plane->motion          ? pcs_prescribed_frame(plane->motion, t)
                                                   : pcs_ground;
        placed->point = pcs_frame_point(&placed->carrier, v3_load(plane->point));
        for (size_t k = 0; k < 3; k++)
            placed->axes[k] = m3_times(placed->carrier.rotation, v3_load(plane->axes[k]));
    }
}

static vec3 position_of(const pcs_trace *traces) {
    return (vec3){traces[0].q, traces[1].q, traces[2].q};
}

static vec3 velocity_of(const pcs_trace *traces) {
    return (vec3){traces[0].v, traces[1].v, traces[2].v};
}

void pcs_motion_observe(const pcs_motion *motion, const double *position, const double *velocity,
                        pcs_trace *traces) {
    for (size_t i = 0; i < 3 * motion->node_count; i++) {
        const pcs_node *node = pcs_motion_node(motion, i / 3);
        traces[i].q = node->fixed ? node->position[i % 3] : position[i];
        traces[i].v = node->fixed ? 0 : velocity[i];
    }
    for (size_t i = 0; i < motion->pair_count; i++) {
        const pcs_plane_pair *pair = &motion->pairs[i];
        const pcs_placed_plane *plane = &motion->planes[pair->plane];
        const pcs_trace *node = traces + 3 * pair->node;
        double radius = pcs_motion_node(motion, pair->node)->radius;
        vec3 point = v3_step(position_of(node), -radius, plane->axes[0]);
        vec3 u = v3_sub(velocity_of(node), pcs_frame_velocity_at(&plane->carrier, point));
        pcs_trace *own = traces + 3 * (motion->node_count + i);
        for (size_t k = 0; k < 3; k++) {
            own[k].q = k == 0 ? v3_dot(plane->axes[0], v3_sub(point, plane->point)) : 0;
            own[k].v = v3_dot(plane->axes[k], u);
        }
    }
}

/* Newton's law for an open contact that closes nearer to this step than to the next. Any other
 * may close its gap but not cross it. `line` and `speed` are gap and rate at the start of the step.
 */
static void set_contact_law(const pcs_exchange *x, pcs_port *port, const pcs_material *surface,
                            double line, double speed) {
    double h = x->scheme.h;
    double gap = line + x->scheme.lead * port->before[0];
    bool rebounds =
        !port->was_loaded && (surface->restitution > 0 || surface->tangential_restitution > 0);
    port->friction = surface->friction;
    port->approach = pcs_max(0, x->from->h > 0 ? -port->before[0] : -speed);
    v3_store(port->offset, (vec3){0, 0, 0});
    if (!rebounds || gap > x->motion->model->integrator.gamma * h * port->approach) {
        port->offset[0] = pcs_max(gap, 0) / h + (rebounds ? port->approach : 0);
        return;
    }
    port->offset[0] = -surface->restitution * port->approach;
    for (size_t k = 1; k < 3 && port->approach > 0; k++)
        port->offset[k] = surface->tangential_restitution * port->before[k];
}

static void read_traces(const pcs_exchange *x, pcs_port *port) {
    const pcs_trace *end = x->end + pcs_port_trace(x->motion, port);
    for (size_t k = 0; k < 3; k++) {
        port->velocity[k] = pcs_trace_coasting(&x->scheme, &end[k]);
        port->before[k] = pcs_trace_before(&x->scheme, &end[k]);
    }
    port->gap = end->q;
}

static void measure_plane(const pcs_exchange *x, pcs_port *port) {
    const pcs_motion *motion = x->motion;
    const pcs_plane *plane = pcs_port_plane(motion, port);
    const pcs_trace *start = x->start + pcs_port_trace(motion, port);
    memcpy(port->axes, motion->planes[plane - motion->model->planes].axes, sizeof port->axes);
    port->point = v3_step(position_of(x->to->traces + 3 * port->node),
                          -pcs_motion_node(motion, port->node)->radius, port->axes[0]);
    read_traces(x, port);
    set_contact_law(x, port, &plane->material, start->line, start->v);
    if (!port->was_loaded)
        port->calm = fabs(start->a) + x->from->host.jolt / (x->scheme.h * x->scheme.h);
    if (port->kind == PCS_PORT_PENALTY && start->q >= 0)
        port->closing = -start->v;
}

/* The axes come from the start of the step, so that they stay the same in every trial. */
static void measure_spheres(const pcs_exchange *x, pcs_port *port) {
    const pcs_trace *start[2] = {x->start + 3 * port->node, x->start + 3 * port->other};
    const pcs_trace *end[2] = {x->end + 3 * port->node, x->end + 3 * port->other};
    double line[3], before[3], after[3];
    for (size_t k = 0; k < 3; k++) {
        line[k] = start[0][k].line - start[1][k].line;
        before[k] =
            pcs_trace_before(&x->scheme, &end[0][k]) - pcs_trace_before(&x->scheme, &end[1][k]);
        after[k] =
            pcs_trace_coasting(&x->scheme, &end[0][k]) - pcs_trace_coasting(&x->scheme, &end[1][k]);
    }
    double radii = pcs_motion_node(x->motion, port->node)->radius +
                   pcs_motion_node(x->motion, port->other)->radius;
    vec3 apart = v3_step(v3_load(line), x->scheme.lead, v3_load(before));
    vec3 normal = port->axes[0] = v3_norm(apart) > 0 ? v3_unit(apart) : v3_axis(2);
    port->axes[1] = v3_tangent(normal);
    port->axes[2] = v3_cross(normal, port->axes[1]);
    for (size_t k = 0; k < 3; k++) {
        port->before[k] = v3_dot(port->axes[k], v3_load(before));
        port->velocity[k] = v3_dot(port->axes[k], v3_load(after));
    }
    port->gap = v3_norm(v3_sub(position_of(end[0]), position_of(end[1]))) - radii;
    set_contact_law(x, port, &x->motion->model->sphere_material,
                    v3_dot(normal, v3_load(line)) - radii,
                    v3_dot(normal, v3_sub(velocity_of(start[0]), velocity_of(start[1]))));
}

/* force = m (g - a) + load */
static void measure_mass(const pcs_exchange *x, pcs_port *port) {
    double mass = pcs_motion_node(x->motion, port->node)->mass;
    read_traces(x, port);
    for (size_t k = 0; k < 3; k++) {
        port->axes[k] = v3_axis(k);
        port->target[k] = mass * (x->motion->model->gravity[k] - x->end[3 * port->node + k].a) +
                          v3_dot(port->axes[k], x->motion->loads[port->node]);
        port->slope[k] = mass / x->scheme.span;
    }
}

static void measure(const pcs_exchange *x, pcs_port *port) {
    if (port->kind == PCS_PORT_MASS)
        measure_mass(x, port);
    else if (port->kind == PCS_PORT_SPHERES)
        measure_spheres(x, port);
    else
        measure_plane(x, port);
}

/* How much faster the contact could close before its law needs a force [m/s]. */
static double slack(const pcs_exchange *x, const pcs_port *port) {
    return port->kind == PCS_PORT_PENALTY ? port->gap / x->scheme.h
                                          : port->velocity[0] + port->offset[0];
}

/* Lowers `*least` to the candidate's slack, and opens its port if that is below `reach`. */
static pcs_status consider(pcs_exchange *x, pcs_port candidate, double reach, double *least,
                           pcs_error *error) {
    measure(x, &candidate);
    *least = pcs_min(*least, slack(x, &candidate));
    return slack(x, &candidate) < reach ? pcs_motion_add_port(x->to, candidate, error) : PCS_OK;
}

static pcs_status survey_planes(pcs_exchange *x, double reach, double *least, pcs_error *error) {
    pcs_motion *motion = x->motion;
    memset(motion->has_port, 0, motion->pair_count * sizeof *motion->has_port);
    for (size_t i = 0; i < x->to->port_count; i++)
        if (pcs_port_has_plane(&x->to->ports[i]))
            motion->has_port[x->to->ports[i].other] = true;
    for (uint32_t i = 0; i < motion->pair_count; i++) {
        size_t trace = 3 * (motion->node_count + i);
        const pcs_trace *end = &x->end[trace];
        double speeds = fabs(pcs_trace_coasting(&x->scheme, end)) +
                        fabs(pcs_trace_before(&x->scheme, end)) + pcs_max(reach, 0);
        if (motion->has_port[i] || pcs_min(x->start[trace].line, end->q) > 3 * x->scheme.h * speeds)
            continue;
        bool rigid =
            motion->model->planes[motion->pairs[i].plane].material.penalty.law == PCS_RIGID;
        pcs_port port = {.kind = rigid ? PCS_PORT_PLANE : PCS_PORT_PENALTY,
                         .node = motion->pairs[i].node,
                         .other = i};
        PCS_TRY(consider(x, port, reach, least, error));
    }
    return PCS_OK;
}

static bool has_sphere_port(const pcs_motion_state *state, const pcs_port *wanted) {
    for (const pcs_port *port = state->ports; port < state->ports + state->port_count; port++)
        if (port->kind == wanted->kind && port->node == wanted->node &&
            port->other == wanted->other)
            return true;
    return false;
}

static pcs_status survey_spheres(pcs_exchange *x, double reach, double *least, pcs_error *error) {
    const pcs_model *model = x->motion->model;
    pcs_sphere_grid *grid = &x->motion->grid;
    if (model->sphere_count < 2)
        return PCS_OK;
    for (size_t i = 0; i < model->sphere_count; i++) {
        const pcs_node *node = &model->nodes[model->spheres[i]];
        const pcs_trace *start = x->start + 3 * node->slot, *end = x->end + 3 * node->slot;
        double speeds = v3_norm(velocity_of(start)) + v3_norm(velocity_of(end)) + pcs_max(reach, 0);
        grid->spheres[i] =
            (pcs_sphere){position_of(start), node->radius + 3 * x->scheme.h * speeds};
    }
    pcs_sphere_grid_build(grid);
    for (size_t i = 0; i < model->sphere_count; i++) {
        const pcs_node *node = &model->nodes[model->spheres[i]];
        for (size_t k = 0, count = pcs_sphere_grid_query(grid, i); k < count; k++) {
            const pcs_node *other = &model->nodes[model->spheres[grid->found[k]]];
            pcs_port port = {.kind = PCS_PORT_SPHERES,
                             .node = (uint32_t)node->slot,
                             .other = (uint32_t)other->slot};
            bool one_body = (node->fixed && other->fixed) ||
                            (node->body != PCS_NONE && node->body == other->body);
            if (!one_body && !has_sphere_port(x->to, &port))
                PCS_TRY(consider(x, port, reach, least, error));
        }
    }
    return PCS_OK;
}

pcs_status pcs_motion_survey(pcs_exchange *x, pcs_error *error) {
    double least = 0;
    for (pcs_port *port = x->to->ports; port < x->to->ports + x->to->port_count; port++) {
        measure(x, port);
        if (port->kind != PCS_PORT_MASS)
            least = pcs_min(least, slack(x, port));
    }
    PCS_TRY(survey_planes(x, 0, &least, error));
    PCS_TRY(survey_spheres(x, 0, &least, error));
    double reach = -given_reach * least;
    if (x->to->given == PCS_NONE || reach < least_tolerance)
        return PCS_OK;
    PCS_TRY(survey_planes(x, reach, &least, error));
    return survey_spheres(x, reach, &least, error);
}

/* The slip that the penalty law's friction would leave if this contact were alone. Linearising
 * there keeps Newton's method from hopping over the narrow viscous range. */
static void settle_slip(const pcs_plane *plane, double limit, double mobility, const double *force,
                        double u[3]) {
    double free[2] = {u[1] - mobility * force[1], u[2] - mobility * force[2]};
    double speed = hypot(free[0], free[1]), most = mobility * limit;
    double kept = speed <= plane->material.penalty.slip_speed + most
                      ? 1 / (1 + most / plane->material.penalty.slip_speed)
                      : 1 - most / speed;
    u[1] = kept * free[0];
    u[2] = kept * free[1];
}

static void set_penalty_law(const pcs_exchange *x, pcs_port *port) {
    const pcs_plane *plane = pcs_port_plane(x->motion, port);
    const pcs_trace *end = x->end + pcs_port_trace(x->motion, port);
    double share = x->scheme.response / x->scheme.span; /* d velocity / d coasting velocity */
    double u[3] = {end[0].v, end[1].v, end[2].v};
    pcs_penalty_force law = pcs_penalty_at(&plane->material, port->gap, u, port->closing);
    settle_slip(plane, port->friction * law.force[0], share * port->mobility, port->force, u);
    law = pcs_penalty_at(&plane->material, port->gap, u, port->closing);
    for (size_t k = 0; k < 3; k++) {
        port->target[k] = law.force[k] - law.damping[k] * (end[k].v - u[k]);
        port->slope[k] = share * law.damping[k];
    }
    port->slope[0] += share * x->scheme.travel * pcs_max(law.stiffness, 0);
    port->elastic = law.elastic;
    port->energy = law.energy;
}

static double law_error(const pcs_exchange *x, pcs_port *port) {
    double w = port->mobility;
    if (pcs_port_is_rigid(port)) {
        vec3 u = v3_add(v3_load(port->velocity), v3_load(port->offset));
        if (!pcs_port_is_known(port))
            return pcs_max(port->force[0] != 0 ? 2 * x->tolerance : 0, -u.x);
        return v3_norm(pcs_law_error(pcs_solver_cone(x->motion->solver), port->friction,
                                     v3_scale(w, v3_load(port->force)), u));
    }
    if (port->kind == PCS_PORT_PENALTY)
        set_penalty_law(x, port);
    if (!pcs_port_is_known(port))
        return port->kind == PCS_PORT_MASS || port->target[0] != port->force[0] ? 2 * x->tolerance
                                                                                : 0;
    double error = 0;
    for (size_t k = 0; k < 3; k++)
        error =
            pcs_max(error, w * fabs(port->target[k] - port->force[k]) / (1 + w * port->slope[k]));
    return error;
}

static double port_mobility(const pcs_exchange *x, size_t index) {
    const pcs_port *port = &x->to->ports[index];
    size_t order = 3 * x->to->port_count;
    double w = 0;
    for (size_t k = 0; k < port->rows; k++)
        w = pcs_max(w, x->motion->mobility[(3 * index + k) * (order + 1)]);
    double mass = x->motion->contact_only ? 0 : pcs_motion_node(x->motion, port->node)->mass;
    return port->kind == PCS_PORT_MASS ? w : w / (1 + w * mass / x->scheme.span);
}

double pcs_motion_judge(pcs_exchange *x) {
    pcs_motion_state *state = x->to;
    double fastest = 0, worst = 0;
    x->speed = 0;
    for (size_t i = 0; i < 3 * x->motion->node_count; i++) {
        x->speed = pcs_max(x->speed, x->scheme.span * fabs(x->end[i].a));
        fastest = pcs_max(fastest, fabs(x->end[i].v));
    }
    for (size_t i = 0; i < state->port_count; i++) {
        pcs_port *port = &state->ports[i];
        port->mobility = port_mobility(x, i);
        if (port->kind != PCS_PORT_MASS)
            x->speed = pcs_max(x->speed, port->mobility * v3_norm(v3_load(port->force)));
    }
    x->tolerance = x->motion->tolerance * x->speed + least_tolerance * (1 + fastest);
    for (pcs_port *port = state->ports; port < state->ports + state->port_count; port++) {
        port->error = law_error(x, port);
        worst = pcs_max(worst, port->error);
    }
    return worst;
}

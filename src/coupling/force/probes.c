/* The mechanism's derivatives, by redoing the exchange with nudged inputs. That serves every scheme
 * and any number of substeps. Groups that cannot feel one another are nudged together. */
#include "base/partition.h"
#include "coupling/force/force.h"
#include "geometry/planes.h"
#include "integrators/step.h"

#include <string.h>

/* The nudge, as a share of the velocities: far above the iteration's tolerance, and seldom enough
 * to change a contact's state. */
static const double relative_nudge = 1e-5, least_speed = 1e-3;

/* A port is three inputs, and a frame six. */
typedef struct source {
    size_t column; /* of its first input */
    size_t width;
    uint32_t group;
    uint32_t rank; /* of its first input within the group */
    double mass;   /* zero for a frame */
    double nudge;
} source;

struct pcs_probes {
    source *sources;
    size_t count;
    uint32_t *inputs;      /* counted for each group */
    const source **nudged; /* in each group, by the present probe */
    size_t group_count;
    double *force;
};

/* Labels are the matrix's components, then the frames, then one for the ground. */
static uint32_t label_of(const pcs_force_coupling *coupling, const pcs_mover *mover) {
    const pcs_mechanism *mechanism = coupling->mechanism;
    return mover ? pcs_matrix_components(mechanism->step->matrix)[mover->dof]
                 : mechanism->multibody->dynamics.dofs + coupling->model->frame_count;
}

static void join_by_contacts(const pcs_force_coupling *coupling, uint32_t *groups) {
    const pcs_model *model = coupling->model;
    const pcs_multibody *multibody = coupling->mechanism->multibody;
    for (size_t i = 0; i < multibody->node_count; i++) {
        uint32_t node = multibody->nodes[i], own = label_of(coupling, multibody->points[i].mover);
        for (uint32_t k = model->pair_start[node]; k < model->pair_start[node + 1]; k++) {
            const pcs_plane *plane = &model->planes[model->pair_plane[k]];
            if (plane->body != PCS_NONE && multibody->body_movers[plane->body])
                pcs_partition_join(groups, own,
                                   label_of(coupling, multibody->body_movers[plane->body]));
            else if (plane->frame != PCS_NONE)
                pcs_partition_join(groups, own, multibody->dynamics.dofs + plane->frame);
        }
    }
    for (size_t i = 1; i < model->sphere_count; i++)
        pcs_partition_join(
            groups, label_of(coupling, pcs_multibody_point(multibody, model->spheres[0])->mover),
            label_of(coupling, pcs_multibody_point(multibody, model->spheres[i])->mover));
}

bool pcs_probes_open(pcs_force_coupling *coupling) {
    const pcs_multibody *multibody = coupling->mechanism->multibody;
    pcs_pool *pool = &coupling->pool;
    size_t frames = coupling->model->frame_count, labels = multibody->dynamics.dofs + frames + 1;
    struct pcs_probes *probes = PCS_TAKE(pool, struct pcs_probes, 1);
    uint32_t *groups = PCS_TAKE(pool, uint32_t, labels);
    if (pool->failed)
        return false;
    *probes = (struct pcs_probes){.sources = PCS_TAKE(pool, source, multibody->node_count + frames),
                                  .inputs = PCS_TAKE(pool, uint32_t, labels),
                                  .nudged = PCS_TAKE(pool, const source *, labels),
                                  .group_count = labels,
                                  .force = PCS_TAKE(pool, double, 3 * coupling->ports)};
    if (pool->failed)
        return false;
    coupling->mechanism->probes = probes;
    pcs_partition_reset(groups, labels);
    join_by_contacts(coupling, groups);

    for (size_t i = 0; i < multibody->node_count; i++) {
        const pcs_mover *mover = multibody->points[i].mover;
        int32_t port = pcs_multibody_port(multibody, multibody->nodes[i]);
        if (mover && port != PCS_NONE)
            probes->sources[probes->count++] =
                (source){3 * (size_t)port, 3, pcs_partition_find(groups, label_of(coupling, mover)),
                         .mass = mover->mass};
    }
    for (size_t i = 0; i < frames; i++)
        probes->sources[probes->count++] =
            (source){3 * coupling->ports + 6 * i, 6,
                     .group = pcs_partition_find(groups, multibody->dynamics.dofs + i)};
    return true;
}

static bool in_jacobian(const pcs_force_coupling *coupling, const source *item) {
    return item->mass == 0 || pcs_port_in_jacobian(coupling, item->column / 3);
}

/* Ranks the wanted inputs within their groups, and returns the number of probes. */
static uint32_t plan(pcs_force_coupling *coupling, const pcs_force_trial *trial,
                     const pcs_request *request) {
    struct pcs_probes *probes = coupling->mechanism->probes;
    size_t dofs = coupling->mechanism->multibody->dynamics.dofs;
    double speed = pcs_largest(trial->to->mechanism.v, dofs) +
                   trial->h * v3_norm(v3_load(coupling->model->gravity)) + least_speed;
    memset(probes->inputs, 0, probes->group_count * sizeof *probes->inputs);
    uint32_t most = 0;
    for (source *item = probes->sources; item < probes->sources + probes->count; item++) {
        bool wanted = (request->jacobian && in_jacobian(coupling, item)) ||
                      (request->tangent && item->mass > 0);
        item->rank = wanted ? probes->inputs[item->group] : UINT32_MAX;
        probes->inputs[item->group] += wanted ? item->width : 0;
        most = probes->inputs[item->group] > most ? probes->inputs[item->group] : most;
        item->nudge = relative_nudge * speed;
        if (item->mass > 0)
            item->nudge = item->nudge * item->mass / trial->h +
                          relative_nudge * v3_norm(v3_load(probes->force + item->column));
    }
    return most;
}

static void nudge_inputs(pcs_force_coupling *coupling, const pcs_force_trial *trial, uint32_t rank,
                         pcs_frame *frames) {
    struct pcs_probes *probes = coupling->mechanism->probes;
    for (size_t i = 0; i < coupling->model->frame_count; i++)
        frames[i] = trial->to->frames[i];
    memset(probes->nudged, 0, probes->group_count * sizeof(const source *));
    for (const source *item = probes->sources; item < probes->sources + probes->count; item++) {
        if (item->mass > 0)
            v3_store(probes->force + item->column,
                     trial->force ? v3_load(trial->force + item->column) : (vec3){0});
        if (rank < item->rank || rank - item->rank >= item->width)
            continue;
        probes->nudged[item->group] = item;
        if (item->mass > 0)
            probes->force[item->column + rank - item->rank] += item->nudge;
        else
            pcs_frame_nudge(&frames[(item->column - 3 * coupling->ports) / 6], rank - item->rank,
                            item->nudge, 0.5 * trial->h);
    }
}

static void add_entries(pcs_force_coupling *coupling, size_t row, size_t column, size_t count,
                        const double *probed, const double *plain, double nudge) {
    for (size_t i = 0; i < count; i++)
        if (probed[i] != plain[i])
            pcs_triplets_add(&coupling->jacobian, row + i, column, (probed[i] - plain[i]) / nudge);
}

static void read_outputs(pcs_force_coupling *coupling, const pcs_force_state *plain,
                         const pcs_force_state *probed, uint32_t rank, bool jacobian) {
    const struct pcs_probes *probes = coupling->mechanism->probes;
    size_t motions = 3 * coupling->ports;
    for (const source *item = probes->sources; item < probes->sources + probes->count; item++) {
        const source *input = probes->nudged[item->group];
        if (!input)
            continue;
        size_t axis = rank - input->rank, column = input->column + axis, at = item->column;
        for (size_t i = 0; input == item && item->mass > 0 && i < 3; i++)
            coupling->tangent[3 * (at + i) + axis] =
                (probed->velocity[at + i] - plain->velocity[at + i]) / input->nudge;
        if (!jacobian || !in_jacobian(coupling, item) || !in_jacobian(coupling, input))
            continue;
        if (item->mass > 0) {
            add_entries(coupling, at, column, 3, probed->position + at, plain->position + at,
                        input->nudge);
            add_entries(coupling, motions + at, column, 3, probed->velocity + at,
                        plain->velocity + at, input->nudge);
        } else {
            add_entries(coupling, motions + at, column, 6, probed->reaction + at - motions,
                        plain->reaction + at - motions, input->nudge);
        }
    }
}

/* Where a nudge decides whether an impact falls within the step, the velocity jumps. The derivative
 * must then come from the other side. */
static bool crossed_a_jump(const pcs_force_coupling *coupling, const pcs_force_state *plain,
                           const pcs_force_trial *probe) {
    const struct pcs_probes *probes = coupling->mechanism->probes;
    double expected = 0, seen = 0;
    for (const source *item = probes->sources; item < probes->sources + probes->count; item++)
        if (probes->nudged[item->group] == item)
            expected =
                pcs_max(expected, fabs(item->nudge) * (item->mass > 0 ? probe->h / item->mass : 1));
    for (size_t i = 0; i < coupling->mechanism->multibody->dynamics.dofs; i++)
        seen = pcs_max(seen, fabs(probe->to->mechanism.v[i] - plain->mechanism.v[i]));
    return seen > 1e3 * expected;
}

pcs_status pcs_probes_run(pcs_force_coupling *coupling, const pcs_force_trial *trial,
                          const pcs_request *request, pcs_error *error) {
    struct pcs_probes *probes = coupling->mechanism->probes;
    if (!probes)
        return PCS_OK;
    pcs_force_trial probe = {trial->from, &coupling->states[PCS_STATE_SLOTS], trial->h,
                             probes->force, trial->impulse};
    probe.to->t = trial->to->t;
    for (size_t i = 0; i < 3 * coupling->ports; i++)
        probes->force[i] = trial->force ? trial->force[i] : 0;
    uint32_t count = plan(coupling, trial, request);
    for (uint32_t rank = 0; rank < count; rank++) {
        nudge_inputs(coupling, trial, rank, probe.to->frames);
        PCS_TRY(pcs_mechanism_advance(coupling, &probe, true, error));
        if (crossed_a_jump(coupling, trial->to, &probe)) {
            for (size_t i = 0; i < probes->count; i++)
                probes->sources[i].nudge *= -1;
            nudge_inputs(coupling, trial, rank, probe.to->frames);
            PCS_TRY(pcs_mechanism_advance(coupling, &probe, true, error));
        }
        read_outputs(coupling, trial->to, probe.to, rank, request->jacobian);
    }
    return PCS_OK;
}

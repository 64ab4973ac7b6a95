/* Motion coupling in release 1.0.0 kept three traces for each node, then three for each pair of a
 * node and a plane, and none for what carries a plane. So a carrier's history is taken from a pair,
 * as a translation, and each contact keeps what that leaves of its own pair's. */
#include "geometry/planes.h"
#include "migration/positional.h"

enum { Q, V, A, Q_OLD, V_OLD, MEMORY, LINE };
enum { PLANE_PORT, SPHERE_PORT, PENALTY_PORT, MASS_PORT };
enum { RIGID_CONTACT, PENALTY_CONTACT, INERTIA };

/* Each number of a trace, as a vector in the world's axes. */
typedef struct history {
    vec3 of[TRACE];
} history;

typedef struct old_state {
    const pcs_model *model;
    double t, h;
    double (*traces)[3][TRACE];
    pcs_frame *frames;
    pcs_geometry geometry;
    history *excess; /* of each end, over a uniform motion */
} old_state;

static const vec3 world[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

static history history_of(const old_state *old, size_t index, const vec3 axes[3]) {
    history result = {0};
    for (size_t i = 0; i < TRACE; i++)
        for (size_t k = 0; k < 3; k++)
            result.of[i] = v3_step(result.of[i], old->traces[index][k][i], axes[k]);
    return result;
}

static history excess_of(const old_state *old, history whole) {
    vec3 *of = whole.of;
    of[Q_OLD] = v3_step(v3_sub(of[Q_OLD], of[Q]), old->h, of[V]);
    of[V_OLD] = v3_sub(of[V_OLD], of[V]);
    of[LINE] = v3_sub(of[LINE], of[Q]);
    of[Q] = of[V] = (vec3){0};
    return whole;
}

static history combine(history a, double factor, const history *b) {
    for (size_t i = 0; i < TRACE; i++)
        a.of[i] = v3_step(a.of[i], factor, b->of[i]);
    return a;
}

static void put_history(migration *m, const history *h, const vec3 axes[3]) {
    for (size_t k = 0; k < 3; k++)
        for (size_t i = 0; i < TRACE; i++)
            pcs_archive_doubles(&m->to, &(double){v3_dot(axes[k], h->of[i])}, 1);
}

/* What a pair's traces have beyond those of its two ends and the turning of the plane. */
static history unexplained(const old_state *old, uint32_t node, size_t pair, vec3 axes[3]) {
    const pcs_model *model = old->model;
    const pcs_plane *plane = &model->planes[model->pair_plane[pair]];
    pcs_frame carrier = pcs_plane_carrier(plane, old->t, old->frames);
    for (size_t k = 0; k < 3; k++)
        axes[k] = m3_times(carrier.rotation, v3_load(plane->axes[k]));
    history whole = history_of(old, model->server_node_count + pair, axes);
    history result = excess_of(old, whole);
    vec3 origin = plane->motion ? pcs_frame_point(&carrier, v3_load(plane->motion->centre))
                                : v3_load(carrier.position);
    vec3 arm = v3_sub(history_of(old, (size_t)model->nodes[node].slot, world).of[Q], origin);
    vec3 spin = v3_load(carrier.angular_velocity);
    vec3 turning = v3_cross(spin, v3_step(v3_cross(spin, arm), 2, whole.of[V]));
    history apparent = {
        .of = {[A] = turning, [MEMORY] = turning, [V_OLD] = v3_scale(-old->h, turning)}};
    result = combine(result, old->h > 0, &apparent);
    result = combine(result, -1, &old->excess[old->geometry.mounts[node].end]);
    result = combine(result, 1, &old->excess[old->geometry.plane_ends[model->pair_plane[pair]]]);
    /* Only the normal one had a position. */
    result.of[Q_OLD] = v3_scale(v3_dot(axes[0], result.of[Q_OLD]), axes[0]);
    result.of[LINE] = v3_scale(v3_dot(axes[0], result.of[LINE]), axes[0]);
    return result;
}

/* A carrier takes after the pair with the least gap. */
static void infer_histories(old_state *old, double *least_gap) {
    const pcs_model *model = old->model;
    for (size_t end = 0; end < old->geometry.end_count; end++)
        least_gap[end] = end == 0 ? -INFINITY : INFINITY;
    for (size_t slot = 0; slot < model->server_node_count; slot++) {
        uint32_t end = old->geometry.mounts[model->server_nodes[slot]].end;
        old->excess[end] = excess_of(old, history_of(old, slot, world));
        least_gap[end] = -INFINITY;
    }
    for (uint32_t node = 0; node < model->node_count; node++) {
        for (size_t pair = model->pair_start[node]; pair < model->pair_start[node + 1]; pair++) {
            uint32_t end = old->geometry.plane_ends[model->pair_plane[pair]];
            double gap = old->traces[model->server_node_count + pair][0][Q];
            if (!(gap < least_gap[end]))
                continue;
            least_gap[end] = gap;
            vec3 axes[3];
            history rest = unexplained(old, node, pair, axes);
            old->excess[end] = combine(old->excess[end], -1, &rest);
        }
    }
}

static void put_ends(migration *m, const old_state *old) {
    section(m, "motion.relative");
    section(m, "motion.traces");
    for (size_t i = 1; i < old->geometry.end_count; i++) {
        pcs_end end = old->geometry.ends[i];
        if (end.kind == PCS_END_POINT) {
            for (size_t k = 0; k < 3; k++)
                pcs_archive_doubles(&m->to, old->traces[m->model->nodes[end.index].slot][k], TRACE);
        } else {
            put_history(m, &old->excess[i], world);
            put_history(m, &(history){0}, world);
        }
    }
}

static void port(migration *m, const old_state *old) {
    const pcs_model *model = m->model;
    uint64_t kind = take(m, MASS_PORT), slot = take(m, UINT32_MAX), other = take(m, UINT32_MAX);
    m->from.failed |= slot >= model->server_node_count;
    if (m->from.failed)
        return;
    uint32_t node = model->server_nodes[slot];
    bool on_plane = kind == PLANE_PORT || kind == PENALTY_PORT;
    m->from.failed |= on_plane
                          ? other < model->pair_start[node] || other >= model->pair_start[node + 1]
                          : other >= model->server_node_count;
    if (m->from.failed)
        return;
    put(m, kind == MASS_PORT ? INERTIA : kind == PENALTY_PORT ? PENALTY_CONTACT : RIGID_CONTACT);
    put(m, kind == SPHERE_PORT ? PCS_CONTACT_SPHERE : PCS_CONTACT_PLANE);
    put(m, node);
    put(m, on_plane              ? model->pair_plane[other]
           : kind == SPHERE_PORT ? model->server_nodes[other]
                                 : 0);
    put(m, 0);
    copy(m, 4);         /* state, rows, idle, struck */
    copy(m, 6);         /* force, refund */
    copy(m, 3 * TRACE); /* echo */
    copy(m, 6);         /* closing, calm, gap; the time, speed and impulse of its impact */
    copy(m, 9);         /* axes */
    vec3 axes[3] = {0};
    history rest = on_plane ? unexplained(old, node, other, axes) : (history){0};
    put_history(m, &rest, axes);
    for (size_t k = 0; k < 3; k++) {
        double acceleration = on_plane ? old->traces[model->server_node_count + other][k][A] : 0;
        pcs_archive_doubles(&m->to, &acceleration, 1);
    }
}

static void read_frames(pcs_archive from, pcs_frame *frames, size_t count) {
    for (pcs_frame *frame = frames; frame < frames + count; frame++) {
        pcs_archive_doubles(&from, frame->position, 3);
        pcs_archive_doubles(&from, frame->rotation, 9);
        pcs_archive_doubles(&from, frame->velocity, 3);
        pcs_archive_doubles(&from, frame->angular_velocity, 3);
    }
}

static void rewrite(migration *m, old_state *old, size_t triples, double *scratch) {
    const pcs_model *model = m->model;
    size_t frames = model->frame_count - model->added_frame_count;
    size_t nodes = 3 * model->server_node_count;
    skip_version(m);
    section(m, "motion.shape");
    copy(m, 1); /* contact_only */
    pcs_archive_expect(&m->from, 3 * triples);
    pcs_archive_expect(&m->from, nodes + 6 * frames);
    put(m, old->geometry.end_count);
    put(m, nodes + 6 * model->frame_count);
    pcs_archive clock = m->from;
    pcs_archive_doubles(&clock, &old->t, 1);
    pcs_archive_doubles(&clock, &old->h, 1);
    copy_section(m, "motion.clock", 3);
    copy_section(m, "motion.host", 8);
    pcs_archive_doubles(&m->from, (double *)old->traces, triples * 3 * TRACE);
    read_frames(m->from, old->frames, frames);
    copy_section(m, "motion.frames", FRAME * frames);
    if (m->from.failed)
        return;
    infer_histories(old, scratch);
    put_ends(m, old);
    /* The only damping was that of penalty laws, whose loss is now an impact loss. */
    enum { IMPACT_LOSS = 2, DAMPING_LOSS = 4 };
    double energies[ENERGIES] = {0};
    pcs_archive_doubles(&m->from, energies, ENERGIES);
    energies[IMPACT_LOSS] += energies[DAMPING_LOSS];
    energies[DAMPING_LOSS] = 0;
    section(m, "ledger");
    pcs_archive_doubles(&m->to, energies, ENERGIES);
    copy(m, TOTALS);

    /* The host that adds frames sends its mobility in every step. */
    section(m, "motion.given");
    size_t given = pcs_archive_count(&m->from, 0, WORD);
    bool kept = model->added_frame_count == 0;
    put(m, kept ? given : 0);
    copy(m, kept ? given : 0);
    m->from.size += kept ? 0 : WORD * given;

    section(m, "motion.interactions");
    size_t ports = copy_count(m);
    for (size_t i = 0; i < ports && !m->from.failed; i++)
        port(m, old);
    copy_section(m, "motion.learned", 9 * ports * ports);
}

void pcs_migrate_motion_coupling(migration *m) {
    const pcs_model *model = m->model;
    pcs_pool pool = {0};
    size_t triples = model->server_node_count + model->pair_start[model->node_count];
    old_state old = {.model = model,
                     .traces = pcs_pool_take(&pool, triples, sizeof *old.traces),
                     .frames = PCS_TAKE(&pool, pcs_frame, model->frame_count)};
    pcs_geometry_init(&old.geometry, model, PCS_NO_BODIES, NULL, &pool);
    old.excess = PCS_TAKE(&pool, history, old.geometry.end_count);
    double *scratch = PCS_TAKE(&pool, double, old.geometry.end_count);
    m->to.failed |= pool.failed;
    if (!pool.failed)
        rewrite(m, &old, triples, scratch);
    pcs_pool_free(&pool);
}

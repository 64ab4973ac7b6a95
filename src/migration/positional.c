/* Release 1.0.0 stored bare fields, one after another. Each function here walks one part of that
 * form and writes today's sections. The numbers are that release's, so none comes from a header.
 * When a section changes before the next release, change what is written here to match. */
#include "migration/positional.h"
#include "geometry/geometry.h"

/* The integrator's state */

typedef struct scope {
    bool server, host, contacts;
} scope;

static bool holds(scope s, pcs_side side) {
    return side == PCS_SERVER ? s.server : s.host;
}

/* The number of velocities was not stored. A body had 12 coordinates and 6 velocities, a point mass
 * 3 of each, and every joint, track and pair with a penalty law one coordinate. */
static size_t count_velocities(migration *m, scope s, size_t coordinates) {
    const pcs_model *model = m->model;
    size_t surplus = 0;
    for (size_t i = 0; i < model->body_count; i++)
        surplus += holds(s, model->bodies[i].side) ? 6 : 0;
    for (size_t i = 0; i < model->joint_count; i++)
        surplus += holds(s, model->joints[i].side);
    for (size_t i = 0; i < model->track_count; i++)
        surplus += holds(s, model->tracks[i].side);
    for (size_t k = 0; s.contacts && k < model->pair_start[model->node_count]; k++)
        surplus += model->planes[model->pair_plane[k]].material.penalty.law != PCS_RIGID;
    m->from.failed |= surplus > coordinates;
    return m->from.failed ? 0 : coordinates - surplus;
}

static void state_contact(migration *m) {
    enum { MULTIPLIERS = 9, PAST = 4, REACH = 1 };
    uint32_t node = take(m, INT32_MAX), other = take(m, INT32_MAX);
    pcs_contact_id id = pcs_contact_of(m->model, (pcs_pair){node, other});
    put(m, id.kind);
    put(m, id.a);
    put(m, id.b);
    put(m, id.feature);
    copy(m, MULTIPLIERS + PAST + REACH);
}

static void state(migration *m, scope s) {
    enum { JOINED = 0, LAST_SPLITTING = 2 };
    enum { THETA, ALPHA, HHT, TWO_STEP };
    static const size_t depths[] = {[THETA] = 1, [ALPHA] = 2, [HHT] = 2, [TWO_STEP] = 4};
    section(m, "state.shape");
    uint64_t splitting = copy_number(m, LAST_SPLITTING), formula = copy_number(m, TWO_STEP);
    size_t coordinates = copy_count(m), rows = copy_count(m);
    size_t velocities = count_velocities(m, s, coordinates);
    copy_section(m, "state.q", coordinates);
    copy_section(m, "state.v", velocities);
    copy_section(m, "state.past", depths[formula] * velocities);
    if (splitting == JOINED && formula != THETA && rows > 0)
        copy_section(m, "state.total_past", depths[formula] * velocities);
    copy_section(m, "state.force", rows);
    copy_section(m, "state.effort", rows);
    copy_section(m, "state.h", 1);
    section(m, "state.contacts");
    for (size_t left = copy_count(m); left > 0 && !m->from.failed; left--)
        state_contact(m);
}

static void ledger(migration *m) {
    copy_section(m, "ledger", ENERGIES + TOTALS);
}

/* The engine */

/* Each node's normal impulse; then, of those that have one, the plane and the whole impulse. */
static void footings(migration *m, size_t nodes) {
    pcs_archive impulses = m->from;
    copy(m, nodes);
    for (size_t i = 0; i < nodes && !m->from.failed; i++) {
        double pressing = 0;
        pcs_archive_doubles(&impulses, &pressing, 1);
        copy(m, pressing > 0 ? 4 : 0);
    }
}

static void force_coupling(migration *m, bool monolithic) {
    enum { CONTACT = 8 };
    section(m, "force.shape");
    size_t nodes = copy_count(m), chunks = copy_count(m), frames = copy_count(m);
    bool has_mechanism = copy_number(m, 1);
    copy_section(m, "force.t", 1);
    copy_section(m, "force.nodes", 6 * nodes);
    section(m, "force.applied");
    copy(m, copy_number(m, 1) ? 3 * nodes : 0);
    copy_section(m, "force.frames", FRAME * frames);
    section(m, "force.footings");
    if (m->model->plane_count > 0)
        footings(m, nodes);
    section(m, "force.contacts");
    for (size_t list = 0; list <= chunks && !m->from.failed; list++)
        copy(m, CONTACT * copy_count(m));
    if (has_mechanism)
        state(m, (scope){.server = true, .host = monolithic, .contacts = true});
    ledger(m);
    copy_section(m, "force.initial_energy", 1);
}

static void engine(migration *m) {
    enum { FORCE, MOTION, MONOLITHIC };
    section(m, "engine.coupling");
    uint64_t coupling = copy_number(m, MONOLITHIC);
    section(m, "engine.solver");
    copy_bytes(m, SOLVER_NAME_BYTES);
    copy_section(m, "engine.clock", 5);
    if (coupling == MOTION)
        pcs_migrate_motion_coupling(m);
    else
        force_coupling(m, coupling == MONOLITHIC);
}

/* Checkpoints */

static void recorder(migration *m) {
    enum { TABLES = 9, CONTACT = 7 };
    skip_version(m);
    section(m, "record.shape");
    size_t nodes = copy_count(m), bodies = copy_count(m), joints = copy_count(m);
    size_t planes = copy_count(m), channels = copy_count(m);
    copy(m, 2); /* output.every, output.vtk */
    section(m, "record.tables");
    put(m, TABLES);
    copy(m, TABLES);
    copy_section(m, "record.progress", 2);
    copy_section(m, "record.step", 6);
    copy_section(m, "record.nodes", 6 * nodes);
    copy_section(m, "record.bodies", FRAME * bodies);
    copy_section(m, "record.planes", 6 * planes);
    copy_section(m, "record.joints", 2 * joints);
    copy_section(m, "record.channels", channels);
    copy_section(m, "record.ledger", ENERGIES + TOTALS);
    section(m, "record.solver");
    copy_bytes(m, SOLVER_NAME_BYTES);
    section(m, "record.contacts");
    copy(m, CONTACT * copy_count(m));
    copy_section(m, "record.written", 1 + TOTALS);
    copy_section(m, "record.figures", 6);
    copy_block_section(m, "record.warnings");
}

static void bundled_host(migration *m) {
    section(m, "host.shape");
    size_t node_rows = copy_count(m);
    if (copy_number(m, 1))
        state(m, (scope){.server = m->model->host.coupling == PCS_MOTION_COUPLING, .host = true});
    copy_section(m, "host.force", node_rows);
    copy_section(m, "host.impulse", node_rows);
    copy_section(m, "host.reaction", 6 * (m->model->frame_count - m->model->added_frame_count));
    ledger(m);
}

static void run(migration *m) {
    copy_section(m, "run.identity", 3);
    copy_block_section(m, "run.model");
    skip_version(m);
    section(m, "simulation.server");
    bool coupled = copy_number(m, 1);
    copy_bytes(m, copy_count(m));
    take(m, UINT64_MAX); /* the swaps made, which the engine finds from its clock */
    if (coupled) {
        bundled_host(m);
        copy_section(m, "simulation.initial_energy", 1);
    }
    recorder(m);
}

static void session(migration *m) {
    copy_section(m, "session.identity", 1);
    copy_section(m, "session.progress", 2);
    copy_block_section(m, "session.engine");
    copy_block_section(m, "session.host");
    recorder(m);
}

static void fmu(migration *m, size_t variables) {
    copy_section(m, "fmu.token", 1);
    copy_section(m, "fmu.mode", 1);
    copy_section(m, "fmu.values", variables);
    section(m, "fmu.step");
    double h = 0;
    pcs_archive ahead = m->from;
    pcs_archive_doubles(&ahead, &h, 1);
    copy(m, h > 0 ? 1 + variables : 1);
    copy_block_section(m, "fmu.before");
    copy_block_section(m, "fmu.engine");
}

/* False if the bytes are in another form. */
static bool begin(migration *m, const void *bytes, size_t size, const pcs_model *model) {
    *m = (migration){.from = pcs_archive_reader(bytes, size), .model = model};
    skip_version(m);
    return !m->from.failed;
}

/* Bytes that are left over go to the last section, which then does not fit. */
static pcs_archive end(migration *m) {
    copy_bytes(m, m->from.capacity - m->from.size);
    pcs_archive reader = pcs_archive_reader(m->to.written, m->to.size);
    reader.written = m->to.written;
    reader.failed = m->to.failed;
    return reader;
}

pcs_archive pcs_read_engine_state(const void *bytes, size_t size, const pcs_model *model) {
    migration m;
    if (!begin(&m, bytes, size, model))
        return pcs_archive_reader(bytes, size);
    engine(&m);
    return end(&m);
}

pcs_archive pcs_read_run_checkpoint(const void *bytes, size_t size, const pcs_model *model) {
    migration m;
    if (!begin(&m, bytes, size, model))
        return pcs_archive_reader(bytes, size);
    run(&m);
    return end(&m);
}

pcs_archive pcs_read_session_checkpoint(const void *bytes, size_t size) {
    migration m;
    if (!begin(&m, bytes, size, NULL))
        return pcs_archive_reader(bytes, size);
    session(&m);
    return end(&m);
}

pcs_archive pcs_read_fmu_state(const void *bytes, size_t size, size_t variable_count) {
    migration m;
    if (!begin(&m, bytes, size, NULL))
        return pcs_archive_reader(bytes, size);
    fmu(&m, variable_count);
    return end(&m);
}

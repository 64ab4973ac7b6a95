/* Jointed bodies in contact: beside MuJoCo, and from few links to many. */
#include "mechanism.h"

#include <stdlib.h>

#if HAVE_MUJOCO
static const mechanism_peer *const peer = &mujoco_mechanisms;
#else
static const mechanism_peer *const peer = NULL;
#endif

enum { MOREAU_JEAN, NSGA, PEER, ENGINES };
static const char *const engine_names[ENGINES] = {"moreau-jean", "nsga", "MuJoCo"};

typedef struct answer {
    run_errors errors;
    vec3 centres[MECHANISM_STEPS * MOST_PARTS];
} answer;

/* The root of the mean square distance between the centres, weighted by mass, at its largest. */
static double disagreement(const mechanism *m, const answer *a, const answer *b) {
    double most = 0;
    for (size_t step = 0, k = 0; step < m->regular_steps; step++) {
        double sum = 0, mass = 0;
        for (const part *p = m->parts; p < m->parts + m->part_count; p++, k++) {
            vec3 apart = v3_sub(a->centres[k], b->centres[k]);
            sum += p->mass * v3_dot(apart, apart);
            mass += p->mass;
        }
        most = fmax(most, sqrt(sum / mass));
    }
    return most;
}

static contender enter_peer(const mechanism *m, answer *found) {
    void *scene = peer->open(m);
    peer->restart(scene);
    for (size_t step = 0; step < MECHANISM_STEPS; step++) {
        peer->run(scene, 1);
        peer->observe(scene, found->centres + step * m->part_count, &found->errors);
    }
    return (contender){peer->run, scene, MECHANISM_STEPS, .prepare = peer->restart};
}

static bool check_engine(const mechanism *m, size_t engine, const answer answers[ENGINES]) {
    double apart = peer ? disagreement(m, &answers[engine], &answers[PEER]) : 0;
    return check_errors(answers[engine].errors, m->name, engine_names[engine]) &&
           check_answer(apart <= m->agreement, "%s, %s: %.2g m from MuJoCo's motion", m->name,
                        engine_names[engine], apart);
}

static void print_row(const mechanism *m, size_t engine, const answer answers[ENGINES],
                      double seconds) {
    const run_errors *e = &answers[engine].errors;
    printf("  %-10s %-12s %9.2f %10.1e %12.1e", m->name, engine_names[engine], 1e6 * seconds,
           e->joint, e->penetration);
    if (engine != PEER)
        printf(" %12.1e", e->energy / e->energy_scale);
    if (engine != PEER && peer)
        printf("  %.1e in %g s", disagreement(m, &answers[engine], &answers[PEER]),
               MECHANISM_STEP * (double)m->regular_steps);
    putchar('\n');
}

static void compare(const mechanism *m, const contender field[ENGINES], const bool right[PEER]) {
    double ours = field[MOREAU_JEAN].seconds;
    if (right[MOREAU_JEAN] && peer)
        report(ours / field[PEER].seconds, m->target > 0 ? AT_MOST : NO_TARGET, m->target,
               "%s: our time over that of MuJoCo %s", m->name, peer->version());
    if (right[MOREAU_JEAN] && right[NSGA])
        report(field[NSGA].seconds / ours, AT_MOST, 2, "%s: nsga's time over moreau-jean's",
               m->name);
}

static void time_mechanism(const mechanism *m) {
    answer *answers = allocate(ENGINES, sizeof *answers);
    contender field[ENGINES] = {0};
    whole_run runs[PEER];
    bool right[PEER];
    if (peer)
        field[PEER] = enter_peer(m, &answers[PEER]);
    for (size_t i = 0; i < PEER; i++) {
        runs[i] = mechanism_run(m, &todays_engine, engine_names[i]);
        answers[i].errors = whole_run_measure(&runs[i], answers[i].centres);
        right[i] = check_engine(m, i, answers);
        field[i] = whole_run_contender(&runs[i]);
    }
    size_t count = peer ? ENGINES : PEER;
    race(field, count, processor_time, 2);
    for (size_t i = 0; i < count; i++)
        print_row(m, i, answers, field[i].seconds);
    compare(m, field, right);
    for (size_t i = 0; i < PEER; i++)
        whole_run_free(&runs[i]);
    if (peer)
        peer->close(field[PEER].context);
    free(answers);
}

void bench_mechanisms(const bench_settings *settings) {
    (void)settings;
    if (!peer)
        report_skipped("mechanisms beside MuJoCo: it was not found");
    printf("  %-10s %-12s %9s %10s %12s %12s  %s\n", "scene", "engine", "step, us", "joints, m",
           "overlap, m", "energy error", "from MuJoCo, m");
    for (size_t i = 0; i < MECHANISM_COUNT; i++) {
        mechanism m = mechanism_at(i);
        time_mechanism(&m);
    }
}

enum { SLIDING_STEPS = 200 };
static const double links_friction = 0.5;
static const vec3 links_velocity = {1, 0.5, 0};

/* A straight chain that lies on a ball at each joint and at both ends. */
static whole_run sliding_links(size_t links) {
    whole_run run = {.calls = &todays_engine, .steps = SLIDING_STEPS};
    pcs_text_format(
        &run.model,
        "percuss: 1\ntime: {step: %g}\ngravity: [0, 0, %g]\n"
        "planes: [{normal: [0, 0, 1], friction: %g}]\n"
        "bodies: [{repeat: %zu, shift: [0.1, 0, 0], name: 'p{i}', position: [0.05, 0, 0.02],"
        " velocity: [%g, %g, 0], mass: 0.2, inertia: [2e-5, 2e-4, 2e-4]}]\n"
        "nodes: [{body: p0, offset: [-0.05, 0, 0], radius: 0.02},"
        " {repeat: %zu, name: 'ball{i}', body: 'p{i}', offset: [0.05, 0, 0], radius: 0.02}]\n"
        "joints: [{repeat: %zu, shift: [0.1, 0, 0], between: ['p{i}', 'p{i+1}'],"
        " point: [0.1, 0, 0.02], type: spherical}]\n",
        MECHANISM_STEP, -MECHANISM_GRAVITY, links_friction, links, links_velocity.x,
        links_velocity.y, links, links - 1);
    return run;
}

/* Friction changes the mean velocity by mu g t while all balls slip one way. The corners of the
 * 16 facets may add to that, and it is less if the slip turns as the links begin to roll. */
static bool check_braking(whole_run *run, const char *scene) {
    const pcs_snapshot *end = simulation_snapshot(run->simulation);
    vec3 change = v3_scale(-1, links_velocity);
    for (size_t i = 0; i < end->body_count; i++)
        change = v3_step(change, 1 / (double)end->body_count, v3_load(end->bodies[i].velocity));
    double share = v3_norm(change) / (links_friction * MECHANISM_GRAVITY * end->t);
    return check_answer(share > 0.9 && share <= 1 / cos(PCS_PI / 16),
                        "%s: friction took %.4g of mu g t", scene, share);
}

void bench_links(const bench_settings *settings) {
    (void)settings;
    const size_t links[] = {20, 200};
    const char *const names[] = {"20 links", "200 links"};
    whole_run runs[2];
    contender field[2];
    double bytes[2];
    bool right = true;
    for (size_t i = 0; i < 2; i++) {
        runs[i] = sliding_links(links[i]);
        double before = heap_in_use();
        run_errors errors = whole_run_measure(&runs[i], NULL);
        bytes[i] = heap_in_use() - before; /* the engine keeps its high-water mark */
        right &= check_errors(errors, names[i], "moreau-jean") && check_braking(&runs[i], names[i]);
        field[i] = whole_run_contender(&runs[i]);
    }
    race(field, 2, processor_time, 2);
    for (size_t i = 0; i < 2; i++) {
        printf("  %9s: %.1f us a step, and %.0f KB with the model\n", names[i],
               1e6 * field[i].seconds, bytes[i] / 1000);
        whole_run_free(&runs[i]);
    }
    if (!right)
        return;
    report(field[1].seconds / field[0].seconds, AT_MOST, 15, "time of 200 sliding links over 20");
    report(bytes[1] / bytes[0], AT_MOST, 15, "memory of 200 sliding links over 20");
}

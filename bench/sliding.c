/* The engine's step: beside its peers, from few nodes to many, and on two threads. */
#include "sliding.h"

#include "bench.h"
#include "models.h"
#include "simulation.h"

#include <math.h>
#include <string.h>

void write_sliding_nodes(pcs_text *model, size_t nodes, const char *cone, int threads) {
    pcs_text_format(model,
                    "percuss: 1\ntime: {step: %g}\ngravity: [%.17g, 0, %g]\n"
                    "contact: {cone: %s}\nintegrator: {threads: %d}\n"
                    "nodes: [{name: 'n{i}', mass: 1, position: [0, 0, 0], velocity: [%g, 0, 0],"
                    " repeat: %zu, shift: [0, 1, 0]}]\n"
                    "planes: [{point: [0, 0, 0], normal: [0, 0, 1], friction: %g}]\n",
                    SLIDING_STEP, SLIDING_FRICTION * SLIDING_GRAVITY, -SLIDING_GRAVITY, cone,
                    threads, SLIDING_SPEED, nodes, SLIDING_FRICTION);
}

static simulation *open_sliding(size_t nodes, const char *cone, int threads) {
    pcs_text model = {0};
    write_sliding_nodes(&model, nodes, cone, threads);
    simulation *s = simulation_open(&todays_engine, pcs_text_string(&model), false);
    pcs_text_free(&model);
    return s;
}

static void *open_faceted(size_t nodes) {
    return open_sliding(nodes, "faceted", 1);
}

static void *open_exact(size_t nodes) {
    return open_sliding(nodes, "exact", 1);
}

static sliding_state state_of(void *scene) {
    const simulation *s = scene;
    const double *last = s->reply.position + 3 * (pcs_model_node_count(s->model) - 1);
    return (sliding_state){s->reply.t, last[0], last[2]};
}

static const sliding_engine ours[] = {
    {"Percuss, 16 facets", open_faceted, simulation_run, state_of, simulation_close},
    {"Percuss, exact cone", open_exact, simulation_run, state_of, simulation_close}};

static double distance_error(sliding_state state) {
    return state.distance / (SLIDING_SPEED * state.t) - 1;
}

static void check_sliding(simulation *s) {
    sliding_state state = state_of(s);
    check_answer(fabs(distance_error(state)) < 1e-7 && fabs(state.height) < 1e-10,
                 "a sliding node is at %.12g m, height %.3g m, after %.12g s", state.distance,
                 state.height, state.t);
}

enum { FACETED, EXACT, KERNEL, PYRAMIDAL, ELLIPTIC, ENGINES };

static const sliding_engine *const engines[ENGINES] = {
    &ours[FACETED],
    &ours[EXACT],
#if HAVE_SICONOS_KERNEL
    [KERNEL] = &siconos_kernel,
#endif
#if HAVE_MUJOCO
    [PYRAMIDAL] = &mujoco_pyramidal,
    [ELLIPTIC] = &mujoco_elliptic,
#endif
};

/* The time of a step, or NaN for an engine that is missing. The answers are those after 0.5 s. */
static void time_engines(size_t nodes, double seconds[ENGINES]) {
    contender field[ENGINES];
    sliding_state states[ENGINES];
    size_t count = 0;
    for (size_t i = 0; i < ENGINES; i++) {
        if (!engines[i])
            continue;
        void *scene = engines[i]->open(nodes);
        engines[i]->run(scene, 500);
        states[count] = engines[i]->state(scene);
        field[count++] = (contender){.run = engines[i]->run, .context = scene};
    }
    race(field, count, processor_time, 2);
    for (size_t i = 0, k = 0; i < ENGINES; i++) {
        seconds[i] = engines[i] ? field[k].seconds : NAN;
        if (!engines[i])
            continue;
        printf("  %-20s %5zu %12.3f %18.1e %11.1e\n", engines[i]->name, nodes, 1e6 * seconds[i],
               distance_error(states[k]), states[k].height);
        if (i <= EXACT)
            check_sliding(field[k].context);
        engines[i]->close(field[k++].context);
    }
}

static void compare(double peer, const double seconds[ENGINES], double target, const char *words) {
    if (isnan(peer))
        report_skipped("%s: it was not found", words);
    for (size_t i = FACETED; i <= EXACT && !isnan(peer); i++)
        report(peer / seconds[i], AT_LEAST, target, "%s (%s)", words, ours[i].name);
}

void bench_step(const bench_settings *settings) {
    (void)settings;
    double one[ENGINES], hundred[ENGINES];
    printf("  %-20s %5s %12s %18s %11s\n", "engine", "nodes", "step, us", "error of distance",
           "height, m");
    time_engines(1, one);
    time_engines(100, hundred);
    puts("  MuJoCo's contacts are soft, hence its errors. Its faster cone counts.");
    compare(hundred[KERNEL], hundred, 50, "times as fast as Siconos Kernel, 100 nodes");
    compare(fmin(hundred[PYRAMIDAL], hundred[ELLIPTIC]), hundred, 10,
            "times as fast as MuJoCo, 100 nodes");
    compare(one[KERNEL], one, 25, "times as fast as Siconos Kernel, 1 node");
}

static double spread(const double values[3]) {
    return fmax(values[0], fmax(values[1], values[2])) /
           fmin(values[0], fmin(values[1], values[2]));
}

void bench_scaling(const bench_settings *settings) {
    (void)settings;
    const size_t sizes[] = {1000, 10000, 100000};
    contender field[3];
    double bytes[3], cost[3];
    for (size_t i = 0; i < 3; i++) {
        double before = heap_in_use();
        field[i] = (contender){.run = simulation_run, .context = open_faceted(sizes[i])};
        simulation_run(field[i].context, 3);
        bytes[i] = (heap_in_use() - before) / (double)sizes[i];
    }
    race(field, 3, processor_time, 2);
    printf("  %8s %18s %22s\n", "nodes", "ns a node and step", "bytes a node, with the model");
    for (size_t i = 0; i < 3; i++) {
        cost[i] = field[i].seconds / (double)sizes[i];
        printf("  %8zu %18.1f %22.0f\n", sizes[i], 1e9 * cost[i], bytes[i]);
        check_sliding(field[i].context);
        simulation_close(field[i].context);
    }
    report(spread(cost), AT_MOST, 1.5, "most over least cost per node, 1,000 to 100,000 nodes");
    report(spread(bytes), AT_MOST, 1.5, "most over least memory per node, likewise");
    report(fmax(bytes[0], fmax(bytes[1], bytes[2])), AT_MOST, 1000, "bytes a node");
}

void bench_threads(const bench_settings *settings) {
    (void)settings;
    enum { NODES = 100000 };
    simulation *one = open_sliding(NODES, "faceted", 1), *two = open_sliding(NODES, "faceted", 2);
    contender field[] = {{.run = simulation_run, .context = one, .batch = 10},
                         {.run = simulation_run, .context = two, .batch = 10}};
    race(field, 2, wall_time, 3);
    printf("  a step takes %.3f ms on one thread and %.3f ms on two\n", 1e3 * field[0].seconds,
           1e3 * field[1].seconds);
    check_sliding(two);
    const pcs_snapshot *a = simulation_snapshot(one), *b = simulation_snapshot(two);
    const void *left[] = {a->position, a->velocity, &a->energy};
    const void *right[] = {b->position, b->velocity, &b->energy};
    for (size_t k = 0; k < 3; k++)
        check_answer(
            memcmp(left[k], right[k], k < 2 ? sizeof(double[3 * NODES]) : sizeof a->energy) == 0,
            "two threads do not give the bits of one");
    report(field[0].seconds / field[1].seconds, AT_LEAST, 1.7,
           "times as fast on two threads as on one, 100,000 nodes");
    simulation_close(one);
    simulation_close(two);
}

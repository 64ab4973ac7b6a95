/* Today's engine beside another commit's, on the same models and through the same public calls. */
#include "mechanism.h"
#include "models.h"

enum { TODAY, EARLIER, ENGINES };

/* What the same code's times differ by, on a machine that others share. */
static const double noise = 1.1;
/* The default tolerance of a step's iteration: errors closer than it are equal [m, and relative].
 */
static const double resolution = 1e-10;

/* Takes over `run`, which has not run yet. False if today's answer is wrong. */
static bool compare(const char *scene, whole_run run, const engine_calls *earlier,
                    run_errors errors[ENGINES]) {
    whole_run runs[ENGINES] = {run, {.calls = earlier, .steps = run.steps}};
    pcs_text_add(&runs[EARLIER].model, pcs_text_string(&runs[TODAY].model));
    contender field[ENGINES];
    for (size_t i = 0; i < ENGINES; i++) {
        errors[i] = whole_run_measure(&runs[i], NULL);
        field[i] = whole_run_contender(&runs[i]);
    }
    bool right = check_errors(errors[TODAY], scene, "today");
    race(field, ENGINES, processor_time, 1.5);
    for (size_t i = 0; i < ENGINES; i++) {
        printf("  %-24s %-8s %10.2f %10.1e %12.1e %15.2e\n", scene,
               i == TODAY ? "today" : "earlier", 1e6 * field[i].seconds, errors[i].joint,
               errors[i].penetration, errors[i].energy);
        whole_run_free(&runs[i]);
    }
    if (right)
        report(field[TODAY].seconds / field[EARLIER].seconds, AT_MOST, noise,
               "%s: time over the earlier engine's", scene);
    return right;
}

static void compare_mechanism(const mechanism *m, const engine_calls *earlier) {
    run_errors e[ENGINES];
    if (!compare(m->name, mechanism_run(m, &todays_engine, "moreau-jean"), earlier, e))
        return;
    if (m->part_count > 1)
        report(e[TODAY].joint / (e[EARLIER].joint + resolution), AT_MOST, 1,
               "%s: joint error over the earlier engine's plus %g m", m->name, resolution);
    report(e[TODAY].energy / (e[EARLIER].energy + resolution * e[EARLIER].energy_scale), AT_MOST, 1,
           "%s: unexplained energy over the earlier engine's", m->name);
}

/* A square pyramid of 55 rough spheres, each of which drops a little into its place. */
static void write_pile(pcs_text *model) {
    pcs_text_add(model, "percuss: 1\ngravity: [0, 0, -9.81]\nspheres: {friction: 0.5}\n"
                        "planes: [{normal: [0, 0, 1], friction: 0.5}]\nnodes:\n");
    for (int layer = 0; layer < 5; layer++)
        for (int row = 0; row < 5 - layer; row++)
            pcs_text_format(model,
                            "- {repeat: %d, shift: [0.21, 0, 0], name: 's%d_%d_{i}', mass: 1,"
                            " radius: 0.1, position: [%g, %g, %g]}\n",
                            5 - layer, layer, row, 0.105 * layer, 0.105 * layer + 0.21 * row,
                            0.105 + 0.14 * layer);
}

void bench_earlier(const bench_settings *settings) {
    if (!settings->earlier) {
        report_skipped("an earlier engine: name its commit with --against");
        return;
    }
    engine_calls earlier = load_engine(settings->earlier);
    printf("  %-24s %-8s %10s %10s %12s %15s\n", "scene", "engine", "step, us", "joints, m",
           "overlap, m", "unexplained, J");
    for (size_t i = 0; i < MECHANISM_COUNT; i++) {
        mechanism m = mechanism_at(i);
        compare_mechanism(&m, &earlier);
    }

    char scene[64];
    run_errors errors[ENGINES];
    for (size_t nodes = 1; nodes <= 10000; nodes *= 100) {
        whole_run run = {.calls = &todays_engine, .steps = 200 + 20000 / nodes};
        write_sliding_nodes(&run.model, nodes, "faceted", 1);
        snprintf(scene, sizeof scene, "sliding nodes, %zu", nodes);
        compare(scene, run, &earlier, errors);
    }
    for (size_t links = 100; links <= 1000; links *= 10) {
        whole_run run = {.calls = &todays_engine, .steps = 30000 / links};
        write_falling_chain(&run.model, links, "nsga");
        snprintf(scene, sizeof scene, "nsga chain, %zu", links);
        compare(scene, run, &earlier, errors);
    }
    whole_run pile = {.calls = &todays_engine, .steps = 200};
    write_pile(&pile.model);
    compare("pile of spheres", pile, &earlier, errors);
}

/* How the cost of nsga grows with the length of a chain that falls from the horizontal. */
#include "bench.h"
#include "models.h"
#include "simulation.h"

void write_falling_chain(pcs_text *model, size_t links, const char *method) {
    pcs_text_format(
        model, "percuss: 1\ngravity: [0, 0, -9.81]\nintegrator: {method: %s}\nbodies:\n", method);
    for (size_t i = 0; i < links; i++)
        pcs_text_format(model,
                        "- {name: b%zu, mass: 1, inertia: [0.01, 0.09, 0.09],"
                        " position: [%zu.5, 0, 0]}\n",
                        i, i);
    pcs_text_add(model, "joints:\n- {type: spherical, between: [ground, b0], point: [0, 0, 0]}\n");
    for (size_t i = 1; i < links; i++)
        pcs_text_format(model, "- {type: %s, between: [b%zu, b%zu], point: [%zu, 0, 0]}\n",
                        i % 2 ? "revolute, axis: [0, 1, 0]" : "spherical", i - 1, i, i);
}

static simulation *open_chain(size_t links) {
    pcs_text model = {0};
    write_falling_chain(&model, links, "nsga");
    simulation *s = simulation_open(&todays_engine, pcs_text_string(&model), false);
    pcs_text_free(&model);
    return s;
}

void bench_chain(const bench_settings *settings) {
    (void)settings;
    const size_t links[] = {100, 1000};
    contender field[2];
    for (size_t i = 0; i < 2; i++)
        field[i] = (contender){.run = simulation_run, .context = open_chain(links[i]), .batch = 2};
    race(field, 2, processor_time, 3);
    for (size_t i = 0; i < 2; i++) {
        const pcs_snapshot *end = simulation_snapshot(field[i].context);
        double error = end->totals.max_joint_error,
               lost = end->energy.unexplained / end->energy.kinetic;
        printf("  %4zu bodies: %.3f ms a step; after %.3g s, joint error %.1e m and unexplained "
               "energy %.1e of the kinetic\n",
               links[i], 1e3 * field[i].seconds, end->t, error, lost);
        check_answer(error < 1e-10 && lost * lost < 1e-4, "the chain of %zu bodies", links[i]);
        simulation_close(field[i].context);
    }
    report(field[1].seconds / field[0].seconds, AT_MOST, 15,
           "cost of a step of 1,000 jointed bodies over that of 100");
}

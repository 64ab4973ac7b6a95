#include "whole_run.h"

/* Joints hold to the iteration's tolerance if they are projected, and drift a little if not. A
 * contact is found within a step, at up to 10 m/s for 1 ms. The energy error of a landing is of
 * first order in the step, and near 1% at that one. */
static const double most_joint_error = 1e-6, most_penetration = 0.01, most_energy_share = 0.02;

static void restart(void *context) {
    whole_run *run = context;
    if (run->simulation)
        simulation_close(run->simulation);
    run->simulation = simulation_open(run->calls, pcs_text_string(&run->model), true);
}

static void advance(void *context, size_t steps) {
    simulation_run(((whole_run *)context)->simulation, steps);
}

run_errors whole_run_measure(whole_run *run, vec3 *centres) {
    run_errors errors = {0};
    restart(run);
    for (size_t step = 0; step < run->steps; step++) {
        advance(run, 1);
        const pcs_snapshot *now = simulation_snapshot(run->simulation);
        const pcs_energy *e = &now->energy;
        double losses = e->impact_loss + e->friction_loss + e->damping_loss;
        errors.joint = now->totals.max_joint_error;
        errors.penetration = now->totals.max_penetration;
        if (!(fabs(e->unexplained) <= errors.energy)) /* which a NaN passes */
            errors.energy = fabs(e->unexplained);
        errors.energy_scale = fmax(errors.energy_scale, fmax(e->kinetic, losses));
        for (size_t i = 0; centres && i < now->body_count; i++)
            *centres++ = v3_load(now->bodies[i].position);
    }
    return errors;
}

bool check_errors(run_errors errors, const char *scene, const char *engine) {
    return check_answer(
        errors.joint <= most_joint_error && errors.penetration <= most_penetration &&
            errors.energy <= most_energy_share * errors.energy_scale,
        "%s, %s: joint error %.1e m, penetration %.1e m, %.1e J of %.3g J "
        "unexplained",
        scene, engine, errors.joint, errors.penetration, errors.energy, errors.energy_scale);
}

contender whole_run_contender(whole_run *run) {
    return (contender){.run = advance, .context = run, .batch = run->steps, .prepare = restart};
}

void whole_run_free(whole_run *run) {
    if (run->simulation)
        simulation_close(run->simulation);
    pcs_text_free(&run->model);
}

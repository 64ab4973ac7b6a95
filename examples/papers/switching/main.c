/* Prints 4 s of one of the systems as CSV. */
#include "systems.h"

#include <string.h>

static void print_row(const pcs_system *system, size_t count) {
    pcs_system_state now = pcs_system_now(system);
    printf("%.6f,%d,%.17g", now.t, now.mode, now.energy.kinetic + now.energy.potential);
    for (size_t i = 0; i < count; i++)
        printf(",%.17g,%.17g", now.q[i], now.v[i]);
    putchar('\n');
}

static pcs_status run(example chosen, pcs_error *error) {
    size_t count = chosen.definition.coordinates;
    pcs_system *system = NULL;
    chosen.definition.rho = 0.98;
    PCS_TRY(pcs_system_open(&chosen.definition, chosen.q, chosen.v, &system, error));
    printf("t,mode,energy");
    for (size_t i = 0; i < count; i++)
        printf(",%s,%s.rate", chosen.names[i], chosen.names[i]);
    putchar('\n');

    pcs_status status = PCS_OK;
    for (int step = 0; step <= 4000 && status == PCS_OK; step++) {
        print_row(system, count);
        status = pcs_system_step(system, 1e-3, error);
    }
    pcs_system_close(&system);
    return status;
}

int main(int argc, char **argv) {
    double equal = 2, half = 1;
    const char *names[] = {"braiding", "braiding-half", "pothole", "cam"};
    example examples[] = {braiding_machine(&equal), braiding_machine(&half), wheel_over_pothole(),
                          cam_and_follower()};
    for (size_t i = 0; argc == 2 && i < sizeof names / sizeof *names; i++) {
        pcs_error error;
        if (strcmp(argv[1], names[i]) != 0)
            continue;
        if (run(examples[i], &error) == PCS_OK)
            return 0;
        fprintf(stderr, "switching: %s\n", error.message);
        return 1;
    }
    fputs("Usage: switching braiding|braiding-half|pothole|cam\n", stderr);
    return 2;
}

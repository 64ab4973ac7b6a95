/* Usage: engine MODEL SOLVER. Prints the first node's height at the model's end. */
#include <percuss/engine.h>

int main(int argc, char **argv) {
    pcs_error error = {.message = "usage: engine MODEL SOLVER"};
    pcs_model *model = NULL;
    pcs_engine *engine = NULL;
    pcs_reply reply = {0};
    bool good = argc == 3 && pcs_model_load(argv[1], NULL, &model, &error) == PCS_OK &&
                pcs_engine_open(model, NULL, &engine, &error) == PCS_OK &&
                pcs_engine_set_solver(engine, argv[2], &error) == PCS_OK;
    for (uint64_t step = 1; good; step++) {
        pcs_request request = {.step = step, .h = pcs_model_step(model)};
        good = pcs_engine_step(engine, &request, &reply, &error) == PCS_OK;
        if (good && reply.t >= pcs_model_end(model))
            break;
    }
    if (good)
        printf("%.9f\n", reply.position[2]);
    else
        fprintf(stderr, "%s\n", error.message);
    pcs_engine_close(&engine);
    pcs_model_free(&model);
    return !good;
}

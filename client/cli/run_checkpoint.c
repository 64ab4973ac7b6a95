#include "run_checkpoint.h"

#include "base/memory.h"
#include "migration/migration.h"
#include "results/checkpoint.h"
#include "results/resuming.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct run_identity {
    bool monolithic;
    uint64_t step;
    double h; /* of that step */
    const void *model;
    size_t model_size;
} run_identity;

static void archive_identity(pcs_archive *archive, run_identity *identity) {
    pcs_archive_section(archive, "run.identity");
    identity->monolithic = pcs_archive_bounded(archive, identity->monolithic, 1);
    pcs_archive_u64(archive, &identity->step);
    pcs_archive_doubles(archive, &identity->h, 1);
    pcs_archive_section(archive, "run.model");
    pcs_archive_block(archive, &identity->model, &identity->model_size);
}

pcs_status run_checkpoint_write(const char *directory, const pcs_model *model, bool monolithic,
                                pcs_simulation *simulation, pcs_recorder *recorder,
                                pcs_error *error) {
    char path[PATH_MAX];
    PCS_TRY(pcs_disk_join(path, directory, PCS_CHECKPOINT_FILE, error));
    const pcs_snapshot *now = pcs_simulation_snapshot(simulation);
    pcs_archive archive = {0};
    archive_identity(
        &archive, &(run_identity){monolithic, now->step, now->h, model->text, strlen(model->text)});
    pcs_status status = pcs_simulation_save(simulation, &archive, error);
    if (status == PCS_OK)
        status = pcs_recorder_save(recorder, &archive, error);
    if (status == PCS_OK)
        status =
            pcs_checkpoint_write(path, PCS_CHECKPOINT_RUN, archive.written, archive.size, error);
    free(archive.written);
    return status;
}

pcs_status run_checkpoint_read(const char *directory, const pcs_model *model,
                               run_checkpoint *checkpoint, pcs_error *error) {
    if (!pcs_disk_has(directory, PCS_CHECKPOINT_FILE)) /* it begins again */
        return pcs_check_model_copy(directory, model, error);
    char path[PATH_MAX];
    size_t size = 0;
    PCS_TRY(pcs_disk_join(path, directory, PCS_CHECKPOINT_FILE, error));
    PCS_TRY(pcs_checkpoint_read(path, PCS_CHECKPOINT_RUN, &checkpoint->payload, &size, error));
    checkpoint->rest = pcs_read_run_checkpoint(checkpoint->payload, size, model);
    run_identity identity = {0};
    archive_identity(&checkpoint->rest, &identity);
    if (checkpoint->rest.failed || !identity.model)
        return pcs_fail(error, PCS_BAD_INPUT, "%.800s comes from a later release", path);
    checkpoint->monolithic = identity.monolithic;
    checkpoint->step = identity.step;
    PCS_TRY(
        pcs_check_same_model(directory, identity.model, identity.model_size, model, NULL, error));
    if (identity.step > pcs_model_step_count(model))
        return pcs_fail(error, PCS_BAD_INPUT, "the run in %s is already past time.end", directory);
    if (identity.step > 0 && identity.h != pcs_model_step_length(model, identity.step))
        return pcs_fail(error, PCS_BAD_INPUT,
                        "the run in %s cannot go on to this time.end, since one of the two ends "
                        "lies between steps",
                        directory);
    return PCS_OK;
}

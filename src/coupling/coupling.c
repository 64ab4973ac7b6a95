#include "coupling/coupling.h"

void pcs_archive_frames(pcs_archive *archive, pcs_frame *frames, size_t count) {
    for (size_t i = 0; i < count; i++) {
        pcs_archive_doubles(archive, frames[i].position, 3);
        pcs_archive_doubles(archive, frames[i].rotation, 9);
        pcs_archive_doubles(archive, frames[i].velocity, 3);
        pcs_archive_doubles(archive, frames[i].angular_velocity, 3);
    }
}

void pcs_archive_ledger(pcs_archive *archive, pcs_energy *energy, pcs_totals *totals) {
    double *numbers[] = {&energy->kinetic,        &energy->potential,    &energy->impact_loss,
                         &energy->friction_loss,  &energy->damping_loss, &energy->load_work,
                         &energy->interface_work, &energy->unexplained,  &totals->max_penetration,
                         &totals->max_joint_error};
    uint64_t *counts[] = {&totals->impacts,         &totals->contact_steps,
                          &totals->corrections,     &totals->unconverged_steps,
                          &totals->solver_calls,    &totals->solver_iterations,
                          &totals->solver_fallbacks};
    pcs_archive_section(archive, "ledger");
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        pcs_archive_doubles(archive, numbers[i], 1);
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        pcs_archive_u64(archive, counts[i]);
    if (pcs_archive_optional(archive, "ledger.control", true)) {
        pcs_archive_u64(archive, &totals->substeps);
        pcs_archive_u64(archive, &totals->passive_impacts);
    } else {
        totals->substeps = totals->passive_impacts = 0;
    }
}

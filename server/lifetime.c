#include "lifetime.h"

#include "log.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

static const double stop_deadline = 30;

/* ZeroMQ's stable interface does not say which peer has left, but it closes that peer's socket.
 * This gives the socket's inode, or zero if the descriptor is no longer a socket. */
static ino_t socket_of(int descriptor) {
    char path[48];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    struct stat found;
    return stat(path, &found) == 0 && S_ISSOCK(found.st_mode) ? found.st_ino : 0;
}

void pcs_hear_host(pcs_slot *slot, pcs_peer peer, double now) {
    bool moved = peer.name != slot->host.name || peer.descriptor != slot->host.descriptor;
    if (moved || slot->lost > 0) {
        slot->host = peer;
        slot->host_socket = peer.descriptor >= 0 ? socket_of(peer.descriptor) : 0;
    }
    slot->heard = now;
    slot->lost = 0;
}

/* In doubt, the host counts as connected. */
static bool is_disconnected(const pcs_slot *slot) {
    if (slot->host.descriptor < 0)
        return false;
    if (slot->host_socket != 0)
        return socket_of(slot->host.descriptor) != slot->host_socket;
    return access("/proc/self/fd", F_OK) == 0;
}

pcs_status pcs_end_session(pcs_service *service, pcs_slot *slot, const char *status,
                           const char *reason, pcs_error *error) {
    pcs_error failure;
    pcs_status outcome = pcs_job_end(&slot->job, status, reason, &failure);
    if (outcome != PCS_OK)
        reason = failure.message;
    const pcs_session_status *end = &slot->job.status;
    snprintf(slot->epitaph, sizeof slot->epitaph,
             "%s after %" PRIu64 " steps, at t = %.9g s%s%.170s", reason ? end->status : "closed",
             end->steps, end->t, reason ? ": " : "", reason ? reason : "");
    pcs_log_level level = outcome != PCS_OK || slot->job.ruined ? PCS_LOG_ERROR
                          : reason                              ? PCS_LOG_WARNING
                                                                : PCS_LOG_INFO;
    pcs_log(&service->options, level, "session " PCS_SHORT_ID " %s", slot->id, slot->epitaph);
    pcs_forget_exchange(&slot->last);
    if (outcome != PCS_OK && error)
        *error = failure;
    return outcome;
}

pcs_status pcs_check_alive(const pcs_slot *slot, pcs_error *error) {
    if (slot->job.engine)
        return PCS_OK;
    bool stopped = !strcmp(slot->job.status.status, "interrupted");
    pcs_status gone = stopped ? PCS_INTERRUPTED : PCS_NO_SESSION;
    return pcs_fail(error, gone, "the session has ended: %s", slot->epitaph);
}

void pcs_note_refusal(pcs_service *service, pcs_slot *slot, const pcs_error *error) {
    slot->job.status.refusals++;
    if (slot->job.ruined && slot->job.engine)
        pcs_end_session(service, slot, "failed", error->message, NULL);
}

static void abandon(pcs_service *service, pcs_slot *slot) {
    char reason[96];
    snprintf(reason, sizeof reason, "its host %s and sent nothing for %.1f s",
             is_disconnected(slot) ? "disconnected" : "stayed connected",
             pcs_clock() - slot->heard);
    pcs_end_session(service, slot, "abandoned", reason, NULL);
}

bool pcs_end_if_disconnected(pcs_service *service, const char *id) {
    pcs_slot *slot;
    if (pcs_table_take(&service->table, id, &slot, NULL) != PCS_OK)
        return false;
    if (slot->job.engine && is_disconnected(slot))
        abandon(service, slot);
    bool ended = !slot->job.engine;
    pcs_table_give_back(&service->table, slot);
    return ended;
}

/* It runs under the table's lock, so it leaves the logging to its caller. */
static bool needs_attention(pcs_slot *slot, void *context) {
    const pcs_server_options *options = context;
    double now = pcs_clock();
    if (slot->lost > 0)
        return now - slot->lost >= options->abandon_after;
    double idle = now - slot->heard;
    return idle >= options->idle_limit || (idle > 0.1 && is_disconnected(slot));
}

void pcs_end_abandoned(pcs_service *service) {
    pcs_slot *slot;
    while ((slot = pcs_table_take_any(&service->table, needs_attention, &service->options, 0))) {
        if (slot->lost > 0 || !is_disconnected(slot)) {
            abandon(service, slot);
        } else {
            slot->lost = pcs_clock();
            pcs_log(&service->options, PCS_LOG_WARNING,
                    "session " PCS_SHORT_ID " lost its host after %" PRIu64
                    " steps; waiting %g s for it",
                    slot->id, slot->job.status.steps, service->options.abandon_after);
        }
        pcs_table_give_back(&service->table, slot);
    }
}

static bool any_session(pcs_slot *slot, void *context) {
    (void)slot;
    (void)context;
    return true;
}

pcs_status pcs_end_all(pcs_service *service, pcs_error *error) {
    pcs_table_close(&service->table);
    double deadline = pcs_clock() + stop_deadline;
    pcs_status outcome = PCS_OK;
    pcs_slot *slot;
    while ((slot = pcs_table_take_any(&service->table, any_session, NULL, deadline))) {
        pcs_status status =
            pcs_end_session(service, slot, "interrupted", "the server was stopped", error);
        outcome = status == PCS_OK ? outcome : status;
        pcs_table_give_back(&service->table, slot);
    }
    size_t left = pcs_table_close(&service->table);
    if (left > 0)
        return pcs_fail(
            error, PCS_TIMED_OUT,
            "%zu sessions were still in a step after %g s; their last checkpoints stand", left,
            stop_deadline);
    return outcome;
}

/* How sessions end: by their host, by its silence, or with the server. */
#ifndef PCS_SERVER_LIFETIME_H
#define PCS_SERVER_LIFETIME_H

#include "service.h"

/* Notes a request of the session's host. */
void pcs_hear_host(pcs_slot *slot, pcs_peer peer, double now);

/* Fails, and says why, if the session has ended. */
pcs_status pcs_check_alive(const pcs_slot *slot, pcs_error *error);

/* Counts a failed request, and ends the session if it cannot go on. */
void pcs_note_refusal(pcs_service *service, pcs_slot *slot, const pcs_error *error);

/* Ends the job of a slot that is taken. `reason` may be NULL. */
pcs_status pcs_end_session(pcs_service *service, pcs_slot *slot, const char *status,
                           const char *reason, pcs_error *error);

/* Ends the session with this id at once if its host's connection is closed. */
bool pcs_end_if_disconnected(pcs_service *service, const char *id);

/* Ends the sessions whose hosts are gone. Call it a few times a second. */
void pcs_end_abandoned(pcs_service *service);

/* Ends every session and admits no more. PCS_TIMED_OUT if some are still in a step. */
pcs_status pcs_end_all(pcs_service *service, pcs_error *error);

#endif

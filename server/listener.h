/* Serves one ROUTER socket with a pool of threads, which hold it in turn.
 *
 * The thread that receives a request lets go of the socket, does the work itself, and takes the
 * socket back to reply, so a quick request costs no hand-over. If the socket lies idle for a few
 * milliseconds, or the request is expected to be slow, another thread is called to it. */
#ifndef PCS_SERVER_LISTENER_H
#define PCS_SERVER_LISTENER_H

#include "service.h"

typedef struct pcs_listener pcs_listener;

pcs_status pcs_listener_start(pcs_service *service, void *socket, pcs_listener **listener,
                              pcs_error *error);
/* Waits for the requests in hand. Takes NULL too. */
void pcs_listener_stop(pcs_listener *listener);

#endif

/* Turns requests into replies. It knows no sockets, and any number of threads may call it. */
#ifndef PCS_SERVER_SERVICE_H
#define PCS_SERVER_SERVICE_H

#include "table.h"

#include <stdatomic.h>

enum { PCS_DEFAULT_MESSAGE_BYTES = 128 << 20 };

typedef struct pcs_service {
    pcs_server_options options; /* with the defaults filled in */
    char *results;
    pcs_session_table table;
    double started;
    atomic_bool stop_requested;
} pcs_service;

/* What one thread needs to serve requests. Start from {0}. */
typedef struct pcs_desk {
    pcs_decoder decoder;
    pcs_parcel *reply; /* for replies that no session keeps */
    pcs_slot *slot;    /* taken for the request in hand */
} pcs_desk;

/* Free the service even if this fails. */
pcs_status pcs_service_init(pcs_service *service, const pcs_server_options *given,
                            pcs_error *error);
/* Every session must have ended. */
void pcs_service_free(pcs_service *service);

/* The reply is NULL if memory ran out. Another thread may change it after pcs_service_finish,
 * which must follow. */
pcs_parcel *pcs_service_answer(pcs_service *service, pcs_desk *desk, pcs_peer peer,
                               pcs_bytes request);
pcs_parcel *pcs_service_refuse(pcs_desk *desk, const pcs_error *error);
void pcs_service_finish(pcs_service *service, pcs_desk *desk);
void pcs_desk_free(pcs_desk *desk);

/* A step for a host in the same process, which needs neither the codec nor a kept reply. */
pcs_status pcs_service_step(pcs_service *service, const pcs_call *call, pcs_answer *answer,
                            pcs_error *error);

#endif

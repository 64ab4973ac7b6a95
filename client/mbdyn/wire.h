/* The peer's end of the socket of MBDyn's `external structural` force, with rotation vectors and
 * without labels or accelerations. Numbers are in the machine's byte order. */
#ifndef PCS_MBDYN_WIRE_H
#define PCS_MBDYN_WIRE_H

#include <percuss/status.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct pcs_mbdyn_wire {
    int socket;
    size_t count; /* of points */
    /* Called whenever a read times out; a failure ends the wait. */
    pcs_status (*waiting)(void *context, double seconds, pcs_error *error);
    void *context;
    bool ended; /* MBDyn said goodbye or closed the socket */

    /* Three numbers for each point. */
    double *position, *rotation, *velocity, *angular_velocity;
    double *force, *moment;
    unsigned char *bytes;
} pcs_mbdyn_wire;

/* Takes over `socket`, even if it fails. */
pcs_status pcs_mbdyn_wire_open(pcs_mbdyn_wire *wire, int socket, size_t count, pcs_error *error);
void pcs_mbdyn_wire_close(pcs_mbdyn_wire *wire);

pcs_status pcs_mbdyn_wire_negotiate(pcs_mbdyn_wire *wire, pcs_error *error);
/* Reads the points' motion, which is finite, or else sets `ended`. */
pcs_status pcs_mbdyn_wire_receive(pcs_mbdyn_wire *wire, pcs_error *error);
/* Sends the forces and moments. If MBDyn has gone, the next read tells. */
void pcs_mbdyn_wire_send(pcs_mbdyn_wire *wire, bool last_of_step);
/* Answers the last motion by asking MBDyn to end. */
void pcs_mbdyn_wire_stop(pcs_mbdyn_wire *wire);

#endif

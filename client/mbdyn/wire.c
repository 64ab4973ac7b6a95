#include "mbdyn/wire.h"

#include "base/memory.h"
#include "base/vector.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

enum { WIRE_DATA = 2, WIRE_END = 5, WIRE_LAST_DATA = 6, WIRE_NEGOTIATE = 7, WIRE_AGREED = 8 };
enum { FLAG_NODAL = 0x2, FLAG_ROTATION_VECTOR = 0x100 };
enum { WAIT_SLICE_US = 100000 };

pcs_status pcs_mbdyn_wire_open(pcs_mbdyn_wire *wire, int socket, size_t count, pcs_error *error) {
    double *numbers = calloc(18 * count, sizeof *numbers);
    *wire = (pcs_mbdyn_wire){.socket = socket, .count = count, .position = numbers};
    wire->bytes = malloc(1 + 12 * count * sizeof *numbers);
    if (!numbers || !wire->bytes)
        return pcs_out_of_memory(error);
    double **blocks[] = {&wire->rotation, &wire->velocity, &wire->angular_velocity, &wire->force,
                         &wire->moment};
    for (size_t i = 0; i < 5; i++)
        *blocks[i] = numbers + 3 * count * (i + 1);
    struct timeval slice = {.tv_usec = WAIT_SLICE_US};
    if (setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &slice, sizeof slice) != 0)
        return pcs_fail(error, PCS_IO_ERROR, "cannot set up MBDyn's socket: %s", strerror(errno));
    return PCS_OK;
}

void pcs_mbdyn_wire_close(pcs_mbdyn_wire *wire) {
    if (wire->count > 0)
        close(wire->socket);
    free(wire->position);
    free(wire->bytes);
    *wire = (pcs_mbdyn_wire){0};
}

/* A failure means that MBDyn has gone. It reads each answer whole, so this cannot block for long.
 */
static void send_bytes(const pcs_mbdyn_wire *wire, const unsigned char *bytes, size_t size) {
    while (size > 0) {
        ssize_t sent = send(wire->socket, bytes, size, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return;
        bytes += sent > 0 ? sent : 0;
        size -= sent > 0 ? (size_t)sent : 0;
    }
}

/* Reads a command byte and what follows it, unless it is the goodbye. */
static pcs_status read_message(pcs_mbdyn_wire *wire, size_t size, pcs_error *error) {
    size_t have = 0, slices = 0;
    while (have < size) {
        ssize_t got = recv(wire->socket, wire->bytes + have, size - have, MSG_WAITALL);
        bool waits = got < 0 && (errno == EAGAIN || errno == EINTR);
        have += got > 0 ? (size_t)got : 0;
        if ((got <= 0 && !waits) || (have > 0 && wire->bytes[0] == WIRE_END)) {
            wire->ended = true;
            return PCS_OK;
        }
        if (waits && wire->waiting)
            PCS_TRY(wire->waiting(wire->context, (double)++slices * WAIT_SLICE_US * 1e-6, error));
    }
    return PCS_OK;
}

pcs_status pcs_mbdyn_wire_negotiate(pcs_mbdyn_wire *wire, pcs_error *error) {
    uint32_t terms[2] = {FLAG_NODAL | FLAG_ROTATION_VECTOR, (uint32_t)wire->count};
    wire->bytes[0] = WIRE_NEGOTIATE;
    memcpy(wire->bytes + 1, terms, sizeof terms);
    send_bytes(wire, wire->bytes, 1 + sizeof terms);
    PCS_TRY(read_message(wire, 1, error));
    if (wire->ended || wire->bytes[0] == WIRE_AGREED)
        return PCS_OK;
    return pcs_fail(error, PCS_IO_ERROR, "MBDyn answered the greeting with the unknown code %d",
                    wire->bytes[0]);
}

pcs_status pcs_mbdyn_wire_receive(pcs_mbdyn_wire *wire, pcs_error *error) {
    size_t numbers = 12 * wire->count;
    PCS_TRY(read_message(wire, 1 + numbers * sizeof(double), error));
    if (wire->ended)
        return PCS_OK;
    if (wire->bytes[0] != WIRE_DATA)
        return pcs_fail(error, PCS_IO_ERROR, "MBDyn sent the unexpected code %d", wire->bytes[0]);
    memcpy(wire->position, wire->bytes + 1, numbers * sizeof(double));
    if (pcs_first_not_finite(wire->position, numbers) < numbers)
        return pcs_fail(error, PCS_NOT_CONVERGED, "MBDyn has diverged: its motion is not finite");
    return PCS_OK;
}

void pcs_mbdyn_wire_send(pcs_mbdyn_wire *wire, bool last_of_step) {
    size_t size = 6 * wire->count * sizeof(double);
    wire->bytes[0] = last_of_step ? WIRE_LAST_DATA : WIRE_DATA;
    memcpy(wire->bytes + 1, wire->force, size);
    send_bytes(wire, wire->bytes, 1 + size);
}

void pcs_mbdyn_wire_stop(pcs_mbdyn_wire *wire) {
    send_bytes(wire, &(unsigned char){WIRE_END}, 1);
}

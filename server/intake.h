/* How many bytes ZeroMQ has read from each connection since that last gave a whole message.
 *
 * ZeroMQ limits the size of a frame, but holds any number of them until the last has come, and
 * shows none before then. So percussd counts the bytes on their way in: see meter.c. */
#ifndef PCS_SERVER_INTAKE_H
#define PCS_SERVER_INTAKE_H

#include <stddef.h>

/* Returns the connection's new count. */
size_t pcs_intake_add(int descriptor, size_t bytes);
void pcs_intake_clear(int descriptor);

/* The size at which a connection is closed. It lies above `message_bytes`, so that a message that
 * is only somewhat too large gets an explanation. SIZE_MAX: never. */
size_t pcs_intake_cutoff(size_t message_bytes);

#endif

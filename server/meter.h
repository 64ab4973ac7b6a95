/* Bounds a message of many frames. It is part of percussd alone, since it stands in for two calls
 * of the C library, which a library must not do to its user's program. */
#ifndef PCS_SERVER_METER_H
#define PCS_SERVER_METER_H

#include <percuss/server.h>

/* Call it before the server starts. `options` must outlive the server. */
void meter_connections(const pcs_server_options *options);

#endif

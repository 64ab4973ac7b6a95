#ifndef PCS_SERVER_LOG_H
#define PCS_SERVER_LOG_H

#include <percuss/server.h>

/* Logs show only this much of a session's id, which is not enough to use the session. */
#define PCS_SHORT_ID "%.8s"

/* Whatever a client sent, the line is printable. */
PCS_PRINTF(3, 4)
void pcs_log(const pcs_server_options *options, pcs_log_level level, const char *format, ...);

#endif

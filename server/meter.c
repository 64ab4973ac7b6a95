/* ZeroMQ accepts and reads every connection on one thread, through accept4 and recv. The program's
 * own definitions of those come before the C library's. */
#undef _FORTIFY_SOURCE /* which would define recv too */
#include "meter.h"

#include "intake.h"
#include "log.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

static const pcs_server_options *metered;
static _Thread_local bool reads_for_zeromq;

void meter_connections(const pcs_server_options *options) {
    metered = options;
}

PCS_API int accept4(int listener, struct sockaddr *address, socklen_t *length, int flags);

int accept4(int listener, struct sockaddr *address, socklen_t *length, int flags) {
    int connection = (int)syscall(SYS_accept4, listener, address, length, flags);
    reads_for_zeromq = true;
    if (connection >= 0)
        pcs_intake_clear(connection);
    return connection;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
PCS_API ssize_t recv(int connection, void *bytes, size_t size, int flags) {
    ssize_t got = recvfrom(connection, bytes, size, flags, NULL, NULL);
    if (got <= 0 || !reads_for_zeromq)
        return got;
    size_t cutoff = pcs_intake_cutoff(metered->limits.message_bytes);
    if (pcs_intake_add(connection, (size_t)got) <= cutoff)
        return got;
    pcs_log(metered, PCS_LOG_WARNING,
            "closed a connection whose message passed %zu bytes, far above the limit message-bytes",
            cutoff);
    errno = ECONNRESET;
    return -1;
}

#include "proto/endpoint.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zmq.h>

const char *pcs_endpoint_address(const char *endpoint, const char *scheme) {
    size_t length = strlen(scheme);
    return strncmp(endpoint, scheme, length) == 0 ? endpoint + length : NULL;
}

/* ZeroMQ would take a port modulo 65536, and pass over whatever follows its digits. */
static bool ends_in_port(const char *address, size_t length) {
    size_t start = length;
    while (start > 0 && address[start - 1] != ':')
        start--;
    const char *port = address + start;
    if (start == 0 || start == length)
        return false;
    if (*port == '*')
        return start + 1 == length;
    return strspn(port, "0123456789") == length - start && strtoul(port, NULL, 10) <= UINT16_MAX;
}

pcs_status pcs_endpoint_check(const char *endpoint, pcs_error *error) {
    const char *address = pcs_endpoint_address(endpoint, "ipc://");
    if (!address)
        address = pcs_endpoint_address(endpoint, "tcp://");
    if (!address || !*address || strlen(endpoint) >= PCS_ENDPOINT_SIZE)
        return pcs_fail(error, PCS_BAD_INPUT,
                        "\"%s\" is not an endpoint: write ipc://PATH or tcp://HOST:PORT", endpoint);
    return PCS_OK;
}

pcs_status pcs_endpoint_check_port(const char *endpoint, pcs_error *error) {
    const char *address = pcs_endpoint_address(endpoint, "tcp://");
    /* A client may write SOURCE;DESTINATION. */
    if (address &&
        !(ends_in_port(address, strcspn(address, ";")) && ends_in_port(address, strlen(address))))
        return pcs_fail(error, PCS_BAD_INPUT, "the port of \"%s\" must be a number up to 65535",
                        endpoint);
    return PCS_OK;
}

pcs_status pcs_default_endpoint(char endpoint[PCS_ENDPOINT_SIZE], pcs_error *error) {
    char folder[96];
    const char *runtime = getenv("XDG_RUNTIME_DIR");
    if (runtime && runtime[0] == '/' && strlen(runtime) < 80 && access(runtime, W_OK) == 0)
        snprintf(folder, sizeof folder, "%s/percuss", runtime);
    else
        snprintf(folder, sizeof folder, "/tmp/percuss-%lu", (unsigned long)geteuid());

    struct stat found;
    if ((mkdir(folder, 0700) != 0 && errno != EEXIST) || lstat(folder, &found) != 0)
        return pcs_fail(error, PCS_IO_ERROR, "cannot make %s: %s", folder, strerror(errno));
    if (!S_ISDIR(found.st_mode) || found.st_uid != geteuid() || found.st_mode & 077)
        return pcs_fail(error, PCS_DENIED,
                        "%s is not a folder that only you can enter; remove it or name an endpoint",
                        folder);
    snprintf(endpoint, PCS_ENDPOINT_SIZE, "ipc://%s/percussd.sock", folder);
    return PCS_OK;
}

void pcs_keep_alive(void *socket) {
    static const int settings[][2] = {{ZMQ_TCP_KEEPALIVE, 1},
                                      {ZMQ_TCP_KEEPALIVE_IDLE, 60},
                                      {ZMQ_TCP_KEEPALIVE_INTVL, 10},
                                      {ZMQ_TCP_KEEPALIVE_CNT, 6}};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        zmq_setsockopt(socket, settings[i][0], &settings[i][1], sizeof(int));
}

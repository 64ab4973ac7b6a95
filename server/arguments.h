/* The command line of percussd. */
#ifndef PCS_SERVER_ARGUMENTS_H
#define PCS_SERVER_ARGUMENTS_H

#include <percuss/server.h>

typedef struct daemon_arguments {
    pcs_server_options server;
    bool help, version, private;
} daemon_arguments;

extern const char usage[];
extern const char *const level_names[];

pcs_status read_arguments(int argc, char **argv, daemon_arguments *read, pcs_error *error);

#endif

/* Usage: server ENDPOINT. Serves until its standard input closes. */
#include <percuss/server.h>

int main(int argc, char **argv) {
    pcs_error error;
    pcs_server *server = NULL;
    pcs_server_options options = {.endpoint = argv[argc - 1]};
    if (pcs_server_start(&options, &server, &error) == PCS_OK) {
        while (getchar() != EOF)
            continue;
        if (pcs_server_stop(&server, &error) == PCS_OK)
            return 0;
    }
    fprintf(stderr, "%s\n", error.message);
    return 1;
}

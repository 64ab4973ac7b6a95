/* What the C compiler makes of the structures that the Fortran module repeats. */
#include <percuss/client.h>

void c_sizes(size_t sizes[6]);

void c_sizes(size_t sizes[6]) {
    sizes[0] = sizeof(pcs_error);
    sizes[1] = sizeof(pcs_session_options);
    sizes[2] = sizeof(pcs_session_info);
    sizes[3] = offsetof(pcs_snapshot, body_count);
    sizes[4] = sizeof(pcs_request);
    sizes[5] = sizeof(pcs_reply);
}

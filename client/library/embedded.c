/* Finds the server's code: linked into the program, or else in its shared library. */
#include "line.h"

#include <dlfcn.h>

#pragma weak pcs_embedding_1

pcs_status pcs_find_embedding(const pcs_embedding **embedding, pcs_error *error) {
    *embedding = &pcs_embedding_1;
    if (*embedding)
        return PCS_OK;
    void *library = dlopen(PCS_SERVER_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (library)
        *embedding = dlsym(library, "pcs_embedding_1");
    if (*embedding)
        return PCS_OK;
    const char *reason = dlerror();
    return pcs_fail(error, PCS_IO_ERROR, "embedded:// needs the server's library: %s",
                    reason ? reason : PCS_SERVER_LIBRARY);
}

/* Statuses and error messages, shared by the engine and the client library. */
#ifndef PERCUSS_STATUS_H
#define PERCUSS_STATUS_H

#include <stdarg.h>
#include <stdio.h>

#define PCS_VERSION "1.0.0"

#if defined(__GNUC__)
#define PCS_API __attribute__((visibility("default")))
#define PCS_PRINTF(string, first) __attribute__((format(printf, string, first)))
#else
#define PCS_API
#define PCS_PRINTF(string, first)
#endif

typedef enum pcs_status {
    PCS_OK = 0,
    PCS_BAD_INPUT = 1,     /* a wrong argument, request or file; a retry cannot help */
    PCS_BAD_MODEL = 2,     /* a wrong model; the message names the line */
    PCS_SOLVER_FAILED = 3, /* no checked answer to a contact problem; another solver may help */
    PCS_NOT_CONVERGED = 4, /* an iteration ran out; a smaller step may help */
    PCS_LIMIT = 5,         /* past a stated limit */
    PCS_NO_MEMORY = 6,
    PCS_IO_ERROR = 7,
    PCS_TIMED_OUT = 8,
    PCS_INTERRUPTED = 9,
    PCS_NO_SESSION = 10,
    PCS_DENIED = 11
} pcs_status;

/* Filled by any call that fails. Every function accepts NULL in its place. */
typedef struct pcs_error {
    pcs_status status;
    char message[1024];
} pcs_error;

PCS_PRINTF(3, 4)
static inline void pcs_error_set(pcs_error *error, pcs_status status, const char *format, ...) {
    if (error) {
        va_list arguments;
        va_start(arguments, format);
        error->status = status;
        vsnprintf(error->message, sizeof error->message, format, arguments);
        va_end(arguments);
    }
}

/* Fills `error` and yields `status`, which is evaluated twice. */
#define pcs_fail(error, status, ...) (pcs_error_set((error), (status), __VA_ARGS__), (status))

/* Returns from the calling function if `call` fails. */
#define PCS_TRY(call)                                                                              \
    do {                                                                                           \
        pcs_status pcs_tried = (call);                                                             \
        if (pcs_tried != PCS_OK)                                                                   \
            return pcs_tried;                                                                      \
    } while (0)

#endif

#include "log.h"

#include "proto/text.h"

void pcs_log(const pcs_server_options *options, pcs_log_level level, const char *format, ...) {
    if (!options->log || level > options->log_level)
        return;
    char line[1400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    pcs_mend_text(line, true);
    options->log(options->log_context, level, line);
}

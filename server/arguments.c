#include "arguments.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

const char usage[] =
    "Usage: percussd [OPTION]...\n"
    "Serves contact sessions until Ctrl-C, SIGTERM or `percuss ctl ENDPOINT stop`.\n"
    "\n"
    "  --bind ENDPOINT             ipc://PATH or tcp://ADDRESS:PORT; by default a socket that\n"
    "                              only you can reach\n"
    "  --results DIR               record each session in a folder of DIR\n"
    "  --checkpoint-every SECONDS  instead of each model's output.checkpoint_every\n"
    "  --abandon-after SECONDS     end a session this long after its host disconnects (60)\n"
    "  --idle-limit SECONDS        end a session whose host is connected but silent (604800)\n"
    "  --key FILE                  the server's secret key, from `percuss keygen`\n"
    "  --allow FILE                the public keys that may connect\n"
    "  --insecure                  let anyone connect who can reach the endpoint\n"
    "  --limit NAME=NUMBER         message-bytes, message-nesting, sessions, model-bytes,\n"
    "                              model-nesting, nodes, pairs, facets, substeps or threads\n"
    "  --log-level LEVEL           error, warning, info (default) or debug\n"
    "  --private                   serve the starting process: print the endpoint when ready,\n"
    "                              and end when standard input closes\n"
    "  --help, --version\n";

const char *const level_names[] = {"error", "warning", "info", "debug"};

static pcs_status read_seconds(const char *name, const char *text, double *seconds,
                               pcs_error *error) {
    char *end;
    *seconds = strtod(text, &end);
    if (*end || !isfinite(*seconds) || *seconds <= 0)
        return pcs_fail(error, PCS_BAD_INPUT, "%s takes a positive number of seconds, got \"%s\"",
                        name, text);
    return PCS_OK;
}

static bool has_name(const char *text, const char *name) {
    size_t length = strcspn(text, "=");
    return strlen(name) == length && !strncmp(text, name, length);
}

static pcs_status read_limit(const char *text, pcs_server_limits *limits, pcs_error *error) {
    const struct {
        const char *name;
        size_t *value;
    } known[] = {
        {"message-bytes", &limits->message_bytes}, {"message-nesting", &limits->message_nesting},
        {"sessions", &limits->sessions},           {"model-bytes", &limits->model.bytes},
        {"model-nesting", &limits->model.nesting}, {"nodes", &limits->model.items},
        {"pairs", &limits->model.pairs},           {"facets", &limits->model.facets},
        {"substeps", &limits->model.substeps},     {"threads", &limits->model.threads},
    };
    const char *equals = strchr(text, '=');
    for (size_t i = 0; equals && i < COUNT(known); i++) {
        if (!has_name(text, known[i].name))
            continue;
        char *end;
        double number = strtod(equals + 1, &end);
        if (*end || !(number >= 1 && number <= 1e18) || number != floor(number))
            return pcs_fail(error, PCS_BAD_INPUT,
                            "the limit %s must be a positive whole number, got \"%s\"",
                            known[i].name, equals + 1);
        *known[i].value = (size_t)number;
        return PCS_OK;
    }
    return pcs_fail(error, PCS_BAD_INPUT, "--limit takes NAME=NUMBER with a known name, got \"%s\"",
                    text);
}

static pcs_status read_level(const char *text, pcs_log_level *level, pcs_error *error) {
    for (size_t i = 0; i < COUNT(level_names); i++)
        if (!strcmp(text, level_names[i])) {
            *level = (pcs_log_level)i;
            return PCS_OK;
        }
    return pcs_fail(error, PCS_BAD_INPUT,
                    "--log-level takes error, warning, info or debug, got \"%s\"", text);
}

/* One of the pointers says where the value goes. */
typedef struct option {
    const char *name;
    bool *flag;
    const char **text;
    double *seconds;
    pcs_server_limits *limits;
    pcs_log_level *level;
} option;

static pcs_status read_value(const option *found, const char *value, pcs_error *error) {
    if (!value || !*value)
        return pcs_fail(error, PCS_BAD_INPUT, "%s needs a value", found->name);
    if (found->seconds)
        return read_seconds(found->name, value, found->seconds, error);
    if (found->limits)
        return read_limit(value, found->limits, error);
    if (found->level)
        return read_level(value, found->level, error);
    if (!found->text)
        return pcs_fail(error, PCS_BAD_INPUT, "%s takes no value", found->name);
    if (*found->text)
        return pcs_fail(error, PCS_BAD_INPUT, "%s is given twice", found->name);
    *found->text = value;
    return PCS_OK;
}

pcs_status read_arguments(int argc, char **argv, daemon_arguments *read, pcs_error *error) {
    *read = (daemon_arguments){.server.log_level = PCS_LOG_INFO};
    pcs_server_options *server = &read->server;
    const option options[] = {
        {"--bind", .text = &server->endpoint},
        {"--results", .text = &server->results},
        {"--checkpoint-every", .seconds = &server->checkpoint_every},
        {"--abandon-after", .seconds = &server->abandon_after},
        {"--idle-limit", .seconds = &server->idle_limit},
        {"--key", .text = &server->key},
        {"--allow", .text = &server->allow},
        {"--insecure", .flag = &server->insecure},
        {"--limit", .limits = &server->limits},
        {"--log-level", .level = &server->log_level},
        {"--private", .flag = &read->private},
        {"--help", .flag = &read->help},
        {"-h", .flag = &read->help},
        {"--version", .flag = &read->version},
    };
    for (int i = 1; i < argc; i++) {
        const option *found = options;
        while (found < options + COUNT(options) && !has_name(argv[i], found->name))
            found++;
        if (found == options + COUNT(options))
            return pcs_fail(error, PCS_BAD_INPUT, "unknown option \"%s\"", argv[i]);
        const char *equals = strchr(argv[i], '=');
        if (found->flag && !equals)
            *found->flag = true;
        else
            PCS_TRY(read_value(found, equals ? equals + 1 : argv[++i], error));
    }
    return PCS_OK;
}

#include "options.h"

#include "commands.h"

#include <string.h>

static const char *word(const arguments *a) {
    return a->words[a->at];
}

static bool is_option(const arguments *a) {
    return !a->only_operands && word(a)[0] == '-' && word(a)[1];
}

bool arguments_flag(arguments *a, const char *name) {
    return is_option(a) && !strcmp(word(a), name);
}

bool arguments_next(arguments *a) {
    while (a->complaint.status == PCS_OK && !a->help && ++a->at < a->count) {
        if (arguments_flag(a, "--"))
            a->only_operands = true;
        else if (arguments_flag(a, "--help") || arguments_flag(a, "-h"))
            a->help = true;
        else
            return true;
    }
    return false;
}

bool arguments_value(arguments *a, const char *name, const char **value) {
    size_t length = strlen(name);
    if (!is_option(a) || strncmp(word(a), name, length) != 0)
        return false;
    const char *rest = word(a) + length;
    bool is_short = length == 2;
    if (*rest && *rest != '=' && !is_short)
        return false;
    if (*rest)
        *value = rest + (*rest == '=');
    else
        *value = a->at + 1 < a->count ? a->words[++a->at] : "";
    if (!**value || !strncmp(*value, "--", 2))
        pcs_error_set(&a->complaint, PCS_BAD_INPUT, "%s needs a value", name);
    return true;
}

bool arguments_operand(arguments *a, const char **operand) {
    if (is_option(a) || *operand)
        return false;
    *operand = word(a);
    return true;
}

void arguments_refuse(arguments *a) {
    pcs_error_set(&a->complaint, PCS_BAD_INPUT, "%s \"%s\"",
                  is_option(a) ? "unknown option" : "unexpected argument", word(a));
}

int arguments_verdict(const arguments *a, const char *help) {
    if (a->help) {
        fputs(help, stdout);
        return EXIT_DONE;
    }
    if (a->complaint.status != PCS_OK)
        return exit_with_usage(a->words[0], "%s", a->complaint.message);
    return ARGUMENTS_GOOD;
}

bool arguments_model(arguments *a, model_choice *choice) {
    const char *setting;
    if (!arguments_value(a, "--set", &setting))
        return arguments_operand(a, &choice->path);
    if (choice->setting_count < MOST_SETTINGS)
        choice->settings[choice->setting_count++] = setting;
    else
        pcs_error_set(&a->complaint, PCS_BAD_INPUT, "--set may be given at most %d times",
                      MOST_SETTINGS);
    return true;
}

pcs_status model_choice_load(const model_choice *choice, pcs_model **model, pcs_error *error) {
    pcs_model_options options = {.settings = choice->settings,
                                 .setting_count = choice->setting_count};
    return pcs_model_load(choice->path, &options, model, error);
}

static bool arguments_connection(arguments *a, connection *link) {
    char name[32];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word(a), "="), word(a));
    const char *value;
    if (!connection_has_option(name) || !arguments_value(a, name, &value))
        return false;
    if (a->complaint.status == PCS_OK)
        connection_set_option(link, name, value, &a->complaint);
    return true;
}

bool arguments_run(arguments *a, run_options *options) {
    if (arguments_flag(a, "--overwrite"))
        return options->overwrite = true;
    if (arguments_flag(a, "-q") || arguments_flag(a, "--quiet"))
        return options->quiet = true;
    return arguments_value(a, "-o", &options->directory) ||
           arguments_value(a, "--output", &options->directory) ||
           arguments_connection(a, &options->link) || arguments_model(a, &options->model);
}

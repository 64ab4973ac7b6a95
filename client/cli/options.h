/* Reading a command's arguments. */
#ifndef PCS_CLI_OPTIONS_H
#define PCS_CLI_OPTIONS_H

#include "connection.h"
#include "model/model.h"

/* Start from {.count = argc, .words = argv}, and go through them with:
 *
 *     while (arguments_next(&a))
 *         if (arguments_flag(&a, "--fast")) ...
 *         else if (arguments_value(&a, "--name", &name)) ...
 *         else if (!arguments_operand(&a, &file)) arguments_refuse(&a);
 *     int status = arguments_verdict(&a, help);
 *     if (status != ARGUMENTS_GOOD) return status;
 */
typedef struct arguments {
    int count;
    char **words;
    int at;
    bool only_operands; /* after "--" */
    bool help;
    pcs_error complaint;
} arguments;

enum { ARGUMENTS_GOOD = -1 };

bool arguments_next(arguments *a);
bool arguments_flag(arguments *a, const char *name);
/* Takes "NAME VALUE" and "NAME=VALUE". */
bool arguments_value(arguments *a, const char *name, const char **value);
/* Takes a word that is no option, if `*operand` is still NULL. */
bool arguments_operand(arguments *a, const char **operand);
void arguments_refuse(arguments *a);
/* Prints the help or the complaint and returns the exit status; else returns ARGUMENTS_GOOD. */
int arguments_verdict(const arguments *a, const char *help);

enum { MOST_SETTINGS = 256 };

/* The model, and what is set in it. */
typedef struct model_choice {
    const char *path;
    const char *settings[MOST_SETTINGS];
    size_t setting_count;
} model_choice;

#define SET_HELP                                                                                   \
    "  --set KEY=VALUE      change the model, as in planes.floor.friction=0.5; repeatable\n"

/* Takes --set, and the first operand. */
bool arguments_model(arguments *a, model_choice *choice);
pcs_status model_choice_load(const model_choice *choice, pcs_model **model, pcs_error *error);

/* What every command that runs a model takes. */
typedef struct run_options {
    model_choice model;
    const char *directory; /* NULL: a fresh one */
    bool overwrite;
    bool quiet;
    connection link;
} run_options;

#define RUN_OPTIONS_HELP                                                                           \
    "  -o, --output DIR     where to write; by default a new folder under results/\n" SET_HELP     \
    "  --overwrite          replace earlier results in DIR\n"                                      \
    "  -q, --quiet          print only warnings and errors\n" CONNECTION_HELP

bool arguments_run(arguments *a, run_options *options);

#endif

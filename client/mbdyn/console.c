#include "mbdyn/console.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum { QUOTED_LINES = 4, LINE_SIZE = 200, QUOTE_SIZE = 520 };

static const char deck_needs[] = "the deck needs `include: \"${PERCUSS_ELEMENTS}\";` among its "
                                 "elements, and one more in `forces` in its control data";

static bool begins(const char *line, const char *start) {
    return strncmp(line, start, strlen(start)) == 0;
}

/* The cause comes after the last line of progress; warnings and the farewell say nothing of it. */
static bool is_progress(const char *line) {
    return begins(line, "Reading ") || begins(line, "reading from file") ||
           begins(line, "Creating ") || begins(line, "LOCAL connection") ||
           begins(line, "No initial assembly");
}

static bool is_chatter(const char *line) {
    return line[0] == 0 || begins(line, "warning") || strstr(line, "): warning, ") ||
           begins(line, "An error occurred");
}

/* MBDyn's last words, each line indented, with control characters made harmless. */
static void quote_console(const pcs_mbdyn_process *process, char quote[QUOTE_SIZE]) {
    char lines[QUOTED_LINES][LINE_SIZE], line[1024];
    size_t count = 0, length = 0;
    FILE *file = fopen(process->console, "r");
    while (file && fgets(line, sizeof line, file)) {
        line[strcspn(line, "\n")] = 0;
        for (char *c = line; *c; c++)
            *c = (unsigned char)*c < ' ' ? ' ' : *c;
        if (is_progress(line))
            count = 0;
        else if (!is_chatter(line))
            snprintf(lines[count++ % QUOTED_LINES], LINE_SIZE, "%.190s", line);
    }
    if (file)
        fclose(file);
    snprintf(quote, QUOTE_SIZE, "\n  (nothing)");
    for (size_t i = count > QUOTED_LINES ? count - QUOTED_LINES : 0;
         i < count && length < QUOTE_SIZE; i++)
        length += (size_t)snprintf(quote + length, QUOTE_SIZE - length, "\n  %s",
                                   lines[i % QUOTED_LINES]);
}

static void describe_exit(int status, char text[80]) {
    if (WIFSIGNALED(status))
        snprintf(text, 80, "was killed by signal %d (%.30s)", WTERMSIG(status),
                 strsignal(WTERMSIG(status)));
    else
        snprintf(text, 80, "stopped with status %d", WEXITSTATUS(status));
}

pcs_status pcs_mbdyn_uncoupled(const pcs_mbdyn_process *process, pcs_error *error) {
    return pcs_fail(error, PCS_BAD_INPUT, "MBDyn ran %.500s without coupling: %s", process->deck,
                    deck_needs);
}

pcs_status pcs_mbdyn_explain_start(const pcs_mbdyn_process *process, pcs_error *error) {
    char quote[QUOTE_SIZE], how[80];
    if (process->status == 0)
        return pcs_mbdyn_uncoupled(process, error);
    quote_console(process, quote);
    describe_exit(process->status, how);
    if (WIFSIGNALED(process->status))
        return pcs_fail(error, PCS_IO_ERROR, "MBDyn %s before the first step. It said:%s", how,
                        quote);
    bool about_count = strstr(quote, "orce") && !strstr(quote, "StructExtForce");
    bool about_node = strstr(quote, "percuss.elm") && strstr(quote, "not defined");
    return pcs_fail(error, PCS_BAD_INPUT,
                    "MBDyn %s on %.200s, before the first step. It said:%s%s%s", how, process->deck,
                    quote, about_count || about_node ? "\nNote that " : "",
                    about_node    ? "each `mbdyn` key of the model must name a structural node"
                    : about_count ? deck_needs
                                  : "");
}

pcs_status pcs_mbdyn_explain_end(const pcs_mbdyn_process *process, double t, pcs_error *error) {
    char quote[QUOTE_SIZE], how[80];
    quote_console(process, quote);
    describe_exit(process->status, how);
    bool ran_out = strstr(quote, "ax iterations");
    return pcs_fail(error, ran_out ? PCS_NOT_CONVERGED : PCS_IO_ERROR,
                    "MBDyn %s after t = %.9g s. It said:%s%s", how, t, quote,
                    ran_out ? "\nEach exchange takes one of the deck's `max iterations`; 200 is a "
                              "safe number"
                            : "");
}

/* A line reads: Step NUMBER TIME LENGTH ... */
static pcs_status check_line(const char *line, double h, uint64_t coupled, pcs_error *error) {
    char *rest;
    uint64_t step = strtoull(line + strlen("Step "), &rest, 10);
    double t = strtod(rest, &rest), length = strtod(rest, NULL);
    if (step > 0 && length > 0 && fabs(length - h) > 1e-5 * h)
        return pcs_fail(error, PCS_BAD_INPUT,
                        "the deck's time step is %.9g s (at t = %.9g s), but the model's time.step "
                        "is %.9g s; they must be the same, and constant",
                        length, t, h);
    if (step > coupled)
        return pcs_fail(error, PCS_NOT_CONVERGED,
                        "before t = %.9g s MBDyn accepted a step whose contact forces had not "
                        "converged; remove `at most` from the deck's `max iterations`",
                        t);
    return PCS_OK;
}

pcs_status pcs_mbdyn_steps_check(pcs_mbdyn_steps *steps, const pcs_mbdyn_process *process, double h,
                                 uint64_t coupled, pcs_error *error) {
    char line[sizeof process->console];
    if (!steps->file) {
        snprintf(line, sizeof line, "%s.out", process->output);
        steps->file = fopen(line, "r");
    }
    while (steps->file && fgets(line, sizeof line, steps->file)) {
        if (feof(steps->file)) { /* a line that is still being written */
            fseek(steps->file, -(long)strlen(line), SEEK_CUR);
            break;
        }
        steps->begun |= begins(line, "Step ") || begins(line, "# Derivatives solution");
        if (begins(line, "Step "))
            PCS_TRY(check_line(line, h, coupled, error));
    }
    if (steps->file)
        clearerr(steps->file);
    return PCS_OK;
}

void pcs_mbdyn_steps_close(pcs_mbdyn_steps *steps) {
    if (steps->file)
        fclose(steps->file);
    steps->file = NULL;
}

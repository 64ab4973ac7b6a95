/* Sections that are programs of their own. A line of theirs that ends in "VALUE (target LIMIT)" is
 * a result, with at most one word between the two. */
#include "bench.h"
#include "files/disk.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void take_line(const char *line, bound kind) {
    const char *mark = strstr(line, " (target "), *value = mark;
    if (!mark) {
        printf("  %s", line);
        return;
    }
    while (value > line && (value[-1] < '0' || value[-1] > '9'))
        value--;
    while (value > line && value[-1] != ' ')
        value--;
    report(strtod(value, NULL), kind, strtod(mark + strlen(" (target "), NULL), "%.*s",
           (int)(mark - line), line);
}

static void run_program(char *const *arguments, bound kind) {
    int ends[2], status = 1;
    fflush(NULL);
    if (!check_answer(pipe(ends) == 0, "cannot make a pipe"))
        return;
    pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDOUT_FILENO);
        close(ends[0]);
        close(ends[1]);
        execv(arguments[0], arguments);
        _Exit(EXIT_FAILURE);
    }
    close(ends[1]);
    FILE *output = fdopen(ends[0], "r");
    for (char line[512]; output && fgets(line, sizeof line, output);)
        take_line(line, kind);
    if (output)
        fclose(output);
    if (child > 0)
        waitpid(child, &status, 0);
    check_answer(status == 0, "%s failed", arguments[0]);
}

void bench_exchange(const bench_settings *settings) {
    char path[PATH_MAX];
    pcs_error error;
    require(pcs_disk_join(path, settings->programs, "bench-exchange", &error), &error);
    run_program((char *[]){path, NULL}, AT_MOST);
}

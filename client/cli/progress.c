#include "progress.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define SECONDS_BETWEEN_DRAWINGS 0.1
enum { BAR_WIDTH = 30 };

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

progress progress_begin(double first, double last, const char *unit, bool quiet) {
    const char *terminal = getenv("TERM");
    bool capable = isatty(STDERR_FILENO) && !(terminal && !strcmp(terminal, "dumb"));
    return (progress){.visible = capable && !quiet,
                      .unit = unit,
                      .first = first,
                      .last = last,
                      .began = seconds_now()};
}

static int terminal_width(void) {
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void progress_show(progress *bar, double reached) {
    double now = bar->visible ? seconds_now() : 0;
    if (!bar->visible || now < bar->next_drawing)
        return;
    bar->next_drawing = now + SECONDS_BETWEEN_DRAWINGS;
    double share = fmin(fmax(reached / bar->last, 0), 1);
    char filled[BAR_WIDTH + 1] = "", line[160], remaining[48] = "";
    memset(filled, '#', (size_t)(share * BAR_WIDTH));
    double left = ceil((now - bar->began) * (bar->last - reached) / (reached - bar->first));
    if (now - bar->began > 0.5 && left >= 0 && left < 1e9)
        snprintf(remaining, sizeof remaining, ", %d:%02d:%02d left", (int)left / 3600,
                 (int)left / 60 % 60, (int)left % 60);
    snprintf(line, sizeof line, "%3d%% [%-*s] %.4g of %g %s%s", (int)(100 * share), BAR_WIDTH,
             filled, reached, bar->last, bar->unit, remaining);
    fprintf(stderr, "\r%.*s\033[K", terminal_width() - 1, line);
    bar->drawn = true;
}

void progress_clear(progress *bar) {
    if (bar->drawn)
        fputs("\r\033[K", stderr);
    bar->drawn = false;
    bar->next_drawing = 0;
}

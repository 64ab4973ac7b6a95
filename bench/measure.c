#include "bench.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_ROUNDS = 2000, LEAST_ROUNDS = 3, MOST_LINES = 128, LINE_SIZE = 200 };

static struct {
    char lines[MOST_LINES][LINE_SIZE];
    size_t count;
    bool wrong;
} summary;

static double read_clock(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

double wall_time(void) {
    return read_clock(CLOCK_MONOTONIC);
}

double processor_time(void) {
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

double heap_in_use(void) {
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory) {
        fputs("bench: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

void require(pcs_status status, const pcs_error *error) {
    if (status != PCS_OK) {
        fprintf(stderr, "bench: %s\n", error->message);
        exit(EXIT_FAILURE);
    }
}

static double time_batch(contender *c, double (*clock)(void)) {
    if (c->prepare)
        c->prepare(c->context);
    double start = clock();
    c->run(c->context, c->batch);
    return clock() - start;
}

static int compare_numbers(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

void race(contender *contenders, size_t count, double (*clock)(void), double seconds) {
    for (contender *c = contenders; c < contenders + count; c++) {
        if (c->batch)
            continue;
        for (c->batch = 1; time_batch(c, clock) < 5e-4;)
            c->batch *= 2;
    }
    double(*times)[MOST_ROUNDS] = allocate(count, sizeof *times), end = clock() + seconds;
    size_t rounds = 0;
    for (; rounds < LEAST_ROUNDS || (rounds < MOST_ROUNDS && clock() < end); rounds++)
        for (size_t i = 0; i < count; i++)
            times[i][rounds] = time_batch(&contenders[i], clock);
    for (size_t i = 0; i < count; i++) {
        qsort(times[i], rounds, sizeof(double), compare_numbers);
        contenders[i].seconds = times[i][rounds / 2] / (double)contenders[i].batch;
    }
    free(times);
}

static void keep(const char *verdict, const char *figures, const char *format, va_list arguments) {
    char *line = summary.lines[summary.count], text[LINE_SIZE - 50];
    vsnprintf(text, sizeof text, format, arguments);
    snprintf(line, LINE_SIZE, "%-8.8s%-28.38s %s", verdict, figures, text);
    printf("  %s\n", line);
    summary.count += summary.count + 1 < MOST_LINES;
}

void report(double value, bound kind, double target, const char *format, ...) {
    char figures[64];
    snprintf(figures, sizeof figures / 2, "%8.*f", value < 100 ? 2 : 0, value);
    bool met = kind == AT_LEAST ? value >= target : value <= target;
    if (kind != NO_TARGET)
        snprintf(figures + strlen(figures), sizeof figures / 2, "  target %s %g",
                 kind == AT_LEAST ? ">=" : "<=", target);
    va_list arguments;
    va_start(arguments, format);
    keep(kind == NO_TARGET ? "" : met ? "met" : "MISSED", figures, format, arguments);
    va_end(arguments);
}

void report_skipped(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    keep("skipped", "", format, arguments);
    va_end(arguments);
}

bool check_answer(bool right, const char *format, ...) {
    if (!right) {
        va_list arguments;
        va_start(arguments, format);
        keep("WRONG", "", format, arguments);
        va_end(arguments);
        summary.wrong = true;
    }
    return right;
}

bool print_summary(void) {
    puts("\nsummary");
    for (size_t i = 0; i < summary.count; i++)
        printf("  %s\n", summary.lines[i]);
    return !summary.wrong;
}

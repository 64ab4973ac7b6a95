/* The words and numbers of a problem file, and its matrix in any of Siconos's storages. */
#ifndef PCS_RESULTS_PROBLEM_SCAN_H
#define PCS_RESULTS_PROBLEM_SCAN_H

#include <percuss/status.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct pcs_scan {
    const char *at, *end;
    const char *name;
    size_t line;
    pcs_error *error;
} pcs_scan;

/* Puts the file's name and line before the message. */
PCS_PRINTF(2, 3) void pcs_scan_complain(const pcs_scan *scan, const char *format, ...);
#define pcs_scan_fail(scan, ...) (pcs_scan_complain((scan), __VA_ARGS__), PCS_BAD_INPUT)

/* `what` names the thing expected. Numbers are finite; they are read in the thread's locale. */
pcs_status pcs_scan_number(pcs_scan *scan, const char *what, double *value);
pcs_status pcs_scan_count(pcs_scan *scan, const char *what, size_t least, size_t most,
                          size_t *value);

/* Passes over `word` if it comes next. */
bool pcs_scan_accept(pcs_scan *scan, const char *word);
pcs_status pcs_scan_expect(pcs_scan *scan, const char *word);
void pcs_scan_skip_line(pcs_scan *scan);

/* The most numbers that the rest of the text could hold, which bounds every declared size. */
static inline size_t pcs_scan_room(const pcs_scan *scan) {
    return (size_t)(scan->end - scan->at) / 2 + 1;
}

typedef struct pcs_matrix_entry {
    uint32_t row, column;
    double value;
} pcs_matrix_entry;

/* The entries that are not zero. Those in one place add up. Release `items` with free(). */
typedef struct pcs_stored_matrix {
    size_t rows, columns;
    pcs_matrix_entry *items;
    size_t count, capacity;
} pcs_stored_matrix;

pcs_status pcs_matrix_put(const pcs_scan *scan, pcs_stored_matrix *matrix, size_t row,
                          size_t column, double value);

/* Reads a matrix, which must have the rows and columns that `matrix` gives. */
pcs_status pcs_scan_matrix(pcs_scan *scan, pcs_stored_matrix *matrix);
/* Passes over the name with which a sparse matrix is printed, if that comes next. */
bool pcs_scan_sparse_banner(pcs_scan *scan);

#endif

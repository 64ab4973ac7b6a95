/* LU factors without pivoting, stored within the envelope of a structurally symmetric matrix. */
#ifndef PCS_CONTACT_SKYLINE_H
#define PCS_CONTACT_SKYLINE_H

#include <stdbool.h>
#include <stddef.h>

/* Line i is row i from column `first` to the diagonal, then column i from row `first` down to the
 * diagonal. Entry (i, j) is values[lower + j] for j < i; entry (j, i) is values[upper + j]. */
typedef struct pcs_skyline_line {
    size_t first, lower, upper;
} pcs_skyline_line;

/* Start from {0}. */
typedef struct pcs_skyline {
    size_t size;
    pcs_skyline_line *lines;
    double *values;
    size_t line_capacity, value_capacity;
} pcs_skyline;

/* Makes room for the lines. The caller then sets each `first`. */
bool pcs_skyline_resize(pcs_skyline *matrix, size_t size);

/* Lays out the lines and zeroes them. */
bool pcs_skyline_clear(pcs_skyline *matrix);

static inline double *pcs_skyline_at(pcs_skyline *matrix, size_t row, size_t column) {
    return matrix->values +
           (column < row ? matrix->lines[row].lower + column : matrix->lines[column].upper + row);
}

/* A zero pivot leaves numbers that are not finite in the solution. */
void pcs_skyline_factor(pcs_skyline *matrix);
void pcs_skyline_solve(const pcs_skyline *matrix, double *x);
void pcs_skyline_free(pcs_skyline *matrix);

#endif

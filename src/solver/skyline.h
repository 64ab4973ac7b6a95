/* LU factors without pivoting, stored within the envelope of a structurally symmetric matrix. */
#ifndef PCS_SOLVER_SKYLINE_H
#define PCS_SOLVER_SKYLINE_H

#include <stdbool.h>
#include <stddef.h>

/* Separate sums let the compiler use vector instructions without reordering. */
static inline double pcs_dot(const double *a, const double *b, size_t count) {
    double sums[4] = {0};
    size_t k = 0;
    for (; k + 4 <= count; k += 4)
        for (size_t lane = 0; lane < 4; lane++)
            sums[lane] += a[k + lane] * b[k + lane];
    double sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    for (; k < count; k++)
        sum += a[k] * b[k];
    return sum;
}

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

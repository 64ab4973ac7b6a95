#include "solver/skyline.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { LONG_LINE = 12 };

bool pcs_skyline_resize(pcs_skyline *matrix, size_t size) {
    matrix->size = size;
    return PCS_RESERVE(matrix->lines, matrix->line_capacity, size);
}

bool pcs_skyline_clear(pcs_skyline *matrix) {
    size_t used = 0;
    for (size_t i = 0; i < matrix->size; i++) {
        pcs_skyline_line *line = &matrix->lines[i];
        size_t length = i - line->first;
        line->lower = used - line->first;
        line->upper = line->lower + length;
        used += 2 * length + 1;
    }
    if (!PCS_RESERVE(matrix->values, matrix->value_capacity, used + 1))
        return false;
    memset(matrix->values, 0, used * sizeof *matrix->values);
    return true;
}

/* Doolittle's method. The diagonal ends up holding the reciprocals of the pivots. */
void pcs_skyline_factor(pcs_skyline *matrix) {
    double *a = matrix->values;
    for (size_t i = 0; i < matrix->size; i++) {
        pcs_skyline_line line = matrix->lines[i];
        for (size_t j = line.first; j < i; j++) {
            pcs_skyline_line other = matrix->lines[j];
            size_t from = line.first > other.first ? line.first : other.first;
            const double *row = &a[line.lower + from], *column = &a[line.upper + from];
            const double *other_row = &a[other.lower + from];
            const double *other_column = &a[other.upper + from];
            double left = 0, above = 0;
            if (j - from >= LONG_LINE) {
                left = pcs_dot(row, other_column, j - from);
                above = pcs_dot(other_row, column, j - from);
            } else {
                for (size_t k = 0; k < j - from; k++) {
                    left += row[k] * other_column[k];
                    above += other_row[k] * column[k];
                }
            }
            a[line.lower + j] = (a[line.lower + j] - left) * a[other.upper + j];
            a[line.upper + j] -= above;
        }
        double taken =
            pcs_dot(&a[line.lower + line.first], &a[line.upper + line.first], i - line.first);
        a[line.upper + i] = 1 / (a[line.upper + i] - taken);
    }
}

void pcs_skyline_solve(const pcs_skyline *matrix, double *x) {
    const double *a = matrix->values;
    for (size_t i = 0; i < matrix->size; i++) {
        pcs_skyline_line line = matrix->lines[i];
        x[i] -= pcs_dot(&a[line.lower + line.first], x + line.first, i - line.first);
    }
    for (size_t i = matrix->size; i-- > 0;) {
        pcs_skyline_line line = matrix->lines[i];
        double value = x[i] *= a[line.upper + i];
        for (size_t j = line.first; j < i; j++)
            x[j] -= value * a[line.upper + j];
    }
}

void pcs_skyline_free(pcs_skyline *matrix) {
    free(matrix->lines);
    free(matrix->values);
    *matrix = (pcs_skyline){0};
}

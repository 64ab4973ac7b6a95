#include "solver/lemke.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#define LEAST_PIVOT 1e-10 /* relative to its column */
#define TIE 1e-12

/* basic = values + columns * nonbasic. The variables are w from 0, z from n, and at 2 n the
 * artificial one. A place is a row if below n, and otherwise n plus a column. */
typedef struct dictionary {
    size_t n;
    double *columns, *values, *spare;
    uint32_t *variable_at, *place_of, *tied;
} dictionary;

bool pcs_tableau_reserve(pcs_tableau *tableau, size_t size) {
    return PCS_RESERVE(tableau->numbers, tableau->number_capacity, size * (size + 3)) &&
           PCS_RESERVE(tableau->indices, tableau->index_capacity, 5 * size + 2);
}

void pcs_tableau_free(pcs_tableau *tableau) {
    free(tableau->numbers);
    free(tableau->indices);
    *tableau = (pcs_tableau){0};
}

static dictionary begin(pcs_tableau *tableau, const pcs_lcp *lcp, uint32_t path) {
    size_t n = lcp->size;
    double *numbers = tableau->numbers;
    uint32_t *indices = tableau->indices;
    dictionary d = {n,
                    numbers,
                    numbers + n * (n + 1),
                    numbers + n * (n + 2),
                    indices,
                    indices + 2 * n + 1,
                    indices + 4 * n + 2};
    memcpy(d.columns, lcp->matrix, n * n * sizeof *numbers);
    uint32_t state = path * 2654435761U;
    for (size_t i = 0; i < n; i++) {
        state = state * 1664525U + 1013904223U;
        d.columns[n * n + i] = path ? exp2(-8.0 * state / UINT32_MAX) : 1;
        d.values[i] = lcp->q[i];
    }
    for (uint32_t k = 0; k <= 2 * n; k++)
        d.variable_at[k] = d.place_of[k] = k;
    return d;
}

static inline void eliminate(double *restrict target, const double *restrict column, size_t n,
                             size_t row, double inverse) {
    double factor = -target[row] * inverse;
    if (factor == 0)
        return;
    for (size_t i = 0; i < n; i++)
        target[i] += factor * column[i];
    target[row] = factor;
}

/* Returns the variable that left the basis. The values are treated as one more column. */
static uint32_t pivot(dictionary *d, size_t row, size_t column) {
    size_t n = d->n;
    double *entering = d->columns + n * column, inverse = 1 / entering[row];
    for (size_t j = 0; j <= n + 1; j++)
        if (j != column)
            eliminate(d->columns + n * j, entering, n, row, inverse);
    for (size_t i = 0; i < n; i++)
        entering[i] *= inverse;
    entering[row] = inverse;
    uint32_t left = d->variable_at[row], entered = d->variable_at[n + column];
    d->variable_at[d->place_of[entered] = (uint32_t)row] = entered;
    d->variable_at[d->place_of[left] = (uint32_t)(n + column)] = left;
    return left;
}

/* The derivative of a row's value by q[k]. */
static double sensitivity(const dictionary *d, size_t row, size_t k) {
    size_t place = d->place_of[k];
    return place < d->n ? place == row : -d->columns[d->n * (place - d->n) + row];
}

/* Of the tied rows, the one that would block first if q[k] were raised by epsilon^k. */
static size_t break_tie(dictionary *d, const double *column, size_t count) {
    for (size_t k = 0; count > 1 && k < d->n; k++) {
        double least = INFINITY;
        for (size_t t = 0; t < count; t++) {
            d->spare[t] = sensitivity(d, d->tied[t], k) / fabs(column[d->tied[t]]);
            least = pcs_min(least, d->spare[t]);
        }
        size_t kept = 0;
        for (size_t t = 0; t < count; t++)
            if (!(d->spare[t] > least + 10 * TIE * (1 + fabs(least))))
                d->tied[kept++] = d->tied[t];
        count = kept;
    }
    return d->tied[0];
}

/* The row that blocks the entering column, or n on a ray. */
static size_t blocking_row(dictionary *d, const double *column) {
    size_t n = d->n, count = 0;
    double largest = 0, reach = INFINITY;
    for (size_t i = 0; i < n; i++)
        largest = pcs_max(largest, fabs(column[i]));
    double threshold = -LEAST_PIVOT * largest;
    for (size_t i = 0; i < n; i++)
        if (column[i] < threshold)
            reach = pcs_min(reach, (pcs_max(d->values[i], 0) + TIE) / -column[i]);
    for (uint32_t i = 0; i < n; i++) {
        if (column[i] < threshold && d->values[i] <= reach * -column[i] * (1 + PCS_ROUNDING)) {
            if (d->variable_at[i] == 2 * n)
                return i;
            d->tied[count++] = i;
        }
    }
    return count ? break_tie(d, column, count) : n;
}

static double value_of(const dictionary *d, size_t variable) {
    return d->place_of[variable] < d->n ? d->values[d->place_of[variable]] : 0;
}

/* One step of iterative refinement removes the rounding that the pivots have gathered. */
static void refine(dictionary *d, const pcs_lcp *lcp) {
    size_t n = d->n;
    double *restrict defect = d->spare;
    for (size_t i = 0; i < n; i++)
        defect[i] = lcp->q[i] - value_of(d, i);
    for (size_t j = 0; j < n; j++) {
        double z = value_of(d, n + j);
        for (size_t i = 0; z != 0 && i < n; i++)
            defect[i] += lcp->matrix[j * n + i] * z;
    }
    for (size_t k = 0; k < n; k++)
        for (size_t i = 0; d->place_of[k] >= n && i < n; i++)
            d->values[i] -= d->columns[n * (d->place_of[k] - n) + i] * defect[k];
}

static void read_answer(const dictionary *d, double *z) {
    for (size_t j = 0; j < d->n; j++)
        z[j] = pcs_max(value_of(d, d->n + j), 0);
}

uint64_t pcs_lemke(pcs_tableau *tableau, const pcs_lcp *lcp, uint32_t path, double *z) {
    dictionary d = begin(tableau, lcp, path);
    size_t n = d.n, row = 0, column = n;
    const double *cover = d.columns + n * n;
    for (size_t i = 1; i < n; i++)
        if (d.values[i] * cover[row] <= d.values[row] * cover[i])
            row = i;
    uint64_t pivots = 0, limit = d.values[row] < 0 ? 1000 + 20 * n : 0;
    while (pivots < limit && row < n) {
        uint32_t left = pivot(&d, row, column);
        pivots++;
        if (value_of(&d, 2 * n) <= TIE)
            break;
        column = d.place_of[left < n ? left + n : left - n] - n;
        row = blocking_row(&d, d.columns + n * column);
    }
    if (pivots > 4)
        refine(&d, lcp);
    read_answer(&d, z);
    return pivots;
}

bool pcs_lcp_vertex(pcs_tableau *tableau, const pcs_lcp *lcp, uint32_t support, double *z) {
    dictionary d = begin(tableau, lcp, 0);
    size_t n = d.n;
    for (size_t j = 0; j < n; j++) {
        if (!(support >> j & 1))
            continue;
        size_t row = n;
        double largest = LEAST_PIVOT;
        for (size_t i = 0; i < n; i++) {
            if (support >> i & 1 && d.variable_at[i] == i && fabs(d.columns[n * j + i]) > largest) {
                largest = fabs(d.columns[n * j + i]);
                row = i;
            }
        }
        if (row == n)
            return false;
        pivot(&d, row, j);
    }
    read_answer(&d, z);
    return true;
}

#include "solver/lemke.h"

/* Solves M z = -q on the unknowns in `support`, by elimination down the diagonal. An unknown whose
 * pivot vanishes is redundant and stays at zero. The answer is the last column of `a`. */
static void solve_on(const pcs_lcp *lcp, const uint32_t *support, size_t count, double *a) {
    size_t n = lcp->size;
    double *x = a + count * count;
    for (size_t j = 0; j < count; j++) {
        for (size_t i = 0; i < count; i++)
            a[j * count + i] = lcp->matrix[support[j] * n + support[i]];
        x[j] = -lcp->q[support[j]];
    }
    for (size_t k = 0; k < count; k++) {
        double *restrict column = a + k * count;
        double least = 1e-11 * fabs(lcp->matrix[support[k] * (n + 1)]);
        double inverse = column[k] = column[k] > least ? 1 / column[k] : 0;
        for (size_t j = k + 1; j <= count; j++) {
            double *restrict target = a + j * count, factor = target[k] *= inverse;
            for (size_t i = k + 1; factor != 0 && i < count; i++)
                target[i] -= factor * column[i];
        }
    }
    for (size_t k = count; k-- > 1;)
        for (size_t i = 0; i < k; i++)
            x[i] -= a[k * count + i] * x[k];
}

bool pcs_pivot_blocks(pcs_tableau *tableau, const pcs_lcp *lcp, double *z, uint64_t *steps) {
    size_t n = lcp->size;
    uint32_t *support = tableau->indices, *supported = support + n;
    for (uint32_t i = 0; i < n; i++) {
        z[i] = 0;
        supported[i] = lcp->q[i] < 0;
        if (supported[i] && !(lcp->matrix[i * (n + 1)] > 0))
            return false;
    }
    for (size_t last_wrong = n + 1;;) {
        size_t count = 0;
        for (uint32_t i = 0; i < n; i++)
            if (supported[i])
                support[count++] = i;
        solve_on(lcp, support, count, tableau->numbers);
        ++*steps;
        const double *x = tableau->numbers + count * count;
        size_t wrong = 0;
        for (size_t i = 0, k = 0; i < n; i++) {
            double value = supported[i] ? x[k++] : lcp->q[i];
            for (size_t j = 0; !supported[i] && j < count; j++)
                value += lcp->matrix[support[j] * n + i] * x[j];
            z[i] = supported[i] && value > 0 ? value : 0;
            supported[i] ^= value < 0;
            wrong += value < 0;
        }
        if (wrong == 0 || wrong >= last_wrong)
            return wrong == 0;
        last_wrong = wrong;
    }
}

#include "solver/lcp.h"

#include <string.h>

pcs_verdict pcs_lcp_judge(const pcs_lcp *lcp, const double *z, double *restrict w) {
    size_t n = lcp->size;
    memcpy(w, lcp->q, n * sizeof *w);
    for (size_t j = 0; j < n; j++)
        if (z[j] != 0)
            for (size_t i = 0; i < n; i++)
                w[i] += lcp->matrix[j * n + i] * z[j];
    double worst = 0, largest = 0, data = 0, sum = 0;
    for (size_t j = 0; j < n; j++) {
        double weight = 0;
        for (size_t i = 0; z[j] != 0 && i < n; i++)
            weight = pcs_max(weight, fabs(lcp->matrix[j * n + i]));
        double effect = z[j] * weight;
        /* An unknown without effect may take any positive value, but only where w is zero. */
        double slack = weight == 0 && z[j] > 0 ? w[j] : pcs_min(effect, w[j]);
        worst = pcs_max(worst, fabs(slack));
        largest = pcs_max(largest, fabs(effect));
        data = pcs_max(data, fabs(lcp->q[j]));
        sum += fabs(effect) + fabs(w[j]);
    }
    return pcs_verdict_of(isfinite(sum) ? worst : INFINITY, largest, data);
}

/* For an unknown with a negligible diagonal: brings its largest coupling to one. */
static double factor_from_couplings(const pcs_lcp *lcp, const double *factors, size_t i) {
    size_t n = lcp->size;
    double largest = 0;
    for (size_t j = 0; j < n; j++) {
        double entry = pcs_max(fabs(lcp->matrix[j * n + i]), fabs(lcp->matrix[i * n + j]));
        if (entry > 0)
            largest = pcs_max(largest, entry * (factors[j] > 0 ? factors[j] : sqrt(1 / entry)));
    }
    return largest > 0 && isfinite(largest) ? 1 / largest : 1;
}

void pcs_lcp_scale(const pcs_lcp *lcp, pcs_lcp *scaled, double *factors) {
    size_t n = scaled->size = lcp->size;
    double largest = 0, data = 0;
    for (size_t i = 0; i < n; i++)
        largest = pcs_max(largest, fabs(lcp->matrix[i * n + i]));
    for (size_t i = 0; i < n; i++) {
        double diagonal = fabs(lcp->matrix[i * n + i]);
        factors[i] = diagonal > 1e-14 * largest ? 1 / sqrt(diagonal) : 0;
    }
    for (size_t i = 0; i < n; i++) {
        if (factors[i] == 0)
            factors[i] = factor_from_couplings(lcp, factors, i);
        data = pcs_max(data, factors[i] * fabs(lcp->q[i]));
    }
    if (data == 0)
        data = 1;
    for (size_t j = 0; j < n; j++)
        for (size_t i = 0; i < n; i++)
            scaled->matrix[j * n + i] = factors[i] * factors[j] * lcp->matrix[j * n + i];
    for (size_t i = 0; i < n; i++) {
        scaled->q[i] = factors[i] * lcp->q[i] / data;
        factors[i] *= data;
    }
}

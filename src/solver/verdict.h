/* When an answer is good enough. */
#ifndef PCS_SOLVER_VERDICT_H
#define PCS_SOLVER_VERDICT_H

#include "base/vector.h"

#include <float.h>

#define PCS_ROUNDING (8 * DBL_EPSILON)

typedef struct pcs_verdict {
    double residual; /* relative to the problem's data; infinite if a number is not finite */
    double floor;    /* the residual that rounding alone may cause with an answer of this size */
} pcs_verdict;

/* `error` and `answer` are the largest magnitudes of each, in the units of `data`. */
static inline pcs_verdict pcs_verdict_of(double error, double answer, double data) {
    return (pcs_verdict){error == 0 ? 0 : error / data,
                         PCS_ROUNDING * (answer > data ? answer / data : 1)};
}

/* Where impulses cancel, the residual may exceed the tolerance by their rounding. An answer so
 * large that rounding could hide a real error never passes. */
static inline bool pcs_passes(pcs_verdict verdict, double tolerance) {
    return verdict.residual <= pcs_max(tolerance, verdict.floor) &&
           verdict.floor <= pcs_max(tolerance, 1e-6);
}

#endif

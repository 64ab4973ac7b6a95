/* Columns of results, thinned to what a page can hold. */
#ifndef PCS_REPORT_SERIES_H
#define PCS_REPORT_SERIES_H

#include "base/memory.h"
#include "results/text.h"

/* Parts a run's rows into buckets. If there are fewer buckets than rows, each gives two samples, at
 * its first and last times: its least and greatest values, in the order in which they came. */
typedef struct pcs_thinning {
    size_t rows;
    size_t buckets;
} pcs_thinning;

pcs_thinning pcs_thin_to(size_t rows, size_t samples);
size_t pcs_thinning_bucket(pcs_thinning thinning, size_t row);

typedef struct pcs_bucket {
    double low, high; /* NaN while it is empty */
    bool falling;
} pcs_bucket;

/* NULL if memory ran out. */
pcs_bucket *pcs_buckets_take(pcs_pool *pool, pcs_thinning thinning);

static inline void pcs_bucket_add(pcs_bucket *bucket, double value) {
    if (value != value)
        return;
    if (!(value >= bucket->low)) {
        bucket->low = value;
        bucket->falling = true;
    }
    if (!(value <= bucket->high)) {
        bucket->high = value;
        bucket->falling = false;
    }
}

/* JSON for the page's decodeSeries: a number if constant, else [base, differences in base64]. */
void pcs_series_write(pcs_text *json, const double *values, size_t count);
void pcs_buckets_write(pcs_text *json, const pcs_bucket *buckets, pcs_thinning thinning);
/* The samples' times, in full precision, from those of the rows. */
void pcs_thinning_write_times(pcs_text *json, pcs_thinning thinning, const double *times);
void pcs_times_write(pcs_text *json, const double *times, size_t count);

#endif

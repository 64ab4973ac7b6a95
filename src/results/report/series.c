#include "results/report/series.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

pcs_thinning pcs_thin_to(size_t rows, size_t samples) {
    return (pcs_thinning){rows, rows <= samples ? rows : samples / 2};
}

size_t pcs_thinning_bucket(pcs_thinning thinning, size_t row) {
    return (size_t)((uint64_t)row * thinning.buckets / thinning.rows);
}

static size_t first_row(pcs_thinning thinning, size_t bucket) {
    return (size_t)(((uint64_t)bucket * thinning.rows + thinning.buckets - 1) / thinning.buckets);
}

pcs_bucket *pcs_buckets_take(pcs_pool *pool, pcs_thinning thinning) {
    pcs_bucket *buckets = PCS_TAKE(pool, pcs_bucket, thinning.buckets);
    for (size_t i = 0; buckets && i < thinning.buckets; i++)
        buckets[i].low = buckets[i].high = NAN;
    return buckets;
}

typedef struct base64 {
    pcs_text *text;
    uint32_t bits;
    unsigned count;
} base64;

static void add_bits(base64 *code, uint32_t bits, unsigned count) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    code->bits = code->bits << count | bits;
    for (code->count += count; code->count >= 6; code->count -= 6)
        pcs_text_bytes(code->text, digits + (code->bits >> (code->count - 6) & 63), 1);
}

/* Little-endian, and without padding. */
static void write_base64(pcs_text *json, const double *values, size_t count, double base,
                         bool single) {
    base64 code = {.text = json};
    pcs_text_add(json, "\"");
    for (size_t i = 0; i < count; i++) {
        double value = values[i] - base;
        float narrow = fabs(value) < 1e38 ? (float)value : NAN;
        uint64_t bits;
        uint32_t narrow_bits;
        memcpy(&bits, &value, sizeof bits);
        memcpy(&narrow_bits, &narrow, sizeof narrow_bits);
        for (unsigned shift = 0; shift < (single ? 32U : 64U); shift += 8)
            add_bits(&code, (uint32_t)((single ? narrow_bits : bits) >> shift & 0xff), 8);
    }
    add_bits(&code, 0, (6 - code.count) % 6);
    pcs_text_add(json, "\"");
}

/* The base is the value nearest zero, so that single precision hides neither a small gap nor a
 * small motion far from the origin. */
void pcs_series_write(pcs_text *json, const double *values, size_t count) {
    double base = INFINITY;
    bool constant = true;
    for (size_t i = 0; i < count; i++) {
        constant &= values[i] == values[0];
        if (fabs(values[i]) < fabs(base))
            base = values[i];
    }
    if (constant || !isfinite(base)) {
        pcs_text_json_number(json, base);
        return;
    }
    pcs_text_add(json, "[");
    pcs_text_numbers(json, &base, 1, ',');
    write_base64(json, values, count, base, true);
    pcs_text_add(json, "]");
}

void pcs_times_write(pcs_text *json, const double *times, size_t count) {
    write_base64(json, times, count, 0, false);
}

/* From `buckets` if that is not NULL, else from `times`. */
static void write_samples(pcs_text *json, pcs_thinning thinning, const pcs_bucket *buckets,
                          const double *times) {
    double *samples = calloc(2 * thinning.buckets + 1, sizeof *samples);
    json->failed |= !samples;
    if (!samples)
        return;
    size_t count = 0;
    for (size_t i = 0; i < thinning.buckets; i++) {
        size_t first = first_row(thinning, i), last = first_row(thinning, i + 1) - 1;
        const pcs_bucket *b = buckets ? buckets + i : NULL;
        samples[count++] = !b ? times[first] : b->falling ? b->high : b->low;
        if (last > first)
            samples[count++] = !b ? times[last] : b->falling ? b->low : b->high;
    }
    (buckets ? pcs_series_write : pcs_times_write)(json, samples, count);
    free(samples);
}

void pcs_buckets_write(pcs_text *json, const pcs_bucket *buckets, pcs_thinning thinning) {
    write_samples(json, thinning, buckets, NULL);
}

void pcs_thinning_write_times(pcs_text *json, pcs_thinning thinning, const double *times) {
    write_samples(json, thinning, NULL, times);
}

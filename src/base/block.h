/* Six-vectors and 6x6 blocks, in the two-lane vectors that every processor has. Smaller ones are
 * padded with zeros. */
#ifndef PCS_BASE_BLOCK_H
#define PCS_BASE_BLOCK_H

#include "base/vector.h"

#include <string.h>

/* Compiles a function, with all that it calls, for AVX2 as well, and picks one as the program
 * loads. Nothing is fused or reordered, so the results are the same to the bit. The sanitizers
 * start too late for that choice. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) &&                            \
    !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define PCS_WIDE __attribute__((target_clones("avx2", "default"), flatten))
#else
#define PCS_WIDE
#endif

enum { PCS_BLOCK = 6 };

typedef double vec2 __attribute__((vector_size(16)));

typedef union vec6 {
    vec2 pairs[3];
    double at[PCS_BLOCK];
} vec6;

typedef struct pcs_block {
    vec6 rows[PCS_BLOCK];
} pcs_block;

static inline vec6 v6_of(vec3 first, vec3 second) {
    return (vec6){{{first.x, first.y}, {first.z, second.x}, {second.y, second.z}}};
}

static inline vec6 v6_load(const double *a, size_t size) {
    vec6 result = {0};
    if (size == PCS_BLOCK)
        memcpy(&result, a, sizeof result);
    else if (size == 3)
        result = v6_of(v3_load(a), (vec3){0});
    else if (size == 5)
        result = v6_of(v3_load(a), (vec3){a[3], a[4], 0});
    else
        for (size_t i = 0; i < size; i++)
            result.at[i] = a[i];
    return result;
}

static inline void v6_store(double *to, vec6 a, size_t size) {
    if (size == PCS_BLOCK) {
        memcpy(to, &a, sizeof a);
    } else if (size == 5) {
        memcpy(to, &a, 5 * sizeof *to);
    } else if (size == 3) {
        memcpy(to, &a, 3 * sizeof *to);
    } else {
        for (size_t i = 0; i < size; i++)
            to[i] = a.at[i];
    }
}

static inline vec6 v6_add(vec6 a, vec6 b) {
    return (vec6){{a.pairs[0] + b.pairs[0], a.pairs[1] + b.pairs[1], a.pairs[2] + b.pairs[2]}};
}

static inline vec6 v6_sub(vec6 a, vec6 b) {
    return (vec6){{a.pairs[0] - b.pairs[0], a.pairs[1] - b.pairs[1], a.pairs[2] - b.pairs[2]}};
}

static inline vec6 v6_scale(double s, vec6 a) {
    return (vec6){{s * a.pairs[0], s * a.pairs[1], s * a.pairs[2]}};
}

/* a + s b */
static inline vec6 v6_step(vec6 a, double s, vec6 b) {
    return v6_add(a, v6_scale(s, b));
}

static inline void v6_accumulate(double *to, vec6 a, size_t size) {
    v6_store(to, v6_add(v6_load(to, size), a), size);
}

static inline vec2 v6_products(vec6 a, vec6 b) {
    return a.pairs[0] * b.pairs[0] + a.pairs[1] * b.pairs[1] + a.pairs[2] * b.pairs[2];
}

static inline double v6_dot(vec6 a, vec6 b) {
    vec2 sums = v6_products(a, b);
    return sums[0] + sums[1];
}

static inline vec2 v6_two_dots(const vec6 *rows, vec6 x) {
    vec2 first = v6_products(rows[0], x), second = v6_products(rows[1], x);
    return (vec2){first[0], second[0]} + (vec2){first[1], second[1]};
}

static inline vec6 m6_times(const pcs_block *m, vec6 x) {
    return (vec6){
        {v6_two_dots(m->rows, x), v6_two_dots(m->rows + 2, x), v6_two_dots(m->rows + 4, x)}};
}

static inline vec6 m6_transposed_times(const pcs_block *m, vec6 x) {
    const vec6 *r = m->rows;
    vec6 first = v6_step(v6_scale(x.pairs[0][0], r[0]), x.pairs[0][1], r[1]);
    vec6 second = v6_step(v6_scale(x.pairs[1][0], r[2]), x.pairs[1][1], r[3]);
    vec6 third = v6_step(v6_scale(x.pairs[2][0], r[4]), x.pairs[2][1], r[5]);
    return v6_add(v6_add(first, second), third);
}

static inline pcs_block m6_transposed(const pcs_block *m) {
    pcs_block result;
    for (size_t i = 0; i < PCS_BLOCK; i++)
        for (size_t j = 0; j < PCS_BLOCK; j++)
            result.rows[i].at[j] = m->rows[j].at[i];
    return result;
}

/* to += scale a b' */
static inline void m6_add_outer(pcs_block *to, double scale, const vec6 *a, vec6 b) {
    b = v6_scale(scale, b);
    for (size_t i = 0; i < PCS_BLOCK; i++)
        to->rows[i] = v6_step(to->rows[i], a->at[i], b);
}

/* to += a b */
static inline void m6_add_product(pcs_block *restrict to, const pcs_block *a, const pcs_block *b) {
    for (size_t i = 0; i < PCS_BLOCK; i++)
        to->rows[i] = v6_add(to->rows[i], m6_transposed_times(b, a->rows[i]));
}

/* to += a' b */
static inline void m6_add_transposed_product(pcs_block *restrict to, const pcs_block *a,
                                             const pcs_block *b) {
    for (size_t half = 0; half < PCS_BLOCK; half += 3) {
        vec6 *rows = to->rows + half, first = rows[0], second = rows[1], third = rows[2];
        for (size_t k = 0; k < PCS_BLOCK; k++) {
            first = v6_step(first, a->rows[k].at[half], b->rows[k]);
            second = v6_step(second, a->rows[k].at[half + 1], b->rows[k]);
            third = v6_step(third, a->rows[k].at[half + 2], b->rows[k]);
        }
        rows[0] = first;
        rows[1] = second;
        rows[2] = third;
    }
}

#endif

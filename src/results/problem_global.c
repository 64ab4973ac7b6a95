#include "results/problem_global.h"

#include "base/memory.h"

#include <cs.h>
#include <string.h>

typedef struct reduction {
    cs_dl *mass, *h_transposed;
    cs_dls *order;
    cs_dln *factors;
    double *load, *spare, *response;
} reduction;

static cs_dl *compress(const pcs_stored_matrix *matrix, bool transposed) {
    cs_dl *list = cs_dl_spalloc(transposed ? matrix->columns : matrix->rows,
                                transposed ? matrix->rows : matrix->columns, matrix->count, 1, 1);
    for (size_t i = 0; list && i < matrix->count; i++) {
        pcs_matrix_entry e = matrix->items[i];
        cs_dl_entry(list, transposed ? e.column : e.row, transposed ? e.row : e.column, e.value);
    }
    cs_dl *compressed = cs_dl_compress(list);
    cs_dl_spfree(list);
    return cs_dl_dupl(compressed) ? compressed : cs_dl_spfree(compressed);
}

/* Adds H' M^-1 load to `velocity`, and says whether that is finite. */
static bool respond(reduction *r, double *velocity) {
    cs_long_t n = r->mass->n;
    cs_dl_ipvec(r->factors->pinv, r->load, r->spare, n);
    cs_dl_lsolve(r->factors->L, r->spare);
    cs_dl_usolve(r->factors->U, r->spare);
    cs_dl_ipvec(r->order->q, r->spare, r->load, n);
    cs_dl_gaxpy(r->h_transposed, r->load, velocity);
    bool finite = true;
    for (cs_long_t i = 0; i < r->h_transposed->m; i++)
        finite &= isfinite(velocity[i]) != 0;
    return finite;
}

static pcs_status reduce(const pcs_scan *scan, reduction *r, const pcs_stored_matrix *h,
                         const double *f, double *b, pcs_stored_matrix *delassus) {
    memcpy(r->load, f, h->rows * sizeof *f);
    bool regular = r->factors && respond(r, b);
    for (size_t j = 0; regular && j < h->columns; j++) {
        memset(r->load, 0, h->rows * sizeof *r->load);
        memset(r->response, 0, h->columns * sizeof *r->response);
        for (size_t e = 0; e < h->count; e++)
            if (h->items[e].column == j)
                r->load[h->items[e].row] += h->items[e].value;
        regular = respond(r, r->response);
        for (size_t i = 0; i < h->columns; i++)
            PCS_TRY(pcs_matrix_put(scan, delassus, i, j, r->response[i]));
    }
    return regular
               ? PCS_OK
               : pcs_fail(scan->error, PCS_BAD_INPUT,
                          "%.500s: the mass matrix of this global problem is singular", scan->name);
}

pcs_status pcs_reduce_global(const pcs_scan *scan, const pcs_stored_matrix *mass,
                             const pcs_stored_matrix *h, const double *f, double *b,
                             pcs_stored_matrix *delassus) {
    pcs_pool pool = {0};
    reduction r = {.mass = compress(mass, false),
                   .h_transposed = compress(h, true),
                   .load = PCS_TAKE(&pool, double, h->rows),
                   .spare = PCS_TAKE(&pool, double, h->rows),
                   .response = PCS_TAKE(&pool, double, h->columns)};
    r.order = cs_dl_sqr(1, r.mass, 0);
    r.factors = cs_dl_lu(r.mass, r.order, 1);
    pcs_status status = !r.order || !r.h_transposed || pool.failed
                            ? pcs_out_of_memory(scan->error)
                            : reduce(scan, &r, h, f, b, delassus);
    cs_dl_nfree(r.factors);
    cs_dl_sfree(r.order);
    cs_dl_spfree(r.mass);
    cs_dl_spfree(r.h_transposed);
    pcs_pool_free(&pool);
    return status;
}

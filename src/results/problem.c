#include "results/problem.h"

#include "results/disk.h"
#include "results/problem_scan.h"
#include "solver/problem_text.h"

#include <locale.h>
#include <stdlib.h>

static uint64_t block_key(const pcs_matrix_entry *entry) {
    return (uint64_t)(entry->row / 3) << 32 | entry->column / 3;
}

static int compare_blocks(const void *a, const void *b) {
    return (block_key(a) > block_key(b)) - (block_key(a) < block_key(b));
}

static pcs_status gather_blocks(pcs_matrix_entries *entries, pcs_problem_file *file,
                                pcs_error *error) {
    size_t n = file->friction.count, total = entries->count + n, count = 0;
    if (!PCS_RESERVE(entries->items, entries->capacity, total) || !entries->items)
        return pcs_out_of_memory(error);
    pcs_matrix_entry *items = entries->items;
    for (uint32_t i = 0; i < n; i++)
        items[entries->count++] = (pcs_matrix_entry){3 * i, 3 * i, 0};
    qsort(items, total, sizeof *items, compare_blocks);
    for (size_t e = 0; e < total; e++)
        count += e == 0 || compare_blocks(&items[e - 1], &items[e]);

    uint32_t *row_start = PCS_TAKE(&file->pool, uint32_t, n + 1);
    uint32_t *column = PCS_TAKE(&file->pool, uint32_t, count);
    double *blocks = PCS_TAKE(&file->pool, double, 9 * count);
    if (file->pool.failed)
        return pcs_out_of_memory(error);
    for (size_t e = 0, k = 0; e < total; e++) {
        k += e > 0 && compare_blocks(&items[e - 1], &items[e]);
        row_start[items[e].row / 3 + 1] = (uint32_t)k + 1;
        column[k] = items[e].column / 3;
        blocks[9 * k + 3 * (items[e].row % 3) + items[e].column % 3] += items[e].value;
    }
    file->friction.row_start = row_start;
    file->friction.column = column;
    file->friction.blocks = blocks;
    return PCS_OK;
}

static pcs_status read_vector(pcs_scan *scan, const char *what, size_t count, bool may_be_negative,
                              pcs_pool *pool, double **vector) {
    double *values = *vector = PCS_TAKE(pool, double, count);
    if (!values)
        return pcs_out_of_memory(scan->error);
    for (size_t i = 0; i < count; i++) {
        PCS_TRY(pcs_scan_number(scan, what, &values[i]));
        if (values[i] < 0 && !may_be_negative)
            return pcs_scan_fail(scan, "%s must not be negative, but is %g", what, values[i]);
    }
    return PCS_OK;
}

/* Each unknown needs an entry of q, so the length of the text bounds the memory. */
static pcs_status read_matrix_and_q(pcs_scan *scan, pcs_matrix_entries *entries,
                                    pcs_problem_file *file, double **q) {
    if (file->unknowns > pcs_scan_room(scan))
        return pcs_scan_fail(scan, "the file is too short for %zu unknowns", file->unknowns);
    PCS_TRY(pcs_scan_matrix(scan, file->unknowns, entries));
    return read_vector(scan, "an entry of q", file->unknowns, true, &file->pool, q);
}

static pcs_status read_friction(pcs_scan *scan, pcs_matrix_entries *entries,
                                pcs_problem_file *file) {
    size_t dimension, n, facets = 0;
    double *q = NULL, *friction = NULL;
    PCS_TRY(pcs_scan_count(scan, "the dimension of a friction problem", 3, 3, &dimension));
    PCS_TRY(pcs_scan_count(scan, "the number of contacts", 1, UINT32_MAX / 3, &n));
    file->unknowns = 3 * n;
    PCS_TRY(read_matrix_and_q(scan, entries, file, &q));
    PCS_TRY(read_vector(scan, "a coefficient of friction", n, false, &file->pool, &friction));
    if (pcs_scan_accept(scan, PCS_FACETS_REMARK))
        PCS_TRY(pcs_scan_count(scan, "the number of facets", 3, PCS_PROBLEM_MOST_FACETS, &facets));
    file->facets = (uint32_t)facets;
    file->friction = (pcs_contact_problem){.count = n, .free_velocity = q, .friction = friction};
    return gather_blocks(entries, file, scan->error);
}

static pcs_status read_lcp(pcs_scan *scan, pcs_matrix_entries *entries, pcs_problem_file *file) {
    PCS_TRY(pcs_scan_count(scan, "the size of an LCP", 1, PCS_LCP_LIMIT, &file->unknowns));
    size_t n = file->lcp.size = file->unknowns;
    PCS_TRY(read_matrix_and_q(scan, entries, file, &file->lcp.q));
    file->lcp.matrix = PCS_TAKE(&file->pool, double, n *n);
    if (!file->lcp.matrix)
        return pcs_out_of_memory(scan->error);
    for (size_t e = 0; e < entries->count; e++) {
        pcs_matrix_entry entry = entries->items[e];
        file->lcp.matrix[n * entry.column + entry.row] += entry.value;
    }
    return PCS_OK;
}

/* An LCP begins "n, storage, n, n"; a friction problem "dimension, contacts, storage, rows". */
static bool looks_like_friction(pcs_scan scan) {
    size_t head[4];
    scan.error = NULL;
    for (size_t i = 0; i < 4; i++)
        pcs_scan_count(&scan, "", 0, SIZE_MAX, &head[i]);
    if (head[2] == head[0] && head[3] == head[0])
        return false;
    return head[2] <= 2 && (head[0] == 3 || (head[0] == 2 && head[3] == 2 * head[1]));
}

static pcs_status read_problem(pcs_scan *scan, pcs_problem_file *file) {
    if (pcs_scan_accept(scan, "\x89HDF"))
        return pcs_scan_fail(scan, "this is an HDF5 file; only Siconos's text format is read");
    pcs_scan_accept(scan, "\xEF\xBB\xBF");
    file->is_friction = looks_like_friction(*scan);
    pcs_matrix_entries entries = {0};
    pcs_status status = (file->is_friction ? read_friction : read_lcp)(scan, &entries, file);
    free(entries.items);
    PCS_TRY(status);
    /* Remarks may follow, and numbers too in Siconos's own friction files. After an LCP, a number
     * suggests that an entry went astray.  */
    double surplus;
    pcs_scan rest = *scan;
    rest.error = NULL;
    if (file->is_friction || pcs_scan_number(&rest, "", &surplus) != PCS_OK)
        return PCS_OK;
    scan->line = rest.line;
    return pcs_scan_fail(scan, "there are more numbers than a problem of %zu unknowns has",
                         file->unknowns);
}

pcs_status pcs_problem_parse(const char *text, size_t length, const char *name,
                             pcs_problem_file *problem, pcs_error *error) {
    *problem = (pcs_problem_file){0};
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return pcs_out_of_memory(error);
    locale_t previous = uselocale(plain);
    pcs_status status = read_problem(&(pcs_scan){text, text + length, name, 1, error}, problem);
    uselocale(previous);
    freelocale(plain);
    if (status != PCS_OK)
        pcs_problem_free(problem);
    return status;
}

pcs_status pcs_problem_load(const char *path, pcs_problem_file *problem, pcs_error *error) {
    *problem = (pcs_problem_file){0};
    pcs_text text = {0};
    pcs_status status = pcs_disk_read(path, &text, error);
    if (status == PCS_OK)
        status = pcs_problem_parse(text.size ? text.bytes : "", text.size, path, problem, error);
    pcs_text_free(&text);
    return status;
}

void pcs_problem_free(pcs_problem_file *problem) {
    pcs_pool_free(&problem->pool);
    *problem = (pcs_problem_file){0};
}

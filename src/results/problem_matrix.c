/* Siconos's three ways to store a matrix. */
#include "base/memory.h"
#include "results/problem_scan.h"

enum { DENSE = 0, BLOCKS = 1, SPARSE = 2 };
enum { TRIPLETS = 1, COLUMNS = 2, ROWS = 3, HALF_TRIPLETS = 4 };

pcs_status pcs_matrix_put(const pcs_scan *scan, pcs_stored_matrix *matrix, size_t row,
                          size_t column, double value) {
    if (value == 0)
        return PCS_OK;
    if (!PCS_RESERVE(matrix->items, matrix->capacity, matrix->count + 1))
        return pcs_out_of_memory(scan->error);
    matrix->items[matrix->count++] = (pcs_matrix_entry){(uint32_t)row, (uint32_t)column, value};
    return PCS_OK;
}

static pcs_status read_entry(pcs_scan *scan, pcs_stored_matrix *matrix, size_t row, size_t column) {
    double value;
    PCS_TRY(pcs_scan_number(scan, "an entry of the matrix", &value));
    return pcs_matrix_put(scan, matrix, row, column, value);
}

static pcs_status expect_count(pcs_scan *scan, const char *what, size_t expected) {
    return pcs_scan_count(scan, what, expected, expected, &(size_t){0});
}

static pcs_status read_shape(pcs_scan *scan, const pcs_stored_matrix *matrix) {
    PCS_TRY(expect_count(scan, "the number of rows", matrix->rows));
    return expect_count(scan, "the number of columns", matrix->columns);
}

/* By columns; each range is a start and an end. */
static pcs_status read_rectangle(pcs_scan *scan, const size_t *rows, const size_t *columns,
                                 pcs_stored_matrix *matrix) {
    for (size_t j = columns[0]; j < columns[1]; j++)
        for (size_t i = rows[0]; i < rows[1]; i++)
            PCS_TRY(read_entry(scan, matrix, i, j));
    return PCS_OK;
}

/* Fills bounds[1] to bounds[count]. They rise by at least `step`, and the last is `last`. */
static pcs_status read_bounds(pcs_scan *scan, const char *what, size_t count, size_t step,
                              size_t last, size_t *bounds) {
    for (size_t i = 1; i <= count; i++)
        PCS_TRY(pcs_scan_count(scan, what, i == count ? last : bounds[i - 1] + step,
                               last - step * (count - i), &bounds[i]));
    return PCS_OK;
}

static pcs_status read_blocks(pcs_scan *scan, pcs_pool *pool, pcs_stored_matrix *matrix) {
    size_t blocks, rows, columns, starts;
    PCS_TRY(pcs_scan_count(scan, "the number of blocks", 0, pcs_scan_room(scan), &blocks));
    if (blocks == 0)
        return PCS_OK;
    PCS_TRY(pcs_scan_count(scan, "the number of block rows", 1, matrix->rows, &rows));
    PCS_TRY(pcs_scan_count(scan, "the number of block columns", 1, matrix->columns, &columns));
    size_t *row_bounds = PCS_TAKE(pool, size_t, rows + 1);
    size_t *column_bounds = PCS_TAKE(pool, size_t, columns + 1);
    size_t *row_start = PCS_TAKE(pool, size_t, rows + 1), *column = PCS_TAKE(pool, size_t, blocks);
    if (pool->failed)
        return pcs_out_of_memory(scan->error);
    PCS_TRY(read_bounds(scan, "the end of a block row", rows, 1, matrix->rows, row_bounds));
    PCS_TRY(
        read_bounds(scan, "the end of a block column", columns, 1, matrix->columns, column_bounds));
    PCS_TRY(pcs_scan_count(scan, "the number of row starts", 2, rows + 1, &starts));
    PCS_TRY(expect_count(scan, "the number of block indices", blocks));
    PCS_TRY(expect_count(scan, "the first row start", 0));
    PCS_TRY(read_bounds(scan, "a row start", starts - 1, 0, blocks, row_start));
    for (size_t k = 0; k < blocks; k++)
        PCS_TRY(pcs_scan_count(scan, "the column of a block", 0, columns - 1, &column[k]));
    for (size_t i = 0; i + 1 < starts; i++) {
        for (size_t k = row_start[i]; k < row_start[i + 1]; k++) {
            PCS_TRY(expect_count(scan, "the number of the block", k));
            PCS_TRY(read_rectangle(scan, row_bounds + i, column_bounds + column[k], matrix));
        }
    }
    return PCS_OK;
}

static pcs_status read_triplet(pcs_scan *scan, bool mirrored, pcs_stored_matrix *matrix) {
    size_t row, column;
    double value;
    PCS_TRY(pcs_scan_count(scan, "a row index", 0, matrix->rows - 1, &row));
    PCS_TRY(pcs_scan_count(scan, "a column index", 0, matrix->columns - 1, &column));
    PCS_TRY(pcs_scan_expect(scan, ":"));
    PCS_TRY(pcs_scan_number(scan, "an entry of the matrix", &value));
    PCS_TRY(pcs_matrix_put(scan, matrix, row, column, value));
    return mirrored && row != column ? pcs_matrix_put(scan, matrix, column, row, value) : PCS_OK;
}

/* "col 2 : locations 5 to 7", then "ROW : VALUE" for each. */
static pcs_status read_compressed(pcs_scan *scan, bool by_rows, size_t count,
                                  pcs_stored_matrix *matrix) {
    size_t done = 0, lines = by_rows ? matrix->rows : matrix->columns;
    size_t length = by_rows ? matrix->columns : matrix->rows;
    for (size_t j = 0; j < lines; j++) {
        PCS_TRY(pcs_scan_expect(scan, "col"));
        PCS_TRY(expect_count(scan, "the column", j));
        PCS_TRY(pcs_scan_expect(scan, ": locations"));
        PCS_TRY(expect_count(scan, "the first location", done));
        PCS_TRY(pcs_scan_expect(scan, "to"));
        if (done == 0 && pcs_scan_accept(scan, "-1"))
            continue;
        size_t last, i;
        PCS_TRY(pcs_scan_count(scan, "the last location", done ? done - 1 : 0,
                               count ? count - 1 : 0, &last));
        for (; done <= last; done++) {
            PCS_TRY(pcs_scan_count(scan, "a row index", 0, length - 1, &i));
            PCS_TRY(pcs_scan_expect(scan, ":"));
            PCS_TRY(read_entry(scan, matrix, by_rows ? j : i, by_rows ? i : j));
        }
    }
    return done == count
               ? PCS_OK
               : pcs_scan_fail(scan, "the matrix has %zu entries, but declares %zu", done, count);
}

/* "3-by-3, nzmax: 9 nnz: 5", and for compressed storage ", 1-norm: 2.5". */
static pcs_status read_sparse_heading(pcs_scan *scan, const pcs_stored_matrix *matrix,
                                      size_t *count) {
    char shape[64];
    snprintf(shape, sizeof shape, "%zu-by-%zu,", matrix->rows, matrix->columns);
    PCS_TRY(pcs_scan_expect(scan, shape));
    PCS_TRY(pcs_scan_expect(scan, "nzmax:"));
    PCS_TRY(pcs_scan_count(scan, "the room for entries", 0, SIZE_MAX, count));
    PCS_TRY(pcs_scan_expect(scan, "nnz:"));
    pcs_scan field = *scan;
    pcs_scan_skip_line(scan);
    for (field.end = field.at; field.end < scan->at && *field.end != ',';)
        field.end++;
    return pcs_scan_count(&field, "the number of entries", 0, SIZE_MAX, count);
}

bool pcs_scan_sparse_banner(pcs_scan *scan) {
    return pcs_scan_accept(scan, "CXSparse") || pcs_scan_accept(scan, "CSparse");
}

/* As CSparse prints it. */
static pcs_status read_sparse(pcs_scan *scan, pcs_stored_matrix *matrix) {
    size_t layout, count;
    PCS_TRY(pcs_scan_count(scan, "the sparse layout", TRIPLETS, HALF_TRIPLETS, &layout));
    if (layout == HALF_TRIPLETS && matrix->rows != matrix->columns)
        return pcs_scan_fail(scan, "only a square matrix can be stored by its half");
    if (!pcs_scan_sparse_banner(scan))
        return pcs_scan_expect(scan, "CSparse");
    pcs_scan_skip_line(scan);
    bool compressed = layout == COLUMNS || layout == ROWS;
    if (!compressed)
        PCS_TRY(pcs_scan_expect(scan, "triplet:"));
    PCS_TRY(read_sparse_heading(scan, matrix, &count));
    if (compressed)
        return read_compressed(scan, layout == ROWS, count, matrix);
    for (size_t k = 0; k < count; k++)
        PCS_TRY(read_triplet(scan, layout == HALF_TRIPLETS, matrix));
    return PCS_OK;
}

pcs_status pcs_scan_matrix(pcs_scan *scan, pcs_stored_matrix *matrix) {
    size_t storage;
    PCS_TRY(
        pcs_scan_count(scan, "the storage (0 dense, 1 blocks, 2 sparse)", DENSE, SPARSE, &storage));
    PCS_TRY(read_shape(scan, matrix));
    if (storage == SPARSE)
        return read_sparse(scan, matrix);
    if (storage == DENSE) {
        const size_t rows[] = {0, matrix->rows}, columns[] = {0, matrix->columns};
        PCS_TRY(read_shape(scan, matrix));
        return read_rectangle(scan, rows, columns, matrix);
    }
    pcs_pool pool = {0};
    pcs_status status = read_blocks(scan, &pool, matrix);
    pcs_pool_free(&pool);
    return status;
}

/* The tables that have one row for each time. */
#include "results/report/run_data.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A table's items have `width` columns each, of which the animation needs the first `drawn`. All
 * the rooms together keep a page under 10 MB, at 16/3 bytes a number. */
static const struct layout {
    pcs_table table;
    const char *key;
    size_t width, drawn, most_items, room;
} layouts[] = {
    {PCS_NODES, "nodes", 6, 3, 128, 280000},       {PCS_BODIES, "bodies", 12, 6, 64, 220000},
    {PCS_JOINTS, "joints", 2, 0, 64, 70000},       {PCS_PLANES, "planes", 6, 6, 0, 0},
    {PCS_CHANNELS, "channels", 1, 1, 512, 220000}, {PCS_ENERGY, "energy", 8, 0, 1, 40000},
    {PCS_STEPS, "steps", 6, 0, 1, 30000}};

enum { SOLVER_COLUMN = 7 }; /* of steps.csv */
enum { TABLE_COUNT = sizeof layouts / sizeof *layouts };
enum { FRAME_ROOM = 300000, FEWEST_FRAMES = 40, MOST_FRAMES = 1500 };

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

size_t pcs_items_that_fit(size_t items, size_t width, size_t room, size_t fewest_samples) {
    size_t fit = room / (width * fewest_samples);
    return smaller(items, fit > 0 ? fit : 1);
}

pcs_thinning pcs_thinning_for(const pcs_run_data *run, size_t series, size_t room) {
    /* The times take as much room as two series. */
    size_t samples = smaller(room / (series + 2), PCS_MOST_SAMPLES);
    return pcs_thin_to(run->row_count, samples > 20 ? samples : 20);
}

typedef struct column {
    size_t index;
    pcs_bucket *buckets; /* or NULL if it is not plotted */
    double *frames;      /* or NULL if it is not drawn */
} column;

typedef struct table {
    const struct layout *layout;
    pcs_csv csv;
    size_t items, plotted, drawn; /* counts of items */
    pcs_thinning thinning;
    column *columns;
    size_t column_count;
} table;

/* Picks `some` of `all` evenly, the first included. */
static bool is_picked(size_t item, size_t some, size_t all) {
    return some > 0 && (uint64_t)item * some % all < some;
}

static bool is_coordinate(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot && dot[1] >= 'x' && dot[1] <= 'z' && !dot[2];
}

static bool is_drawn(const table *t, size_t index) {
    const struct layout *layout = t->layout;
    size_t item = (index - 1) / layout->width;
    if (layout->table == PCS_CHANNELS)
        return item < t->drawn && is_coordinate(t->csv.names[index]);
    return (index - 1) % layout->width < layout->drawn && is_picked(item, t->drawn, t->items);
}

static void plan_table(const pcs_run_data *run, const struct layout *layout, table *t) {
    t->layout = layout;
    pcs_csv_open(&t->csv, run->directory, pcs_table_files[layout->table]);
    t->items = t->csv.column_count ? (t->csv.column_count - 1) / layout->width : 0;
    size_t room = layout->room / run->sharers;
    t->plotted = pcs_items_that_fit(smaller(t->items, layout->most_items), layout->width, room,
                                    PCS_FEWEST_SAMPLES);
    t->thinning = pcs_thinning_for(run, t->plotted * layout->width, room);
    if (layout->drawn)
        t->drawn = pcs_items_that_fit(smaller(t->items, PCS_MOST_DRAWN), layout->drawn,
                                      FRAME_ROOM / 2 / run->sharers, FEWEST_FRAMES);
}

static bool choose_columns(const pcs_run_data *run, table *t, pcs_pool *pool) {
    size_t width = t->layout->width;
    t->columns = PCS_TAKE(pool, column, (t->plotted + t->drawn) * width);
    for (size_t index = 1; index <= t->items * width && !pool->failed; index++) {
        column c = {.index = index};
        size_t item = (index - 1) / width;
        if (width == 1 ? item < t->plotted : is_picked(item, t->plotted, t->items))
            c.buckets = pcs_buckets_take(pool, t->thinning);
        if (is_drawn(t, index))
            c.frames = PCS_TAKE(pool, double, run->frame_count);
        for (size_t i = 0; c.frames && i < run->frame_count; i++)
            c.frames[i] = NAN;
        if (c.buckets || c.frames)
            t->columns[t->column_count++] = c;
    }
    return !pool->failed;
}

static void read_rows(const pcs_run_data *run, table *t) {
    for (size_t row = 0, frame = 0; row < run->row_count && pcs_csv_next(&t->csv); row++) {
        size_t bucket = pcs_thinning_bucket(t->thinning, row);
        bool is_frame = frame < run->frame_count && pcs_frame_row(run, frame) == row;
        for (const column *c = t->columns; c < t->columns + t->column_count; c++) {
            if (c->buckets)
                pcs_bucket_add(c->buckets + bucket, pcs_csv_estimate(&t->csv, c->index));
            if (c->frames && is_frame)
                c->frames[frame] = pcs_csv_estimate(&t->csv, c->index);
        }
        frame += is_frame;
    }
}

static void write_columns(const pcs_run_data *run, const table *t, bool frames) {
    pcs_text *json = run->json;
    pcs_text_add(json, frames ? ",\"frames\":[" : ",\"series\":[");
    const char *separator = "[";
    for (const column *c = t->columns; c < t->columns + t->column_count; c++) {
        if (frames ? !c->frames : !c->buckets)
            continue;
        pcs_text_add(json, separator);
        pcs_text_json(json, pcs_csv_name(t->csv.names[c->index]));
        pcs_text_add(json, ",");
        if (frames)
            pcs_series_write(json, c->frames, run->frame_count);
        else
            pcs_buckets_write(json, c->buckets, t->thinning);
        pcs_text_add(json, "]");
        separator = ",\n[";
    }
    pcs_text_add(json, "]");
}

static void write_table(const pcs_run_data *run, table *t) {
    pcs_pool pool = {0};
    if (t->items > 0 && choose_columns(run, t, &pool)) {
        read_rows(run, t);
        pcs_text_format(run->json,
                        ",\n\"%s\":{\"items\":%zu,\"plotted\":%zu,\"t\":", t->layout->key, t->items,
                        t->plotted);
        pcs_thinning_write_times(run->json, t->plotted ? t->thinning : (pcs_thinning){0},
                                 run->times);
        write_columns(run, t, false);
        write_columns(run, t, true);
        pcs_text_add(run->json, "}");
    }
    run->json->failed |= pool.failed;
    pcs_pool_free(&pool);
}

/* Reads the rows' times, and writes when the solver changed. */
static pcs_status read_times(pcs_run_data *run, pcs_error *error) {
    pcs_csv csv;
    pcs_csv_open(&csv, run->directory, pcs_table_files[PCS_STEPS]);
    char solver[64] = "";
    size_t capacity = 0, changes = 0;
    pcs_text_add(run->json, ",\"solvers\":[");
    while (pcs_csv_next(&csv) && PCS_RESERVE(run->times, capacity, run->row_count + 1)) {
        double t = pcs_csv_estimate(&csv, 0);
        run->times[run->row_count++] = t;
        const char *name = csv.column_count > SOLVER_COLUMN ? csv.cells[SOLVER_COLUMN] : "";
        if (strncmp(name, solver, sizeof solver - 1) == 0 || changes >= 100)
            continue;
        snprintf(solver, sizeof solver, "%s", name);
        pcs_text_add(run->json, changes++ ? ",[" : "[");
        pcs_text_json_number(run->json, t);
        pcs_text_add(run->json, ",");
        pcs_text_json(run->json, solver);
        pcs_text_add(run->json, "]");
    }
    pcs_text_format(run->json, "],\"rows\":%zu", run->row_count);
    run->json->failed |= csv.file && !feof(csv.file) && csv.failure.status == PCS_OK;
    return pcs_csv_close(&csv, error);
}

static void plan_frames(pcs_run_data *run, const table *tables) {
    size_t columns = 2;
    for (const table *t = tables; t < tables + TABLE_COUNT; t++)
        for (size_t index = 1; index <= t->items * t->layout->width; index++)
            columns += is_drawn(t, index);
    size_t room = smaller(FRAME_ROOM / run->sharers / columns, MOST_FRAMES);
    run->frame_count = smaller(room, run->row_count);
    double times[MOST_FRAMES];
    for (size_t i = 0; i < run->frame_count; i++)
        times[i] = run->times[pcs_frame_row(run, i)];
    pcs_text_add(run->json, ",\"frameTimes\":");
    pcs_times_write(run->json, times, run->frame_count);
}

pcs_status pcs_run_write_tables(pcs_run_data *run, pcs_error *error) {
    PCS_TRY(read_times(run, error));
    table *tables = calloc(TABLE_COUNT, sizeof *tables);
    if (!tables)
        return pcs_out_of_memory(error);
    for (size_t i = 0; i < TABLE_COUNT; i++)
        plan_table(run, layouts + i, tables + i);
    plan_frames(run, tables);
    pcs_status status = PCS_OK;
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        write_table(run, tables + i);
        pcs_status closed = pcs_csv_close(&tables[i].csv, error);
        status = closed != PCS_OK ? closed : status;
    }
    free(tables);
    return status;
}

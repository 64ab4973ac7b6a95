/* contacts.csv, which has a row for each pair at each time. */
#include "model/names.h"
#include "results/report/run_data.h"

#include <math.h>
#include <string.h>

enum { TIME, NODE, OTHER, KIND, STATE, GAP, FORCE, IMPULSE, COLUMNS_USED };
enum { MOST_PAIRS = 64, SERIES_PER_PAIR = 3, ROOM = 260000 };

/* As the page numbers them. A thinned row may be open and yet hold an impulse. */
enum { OPEN, STICK, SLIP, TOUCHED };

typedef struct pair {
    const char *node, *other;
    bool on_plane;
    pcs_bucket *gap, *force, *state;
    size_t next_row; /* those before it are accounted for */
    double closed_time, impulse, peak_force, least_gap;
} pair;

typedef struct contacts {
    const pcs_run_data *run;
    pcs_pool pool;
    pcs_csv csv;
    pcs_thinning thinning;
    pair pairs[MOST_PAIRS];
    size_t count, most;
    bool all_fit;  /* else a pair is plotted from when it first carries load */
    bool left_out; /* some pair that did */
    pcs_names index;
    pcs_text key;
    pcs_bucket *total; /* of the normal forces */
} contacts;

static const char *keep(contacts *c, const char *text) {
    return pcs_pool_copy_text(&c->pool, text, strlen(text));
}

static pair *find_pair(contacts *c, bool loaded) {
    char *const *cells = c->csv.cells;
    c->key.size = 0;
    for (size_t i = NODE; i <= KIND; i++) {
        pcs_text_add(&c->key, cells[i]);
        pcs_text_add(&c->key, "\n");
    }
    const pcs_name *known = pcs_names_find(&c->index, pcs_text_string(&c->key));
    if (known)
        return c->pairs + known->index;
    c->left_out |= loaded && c->count == c->most;
    if (c->count == c->most || !(loaded || c->all_fit))
        return NULL;
    pair *p = c->pairs + c->count;
    *p = (pair){.node = keep(c, pcs_csv_name(cells[NODE])),
                .other = keep(c, pcs_csv_name(cells[OTHER])),
                .on_plane = !strcmp(cells[KIND], "plane"),
                .gap = pcs_buckets_take(&c->pool, c->thinning),
                .force = pcs_buckets_take(&c->pool, c->thinning),
                .state = pcs_buckets_take(&c->pool, c->thinning),
                .least_gap = INFINITY};
    pcs_name name = {.text = keep(c, pcs_text_string(&c->key)), .index = (uint32_t)c->count};
    c->pool.failed |= !name.text || c->key.failed || !pcs_names_put(&c->index, name);
    c->count += !c->pool.failed;
    return c->pool.failed ? NULL : p;
}

/* A pair is open in the rows that do not list it. */
static void open_until(const contacts *c, pair *p, size_t row) {
    if (p->next_row >= row)
        return;
    for (size_t bucket = pcs_thinning_bucket(c->thinning, p->next_row);
         bucket <= pcs_thinning_bucket(c->thinning, row - 1); bucket++) {
        pcs_bucket_add(p->force + bucket, 0);
        pcs_bucket_add(p->state + bucket, OPEN);
    }
}

/* Returns the row's normal force. */
static double add_row(contacts *c, size_t row) {
    const char *word = c->csv.cells[STATE];
    double force = pcs_csv_estimate(&c->csv, FORCE);
    int state = !strcmp(word, "stick") ? STICK : !strcmp(word, "slip") ? SLIP : OPEN;
    pair *p = find_pair(c, state != OPEN || force != 0);
    if (!p)
        return force;
    open_until(c, p, row);
    p->next_row = row + 1;
    size_t bucket = pcs_thinning_bucket(c->thinning, row);
    double gap = pcs_csv_estimate(&c->csv, GAP);
    pcs_bucket_add(p->gap + bucket, gap);
    pcs_bucket_add(p->force + bucket, force);
    pcs_bucket_add(p->state + bucket, state == OPEN && force != 0 ? TOUCHED : state);
    if (state != OPEN && row > 0)
        p->closed_time += c->run->times[row] - c->run->times[row - 1];
    p->impulse += pcs_csv_estimate(&c->csv, IMPULSE);
    p->peak_force = fmax(p->peak_force, force);
    p->least_gap = fmin(p->least_gap, gap);
    return force;
}

static void read_rows(contacts *c) {
    const pcs_run_data *run = c->run;
    bool more = pcs_csv_next(&c->csv);
    for (size_t row = 0; row < run->row_count; row++) {
        double total = 0;
        for (; more && pcs_csv_estimate(&c->csv, TIME) <= run->times[row];
             more = pcs_csv_next(&c->csv))
            total += add_row(c, row);
        pcs_bucket_add(c->total + pcs_thinning_bucket(c->thinning, row), total);
    }
    for (size_t i = 0; i < c->count; i++)
        open_until(c, c->pairs + i, run->row_count);
}

static void write_pair(const contacts *c, const pair *p) {
    pcs_text *json = c->run->json;
    pcs_text_add(json, "{\"node\":");
    pcs_text_json(json, p->node);
    pcs_text_add(json, ",\"other\":");
    pcs_text_json(json, p->other);
    pcs_text_add(json, p->on_plane ? ",\"onPlane\":true" : "");
    const char *const figures[] = {"closedTime", "impulse", "peakForce", "leastGap"};
    const double values[] = {p->closed_time, p->impulse, p->peak_force, p->least_gap};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        pcs_text_format(json, ",\"%s\":", figures[i]);
        pcs_text_json_number(json, values[i]);
    }
    const char *const names[SERIES_PER_PAIR] = {"gap", "force", "state"};
    const pcs_bucket *series[SERIES_PER_PAIR] = {p->gap, p->force, p->state};
    for (size_t i = 0; i < SERIES_PER_PAIR; i++) {
        pcs_text_format(json, ",\"%s\":", names[i]);
        pcs_buckets_write(json, series[i], c->thinning);
    }
    pcs_text_add(json, "}");
}

static void write_contacts(const contacts *c) {
    pcs_text *json = c->run->json;
    pcs_text_format(json, ",\n\"contacts\":{\"leftOut\":%s,\"t\":", c->left_out ? "true" : "false");
    pcs_thinning_write_times(json, c->thinning, c->run->times);
    pcs_text_add(json, ",\"total\":");
    pcs_buckets_write(json, c->total, c->thinning);
    pcs_text_add(json, ",\"pairs\":[");
    for (size_t i = 0; i < c->count; i++) {
        pcs_text_add(json, i ? ",\n" : "\n");
        write_pair(c, c->pairs + i);
    }
    pcs_text_add(json, "]}");
}

static size_t possible_pairs(const pcs_model *model) {
    if (!model || model->sphere_count > MOST_PAIRS)
        return SIZE_MAX;
    return model->pair_start[model->node_count] +
           model->sphere_count * (model->sphere_count - 1) / 2;
}

pcs_status pcs_run_write_contacts(const pcs_run_data *run, pcs_error *error) {
    contacts c = {.run = run};
    size_t possible = possible_pairs(run->model), room = ROOM / run->sharers;
    c.most = pcs_items_that_fit(possible < MOST_PAIRS ? possible : MOST_PAIRS, SERIES_PER_PAIR,
                                room, PCS_FEWEST_SAMPLES);
    c.all_fit = c.most == possible;
    c.thinning = pcs_thinning_for(run, SERIES_PER_PAIR * c.most + 1, room);
    c.total = pcs_buckets_take(&c.pool, c.thinning);
    pcs_csv_open(&c.csv, run->directory, pcs_table_files[PCS_CONTACTS]);
    if (c.total && c.csv.column_count >= COLUMNS_USED)
        read_rows(&c);
    if (c.count > 0)
        write_contacts(&c);
    run->json->failed |= c.pool.failed;
    pcs_pool_free(&c.pool);
    pcs_names_free(&c.index);
    pcs_text_free(&c.key);
    return pcs_csv_close(&c.csv, error);
}

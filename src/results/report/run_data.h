/* One run's results as JSON for the page. */
#ifndef PCS_REPORT_RUN_DATA_H
#define PCS_REPORT_RUN_DATA_H

#include "model/model.h"
#include "results/folder.h"
#include "results/reader.h"
#include "results/report/series.h"

typedef struct pcs_run_data {
    const char *directory;
    pcs_model *model; /* NULL if its copy cannot be read */
    size_t sharers;   /* runs on the page, which share its room */
    double *times;    /* of every row */
    size_t row_count;
    size_t frame_count; /* of the animation; zero if there is none */
    pcs_text *json;
} pcs_run_data;

enum { PCS_FEWEST_SAMPLES = 200, PCS_MOST_SAMPLES = 8000, PCS_MOST_DRAWN = 1000 };

/* How many of so many items fit in `room` numbers, if each has `width` series. */
size_t pcs_items_that_fit(size_t items, size_t width, size_t room, size_t fewest_samples);
pcs_thinning pcs_thinning_for(const pcs_run_data *run, size_t series, size_t room);

static inline size_t pcs_frame_row(const pcs_run_data *run, size_t frame) {
    return run->frame_count > 1
               ? (size_t)((uint64_t)frame * (run->row_count - 1) / (run->frame_count - 1))
               : 0;
}

/* Each of these adds keys, with a comma before each, to the run's JSON object. */
pcs_status pcs_run_write_tables(pcs_run_data *run, pcs_error *error);
pcs_status pcs_run_write_contacts(const pcs_run_data *run, pcs_error *error);
void pcs_run_write_scene(const pcs_run_data *run);

#endif

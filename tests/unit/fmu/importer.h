/* A small importer: it drives FMI's functions, and finds variables in the model description. */
#ifndef PCS_TESTS_IMPORTER_H
#define PCS_TESTS_IMPORTER_H

#include "fmu/fmi3.h"
#include "results/text.h"
#include "unit/engine/rig.h"

typedef struct importer {
    fmi3_instance *fmu;
    pcs_text description;
    double t;
} importer;

/* The last message of any FMU. */
extern char last_message[2048];

/* Both take over the model. The first stops in initialization mode, the second in step mode. */
importer importer_load(pcs_model *model);
importer importer_open(pcs_model *model);
void importer_close(importer *self);

uint32_t reference_of(importer *self, const char *name);
double get(importer *self, const char *name);
void set(importer *self, const char *name, double value);
fmi3Status try_step(importer *self, double h);
void step(importer *self, double h);
double derivative(importer *self, const char *output, const char *input);

#endif

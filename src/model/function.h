/* Prescribed functions of time. */
#ifndef PCS_MODEL_FUNCTION_H
#define PCS_MODEL_FUNCTION_H

#include <stdbool.h>

typedef struct pcs_function pcs_function;

typedef struct pcs_function_value {
    double integral; /* from 0 to t */
    double value;
    double rate;
    double acceleration;
} pcs_function_value;

/* A coordinate given either itself or by its speed, in which case it starts from zero. */
typedef struct pcs_drive {
    const pcs_function *function; /* NULL: not driven */
    bool is_speed;
} pcs_drive;

pcs_function_value pcs_function_at(const pcs_function *function, double t);

/* The coordinate and its two derivatives; zeros when there is no function. */
void pcs_drive_at(const pcs_drive *drive, double t, double coordinate[3]);

#endif

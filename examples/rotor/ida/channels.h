/* The host's own quantities, which the server records in channels.csv and draws in the report. */
#ifndef ROTOR_CHANNELS_H
#define ROTOR_CHANNELS_H

#include "blade.h"

enum { QUANTITIES = 5, POINTS = 5, PER_BLADE = QUANTITIES + 3 * POINTS };
enum { CHANNELS = 1 + BLADES * PER_BLADE };

typedef struct channels {
    const char *names[CHANNELS];
    double values[CHANNELS];
    double least[QUANTITIES], most[QUANTITIES]; /* so far, over all blades */
    double stop_loads[BLADES], read_at[BLADES];
    char text[CHANNELS][32];
} channels;

/* Start from {0}. */
void channels_name(channels *c);
void channels_measure(channels *c, int index, const blade *b, const blade_state *state,
                      double stop_moment);
void channels_print_ranges(const channels *c);

#endif

/* What is prescribed in time: the shaft's motion, the weight and the wind. */
#ifndef ROTOR_SCHEDULE_H
#define ROTOR_SCHEDULE_H

#include "figures.h"
#include "vector.h"

typedef struct turning {
    double angle, rate, acceleration;
} turning;

/* A rate that goes from 0 to 1 by half a cosine wave, with its integral and its derivative. */
static inline turning ramp(double t, double duration) {
    if (t <= 0)
        return (turning){0, 0, 0};
    if (t >= duration)
        return (turning){t - duration / 2, 1, 0};
    double w = M_PI / duration;
    return (turning){(t - sin(w * t) / w) / 2, (1 - cos(w * t)) / 2, w * sin(w * t) / 2};
}

static inline turning shaft_at(const figures *f, double t) {
    turning up = ramp(t - f->spin_up_at, f->spin_time);
    turning down = ramp(t - f->spin_down_at, f->spin_time);
    return (turning){f->speed * (up.angle - down.angle), f->speed * (up.rate - down.rate),
                     f->speed * (up.acceleration - down.acceleration)};
}

static inline vector gravity_at(const figures *f, double t) {
    return (vector){0, 0, -f->gravity * ramp(t, f->settling).rate};
}

static inline vector wind_at(const figures *f, double t) {
    double since = t - f->gust_at, half = f->gust_time / 2;
    return (vector){0, -f->gust * (ramp(since, half).rate - ramp(since - half, half).rate), 0};
}

#endif

#include "air.h"

/* The first of the two rows that `angle` lies between. */
static const polar_row *rows_around(const figures *f, double angle) {
    int low = 0, high = f->polar_rows - 1;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(f->polar[middle].angle <= angle ? &low : &high) = middle;
    }
    return &f->polar[low];
}

static polar_row polar_at(const figures *f, double angle) {
    const polar_row *row = rows_around(f, angle);
    double share = (angle - row[0].angle) / (row[1].angle - row[0].angle);
    return (polar_row){angle, row[0].lift + share * (row[1].lift - row[0].lift),
                       row[0].drag + share * (row[1].drag - row[0].drag)};
}

/* Flow along the span delays the stall: the lift grows by 1 / cos(yaw), for a yaw of up to 60
 * degrees, but not past the polar's straight line. */
static double yawed_lift(const figures *f, polar_row here, polar_row level, vector velocity) {
    if (here.angle == 0)
        return here.lift;
    double chordwise = fabs(velocity.y),
           whole = sqrt(velocity.x * velocity.x + chordwise * chordwise);
    double gain = whole < 2 * chordwise ? whole / chordwise : 2;
    double slope = polar_at(f, 1).lift - level.lift;
    double secant = (here.lift - level.lift) / here.angle;
    return level.lift + here.angle * fmin(gain * secant, fmax(slope, secant));
}

vector air_load(const figures *f, vector velocity) {
    double speed = sqrt(velocity.y * velocity.y + velocity.z * velocity.z);
    polar_row here = polar_at(f, atan2(-velocity.z, velocity.y) / DEGREE), level = polar_at(f, 0);
    double lift = yawed_lift(f, here, level, velocity);
    vector load = {-level.drag * velocity.x, -here.drag * velocity.y - lift * velocity.z,
                   -here.drag * velocity.z + lift * velocity.y};
    return times(f->air_density * f->chord * speed / 2, load);
}

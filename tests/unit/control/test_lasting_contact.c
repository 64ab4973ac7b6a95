/* Contacts and tracks that stay closed, with the default settings. */
#include "ways.h"

static void a_bead_rests_in_the_valley_of_its_track(void) {
    for (size_t way = 0; way < METHOD_COUNT; way++) {
        run r = open_way(way, GRAVITY "nodes: [{name: bead, mass: 0.3, position: [0, 1, 2]}]\n"
                                      "tracks: [{node: bead, points: [[0, 0, 2.5], [0, 1, 2],"
                                      " [0, 1.5, 3]]}]");
        double furthest = 0;
        while (case_step(&r))
            furthest = pcs_max(furthest, hypot(r.now->position[1] - 1, r.now->position[2] - 2));
        CASE_BELOW(furthest, g * 1e-3 * 1e-3); /* twice a step's fall */
        run_close(&r);
    }
}

TEST_MAIN(TEST(a_bead_rests_in_the_valley_of_its_track))

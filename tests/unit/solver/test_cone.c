#include "base/vector.h"
#include "solver/cone.h"
#include "support/check.h"

enum { MOST_FACETS = 20000 };

static double normals[MOST_FACETS][2];

/* The distance to the polygon, by trying each edge. */
static double distance_to_polygon(uint32_t facets, double radius, const double p[2]) {
    double least = INFINITY, edge = radius * tan(PCS_PI / facets);
    bool inside = true;
    for (uint32_t i = 0; i < facets; i++) {
        double c = cos(2 * PCS_PI * i / facets), s = sin(2 * PCS_PI * i / facets);
        double out = c * p[0] + s * p[1] - radius, along = fabs(c * p[1] - s * p[0]);
        inside &= out <= 0;
        least = fmin(least, hypot(out, fmax(along - edge, 0)));
    }
    return inside ? 0 : least;
}

static void projection_finds_the_nearest_point(void) {
    const uint32_t counts[] = {3, 4, 5, 6, 7, 16, 17, 100, 1000, MOST_FACETS};
    uint64_t seed = 1;
    for (size_t k = 0; k < sizeof counts / sizeof *counts; k++) {
        pcs_cone cone = pcs_cone_make(counts[k], normals);
        for (uint32_t trial = 0; trial < 20 + 20000 / counts[k]; trial++) {
            /* Every fourth point lies towards a corner or along a normal. */
            double angle = trial % 4 ? test_random(&seed, 0, 7) : PCS_PI * (trial >> 2) / counts[k];
            double length = test_random(&seed, 0, 3), radius = trial % 9 ? 1 : 0;
            double start[2] = {length * cos(angle), length * sin(angle)};
            double p[2] = {start[0], start[1]}, outward[2];
            double distance = distance_to_polygon(counts[k], radius, start);
            pcs_cone_part part = pcs_cone_project(&cone, radius, p, outward);
            CHECK_NEAR(hypot(p[0] - start[0], p[1] - start[1]), distance, 1e-14);
            CHECK_BELOW(distance_to_polygon(counts[k], radius, p), 1e-14);
            CHECK((part == PCS_CONE_INSIDE) == (distance == 0));
        }
    }
}

static void parts_and_normals_are_named(void) {
    pcs_cone square = pcs_cone_make(4, normals), disc = pcs_cone_make(0, NULL);
    double side[2] = {0.5, -3}, corner[2] = {-2, 3}, round[2] = {3, 4}, outward[2] = {0};
    CHECK(pcs_cone_project(&square, 1, side, outward) == PCS_CONE_SIDE);
    CHECK(side[0] == 0.5 && side[1] == -1 && outward[0] == 0 && outward[1] == -1);
    CHECK(pcs_cone_project(&square, 1, corner, outward) == PCS_CONE_CORNER);
    CHECK_NEAR(corner[0], -1, 1e-15);
    CHECK(pcs_cone_project(&disc, 2.5, round, outward) == PCS_CONE_SIDE);
    CHECK(round[0] == 1.5 && round[1] == 2 && outward[0] == 0.6 && outward[1] == 0.8);
}

static void mirrored_facets_have_mirrored_normals(void) {
    pcs_cone_make(18, normals);
    for (size_t i = 1; i < 9; i++) {
        CHECK(normals[i][0] == normals[18 - i][0] && normals[i][1] == -normals[18 - i][1]);
        CHECK(normals[i][0] == -normals[9 - i][0] && normals[i][1] == normals[9 - i][1]);
    }
}

static void odd_numbers_pick_some_facet(void) {
    const double odd[] = {NAN, INFINITY, -INFINITY, 0, -0.0, 1e308, -1e308, 5e-324};
    pcs_cone cone = pcs_cone_make(16, normals);
    for (size_t k = 0; k < 64; k++)
        CHECK(pcs_cone_facet(&cone, odd[k / 8], odd[k % 8]) < 16);
}

TEST_MAIN(TEST(projection_finds_the_nearest_point), TEST(parts_and_normals_are_named),
          TEST(mirrored_facets_have_mirrored_normals), TEST(odd_numbers_pick_some_facet))

#include "base/vector.h"
#include "model/model.h"
#include "support/check.h"

#include <string.h>

static pcs_model *model;

static const pcs_function *function(const char *yaml) {
    char text[400];
    pcs_error error;
    snprintf(text, sizeof text,
             "{percuss: 1, nodes: [{name: a, mass: 1}], loads: [{node: a, force: [1, 0, 0], "
             "scale: %s}]}",
             yaml);
    pcs_model_free(&model);
    REQUIRE_OK(pcs_model_parse(text, strlen(text), NULL, &model, &error), error);
    return model->loads->scale;
}

static void values_are_as_defined(void) {
    CHECK(pcs_function_at(function("2.5"), 3).integral == 7.5);
    CHECK(pcs_function_at(function("{polynomial: [1, 2, 3]}"), 2).value == 17);
    const pcs_function *f = function("{sine: {amplitude: 2, frequency: 5, phase: 1, offset: 3}}");
    CHECK_NEAR(pcs_function_at(f, 0.3).value, 3 + 2 * sin(3 * PCS_PI + 1), 1e-14);
    f = function("{ramp: {start: 1, end: 4, from: 2, to: 6}}");
    CHECK(pcs_function_at(f, 0.5).value == 2 && pcs_function_at(f, 9).value == 6);
    CHECK_NEAR(pcs_function_at(f, 2).value, 3, 1e-14);
    f = function("{table: [[1, 2], [3, 6], [3, -1]]}");
    CHECK(pcs_function_at(f, 0).value == 2 && pcs_function_at(f, 2).value == 4);
    CHECK(pcs_function_at(f, 3).value == -1 && pcs_function_at(f, 5).integral == 2 + 8 - 2);
    CHECK(pcs_function_at(function("[1, {polynomial: [0, 1]}]"), 2).value == 3);
    pcs_model_free(&model);
}

static void derivatives_and_integrals_agree_with_differences(void) {
    static const char *const cases[] = {
        "{polynomial: [1, -2, 0.5, 0.25]}",
        "{sine: {amplitude: 2, frequency: 0.7, phase: 1, offset: 3}}",
        "{sine: {frequency: 0, phase: 1}}", "{ramp: {start: -1, end: 2, from: 1, to: -4}}",
        "[{ramp: {start: 1, end: 2, to: 3}}, {table: [[-1, 1], [1, 2], [1, 5], [2, 0]]}]"};
    const double h = 1e-5;
    uint64_t seed = 3;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const pcs_function *f = function(cases[i]);
        CHECK(pcs_function_at(f, 0).integral == 0);
        for (int whole = -2; whole < 4; whole++) {
            double t = whole + test_random(&seed, 0.01, 0.99);
            pcs_function_value at = pcs_function_at(f, t), before = pcs_function_at(f, t - h),
                               after = pcs_function_at(f, t + h);
            CHECK_NEAR((after.integral - before.integral) / (2 * h), at.value, 1e-7);
            CHECK_NEAR((after.value - before.value) / (2 * h), at.rate, 1e-7);
            CHECK_NEAR((after.rate - before.rate) / (2 * h), at.acceleration, 1e-7);
            /* The integral is continuous at every corner and jump. */
            CHECK_NEAR(pcs_function_at(f, whole - 1e-12).integral,
                       pcs_function_at(f, whole).integral, 1e-10);
        }
    }
    pcs_model_free(&model);
}

static void a_speed_drives_its_integral(void) {
    double coordinate[3];
    pcs_drive_at(&(pcs_drive){function("{polynomial: [1, 4]}"), true}, 3, coordinate);
    CHECK(coordinate[0] == 21 && coordinate[1] == 13 && coordinate[2] == 4);
    pcs_drive_at(&(pcs_drive){0}, 3, coordinate);
    CHECK(coordinate[0] == 0 && coordinate[1] == 0 && coordinate[2] == 0);
    pcs_model_free(&model);
}

TEST_MAIN(TEST(values_are_as_defined), TEST(derivatives_and_integrals_agree_with_differences),
          TEST(a_speed_drives_its_integral))

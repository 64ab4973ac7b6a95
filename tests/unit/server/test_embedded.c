#include "hosts.h"
#include "support/allocations.h"
#include "support/check.h"

#include <msgpack.h>

/* NOLINTBEGIN(bugprone-reserved-identifier) */
COUNTED(bool, msgpack_zone_init, (msgpack_zone * zone, size_t size), (zone, size))
COUNTED(void *, msgpack_zone_malloc_expand, (msgpack_zone * zone, size_t size), (zone, size))
/* NOLINTEND(bugprone-reserved-identifier) */

static const pcs_session_options embedded = {.endpoint = "embedded://"};

static void steps_allocate_nothing(void) {
    for (int number = 8; number < 10; number++) {
        ball host;
        REQUIRE_OK(open_ball(&host, embedded, number), host.error);
        CHECK(allocations > 0);
        for (int step = 0; step < 1000; step++) {
            if (step == 100)
                allocations = 0;
            REQUIRE_OK(step_ball(&host), host.error);
        }
        CHECK(allocations == 0);
        REQUIRE_OK(pcs_session_close(&host.session, &host.error), host.error);
    }
}

static void the_description_outlives_later_calls(void) {
    ball host;
    REQUIRE_OK(open_ball(&host, embedded, 2), host.error);
    const pcs_session_info *info = pcs_session_describe(host.session);
    REQUIRE_OK(step_ball(&host), host.error);
    CHECK(pcs_session_set_solver(host.session, "nope", &host.error) == PCS_BAD_INPUT);
    CHECK(!strcmp(pcs_session_solver(host.session), "auto"));
    REQUIRE_OK(pcs_session_set_solver(host.session, "lemke", &host.error), host.error);
    CHECK(!strcmp(pcs_session_solver(host.session), "lemke"));
    CHECK(info->node_count == 1 && !strcmp(info->nodes[0], "ball") && strlen(info->id) == 32);
    CHECK(info->start->position[2] == 1e-3 && info->start->velocity[0] == 0.2 && !info->results);
    REQUIRE_OK(pcs_session_close(&host.session, &host.error), host.error);
    CHECK(!host.session && pcs_session_close(&host.session, NULL) == PCS_OK);
}

static void wrong_options_are_named(void) {
    pcs_session *session;
    pcs_error error;
    const double force[6] = {0};
    const struct {
        pcs_session_options options;
        const char *part;
    } cases[] = {
        {{.endpoint = "localhost:5555"}, "tcp://"},
        {{.endpoint = "tcp://127.0.0.1"}, "127.0.0.1"},
        {{.endpoint = "ipc://none", .timeout = -1}, "timeout"},
        {{.endpoint = "ipc://none", .key = "a.key"}, "public key"},
        {{.endpoint = "embedded://", .start.force = force, .node_count = 2}, "6 numbers"},
        {{.endpoint = "embedded://", .start.force = force}, "0 numbers"},
        {{.endpoint = "embedded://", .results = "run"}, "--results"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        pcs_session_options options = cases[i].options;
        options.model = ball_models[0];
        CHECK(pcs_session_open(&options, &session, &error) == PCS_BAD_INPUT && !session);
        CHECK_CONTAINS(error.message, cases[i].part);
    }
}

TEST_MAIN(TEST(steps_allocate_nothing), TEST(the_description_outlives_later_calls),
          TEST(wrong_options_are_named))

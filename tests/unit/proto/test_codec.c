#include "proto/schema.h"
#include "proto/text.h"
#include "support/check.h"

#include <math.h>

static const pcs_message_limits limits = {1 << 20, 8};
static pcs_error error;

static bool same_bits(const void *a, const void *b, size_t size) {
    return a && b && !memcmp(a, b, size);
}

static void calls_survive_both_encodings(void) {
    uint64_t seed = 1;
    msgpack_sbuffer buffer = {0};
    pcs_decoder decoder = {0};
    for (size_t count = 0; count < 200; count++) {
        double force[200] = {-0.0, 5e-324, 3, INFINITY};
        for (size_t i = 4; i < count; i++)
            force[i] = ldexp(test_random(&seed, -1, 1), (int)test_random(&seed, -999, 999));
        /* The id's length moves the arrays through every alignment. */
        pcs_call read, sent = {.op = PCS_OP_STEP,
                               .session = &"abcdefgh"[count / 2 % 8],
                               .packed = count % 2,
                               .step = UINT64_MAX - count,
                               .h = force[count / 2],
                               .force = {force, count},
                               .restart = true};
        REQUIRE_OK(pcs_encode_call(&sent, &buffer, &error), error);
        REQUIRE_OK(pcs_decode_call(&decoder, pcs_buffer_bytes(&buffer), limits, &read, &error),
                   error);
        CHECK(read.op == sent.op && read.step == sent.step && !strcmp(read.session, sent.session));
        CHECK(read.restart && !read.tangent && !read.position.values);
        CHECK(same_bits(&read.h, &sent.h, sizeof read.h));
        CHECK(read.force.count == count && (uintptr_t)read.force.values % sizeof(double) == 0);
        CHECK(same_bits(read.force.values, force, count * sizeof *force));
    }
    pcs_decoder_free(&decoder);
    msgpack_sbuffer_destroy(&buffer);
}

static void large_arrays_are_read_where_they_lie(void) {
    enum { COUNT = 9000 };
    static double values[COUNT] = {[COUNT - 1] = 7};
    msgpack_sbuffer buffer = {0};
    pcs_decoder decoder = {0};
    for (size_t shift = 0; shift < 8; shift++) {
        pcs_call read, sent = {.op = PCS_OP_STEP,
                               .session = &"abcdefgh"[shift],
                               .packed = true,
                               .force = {values, COUNT},
                               .velocity = {values, COUNT}};
        REQUIRE_OK(pcs_encode_call(&sent, &buffer, &error), error);
        REQUIRE_OK(pcs_decode_call(&decoder, pcs_buffer_bytes(&buffer), limits, &read, &error),
                   error);
        CHECK((uintptr_t)read.force.values - (uintptr_t)buffer.data < buffer.size);
        CHECK((uintptr_t)read.velocity.values - (uintptr_t)buffer.data < buffer.size);
        CHECK(read.velocity.count == COUNT && read.velocity.values[COUNT - 1] == 7);
    }
    pcs_decoder_free(&decoder);
    msgpack_sbuffer_destroy(&buffer);
}

static void check_snapshot(const pcs_snapshot *read, const pcs_snapshot *sent) {
    REQUIRE(read && read->node_count == 1 && read->body_count == 1 && read->plane_count == 2 &&
            read->joint_count == 3 && read->contact_count == 1 && read->warning_count == 1);
    CHECK(read->step == sent->step && read->t == sent->t && read->h == sent->h);
    CHECK(same_bits(read->velocity, sent->velocity, 3 * sizeof(double)));
    CHECK(same_bits(read->bodies, sent->bodies, sizeof(pcs_frame)));
    CHECK(same_bits(read->planes, sent->planes, 12 * sizeof(double)));
    CHECK(same_bits(read->joints, sent->joints, 6 * sizeof(double)));
    CHECK(read->contacts->pair.other == UINT32_MAX && read->contacts->state == PCS_SLIP);
    CHECK(same_bits(&read->contacts->gap, &sent->contacts->gap, 5 * sizeof(double)));
    CHECK(same_bits(&read->energy, &sent->energy, sizeof read->energy));
    CHECK(same_bits(&read->totals, &sent->totals, sizeof read->totals));
    CHECK(!strcmp(read->warnings[0], "né"));
}

/* Whole structures are filled and compared, so a member that the tables lack shows here. */
static void answers_survive_both_encodings(void) {
    double numbers[32];
    uint64_t seed = 2;
    for (size_t i = 0; i < 32; i++)
        numbers[i] = test_random(&seed, -1, 1);
    pcs_snapshot snapshot = {.step = 7,
                             .t = 0.7,
                             .h = 0.1,
                             .node_count = 1,
                             .position = numbers,
                             .velocity = numbers + 1,
                             .body_count = 1,
                             .bodies = (const pcs_frame *)(numbers + 2),
                             .plane_count = 2,
                             .planes = numbers + 3,
                             .joint_count = 3,
                             .joints = numbers + 4,
                             .contact_count = 1,
                             .contacts = &(pcs_contact){{3, UINT32_MAX}, PCS_SLIP, 1, 2, {3, 4, 5}},
                             .warning_count = 1,
                             .warnings = (const char *[]){"né"}};
    memcpy(&snapshot.energy, numbers, sizeof snapshot.energy);
    memcpy(&snapshot.totals, numbers + 8, sizeof snapshot.totals);
    const uint32_t indices[] = {0, 70000, 5};
    const pcs_impact impacts[] = {{{0, 1}, 2, 3, 4}, {{5, 6}, 7, 8, 9}};
    pcs_answer read, sent = {.op = PCS_OP_STEP,
                             .ok = true,
                             .node_count = 1,
                             .frame_count = 1,
                             .reply = {.position = numbers,
                                       .velocity = numbers,
                                       .impulse = numbers,
                                       .tangent = numbers + 5,
                                       .reaction = numbers + 6,
                                       .impact_count = 2,
                                       .impacts = impacts,
                                       .fallbacks = 4,
                                       .snapshot = &snapshot,
                                       .jacobian = {2, indices, indices + 1, numbers}}};
    msgpack_sbuffer buffer = {0};
    pcs_decoder decoder = {0};
    for (int packed = 0; packed < 2; packed++) {
        REQUIRE_OK(pcs_encode_answer(&sent, packed, &buffer, &error), error);
        REQUIRE_OK(pcs_decode_answer(&decoder, pcs_buffer_bytes(&buffer), &read, &error), error);
        const pcs_reply *reply = &read.reply;
        CHECK(read.ok && read.node_count == 1 && read.frame_count == 1 && reply->fallbacks == 4);
        CHECK(same_bits(reply->tangent, numbers + 5, 9 * sizeof(double)));
        CHECK(same_bits(reply->reaction, numbers + 6, 6 * sizeof(double)));
        CHECK(reply->impact_count == 2 && same_bits(reply->impacts, impacts, sizeof impacts));
        CHECK(reply->jacobian.count == 2 && same_bits(reply->jacobian.column, indices + 1, 8));
        check_snapshot(reply->snapshot, &snapshot);
    }
    for (size_t size = 0; size < buffer.size; size++)
        CHECK(pcs_decode_answer(&decoder, (pcs_bytes){buffer.data, size}, &read, NULL) != PCS_OK);
    pcs_decoder_free(&decoder);
    msgpack_sbuffer_destroy(&buffer);
}

#define BYTES(text) ((pcs_bytes){text, sizeof(text) - 1})

/* The second answer is as release 1.0.0 sends it, and goes into the same memory as the first. */
static void an_answer_may_lack_the_later_totals(void) {
    pcs_decoder decoder = {0};
    msgpack_sbuffer buffer = {0};
    size_t sizes[2];
    for (uint64_t count = 2; count-- > 0;) {
        pcs_snapshot snapshot = {.totals = {.substeps = 7 * count, .passive_impacts = 3 * count}};
        pcs_answer read, sent = {.op = PCS_OP_STEP, .ok = true, .reply.snapshot = &snapshot};
        REQUIRE_OK(pcs_encode_answer(&sent, false, &buffer, &error), error);
        sizes[count] = buffer.size;
        REQUIRE_OK(pcs_decode_answer(&decoder, pcs_buffer_bytes(&buffer), &read, &error), error);
        CHECK(read.reply.snapshot->totals.substeps == 7 * count);
        CHECK(read.reply.snapshot->totals.passive_impacts == 3 * count);
    }
    CHECK(sizes[1] - sizes[0] == strlen("\xa8substeps\7\xafpassive_impacts\3"));
    msgpack_sbuffer_destroy(&buffer);
    pcs_decoder_free(&decoder);
}

static void an_answer_may_have_new_fields_but_no_short_array(void) {
    pcs_decoder decoder = {0};
    pcs_answer answer;
    CHECK(pcs_decode_answer(&decoder, BYTES("\x82\xa3new\x91\x01\xa2ok\xc3"), &answer, &error) ==
          PCS_OK);
    CHECK(answer.ok);
    CHECK(pcs_decode_answer(&decoder, BYTES("\x82\xa8position\x90\xa8velocity\x93\1\2\3"), &answer,
                            &error) == PCS_BAD_INPUT);
    CHECK_CONTAINS(error.message, "position");
    pcs_decoder_free(&decoder);
}

/* Every format byte, followed by small numbers and cut at every length. */
static void the_scan_agrees_with_msgpack(void) {
    uint64_t seed = 3;
    msgpack_zone *zone = msgpack_zone_new(4096);
    for (int round = 0; round < 20 * 256; round++) {
        char bytes[40] = {(char)round};
        size_t length_at = (size_t)1 << round / 256 % 3;
        bytes[length_at] = (char)test_random(&seed, 0, 4);
        for (size_t size = 1; size <= sizeof bytes; size++) {
            size_t values;
            msgpack_object value;
            bool scanned = pcs_scan((pcs_bytes){bytes, size}, limits, &values, NULL) == PCS_OK;
            bool huge = (unsigned char)round >= 0xdc && length_at < 4; /* it would reserve that */
            if (scanned || !huge)
                CHECK(scanned ==
                      (msgpack_unpack(bytes, size, NULL, zone, &value) == MSGPACK_UNPACK_SUCCESS));
            msgpack_zone_clear(zone);
        }
    }
    msgpack_zone_free(zone);
}

static void a_declared_size_reserves_nothing(void) {
    pcs_decoder decoder = {0};
    pcs_call call;
    CHECK(pcs_decode_call(&decoder, BYTES("\xdd\x10\0\0\0"), limits, &call, NULL) == PCS_BAD_INPUT);
    CHECK(decoder.capacity == 0);
}

static void text_is_mended(void) {
    char text[] = "é\xc3(\xed\xa0\x80\xc0\xaf\n€\xe2\x82";
    pcs_mend_text(text, true);
    CHECK(!strcmp(text, "é?("
                        "??????€??"));
}

TEST_MAIN(TEST(calls_survive_both_encodings), TEST(large_arrays_are_read_where_they_lie),
          TEST(answers_survive_both_encodings), TEST(an_answer_may_lack_the_later_totals),
          TEST(an_answer_may_have_new_fields_but_no_short_array),
          TEST(the_scan_agrees_with_msgpack), TEST(a_declared_size_reserves_nothing),
          TEST(text_is_mended))

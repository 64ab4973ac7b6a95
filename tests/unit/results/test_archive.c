#include "base/archive.h"
#include "support/check.h"

#include <stdlib.h>

typedef struct sample {
    double first, second, added[2];
} sample;

static pcs_archive save(sample s, bool with_added) {
    pcs_archive archive = {0};
    pcs_archive_section(&archive, "first");
    pcs_archive_doubles(&archive, &s.first, 1);
    pcs_archive_optional_doubles(&archive, "added", with_added ? s.added : NULL, 2);
    pcs_archive_section(&archive, "second");
    pcs_archive_doubles(&archive, &s.second, 1);
    return archive;
}

/* In another order than they were written. */
static pcs_status load(const void *bytes, size_t size, size_t added, sample *s, pcs_error *error) {
    pcs_archive archive = pcs_archive_reader(bytes, size);
    pcs_archive_section(&archive, "second");
    pcs_archive_doubles(&archive, &s->second, 1);
    pcs_archive_section(&archive, "first");
    pcs_archive_doubles(&archive, &s->first, 1);
    pcs_archive_optional_doubles(&archive, "added", added > 0 ? s->added : NULL, added);
    return pcs_archive_finish(&archive, "it", error);
}

static void an_optional_section_is_read_or_zero(void) {
    for (int present = 0; present < 2; present++) {
        pcs_archive saved = save((sample){1, 2, {3, 4}}, present);
        sample s = {9, 9, {9, 9}};
        CHECK(load(saved.written, saved.size, 2, &s, NULL) == PCS_OK);
        CHECK(s.first == 1 && s.second == 2);
        CHECK(s.added[0] == 3 * present && s.added[1] == 4 * present);
        free(saved.written);
    }
}

static void what_is_unknown_or_does_not_fit_is_refused_by_name(void) {
    pcs_archive saved = save((sample){1, 2, {3, 4}}, true);
    sample s = {0};
    pcs_error error;
    CHECK(load(saved.written, saved.size, 0, &s, &error) == PCS_BAD_INPUT);
    CHECK_CONTAINS(error.message, "\"added\", which is unknown");
    CHECK(load(saved.written, saved.size, 1, &s, &error) == PCS_BAD_INPUT);
    CHECK_CONTAINS(error.message, "does not fit at the section \"added\"");
    for (size_t size = 0; size < saved.size; size++)
        CHECK(load(saved.written, size, 2, &s, NULL) == PCS_BAD_INPUT);
    free(saved.written);
}

TEST_MAIN(TEST(an_optional_section_is_read_or_zero),
          TEST(what_is_unknown_or_does_not_fit_is_refused_by_name))

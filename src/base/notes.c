#include "base/notes.h"

#include <string.h>

void pcs_note(pcs_notes *notes, const char *format, ...) {
    if (notes->count == PCS_MOST_NOTES) {
        notes->items[PCS_MOST_NOTES - 1] = "there are more warnings about the start of the run";
        return;
    }
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const char *copy = pcs_pool_copy_text(notes->pool, text, strlen(text));
    notes->items[notes->count++] = copy ? copy : "a warning was lost for lack of memory";
}

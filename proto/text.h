/* Text that is safe to send and to show, and random names. */
#ifndef PCS_PROTO_TEXT_H
#define PCS_PROTO_TEXT_H

#include "proto/message.h"

/* The length of the longest start of `text` that is UTF-8 without a zero byte. */
size_t pcs_valid_text(const char *text, size_t length);

/* Puts '?' for each byte that is not UTF-8 and, if `one_line`, for each control character. */
void pcs_mend_text(char *text, bool one_line);

/* 128 bits from the system's generator, in hexadecimal. */
pcs_status pcs_random_id(char id[PCS_ID_LENGTH + 1], pcs_error *error);

#endif

/* Debian's static CAMD flushes stdout, and reaches it in a way that only suits a program. The
 * linker's --wrap=stdout gives it this copy, which lies within the FMU's binary. */
#include <stdio.h>

FILE *pcs_own_stdout __asm__("__wrap_stdout");

__attribute__((constructor)) static void copy_stdout(void) {
    extern FILE *real_stdout __asm__("__real_stdout");
    pcs_own_stdout = real_stdout;
}

/* What every FMU holds is compiled into the program, which then needs no file of its own. */
#include "fmu/writer.h"

#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n"                                                               \
            ".globl " #name ", " #name "_size\n"                                                   \
            ".hidden " #name ", " #name "_size\n"                                                  \
            "" #name ": .incbin \"" path "\"\n"                                                    \
            "1: .balign 4\n"                                                                       \
            "" #name "_size: .4byte 1b - " #name "\n"                                              \
            ".popsection")

EMBED(pcs_fmu_binary, BINARY_FILE);
EMBED(pcs_fmu_licences, LICENCES_FILE);

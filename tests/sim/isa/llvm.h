/* LLVM's tools as the oracle for encodings. */
#pragma once

#include "schema/arch.h"
#include "tests/sim/isa/encodings.h"

struct spelled {
    struct encoding encoding;
    unsigned size_bytes;
    char text[192];
};

/* Of struct spelled: what is left of the candidates (struct encoding) after LLVM has disassembled them, assembled that
 * text and disassembled it again. So each is an instruction that a program can hold. */
GArray *llvm_round_trip(enum arch arch, const GArray *candidates);

/* Compiles assembly, or C, as clang's `options` say. Maps each label to a GArray of its uint32_t words. */
GHashTable *llvm_compile(enum arch arch, const char *options, const char *source);

/* Compiles for this machine, and returns a handle for dlsym. */
void *llvm_load_on_host(const char *options, const char *source);

/* The formats in memory of buffer_*_format_* and tbuffer_*, and their conversion to and from registers. */
#pragma once

#include "sim/exec/wave.h"
#include "sim/isa/operand.h"

enum { FORMAT_COMPONENTS = 4 };

struct buffer_format {
    unsigned data, number; /* the manuals' DFMT and NFMT */
    unsigned selectors;    /* three bits of dst_sel for each component */
    bool halves;           /* components in registers have 16 bits */
};

/* From the resource, or from an MTBUF instruction. */
struct buffer_format buffer_format_of(const struct insn *insn, const struct wave *wave);

/* Of an element; 0 for a format that does not exist. */
unsigned format_bytes(struct buffer_format format);

void format_load(struct buffer_format format, const uint8_t element[FORMAT_BYTES_MAX],
                 uint32_t components[FORMAT_COMPONENTS]);
void format_store(struct buffer_format format, const uint32_t components[FORMAT_COMPONENTS],
                  uint8_t element[FORMAT_BYTES_MAX]);

/* What the printers of the scalar, vector and memory formats share. */
#pragma once

#include "sim/isa/table.h"

struct printer {
    const struct insn *insn;
    char *text; /* of INSN_TEXT_MAX bytes */
    size_t length;
    unsigned operand_count;
};

__attribute__((format(printf, 2, 3))) void print(struct printer *p, const char *format, ...);

/* The space or comma before an operand. */
void print_separator(struct printer *p);

/* A register or constant, without separator. */
void print_value(struct printer *p, struct operand operand);

/* Both; nothing if the operand is absent. */
void print_operand(struct printer *p, struct operand operand);

/* Small ones in decimal, the rest in hexadecimal. */
void print_number(struct printer *p, int value);

/* " name" if `set`. */
void print_flag(struct printer *p, const char *name, bool set);

/* " name:value" unless the value is 0. */
void print_field(struct printer *p, const char *name, int value);

/* These print the whole instruction. */
void print_vector(struct printer *p);
void print_matrix(struct printer *p);
void print_memory(struct printer *p);

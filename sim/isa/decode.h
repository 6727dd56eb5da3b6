/* What the decoders of the scalar, vector and memory formats share. */
#pragma once

#include "sim/isa/table.h"

enum { VOP3P_PREFIX = 0x1a7 }; /* the top nine bits */

struct decoder {
    struct insn *insn;
    const struct insn_def *def;
    uint32_t word[INSN_WORDS_MAX]; /* 0 past the end of the code */
    bool takes_literal;
    bool invalid;
};

/* Looks the row up and takes its class. False if there is none, or if it has no operands to decode. */
bool decode_row(struct decoder *d, enum insn_format format, unsigned opcode);

/* Any source code, or a register. Marks the instruction invalid if there is no such operand. */
struct operand decode_operand(struct decoder *d, unsigned code, enum operand_type type, unsigned dwords);

/* The same, as wide as its type; absent for TYPE_NONE. */
struct operand decode_typed(struct decoder *d, unsigned code, enum operand_type type);

/* A field that can only name scalar registers. */
struct operand decode_sgprs(struct decoder *d, unsigned code, enum operand_type type, unsigned dwords);

/* VOP1, VOP2 or VOPC, with or without SDWA and DPP. */
void decode_short_vector(struct decoder *d);
void decode_vop3(struct decoder *d);
void decode_vop3p(struct decoder *d);

/* False, with nothing done, where the words hold no matrix instruction. */
bool decode_matrix(struct decoder *d);

void decode_smem(struct decoder *d);
void decode_ds(struct decoder *d);
void decode_mubuf(struct decoder *d);
void decode_mtbuf(struct decoder *d);
void decode_flat(struct decoder *d);

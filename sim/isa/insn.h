/* A decoded instruction: what the printer, the semantics and the timing model all work from. */
#pragma once

#include "schema/mfma.h"

#include <stddef.h>

/* One numbering for all registers. Scalar ones keep their encodings. */
enum {
    REG_FLAT_SCRATCH = 102,
    REG_VCC = 106,
    REG_M0 = 124,
    REG_EXEC = 126,
    REG_SCC = 128,
    REG_MODE = 129,
    REG_SCALAR_COUNT = 130,
    REG_VGPR = 256,
    REG_AGPR = 512,
    REG_COUNT = 768,
};

/* Where an instruction runs and how long it holds its unit. Timing knows no more of its arithmetic. */
enum insn_class {
    CLASS_SALU,
    CLASS_VALU,
    CLASS_VALU_PACKED32, /* v_pk_*_f32, v_pk_mov_b32 */
    CLASS_VALU_F64,
    CLASS_VALU_TRANS,     /* exp, log, rcp, rsq, sqrt, sin, cos */
    CLASS_VALU_TRANS_F64, /* rcp, rsq, sqrt */
    CLASS_MFMA,
    CLASS_SMEM,        /* scalar loads, stores, atomics and cache control */
    CLASS_CLOCK,       /* s_memtime, s_memrealtime */
    CLASS_VMEM,        /* buffer, global, scratch and flat access and cache control */
    CLASS_LDS,         /* DS instructions that address LDS */
    CLASS_LDS_PERMUTE, /* ds_permute, ds_bpermute, ds_swizzle */
    CLASS_BRANCH,      /* to a fixed target */
    CLASS_JUMP,        /* to an address in registers: s_setpc, s_swappc */
    CLASS_WAITCNT,
    CLASS_BARRIER,
    CLASS_NOP,
    CLASS_SLEEP,
    CLASS_SETPRIO,
    CLASS_HINT, /* takes an issue slot and changes nothing that is modelled: s_icache_inv, s_wakeup */
    CLASS_END,
    CLASS_TRAP,
    CLASS_UNSUPPORTED, /* known by name, and refused when reached */
    CLASS_COUNT
};

enum memory_space {
    SPACE_NONE,
    SPACE_SCALAR,
    SPACE_SCALAR_BUFFER,
    SPACE_BUFFER,
    SPACE_GLOBAL,
    SPACE_SCRATCH,
    SPACE_FLAT,
    SPACE_LDS
};

enum memory_action { MEMORY_LOAD, MEMORY_STORE, MEMORY_ATOMIC, MEMORY_INVALIDATE_L1, MEMORY_WRITE_BACK };

/* What the timing model and the slice need of a memory instruction. */
struct insn_memory {
    uint8_t space;  /* enum memory_space */
    uint8_t action; /* enum memory_action */
    uint8_t bytes;  /* per lane and address */
    bool paired;    /* ds_read2, ds_write2: two addresses a lane */
    bool to_lds;    /* a load that writes LDS, not registers */
    bool bypass_l1; /* the cache-control bits ask for a miss in the L1 */
    bool bypass_l2; /* they ask for coherence beyond one die */
};

struct insn {
    uint8_t class;          /* enum insn_class */
    uint8_t size_bytes;     /* 4 or 8 */
    uint8_t flops_per_lane; /* of a VALU instruction: 1 for add or multiply, 2 for FMA, twice that if packed */
    uint8_t mfma;           /* CLASS_MFMA: enum mfma_id */
    int32_t
        immediate; /* s_nop, s_sleep, s_setprio, s_waitcnt: simm16. CLASS_BRANCH: bytes from the next instruction. */
    struct insn_memory memory;
};

/* False where the words are no instruction of the architecture; size_bytes is then 4. Takes any words. */
bool insn_decode(enum arch arch, const uint32_t *words, size_t word_count, struct insn *insn);

enum { INSN_TEXT_MAX = 192 };

/* Spells the instruction as llvm-objdump does. Returns `text`. */
char *insn_format(const struct insn *insn, char text[INSN_TEXT_MAX]);

/* False for s_branch, s_setpc and s_endpgm. */
bool insn_falls_through(const struct insn *insn);

enum reg_role {
    ROLE_READ,        /* an input to the result or to stored data; of a vector register, the lanes in EXEC */
    ROLE_READ_ACROSS, /* the same, but of any lane: DPP, v_readlane, permutes, matrix operands */
    ROLE_ADDRESS,     /* decides a memory address, its range check, or where a branch or jump goes */
    ROLE_ACCUMULATE,  /* an MFMA's C operand; otherwise as ROLE_READ_ACROSS */
    ROLE_WRITE,       /* of a vector register, the lanes in EXEC */
    ROLE_WRITE_ALL,   /* every lane, whatever EXEC is: matrix results */
};

struct reg_use {
    uint16_t first;
    uint8_t count;
    uint8_t role; /* enum reg_role */
};

enum { INSN_USES_MAX = 10 };

/* Lists every register that the instruction touches, implicit ones (SCC, VCC, M0, FLAT_SCRATCH) too. A vector
 * instruction's own use of EXEC and MODE is implied. A write that may keep part of the old value (d16, SDWA preserve,
 * DPP, v_writelane, s_cmov) is also listed as a read. Returns the count. */
size_t insn_uses(const struct insn *insn, struct reg_use uses[INSN_USES_MAX]);

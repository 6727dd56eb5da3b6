/* What instructions compute from registers alone. */
#pragma once

#include "sim/exec/wave.h"

/* Evaluates an instruction of the SALU, VALU, MFMA or LDS_PERMUTE classes. `address` is its own, for s_getpc. */
void alu_execute(const struct insn *insn, struct wave *wave, uint64_t address);

/* CLASS_BRANCH: whether it is taken. Also writes s_call's return address. */
bool alu_branch(const struct insn *insn, struct wave *wave, uint64_t address);

/* CLASS_JUMP: the target. Also writes s_swappc's return address. */
uint64_t alu_jump(const struct insn *insn, struct wave *wave, uint64_t address);

/* CLASS_CLOCK: writes the engine's cycles or the 100 MHz count, whichever the instruction reads. */
void alu_read_clock(const struct insn *insn, struct wave *wave, uint64_t cycles, uint64_t realtime);

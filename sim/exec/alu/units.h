/* The evaluators behind alu_execute, one for each part of the instruction table. */
#pragma once

#include "sim/exec/wave.h"

/* Returns whether a branch is taken. */
bool scalar_execute(const struct insn *insn, struct wave *wave, uint64_t address);

void vector_execute(const struct insn *insn, struct wave *wave);
void crosslane_execute(const struct insn *insn, struct wave *wave);
void mfma_execute(const struct insn *insn, struct wave *wave);

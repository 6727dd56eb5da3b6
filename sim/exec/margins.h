/* By how much a decision went the way that it did: it goes the same way for as long as its margins keep their signs. */
#pragma once

#include "sim/exec/wave.h"

/* Call before each evaluated instruction of a stretch, with *scc_writer NULL at first. Gives a margin for each active
 * lane of a vector comparison, or one for a scalar decision, as 64-bit signed numbers. Returns how many. */
unsigned margins_of(const struct insn *insn, const struct wave *wave, const struct insn **scc_writer,
                    uint64_t margins[WAVE_LANES]);

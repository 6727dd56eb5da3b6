/* Finds the instructions that VGPR indexing may affect, so that only those pay for it. */
#pragma once

#include "sim/exec/program.h"

/* Sets insn.indexed and insn.index_limit. The ops' targets must be linked. */
void indexing_mark(struct program *program);

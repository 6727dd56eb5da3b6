/* Lane-wise instructions with operands of more than 64 bits. They are rare, and go a lane at a time. */
#pragma once

#include "schema/minifloat.h"
#include "sim/exec/wave.h"

enum wide_element { WIDE_F16 = MINIFLOAT_F16, WIDE_BF16 = MINIFLOAT_BF16, WIDE_F32 };

/* Between 32 elements and as many of six bits. The last source is the scale. A second source of 32 bits is the seed of
 * stochastic rounding; a wider one holds the odd elements. */
void narrow_block(const struct insn *insn, struct wave *wave, enum wide_element from, enum minifloat to);
void widen_block(const struct insn *insn, struct wave *wave, enum minifloat from, enum wide_element to);

/* v_mqsad_u32_u8. */
void wide_distances(const struct insn *insn, struct wave *wave);

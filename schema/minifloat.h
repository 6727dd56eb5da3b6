/* Floating-point formats narrower than float. */
#pragma once

#include "schema/arch.h"

#include <stdint.h>

enum minifloat {
    MINIFLOAT_F16,
    MINIFLOAT_BF16,
    MINIFLOAT_FP8, /* CDNA3's E4M3: bias 8, no infinity, no negative zero, 0x80 is NaN */
    MINIFLOAT_BF8, /* CDNA3's E5M2: bias 16, likewise */
    /* CDNA4 has the formats of the Open Compute Project's 8-bit and microscaling specifications. */
    MINIFLOAT_OCP_FP8, /* E4M3: bias 7, no infinity, all ones after the sign is NaN */
    MINIFLOAT_OCP_BF8, /* E5M2: the upper byte of an F16 */
    MINIFLOAT_FP6,     /* E2M3: bias 1, neither infinity nor NaN */
    MINIFLOAT_BF6,     /* E3M2: bias 3, likewise */
    MINIFLOAT_FP4,     /* E2M1: bias 1, likewise */
};

/* The architecture's own kind of MINIFLOAT_FP8 or MINIFLOAT_BF8; any other format as it is. */
static inline enum minifloat minifloat_on(enum arch arch, enum minifloat format)
{
    if (arch < ARCH_GFX950)
        return format;
    return format == MINIFLOAT_FP8 ? MINIFLOAT_OCP_FP8 : format == MINIFLOAT_BF8 ? MINIFLOAT_OCP_BF8 : format;
}

unsigned minifloat_bits(enum minifloat format);
unsigned minifloat_mantissa_bits(enum minifloat format);

/* The exponent of the smallest normal value. */
int minifloat_min_exponent(enum minifloat format);

/* The largest finite value. */
float minifloat_largest(enum minifloat format);

float minifloat_decode(enum minifloat format, uint32_t bits);

/* Rounds to nearest even. Overflow gives infinity, or else NaN; a format with neither gives its largest
 * magnitude for overflow and for NaN. */
uint32_t minifloat_encode(enum minifloat format, double value);

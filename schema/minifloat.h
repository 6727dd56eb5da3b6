/* Floating-point formats narrower than float. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum minifloat {
    MINIFLOAT_F16,
    MINIFLOAT_BF16,
    MINIFLOAT_FP8, /* CDNA3's E4M3: bias 8, no infinity, no negative zero, 0x80 is NaN */
    MINIFLOAT_BF8, /* CDNA3's E5M2: bias 16, likewise */
};

float minifloat_decode(enum minifloat format, uint32_t bits);

/* Rounds to nearest even. Overflow gives infinity, or NaN in a format without one. */
uint32_t minifloat_encode(enum minifloat format, double value);

/* The instruction-set architectures. */
#pragma once

#include <stdbool.h>

/* In order of generation: Vega 7nm, then CDNA1 to CDNA4. */
enum arch { ARCH_GFX906, ARCH_GFX908, ARCH_GFX90A, ARCH_GFX942, ARCH_GFX950, ARCH_COUNT };

const char *arch_name(enum arch arch);

/* Finds "gfx942", in any letter case. */
bool arch_find(const char *name, enum arch *arch);

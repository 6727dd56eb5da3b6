/* The instruction-set architectures. */
#pragma once

#include <stdbool.h>

enum arch { ARCH_GFX90A, ARCH_GFX942, ARCH_COUNT };

const char *arch_name(enum arch arch);

/* Finds "gfx942", in any letter case. */
bool arch_find(const char *name, enum arch *arch);

/* The GPU that an ELF file was built for. That is read from e_flags, since hand-written code states it nowhere else. */
#pragma once

#include "schema/arch.h"

#include <stddef.h>
#include <stdint.h>

enum { TARGET_NAME_MAX = 24 };

/* False unless the bytes start with the ELF header of code for an AMD GPU. */
bool target_read_flags(const uint8_t *bytes, size_t size, uint32_t *flags);

/* "gfx942"; also for GPUs that are not simulated. Returns `name`. */
char *target_name(uint32_t flags, char name[TARGET_NAME_MAX]);

/* 0 if the architecture cannot run such code. Of several builds, a runtime would load the one with the highest. */
unsigned target_fit(uint32_t flags, enum arch arch);

/* NumPy's .npy files. NumPy has no bf16 or f8, so those are written as their bits: uint16 and uint8. */
#pragma once

#include "schema/scalar.h"

#include <glib.h>

/* Whether the bytes begin as a .npy file does. */
bool npy_detect(const uint8_t *file, size_t size);

/* Finds the elements of a .npy file, which must hold `count` of `type` in C order. Any shape will do. */
bool npy_read(const uint8_t *file, size_t size, enum scalar_type type, uint64_t count, const uint8_t **elements,
              struct error *err);

/* What comes before the elements in the file of a one-dimensional array. */
GString *npy_header(enum scalar_type type, uint64_t count);

/* The element types of buffers and arguments. */
#pragma once

#include "schema/minifloat.h"

#include <stddef.h>

enum scalar_type {
    TYPE_F64,
    TYPE_F32,
    TYPE_F16,
    TYPE_BF16,
    TYPE_F8,
    TYPE_I64,
    TYPE_U64,
    TYPE_I32,
    TYPE_U32,
    TYPE_I16,
    TYPE_U16,
    TYPE_I8,
    TYPE_U8,
    TYPE_COUNT
};

const char *scalar_name(enum scalar_type type);
size_t scalar_bytes(enum scalar_type type);
bool scalar_is_float(enum scalar_type type);

/* One little-endian element. Floats round to nearest even; integers wrap. f8 is MINIFLOAT_FP8. */
double scalar_load(enum scalar_type type, const void *element);
void scalar_store(enum scalar_type type, double value, void *element);

/* What alu_programs.def is written in, for compilers with no C library too. */
#pragma once

typedef unsigned char u8;
typedef signed char i8;
typedef unsigned short u16;
typedef short i16;
typedef unsigned u32;
typedef int i32;
typedef unsigned long long u64;
typedef long long i64;

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

/* For conversion to an integer. */
#define BOUNDED(x, limit) ((x) > -(limit) && (x) < (limit) ? (x) : 0)

#define INLINED static inline __attribute__((always_inline))

INLINED u64 join(u32 high, u32 low)
{
    return (u64)high << 32 | low;
}

/* f32(bits) and of_f32(value), for which all NaNs are alike. */
#define REINTERPRET(name, type, bits_type)                                                                             \
    union name##_bits {                                                                                                \
        bits_type bits;                                                                                                \
        type value;                                                                                                    \
    };                                                                                                                 \
    INLINED type name(bits_type bits)                                                                                  \
    {                                                                                                                  \
        return (union name##_bits){.bits = bits}.value;                                                                \
    }                                                                                                                  \
    INLINED bits_type of_##name(type value)                                                                            \
    {                                                                                                                  \
        return __builtin_isnan((double)value) ? 1 : (union name##_bits){.value = value}.bits;                          \
    }
REINTERPRET(f16, _Float16, u16)
REINTERPRET(f32, float, u32)
REINTERPRET(f64, double, u64)

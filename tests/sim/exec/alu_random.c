/* A program assigns random expressions to a few variables of each type, under conditions and in loops that differ from
 * lane to lane, and returns a hash of them all. */
#include "tests/sim/exec/alu_random.h"

#include <stdbool.h>

enum { VARIABLES = 3, STATEMENTS = 10, DEPTH = 3 };

/* In a template, $ and a letter stand for an expression of a kind below, and @ and a letter for a variable.
 * Floats become bits only through of_f32 and its
 * like, so the sign and payload of a NaN never matter. A float is narrowed after adding 0, since LLVM 22 narrows
 * a product with v_fma_mixlo_f16 and an addend of 0, which loses the sign of a zero. */
static const struct kind {
    char letter;
    const char *type, *from_bits, *to_bits;
    const char *templates[32];
} kinds[] = {
    {'w',
     "u32",
     "(u32)",
     "",
     {"$w + $w",
      "$w - $w",
      "$w * $w",
      "$w & $w",
      "$w | ~$w",
      "$w ^ $w",
      "($w & $w) ^ ($w | $w)",
      "$w << ($w & 31)",
      "$w >> ($w & 31)",
      "(i32)$w >> ($w & 31)",
      "$w / ($w | 1)",
      "$w % ($w >> 20 | 1)",
      "(i32)$w / (i32)($w >> 1 | 1)",
      "LESSER((i32)@w, (i32)@w)",
      "GREATER(@w, @w)",
      "($w & 0xffffff) * ($w >> 8) + $w",
      "(i8)$w * (i16)$w",
      "(u16)($w + $w) | $w << 16",
      "$w >> 8 & 0xff",
      "__builtin_popcount($w)",
      "__builtin_clz($w | 1)",
      "__builtin_bswap32($w)",
      "$l",
      "$l >> 32",
      "$c ? $w : $w",
      "of_f32($f)",
      "of_f16($h)",
      "(i32)BOUNDED(@f, 2e9F)",
      "(i32)BOUNDED(@d, 2e9)",
      "cells[$w % 8]"}},
    {'l',
     "u64",
     "",
     "",
     {"$l + $l", "$l - $l", "$l * $l", "$l ^ ~$l", "$l & $l", "$l << ($w & 63)", "$l >> ($w & 63)",
      "(i64)$l >> ($w & 63)", "(u64)$w * $w + $l", "(i64)(i32)$w * (i32)$w", "($l << 2) + $l", "join($w, $w)",
      "$c ? $l : $l", "of_f64($d)", "(i64)BOUNDED(@d, 9e18)"}},
    {'h',
     "_Float16",
     "f16",
     "of_f16",
     {"$h + $h", "$h - $h", "$h * $h", "$h / $h", "-$h", "$f + 0.0F", "(i8)$w", "$c ? $h : $h"}},
    {'f',
     "float",
     "f32",
     "of_f32",
     {"$f + $f", "$f - $f", "$f * $f", "$f / $f", "-$f", "__builtin_fabsf($f)", "__builtin_fmaf($f, $f, $f)",
      "__builtin_sqrtf(__builtin_fabsf($f))", "__builtin_floorf($f)", "__builtin_rintf($f)", "$f * 0.5F + 1", "$w",
      "(i32)$w", "(u8)$w", "(i64)$l", "$h", "$d", "$c ? $f : $f"}},
    {'d',
     "double",
     "f64",
     "of_f64",
     {"$d + $d", "$d - $d", "$d * $d", "$d / $d", "-$d", "__builtin_fma($d, $d, $d)",
      "__builtin_sqrt(__builtin_fabs($d))", "__builtin_trunc($d)", "(i32)$w", "$l", "$f", "$c ? $d : $d"}},
    {'c',
     "_Bool",
     "1 & ",
     "",
     {"$w < $w", "(i32)$w >= (i32)$w", "(i16)$w < (i16)$w", "$l > $l", "(i64)$l <= (i64)$l", "$w & 16", "$f < $f",
      "!($f >= $f)", "$d <= $d", "$h > $h", "__builtin_isnan($f)", "$c && $c", "$c || !$c"}},
};

static const struct kind *kind_of(char letter)
{
    const struct kind *kind = kinds;
    while (kind->letter != letter)
        kind++;
    return kind;
}

static void add_expression(GString *text, GRand *random, const struct kind *kind, int depth);

static void expand(GString *text, GRand *random, const char *template, int depth)
{
    for (const char *at = template; *at; at++)
        if (*at == '$' || *at == '@') {
            add_expression(text, random, kind_of(at[1]), *at == '$' ? depth : 0);
            at++;
        } else {
            g_string_append_c(text, *at);
        }
}

static void add_expression(GString *text, GRand *random, const struct kind *kind, int depth)
{
    if (!depth) {
        g_string_append_printf(text, "%c%d", kind->letter, g_rand_int_range(random, 0, VARIABLES));
        return;
    }
    const int choice = g_rand_int_range(random, 0, (int)g_strv_length((char **)kind->templates));
    g_string_append_printf(text, "((%s)(", kind->type);
    expand(text, random, kind->templates[choice], g_rand_int_range(random, 0, depth));
    g_string_append(text, "))");
}

static void add_statement(GString *text, GRand *random)
{
    static const char *const forms[] = {
        "@w = $w;",
        "@l = $l;",
        "@h = $h;",
        "@f = $f;",
        "@d = $d;",
        "cells[$w % 8] = $w;",
        "if ($c) { @f = $f; @w = $w; } else { @l = $l; }",
        "for (u32 i = $w % 4; i > 0; i--) { @w += $w; if ($c) break; @f = $f; }",
    };
    expand(text, random, forms[g_rand_int_range(random, 0, G_N_ELEMENTS(forms))], DEPTH);
    g_string_append_c(text, '\n');
}

static void add_program(GString *text, GRand *random, int number)
{
    static const char *const inputs[VARIABLES] = {"a", "b", "a >> 32 | b << 32"};
    g_string_append_printf(text, "PROGRAM(random%d, u64 hash = 0; u32 cells[8];\n", number);
    g_string_append(text, "for (u32 i = 0; i < 8; i++) cells[i] = b >> 4 * i;\n");
    for (const struct kind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++)
        for (int i = 0; i < VARIABLES; i++)
            g_string_append_printf(text, "%s %c%d = %s(%s);\n", kind->type, kind->letter, i, kind->from_bits,
                                   inputs[i]);
    for (int i = 0; i < STATEMENTS; i++)
        add_statement(text, random);
    for (const struct kind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++)
        for (int i = 0; i < VARIABLES; i++)
            g_string_append_printf(text, "hash = hash * 33 + %s(%c%d);\n", kind->to_bits, kind->letter, i);
    g_string_append(text, "return hash + cells[a % 8])\n");
}

char *random_programs(GRand *random, int count)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < count; i++)
        add_program(text, random, i);
    return g_string_free(text, false);
}

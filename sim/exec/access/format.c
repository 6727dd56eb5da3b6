/* Formats as in chapter 9 of the CDNA3 manual. Their names list the components' widths from the last to the first. */
#include "sim/exec/access/format.h"

#include "sim/exec/alu/floating.h"
#include "sim/isa/table.h"

enum number_format { UNORM, SNORM, USCALED, SSCALED, UINT, SINT, FLOAT = 7 };
enum selector { SELECT_ONE = 1, SELECT_FIRST = 4 };

/* By data format, from the first component on. */
static const uint8_t widths[16][FORMAT_COMPONENTS] = {{0},
                                                      {8},
                                                      {16},
                                                      {8, 8},
                                                      {32},
                                                      {16, 16},
                                                      {11, 11, 10},
                                                      {10, 11, 11},
                                                      {2, 10, 10, 10},
                                                      {10, 10, 10, 2},
                                                      {8, 8, 8, 8},
                                                      {32, 32},
                                                      {16, 16, 16, 16},
                                                      {32, 32, 32},
                                                      {32, 32, 32, 32}};

struct buffer_format buffer_format_of(const struct insn *insn, const struct wave *wave)
{
    const uint32_t word = wave->sgpr[insn->sbase.code + 3];
    const bool halves = insn_has(insn, D16);
    if (insn_def(insn)->format == FORMAT_MUBUF)
        return (struct buffer_format){bit_field(word, 18, 15), bit_field(word, 14, 12), bit_field(word, 11, 0), halves};
    struct buffer_format format = {insn->access.format % 16, insn->access.format / 16, 0, halves};
    for (unsigned i = 0; i < FORMAT_COMPONENTS && widths[format.data][i]; i++)
        format.selectors |= (SELECT_FIRST + i) << 3 * i;
    return format;
}

unsigned format_bytes(struct buffer_format format)
{
    unsigned bits = 0;
    for (unsigned i = 0; i < FORMAT_COMPONENTS; i++)
        bits += widths[format.data][i];
    return bits / 8;
}

static bool is_integer(struct buffer_format format)
{
    return format.number == UINT || format.number == SINT;
}

static bool is_signed(struct buffer_format format)
{
    return format.number % 2;
}

static int64_t largest(struct buffer_format format, unsigned bits)
{
    return (int64_t)low_ones(bits - is_signed(format));
}

/* Floats of 11 and 10 bits are halves without their sign and last bits. */
static unsigned shift_to_half(unsigned bits)
{
    return bits < 16 ? 15 - bits : 0;
}

static uint32_t in_register(struct buffer_format format, double value)
{
    if (is_integer(format))
        return (uint32_t)(int64_t)value;
    return format.halves ? half_result(value, 0) : float_result((float)value);
}

static uint32_t to_register(struct buffer_format format, uint32_t field, unsigned bits)
{
    if (format.number == FLOAT && bits == 32)
        return format.halves ? half_result(as_float(field), 0) : field;
    if (format.number == FLOAT)
        return in_register(format, half_to_float(field << shift_to_half(bits)));
    const double value = is_signed(format) ? (double)sign_extend(field, bits) : field;
    return in_register(format, format.number <= SNORM ? fmax(value / (double)largest(format, bits), -1) : value);
}

static uint32_t to_field(struct buffer_format format, uint32_t component, unsigned bits)
{
    const unsigned width = format.halves ? 16 : 32;
    const float real = format.halves ? half_to_float(component) : as_float(component);
    if (format.number == FLOAT && bits == 32)
        return float_bits(real);
    if (format.number == FLOAT)
        return half_result(bits < 16 && real < 0 ? 0 : real, 0) >> shift_to_half(bits);
    const int64_t high = largest(format, bits), low = is_signed(format) ? -high - (format.number != SNORM) : 0;
    if (is_integer(format))
        return limit(is_signed(format) ? sign_extend(component, width) : (int64_t)(component & low_ones(width)), low,
                     high);
    return to_integer(format.number <= SNORM ? roundeven(real * (double)high) : real, low, high);
}

void format_load(struct buffer_format format, const uint8_t element[FORMAT_BYTES_MAX],
                 uint32_t components[FORMAT_COMPONENTS])
{
    uint32_t dwords[FORMAT_BYTES_MAX / 4] = {0}, choices[8] = {[SELECT_ONE] = in_register(format, 1)};
    memcpy(dwords, element, sizeof dwords);
    for (unsigned i = 0, at = 0; i < FORMAT_COMPONENTS && widths[format.data][i]; at += widths[format.data][i++]) {
        const unsigned bits = widths[format.data][i];
        choices[SELECT_FIRST + i] = to_register(format, dwords[at / 32] >> at % 32 & low_ones(bits), bits);
    }
    for (unsigned i = 0; i < FORMAT_COMPONENTS; i++)
        components[i] = choices[format.selectors >> 3 * i & 7];
}

void format_store(struct buffer_format format, const uint32_t components[FORMAT_COMPONENTS],
                  uint8_t element[FORMAT_BYTES_MAX])
{
    uint32_t dwords[FORMAT_BYTES_MAX / 4] = {0}, chosen[8] = {0};
    for (unsigned i = FORMAT_COMPONENTS; i-- > 0;)
        chosen[format.selectors >> 3 * i & 7] = components[i];
    for (unsigned i = 0, at = 0; i < FORMAT_COMPONENTS && widths[format.data][i]; at += widths[format.data][i++]) {
        const unsigned bits = widths[format.data][i];
        dwords[at / 32] |= (to_field(format, chosen[SELECT_FIRST + i], bits) & low_ones(bits)) << at % 32;
    }
    memcpy(element, dwords, sizeof dwords);
}

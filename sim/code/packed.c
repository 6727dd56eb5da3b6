#include "sim/code/packed.h"

enum { FIRST_TAG = 0xc0, NEGATIVE_INTEGER_TAG = 0xe0 };

/* A tag is followed by a big-endian count, some fixed bytes, and then so many bytes or values for each counted. */
struct form {
    uint8_t count_bytes, fixed_bytes, bytes_each, values_each;
};

static const struct form forms[NEGATIVE_INTEGER_TAG - FIRST_TAG] = {
    {0},          {0},          {0},          {0},                         /* nil, unused, false, true */
    {1, 0, 1, 0}, {2, 0, 1, 0}, {4, 0, 1, 0},                              /* bin */
    {1, 1, 1, 0}, {2, 1, 1, 0}, {4, 1, 1, 0},                              /* ext */
    {0, 4, 0, 0}, {0, 8, 0, 0},                                            /* float */
    {0, 1, 0, 0}, {0, 2, 0, 0}, {0, 4, 0, 0}, {0, 8, 0, 0},                /* uint */
    {0, 1, 0, 0}, {0, 2, 0, 0}, {0, 4, 0, 0}, {0, 8, 0, 0},                /* int */
    {0, 2, 0, 0}, {0, 3, 0, 0}, {0, 5, 0, 0}, {0, 9, 0, 0}, {0, 17, 0, 0}, /* fixext */
    {1, 0, 1, 0}, {2, 0, 1, 0}, {4, 0, 1, 0},                              /* str */
    {2, 0, 0, 1}, {4, 0, 0, 1},                                            /* array */
    {2, 0, 0, 2}, {4, 0, 0, 2},                                            /* map */
};

/* Short maps, arrays and strings keep their count in the tag. */
static struct form form_of(uint8_t tag, uint64_t *count)
{
    *count = 0;
    switch (tag) {
    case 0x80 ... 0x8f: *count = tag & 0xf; return (struct form){.values_each = 2};
    case 0x90 ... 0x9f: *count = tag & 0xf; return (struct form){.values_each = 1};
    case 0xa0 ... 0xbf: *count = tag & 0x1f; return (struct form){.bytes_each = 1};
    case FIRST_TAG ... NEGATIVE_INTEGER_TAG - 1: return forms[tag - FIRST_TAG];
    default: return (struct form){0};
    }
}

bool packed_is_whole(const uint8_t *bytes, size_t size)
{
    uint64_t at = 0;
    for (uint64_t seen = 0, promised = 1; seen < promised; seen++) {
        if (at >= size || promised > PACKED_VALUES_MAX)
            return false;
        uint64_t count;
        const struct form form = form_of(bytes[at++], &count);
        if (form.count_bytes > size - at)
            return false;
        for (int i = 0; i < form.count_bytes; i++)
            count = count << 8 | bytes[at++];
        at += form.fixed_bytes + count * form.bytes_each;
        promised += count * form.values_each;
    }
    return at <= size;
}

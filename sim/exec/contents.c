#include "sim/exec/contents.h"

#include "base/random.h"

#include <string.h>

enum { SHUFFLE_ROUNDS = 4 };

struct contents contents_of(const struct plan_buffer *buffer, const struct plan_contents *plan, uint64_t address)
{
    uint64_t seed = 0;
    for (const char *c = buffer->name; *c; c++)
        seed = mix(seed + (uint8_t)*c);
    return (struct contents){*plan, buffer->type, plan_buffer_bytes(buffer), seed, address, NULL};
}

/* A permutation of 0..count-1, or its inverse: a Feistel network, applied again until the result is in range. */
static uint64_t shuffle(uint64_t x, uint64_t count, uint64_t seed, bool inverse)
{
    const int half_bits = (64 - __builtin_clzll(count) + 1) / 2;
    const uint64_t mask = (UINT64_C(1) << half_bits) - 1;
    do {
        uint64_t half[2] = {x & mask, x >> half_bits};
        for (int i = 0; i < SHUFFLE_ROUNDS; i++) {
            const int round = inverse ? SHUFFLE_ROUNDS - 1 - i : i;
            half[round & 1] ^= mix(seed + round * MIX_GOLDEN + half[~round & 1]) & mask;
        }
        x = half[1] << half_bits | half[0];
    } while (x >= count);
    return x;
}

static uint64_t cycle_pointer(const struct contents *contents, uint64_t offset)
{
    const uint64_t stride = contents->plan.stride_bytes, nodes = contents->size_bytes / stride;
    if (offset % stride || offset / stride >= nodes)
        return 0;
    const uint64_t position = shuffle(offset / stride, nodes, contents->seed, true);
    return contents->address + stride * shuffle((position + 1) % nodes, nodes, contents->seed, false);
}

static void make_element(const struct contents *contents, uint64_t index, size_t size, uint8_t *element)
{
    const bool is_float = scalar_is_float(contents->type);
    uint64_t bits = index;
    if (contents->plan.kind == INIT_FILL)
        memcpy(&bits, contents->plan.fill, sizeof bits);
    else if (contents->plan.kind == INIT_CYCLE)
        bits = cycle_pointer(contents, index * size);
    else if (contents->plan.kind == INIT_IOTA && is_float)
        scalar_store(contents->type, (double)index, &bits);
    else if (contents->plan.kind == INIT_RANDOM)
        bits = mix(contents->seed + index * MIX_GOLDEN);
    if (contents->plan.kind == INIT_RANDOM && is_float)
        scalar_store(contents->type, (double)(bits >> 11) * 0x1p-52 - 1, &bits);
    memcpy(element, &bits, size);
}

static uint64_t aim(const struct contents *contents, uint64_t word)
{
    const struct plan_target *target = contents->plan.targets;
    for (size_t count = contents->plan.target_count; count > 1; count -= count / 2)
        target += target[count / 2].base <= word ? count / 2 : 0;
    return word - target->base <= target->bytes ? contents->buffer_addresses[target->buffer] + (word - target->base)
                                                : word;
}

static void make_from_file(const struct contents *contents, uint64_t offset, size_t size, uint8_t *bytes)
{
    memcpy(bytes, contents->plan.data + offset, size);
    for (size_t at = 0; contents->plan.target_count && at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, bytes + at, sizeof word);
        word = aim(contents, word);
        memcpy(bytes + at, &word, sizeof word);
    }
}

void contents_make(const struct contents *contents, uint64_t offset, size_t size, uint8_t *bytes)
{
    const size_t element = scalar_bytes(contents->type);
    if (contents->plan.kind == INIT_ZERO)
        memset(bytes, 0, size);
    else if (contents->plan.kind == INIT_FILE)
        make_from_file(contents, offset, size, bytes);
    else if (contents->plan.kind == INIT_ROUTING)
        routing_table_read(&contents->plan.routing, contents->plan.table, contents->type, offset / element,
                           size / element, bytes);
    else
        for (size_t i = 0; i < size / element; i++)
            make_element(contents, offset / element + i, element, bytes + i * element);
}

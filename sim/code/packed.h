/* msgpack-c allocates an array or map by the count in its header, before it sees whether the items are there. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PACKED_VALUES_MAX = 1 << 24 };

/* Whether the bytes start with a whole MessagePack value, of at most PACKED_VALUES_MAX parts. Allocates nothing. */
bool packed_is_whole(const uint8_t *bytes, size_t size);

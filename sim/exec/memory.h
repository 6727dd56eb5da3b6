/* Device memory: regions with unmapped gaps between them, filled a page at a time when first used. */
#pragma once

#include "sim/exec/contents.h"

#include <glib.h>

/* Regions lie in the MEMORY_SPAN_BYTES from MEMORY_BASE, so that a cache can name any line in 32 bits. */
#define MEMORY_BASE UINT64_C(0x7f0000000000)
#define MEMORY_SPAN_BYTES (UINT64_C(255) << 30)

enum { MEMORY_ALIGN_SHIFT = 21 };

struct region {
    char *name; /* for messages */
    unsigned index;
    bool is_buffer;           /* of the workload */
    struct contents contents; /* with the region's address and size */
    uint8_t **pages;
    /* Addresses that a skipped store may have written. None while start >= end. */
    uint64_t unknown_start, unknown_end;
};

struct memory {
    GPtrArray *regions;
    GPtrArray *region_at; /* by aligned slot of the address space; NULL in the gaps */
    uint64_t changes;     /* counts the writes that changed a byte */
};

struct memory *memory_new(void);
void memory_free(struct memory *memory);

/* The address that the next region will get. */
uint64_t memory_next_address(const struct memory *memory);

/* Places the contents at memory_next_address. NULL where the address space is used up. */
struct region *memory_add(struct memory *memory, const char *name, struct contents contents, struct error *err);

/* The region whose slots hold the address, which may still lie past its end; or NULL. */
static inline struct region *memory_region_at(const struct memory *memory, uint64_t address)
{
    const uint64_t slot = (address - MEMORY_BASE) >> MEMORY_ALIGN_SHIFT;
    return slot < memory->region_at->len ? g_ptr_array_index(memory->region_at, slot) : NULL;
}

static inline uint64_t region_end(const struct region *region)
{
    return region->contents.address + region->contents.size_bytes;
}

/* The bytes must lie in one region, or within 64 bytes past it, where reads give zero. */
void memory_read(struct memory *memory, uint64_t address, void *bytes, size_t size);
void memory_write(struct memory *memory, uint64_t address, const void *bytes, size_t size);

/* Says where an address lies, for a fault: "8 bytes past the end of buffer x". Free with g_free. */
char *memory_describe(const struct memory *memory, uint64_t address);

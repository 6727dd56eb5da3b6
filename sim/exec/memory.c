#include "sim/exec/memory.h"

#include <inttypes.h>

enum { PAGE_BYTES = 4096 };

static uint64_t page_count(const struct region *region)
{
    return region->contents.size_bytes / PAGE_BYTES + 2;
}

static void free_region(void *element)
{
    struct region *region = element;
    for (uint64_t i = 0; region->pages && i < page_count(region); i++)
        g_free(region->pages[i]);
    g_free(region->pages);
    g_free(region->name);
    g_free(region);
}

struct memory *memory_new(void)
{
    struct memory *memory = g_new0(struct memory, 1);
    memory->regions = g_ptr_array_new_with_free_func(free_region);
    memory->region_at = g_ptr_array_new();
    return memory;
}

void memory_free(struct memory *memory)
{
    if (!memory)
        return;
    g_ptr_array_unref(memory->regions);
    g_ptr_array_unref(memory->region_at);
    g_free(memory);
}

uint64_t memory_next_address(const struct memory *memory)
{
    return MEMORY_BASE + ((uint64_t)memory->region_at->len << MEMORY_ALIGN_SHIFT);
}

struct region *memory_add(struct memory *memory, const char *name, struct contents contents, struct error *err)
{
    contents.address = memory_next_address(memory);
    if (contents.size_bytes > MEMORY_SPAN_BYTES ||
        contents.address - MEMORY_BASE + contents.size_bytes > MEMORY_SPAN_BYTES) {
        error_set(err, ERR_FAILED, "%s does not fit: the simulator addresses %" PRIu64 " GiB", name,
                  MEMORY_SPAN_BYTES >> 30);
        return NULL;
    }
    struct region *region = g_new(struct region, 1);
    *region = (struct region){g_strdup(name), memory->regions->len, .contents = contents, .unknown_start = UINT64_MAX};
    g_ptr_array_add(memory->regions, region);
    for (uint64_t slot = 0; slot <= contents.size_bytes >> MEMORY_ALIGN_SHIFT; slot++)
        g_ptr_array_add(memory->region_at, region);
    g_ptr_array_add(memory->region_at, NULL);
    return region;
}

static uint8_t *page_at(struct region *region, uint64_t offset)
{
    if (!region->pages)
        region->pages = g_new0(uint8_t *, page_count(region));
    uint8_t **page = &region->pages[offset / PAGE_BYTES];
    if (!*page) {
        const uint64_t start = offset / PAGE_BYTES * PAGE_BYTES, size = region->contents.size_bytes;
        *page = g_malloc0(PAGE_BYTES);
        if (start < size)
            contents_make(&region->contents, start, MIN(PAGE_BYTES, size - start), *page);
    }
    return *page + offset % PAGE_BYTES;
}

/* A chase reads one pointer of a page and moves on; keeping those pages would cost the buffer's whole size. */
static bool read_unpaged(const struct region *region, uint64_t offset, void *bytes, size_t size)
{
    if (region->contents.plan.kind != INIT_CYCLE || region->pages || (offset | size) % sizeof(uint64_t) ||
        offset + size > region->contents.size_bytes)
        return false;
    contents_make(&region->contents, offset, size, bytes);
    return true;
}

void memory_read(struct memory *memory, uint64_t address, void *bytes, size_t size)
{
    struct region *region = memory_region_at(memory, address);
    const uint64_t offset = address - region->contents.address;
    if (read_unpaged(region, offset, bytes, size))
        return;
    for (size_t done = 0, part; done < size; done += part) {
        part = MIN(size - done, PAGE_BYTES - (offset + done) % PAGE_BYTES);
        memcpy((uint8_t *)bytes + done, page_at(region, offset + done), part);
    }
}

void memory_write(struct memory *memory, uint64_t address, const void *bytes, size_t size)
{
    struct region *region = memory_region_at(memory, address);
    const uint64_t offset = address - region->contents.address;
    for (size_t done = 0, part; done < size; done += part) {
        part = MIN(size - done, PAGE_BYTES - (offset + done) % PAGE_BYTES);
        uint8_t *target = page_at(region, offset + done);
        memory->changes += memcmp(target, (const uint8_t *)bytes + done, part) != 0;
        memcpy(target, (const uint8_t *)bytes + done, part);
    }
}

/* Regions that the user did not make are named only for an address this near. */
enum { MEMORY_NEAR_BYTES = 1 << 16 };

char *memory_describe(const struct memory *memory, uint64_t address)
{
    const struct region *nearest = NULL;
    uint64_t distance = UINT32_MAX;
    for (guint i = 0; i < memory->regions->len; i++) {
        const struct region *region = g_ptr_array_index(memory->regions, i);
        const uint64_t start = region->contents.address;
        const uint64_t gap = address < start ? start - address : address - MIN(address, region_end(region));
        if (gap < distance && (region->is_buffer || gap < MEMORY_NEAR_BYTES)) {
            distance = gap;
            nearest = region;
        }
    }
    if (!nearest)
        return g_strdup("near no buffer");
    return g_strdup_printf("at offset %" PRId64 " of %s, which has %" PRIu64 " bytes and is the nearest",
                           (int64_t)(address - nearest->contents.address), nearest->name, nearest->contents.size_bytes);
}

/* A live device's life and its memory. */
#include "sim/design.h"
#include "sim/exec/journal.h"
#include "sim/run/fixed_points.h"
#include "sim/run/live_timing.h"
#include "sim/run/transfer.h"

#include <inttypes.h>

#define ALLOCATIONS_END (LIVE_IMAGES_ADDRESS - 4 * MIB)

static int by_size_and_address(const void *a, const void *b, G_GNUC_UNUSED void *unused)
{
    const struct sim_span *x = a, *y = b;
    return ORDERING(x->bytes, y->bytes) ?: ORDERING(x->address, y->address);
}

bool session_provide_chip(struct sim_session *session, struct error *err)
{
    if (!session->chip)
        session->chip = chip_new(session->config, err);
    if (!session->chip)
        return false;
    session->chip->runs_program = true;
    session->chip->threads = session->threads;
    return true;
}

bool session_renew_chip(struct sim_session *session, const struct hierarchy *caches, struct error *err)
{
    struct chip *old = session->chip;
    session->chip = chip_renew(old, caches, err);
    chip_free(old);
    return session->chip != NULL;
}

struct sim_session *sim_session_new(const struct config *config, uint8_t *window, struct error *err)
{
    if (!sim_check_design(config, err))
        return NULL;
    struct sim_session *session = g_new(struct sim_session, 1);
    *session = (struct sim_session){
        .config = config,
        .window = window,
        .memory = memory_new(),
        .modules = g_ptr_array_new_with_free_func(session_free_module),
        .fresh_address = MEMORY_BASE,
        .journals = g_ptr_array_new_with_free_func((GDestroyNotify)journal_free),
        .released = g_tree_new_full(by_size_and_address, NULL, g_free, NULL),
    };
    session->memory->freed = session->released;
    session->memory->forgives = true;
    sim_session_use_threads(session, 1);
    struct region *arguments = memory_add_zeros(session->memory, "the kernel arguments", LIVE_ARGUMENTS, err);
    if (!arguments || !region_own_window(arguments, err) || !session_provide_chip(session, err))
        g_clear_pointer(&session, sim_session_free);
    return session;
}

void sim_session_free(struct sim_session *session)
{
    if (!session)
        return;
    chip_free(session->chip);
    g_clear_pointer(&session->timing, live_timing_free);
    g_clear_pointer(&session->fixed_points, g_hash_table_unref);
    g_ptr_array_unref(session->journals);
    memory_free(session->memory);
    g_ptr_array_unref(session->modules);
    g_tree_unref(session->released);
    g_free(session);
}

void sim_session_map_with(struct sim_session *session, bool (*map)(void *context, struct sim_span span), void *context)
{
    session->map = map;
    session->map_context = context;
}

bool session_map(const struct sim_session *session, struct sim_span span, struct error *err)
{
    return !session->map || session->map(session->map_context, span) ||
           error_set(err, ERR_FAILED, "no room for %" PRIu64 " bytes among the host's addresses; see `ulimit -v`",
                     span.bytes);
}

void sim_session_use_mode(struct sim_session *session, enum mode mode)
{
    if (mode != MODE_FAST || session->timing)
        return;
    session->timing = live_timing_new(session->config);
    session->fixed_points = fixed_points_new();
}

void sim_session_use_threads(struct sim_session *session, unsigned threads)
{
    session->threads = MAX(threads, 1);
    while (session->journals->len < session->threads)
        g_ptr_array_add(session->journals, journal_new(PAGE_EARLIER));
}

void sim_session_find_races(struct sim_session *session)
{
    session->finds_races = true;
}

void sim_session_watch(struct sim_session *session, const struct sim_watcher *watcher)
{
    session->watcher = watcher ? *watcher : (struct sim_watcher){0};
}

static uint64_t take_released(struct sim_session *session, uint64_t bytes)
{
    GTreeNode *node = g_tree_lower_bound(session->released, &(struct sim_span){0, bytes});
    const struct sim_span span = node ? *(struct sim_span *)g_tree_node_key(node) : (struct sim_span){0};
    return span.bytes == bytes && g_tree_remove(session->released, &span) ? span.address : 0;
}

/* An address goes to one size of allocation for as long as others are left, so that a capture can give it one buffer,
 * and a loop that allocates and frees gets the same ones every time. */
static uint64_t choose_address(struct sim_session *session, uint64_t bytes)
{
    uint64_t address = take_released(session, bytes);
    if (!address)
        address = memory_find_room(session->memory, bytes, session->fresh_address, ALLOCATIONS_END);
    if (address)
        return address;
    address = memory_find_room(session->memory, bytes, MEMORY_BASE, ALLOCATIONS_END);
    if (address)
        g_tree_remove_all(session->released);
    return address;
}

uint64_t sim_allocate(struct sim_session *session, uint64_t bytes, struct error *err)
{
    const struct sim_span span = {choose_address(session, MAX(bytes, 1)), MAX(bytes, 1)};
    if (!span.address) {
        error_set(err, ERR_FAILED,
                  "no room for %" PRIu64 " bytes: the device has %" PRIu64
                  " GiB of addresses, and each allocation takes 4 MiB or more",
                  bytes, (LIVE_IMAGES_ADDRESS - MEMORY_BASE) / GIB);
        return 0;
    }
    if (!session_map(session, span, err))
        return 0;
    g_autofree char *name = g_strdup_printf("the allocation at 0x%" PRIx64, span.address);
    struct region *region = memory_add_zeros(session->memory, name, span, err);
    region->is_buffer = true;
    region->window = session->window + (span.address - MEMORY_BASE);
    session->fresh_address = MAX(session->fresh_address, memory_address_after(span.address, span.bytes));
    return span.address;
}

bool sim_release(struct sim_session *session, uint64_t address)
{
    struct region *region = memory_region_at(session->memory, address);
    if (!region || !region->is_buffer || region->contents.address != address)
        return false;
    const struct sim_span span = {address, region->contents.size_bytes};
    g_tree_insert(session->released, g_memdup2(&span, sizeof span), NULL);
    memory_remove(session->memory, region);
    return true;
}

uint64_t sim_place(struct sim_session *session, struct sim_span span, bool on_host)
{
    return memory_place(session->memory, span, on_host);
}

void sim_set_grain(struct sim_session *session, struct sim_span span, bool fine)
{
    region_set_grain(memory_region_at(session->memory, span.address), span, fine);
}

bool sim_find_span(const struct sim_session *session, uint64_t address, struct sim_span *span)
{
    const struct region *region = memory_region_at(session->memory, address);
    if (!region || !region_is_store(region) || address >= region_end(region))
        return false;
    *span = (struct sim_span){region->contents.address, region->contents.size_bytes};
    return true;
}

bool sim_holds(const struct sim_session *session, struct sim_span span)
{
    struct sim_span whole;
    return sim_find_span(session, span.address, &whole) && span.bytes <= whole.address + whole.bytes - span.address;
}

const uint8_t *sim_bytes_at(const struct sim_session *session, uint64_t address)
{
    return session->window + (address - MEMORY_BASE);
}

void sim_read_earlier(const struct sim_session *session, struct sim_span span, uint8_t *bytes)
{
    memory_read_earlier(session->memory, span.address, bytes, span.bytes);
}

/* The bytes from the address to the end of its store, or 0. */
static uint64_t bytes_left(const struct sim_session *session, uint64_t address)
{
    struct sim_store store;
    return sim_find_store(session, address, &store) ? store.span.address + store.span.bytes - address : 0;
}

/* 0 for one across the link. */
static uint64_t on_device(const struct sim_session *session, uint64_t address)
{
    return address && !host_pages_hold(&session->memory->host_pages, address - MEMORY_BASE) ? address : 0;
}

struct sim_work sim_note_transfer(struct sim_session *session, const struct sim_transfer *transfer)
{
    struct sim_transfer inside = *transfer;
    const uint64_t room = bytes_left(session, inside.to);
    if (inside.box.rows.count)
        inside.from = inside.fill_bytes = 0;
    if (plan_box_reach(inside.box, inside.bytes) > room) {
        inside.bytes = room;
        inside.box = (struct plan_box){0};
    }
    if (inside.fill_bytes || bytes_left(session, inside.from) < inside.bytes)
        inside.from = 0;
    struct error err;
    double evicted_bytes = 0;
    if (inside.bytes && session_provide_chip(session, &err)) {
        if (on_device(session, inside.to))
            evicted_bytes =
                session->timing
                    ? live_time_transfer(session, &inside)
                    : transfer_touch_caches(session->chip, (struct sim_span){inside.to, inside.bytes}, inside.box);
        if (session->watcher.transferred)
            session->watcher.transferred(session->watcher.context, &inside);
    }
    struct sim_transfer timed = *transfer;
    timed.to = on_device(session, transfer->to);
    timed.from = on_device(session, transfer->from);
    return transfer_work(&timed, evicted_bytes, session->config);
}

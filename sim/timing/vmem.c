#include "sim/timing/vmem.h"

enum {
    STORE_BYTES = 64, /* stores leave in pieces of this size */
    QUAD = 4,
    BLOCKS_MAX = WAVE_LANES * 4,               /* each lane's four dwords may lie apart */
    INSTRUCTION_REQUESTS_MAX = BLOCKS_MAX * 2, /* the widest L1 line is two of the L2's */
    BACKLOG_REQUESTS = 256,
    BACKLOG_INSTRUCTIONS = 128,
};

struct vmem_model vmem_model_of(const struct config *config)
{
    return (struct vmem_model){
        .line_shift = (unsigned)__builtin_ctzll(config->l1_line),
        .misses = (unsigned)config->l1_misses,
        .latency = ticks_of(config->l1_latency),
        .queue = ticks_of(config->l1_queue_cycles),
        .sector = ticks_of(SECTOR_BYTES / config->l1_bytes_per_cycle),
    };
}

bool vmem_init(struct vmem *vmem, const struct config *config)
{
    *vmem = (struct vmem){
        .requests = g_new(struct request, BACKLOG_REQUESTS + INSTRUCTION_REQUESTS_MAX),
        .instructions = g_new(struct open_instruction, BACKLOG_INSTRUCTIONS),
        .miss_free = g_new0(ticks, config->l1_misses),
    };
    return cache_init(&vmem->l1, config->l1_size / config->l1_line, (uint32_t)config->l1_ways, CACHE_TAGS_ONLY);
}

void vmem_destroy(struct vmem *vmem)
{
    cache_destroy(&vmem->l1);
    g_free(vmem->requests);
    g_free(vmem->instructions);
    g_free(vmem->miss_free);
}

/* The aligned blocks that an instruction touches, in lane order. Neighbouring lanes in one block share an entry. */
struct blocks {
    unsigned count;
    uint32_t number[BLOCKS_MAX];
    uint8_t sectors[BLOCKS_MAX]; /* of the shared line; kept for stores alone */
};

static inline void add_block(struct blocks *blocks, uint64_t offset, unsigned shift, bool stores)
{
    const uint32_t number = (uint32_t)(offset >> shift);
    if (!blocks->count || blocks->number[blocks->count - 1] != number) {
        blocks->number[blocks->count] = number;
        blocks->sectors[blocks->count++] = 0;
    }
    if (stores)
        blocks->sectors[blocks->count - 1] |= 1U << offset % SHARED_LINE_BYTES / SECTOR_BYTES;
}

static inline void coalesce(const struct device_access *access, unsigned bytes, unsigned shift, bool stores,
                            struct blocks *blocks)
{
    for (uint64_t lanes = access->lanes & ~access->interleaved_lanes; lanes; lanes &= lanes - 1) {
        const uint64_t offset = access->address[__builtin_ctzll(lanes)] - MEMORY_BASE;
        add_block(blocks, offset, shift, stores);
        if (offset % SECTOR_BYTES + bytes > SECTOR_BYTES)
            add_block(blocks, offset + bytes - 1, shift, stores);
    }
    for (unsigned dword = 0; dword * 4 < bytes; dword++)
        for (uint64_t lanes = access->lanes & access->interleaved_lanes; lanes; lanes &= lanes - 1)
            add_block(blocks, access->address[__builtin_ctzll(lanes)] + dword * access->interleave_bytes - MEMORY_BASE,
                      shift, stores);
}

/* The address unit takes a quad of lanes a cycle, or four quads if each lane wants at most a dword of few lines.
 * The tags take a line a cycle, and the data has its own rate. */
static ticks service_time(const struct vmem_model *model, uint64_t lanes, unsigned bytes, unsigned blocks)
{
    const uint64_t any = lanes | lanes >> 1;
    const unsigned quads = (unsigned)__builtin_popcountll((any | any >> 2) & UINT64_C(0x1111111111111111));
    const unsigned address_cycles = bytes <= 4 && blocks <= QUAD + 1 ? (quads + QUAD - 1) / QUAD : quads;
    const ticks data = model->sector * quads * QUAD * bytes / SECTOR_BYTES;
    return MAX(MAX(MAX(address_cycles, blocks), 1) * CYCLE, data);
}

static void send(struct vmem *vmem, struct request request, ticks on_link, struct counters *counters)
{
    request.time = reserve(&vmem->link_free[request.kind != REQUEST_READ], request.time, on_link);
    vmem->requests[vmem->request_count++] = request;
    counters->l1_link_busy += request.kind == REQUEST_READ ? (double)on_link : 0;
}

static void look_up(struct vmem *vmem, const struct vmem_model *model, const struct insn *insn,
                    const struct blocks *blocks, ticks start, struct counters *counters)
{
    const unsigned line_sectors = (1U << model->line_shift) / SECTOR_BYTES, part_sectors = MIN(line_sectors, 4);
    for (unsigned i = 0; i < blocks->count; i++) {
        if (!insn->memory.bypass_l1 && cache_touch(&vmem->l1, blocks->number[i]).hit) {
            counters->l1_hits++;
            continue;
        }
        for (unsigned part = 0; part < line_sectors; part += part_sectors) {
            const uint64_t sector = (uint64_t)blocks->number[i] * line_sectors + part;
            const uint8_t sectors = (uint8_t)(((1U << part_sectors) - 1) << sector % 4);
            send(vmem, (struct request){start, (uint32_t)(sector / 4), REQUEST_READ, sectors, insn->memory.bypass_l2},
                 model->sector * part_sectors, counters);
        }
    }
}

static void write_through(struct vmem *vmem, const struct vmem_model *model, const struct insn *insn,
                          const struct blocks *blocks, ticks start, struct counters *counters)
{
    const uint8_t kind = insn->memory.action == MEMORY_ATOMIC ? REQUEST_ATOMIC : REQUEST_WRITE;
    for (unsigned i = 0; i < blocks->count; i++)
        send(vmem,
             (struct request){start, blocks->number[i] / (SHARED_LINE_BYTES / STORE_BYTES), kind, blocks->sectors[i],
                              insn->memory.bypass_l2},
             model->sector * (STORE_BYTES / SECTOR_BYTES), counters);
}

static void finish(struct vmem *vmem, const struct open_instruction *instruction)
{
    ticks done = instruction->done;
    if (instruction->returns_data)
        done = vmem->last_return = MAX(done, vmem->last_return + instruction->delivery);
    waits_resolve_vm(instruction->waits, instruction->number, done);
}

void vmem_issue(struct vmem *vmem, const struct vmem_model *model, const struct insn *insn,
                const struct device_access *access, struct waits *waits, ticks now, struct counters *counters)
{
    const bool loads = access && insn->memory.action == MEMORY_LOAD;
    struct blocks blocks;
    blocks.count = 0;
    if (loads)
        coalesce(access, insn->memory.bytes, model->line_shift, false, &blocks);
    else if (access)
        coalesce(access, insn->memory.bytes, __builtin_ctz(STORE_BYTES), true, &blocks);
    else if (insn->memory.action == MEMORY_INVALIDATE_L1)
        cache_clear(&vmem->l1);

    const ticks service = service_time(model, access ? access->lanes : 0, insn->memory.bytes, blocks.count);
    const ticks start = reserve(&vmem->address_free, now, service);
    const unsigned requests_before = vmem->request_count;
    (loads ? look_up : write_through)(vmem, model, insn, &blocks, start, counters);
    counters->address_busy += (double)service;
    counters->l1_requests += blocks.count;

    const bool follows_open = waits_vm(waits, 0) == NEVER || (loads && vmem->open_loads);
    const struct open_instruction instruction = {waits,
                                                 waits_add_vm(waits),
                                                 (uint16_t)(vmem->request_count - requests_before),
                                                 loads,
                                                 start + service - CYCLE + model->latency,
                                                 service};
    if (instruction.requests || follows_open) {
        vmem->instructions[vmem->instruction_count++] = instruction;
        vmem->open_loads += loads;
    } else {
        finish(vmem, &instruction);
    }
}

ticks vmem_accepts(const struct vmem *vmem, const struct vmem_model *model)
{
    if (vmem->request_count >= BACKLOG_REQUESTS || vmem->instruction_count == BACKLOG_INSTRUCTIONS)
        return NEVER;
    return vmem->address_free - model->queue;
}

unsigned vmem_departures(struct vmem *vmem, const struct vmem_model *model, ticks boundary)
{
    unsigned count = 0;
    for (unsigned miss = vmem->next_miss; count < MIN(vmem->request_count, model->misses); count++) {
        struct request *request = &vmem->requests[count];
        request->time = MAX(MAX(request->time, vmem->last_departure), vmem->miss_free[miss]);
        if (request->time >= boundary)
            break;
        vmem->last_departure = request->time;
        miss = miss + 1 < model->misses ? miss + 1 : 0;
    }
    return count;
}

void vmem_complete(struct vmem *vmem, const struct vmem_model *model, unsigned served, ticks boundary)
{
    unsigned used = 0, finished = 0;
    for (; finished < vmem->instruction_count; finished++) {
        struct open_instruction *instruction = &vmem->instructions[finished];
        for (; instruction->requests && used < served; instruction->requests--) {
            const ticks answer = vmem->requests[used++].time;
            instruction->done = MAX(instruction->done, answer + model->latency);
            vmem->miss_free[vmem->next_miss] = answer;
            vmem->next_miss = vmem->next_miss + 1 < model->misses ? vmem->next_miss + 1 : 0;
        }
        if (instruction->requests)
            break;
        instruction->done = MAX(instruction->done, boundary);
        vmem->open_loads -= instruction->returns_data;
        finish(vmem, instruction);
    }
    vmem->request_count -= served;
    vmem->instruction_count -= finished;
    memmove(vmem->requests, vmem->requests + served, vmem->request_count * sizeof *vmem->requests);
    memmove(vmem->instructions, vmem->instructions + finished, vmem->instruction_count * sizeof *vmem->instructions);
}

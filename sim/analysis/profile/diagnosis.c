#include "sim/analysis/profile/diagnosis.h"

#include "sim/timing/chip/load.h"
#include "sim/timing/cu/dispatch.h"

#include <inttypes.h>

/* Below this share of the LDS's time, conflicts are not worth a word. */
#define FEW_BUSY 0.01 /* a limit that is so little used is that of a few compute units */
#define CONFLICTS_MIN 0.1

/* A grid is worth a word if it fills at most this share of the room, and no unit is busier than this. */
#define SMALL_GRID 0.75
#define NO_HEADROOM 0.8

struct inquiry {
    struct profile_kernel *kernel;
    const struct op_counters *op_counters;
    const struct counters *total;
    const struct config *config;
    enum bottleneck resource;
    GString *text;
};

typedef double part_of(const struct inquiry *inquiry, size_t instruction);

static const char *const resource_names[BOTTLENECK_COUNT] = {
    [BOTTLENECK_mfma] = "the matrix cores are",
    [BOTTLENECK_valu] = "the VALUs are",
    [BOTTLENECK_salu] = "the scalar units are",
    [BOTTLENECK_lds] = "the LDS is",
    [BOTTLENECK_vmem] = "the vector L1 is",
    [BOTTLENECK_l1] = "the link from the L2 to the L1 is",
    [BOTTLENECK_l2] = "the L2 is",
    [BOTTLENECK_mall] = "the MALL or the fabric to it is",
    [BOTTLENECK_hbm] = "HBM is",
    [BOTTLENECK_link] = "the host's link is",
};

static double part_in_load(const struct inquiry *inquiry, size_t instruction)
{
    struct counters own = inquiry->op_counters->of[instruction];
    own.elapsed = inquiry->total->elapsed;
    own.elapsed_us = inquiry->total->elapsed_us;
    return load_of(&own, inquiry->config).of[inquiry->resource];
}

static double part_in_conflicts(const struct inquiry *inquiry, size_t instruction)
{
    return inquiry->kernel->instructions[instruction].lds_conflict_cycles;
}

/* Cycles for which the instruction itself stood before a full queue. */
static double queueing(const struct inquiry *inquiry, size_t instruction)
{
    const struct counters *c = &inquiry->op_counters->of[instruction];
    if (inquiry->resource == BOTTLENECK_lds)
        return c->lds_instructions > 0 ? c->stall[STALL_lds] / CYCLE : 0;
    return c->vmem_instructions > 0 ? c->stall[STALL_vmem] / CYCLE : 0;
}

static double part_in_waits(const struct inquiry *inquiry, size_t instruction)
{
    const bool is_lds = inquiry->op_counters->of[instruction].lds_instructions > 0;
    if (is_lds != (inquiry->resource == BOTTLENECK_lds))
        return 0;
    return inquiry->kernel->instructions[instruction].blamed_cycles + queueing(inquiry, instruction);
}

static double part_in_turns(const struct inquiry *inquiry, size_t instruction)
{
    const struct counters *c = &inquiry->op_counters->of[instruction];
    return c->atomic_wait > 0 ? part_in_waits(inquiry, instruction) * c->atomic_wait / c->atomic_time : 0;
}

static double part_in_issue(const struct inquiry *inquiry, size_t instruction)
{
    return counters_issue_time(&inquiry->op_counters->of[instruction]);
}

static void name_instruction(GString *text, const struct profile_instruction *instruction)
{
    g_string_append_printf(text, " %.*s at 0x%x", (int)strcspn(instruction->text, " "), instruction->text,
                           instruction->address);
    if (instruction->file)
        g_string_append_printf(text, " (%s:%u)", instruction->file, instruction->line);
}

/* Says which instruction has the largest part. Unrolled code shares the blame, so it also counts its like. */
static void accuse(const struct inquiry *inquiry, part_of *part, const char *what)
{
    struct profile_kernel *kernel = inquiry->kernel;
    double sum = 0, largest = 0;
    for (size_t i = 0; i < kernel->instruction_count; i++) {
        const double own = part(inquiry, i);
        sum += own;
        kernel->guilty = own > largest ? (int)i : kernel->guilty;
        largest = fmax(own, largest);
    }
    if (largest <= 0)
        return;
    const struct profile_instruction *guilty = &kernel->instructions[kernel->guilty];
    const int name_length = (int)strcspn(guilty->text, " ");
    double like_sum = 0;
    unsigned like_count = 0;
    for (size_t i = 0; i < kernel->instruction_count; i++) {
        const bool alike = strncmp(kernel->instructions[i].text, guilty->text, (size_t)name_length + 1) == 0 &&
                           kernel->instructions[i].file == guilty->file && kernel->instructions[i].line == guilty->line;
        const double own = alike ? part(inquiry, i) : 0;
        like_sum += own;
        like_count += own > 0;
    }
    name_instruction(inquiry->text, guilty);
    if (like_count > 1)
        g_string_append_printf(inquiry->text, " and %u more like it", like_count - 1);
    g_string_append_printf(inquiry->text, " account%s for %.0f%% of %s.", like_count > 1 ? "" : "s",
                           100 * like_sum / sum, what);
}

static double percent_stalled(const struct inquiry *inquiry, enum stall stall)
{
    return 100 * inquiry->total->stall[stall] / counters_wave_time(inquiry->total);
}

static enum bottleneck busiest(const struct profile_kernel *kernel)
{
    enum bottleneck best = BOTTLENECK_mfma;
    for (enum bottleneck resource = 0; resource < BOTTLENECK_COUNT; resource++)
        best = resource_names[resource] && kernel->busy[resource] > kernel->busy[best] ? resource : best;
    return best;
}

/* What keeps the L2 busy, where that is not its requests. */
static const char *l2_work(const struct inquiry *inquiry)
{
    const struct counters *c = inquiry->total;
    if (c->l2_busy / (double)inquiry->config->l2_channels >= fmax(c->fence_busy, c->snoop_busy))
        return "";
    return c->fence_busy > c->snoop_busy ? " with fences, which take turns on each XCD"
                                         : " giving up lines that other XCDs have written";
}

static void explain_resource(const struct inquiry *inquiry)
{
    const double busy = inquiry->kernel->busy[inquiry->resource];
    const double conflicts = inquiry->total->lds_conflict_cycles * CYCLE / inquiry->total->lds_busy;
    g_string_append_printf(inquiry->text, "%s busy %.*f%% of the time%s", resource_names[inquiry->resource],
                           busy < FEW_BUSY ? 2 : 0, 100 * busy, busy < FEW_BUSY ? ", over the whole chip" : "");
    if (inquiry->resource == BOTTLENECK_lds && conflicts >= CONFLICTS_MIN) {
        g_string_append_printf(inquiry->text, ", and %.0f%% of that is bank conflicts.", 100 * conflicts);
        accuse(inquiry, part_in_conflicts, "them");
    } else if (inquiry->resource == BOTTLENECK_lds && busy < SATURATED) {
        g_string_append_printf(inquiry->text, ", but wavefronts wait for it %.0f%% of theirs.",
                               percent_stalled(inquiry, STALL_lds));
        accuse(inquiry, part_in_waits, "the waiting");
    } else {
        g_string_append_printf(inquiry->text, "%s.", inquiry->resource == BOTTLENECK_l2 ? l2_work(inquiry) : "");
        accuse(inquiry, part_in_load, "that");
    }
}

/* Of all wavefronts' time. */
static double percent_in(const struct inquiry *inquiry, part_of *part)
{
    double cycles = 0;
    for (size_t i = 0; i < inquiry->kernel->instruction_count; i++)
        cycles += part(inquiry, i);
    return 100 * cycles / inquiry->kernel->wave_cycles;
}

static double percent_awaiting_memory(const struct inquiry *inquiry)
{
    return percent_stalled(inquiry, STALL_vmem) + percent_stalled(inquiry, STALL_smem);
}

static bool waits_for_turns(const struct inquiry *inquiry)
{
    return (inquiry->resource == BOTTLENECK_latency || inquiry->resource == BOTTLENECK_occupancy) &&
           percent_in(inquiry, part_in_turns) > percent_awaiting_memory(inquiry) / 2;
}

static void explain_turns(const struct inquiry *inquiry)
{
    const double percent = percent_awaiting_memory(inquiry);
    g_string_append_printf(inquiry->text,
                           "wavefronts wait for memory %.0f%% of their time, and %.0f%% of that is because atomics on "
                           "one cache line take turns, %g cycles apart.",
                           percent, 100 * fmin(percent_in(inquiry, part_in_turns) / percent, 1),
                           inquiry->config->l2_atomic_cycles);
    accuse(inquiry, part_in_turns, "it");
}

static void explain_latency(const struct inquiry *inquiry)
{
    const double percent = percent_awaiting_memory(inquiry);
    const bool in_bursts = percent_in(inquiry, queueing) > percent / 2;
    const char *otherwise = inquiry->kernel->conflict.instruction == NO_INSTRUCTION
                                ? "though no level is saturated"
                                : "though no level is saturated as a whole";
    g_string_append_printf(inquiry->text, "wavefronts wait for memory %.0f%% of their time, %s.", percent,
                           in_bursts ? "mostly for room in the L1's queue, which their bursts of accesses fill"
                                     : otherwise);
    accuse(inquiry, part_in_waits, "the waiting");
}

static void explain_occupancy(struct inquiry *inquiry)
{
    const struct profile_kernel *kernel = inquiry->kernel;
    const double cus_used = load_cus_used(inquiry->total, inquiry->config);
    if (cus_used >= SATURATED) {
        g_string_append_printf(inquiry->text,
                               "occupancy is %g a SIMD, limited by %s, which is too little to hide latency: ",
                               kernel->waves_per_simd, kernel->occupancy_limit);
        explain_latency(inquiry);
        return;
    }
    g_string_append_printf(inquiry->text, "the grid gives work to %.0f%% of the CUs. Over all of them, ",
                           100 * cus_used);
    inquiry->resource = busiest(kernel);
    explain_resource(inquiry);
}

static void explain_dispatch(const struct inquiry *inquiry)
{
    const struct profile_kernel *kernel = inquiry->kernel;
    const double simds = (double)(config_xcds(inquiry->config) * inquiry->config->chip_cus_per_xcd * SIMDS),
                 group_waves = kernel->grid_waves_per_simd * simds / kernel->workgroups;
    g_string_append_printf(inquiry->text,
                           "the dispatchers are busy %.0f%% of the time: workgroups end faster than an XCD can start "
                           "them, which is one in %.3g cycles. Fewer workgroups that each do more would run faster.",
                           100 * kernel->busy[BOTTLENECK_dispatch],
                           dispatcher_interval_cycles(inquiry->config, group_waves));
}

static void explain_bottleneck(struct inquiry *inquiry)
{
    const struct profile_kernel *kernel = inquiry->kernel;
    const struct counters *total = inquiry->total;
    switch (inquiry->resource) {
    case BOTTLENECK_launch:
        g_string_append_printf(inquiry->text,
                               "launching takes %.0f%% of the time; fewer, larger launches would hide it.",
                               100 * kernel->busy[BOTTLENECK_launch]);
        break;
    case BOTTLENECK_dispatch: explain_dispatch(inquiry); break;
    case BOTTLENECK_issue:
        g_string_append_printf(inquiry->text,
                               "no unit is saturated: wavefronts spend %.0f%% of their time issuing, branching and in "
                               "no-ops, and too few run side by side.",
                               100 * counters_issue_time(total) / counters_wave_time(total));
        accuse(inquiry, part_in_issue, "that");
        break;
    case BOTTLENECK_latency: explain_latency(inquiry); break;
    case BOTTLENECK_occupancy: explain_occupancy(inquiry); break;
    default: explain_resource(inquiry);
    }
}

static void mention_small_grid(const struct inquiry *inquiry)
{
    const struct profile_kernel *kernel = inquiry->kernel;
    const double cus = (double)(config_xcds(inquiry->config) * inquiry->config->chip_cus_per_xcd);
    if (kernel->bottleneck == BOTTLENECK_launch || kernel->bottleneck == BOTTLENECK_dispatch ||
        kernel->bottleneck == BOTTLENECK_power || kernel->busy[busiest(kernel)] > NO_HEADROOM ||
        kernel->grid_waves_per_simd > SMALL_GRID * kernel->waves_per_simd)
        return;
    if (kernel->workgroups < cus)
        g_string_append_printf(inquiry->text, " The grid has only %.0f workgroup%s for %.0f CUs", kernel->workgroups,
                               kernel->workgroups == 1 ? "" : "s", cus);
    else
        g_string_append_printf(inquiry->text,
                               " The grid supplies only %.3g of the %g wavefronts that a SIMD has room for",
                               kernel->grid_waves_per_simd, kernel->waves_per_simd);
    g_string_append(inquiry->text, "; a larger one would overlap more work.");
}

static void mention_conflict(const struct inquiry *inquiry)
{
    static const char *const parts[CROWDED_COUNT][2] = {
        [CROWDED_l1_banks] = {"the L1's", "banks"},
        [CROWDED_l2_channels] = {"the L2's", "channels"},
        [CROWDED_l2_sets] = {"the L2's", "sets"},
        [CROWDED_memory_channels] = {"the memory's", "channels"},
    };
    const struct profile_conflict *conflict = &inquiry->kernel->conflict;
    if (conflict->instruction == NO_INSTRUCTION)
        return;
    name_instruction(inquiry->text, &inquiry->kernel->instructions[conflict->instruction]);
    g_string_append_printf(inquiry->text,
                           " has a stride of %" PRIu64
                           " bytes between %s, so its lines reach %u of %s %u %s at a time. "
                           "Padding that stride by %" PRIu64 " bytes, to %" PRIu64 ", would spread them.",
                           conflict->stride_bytes, conflict->is_of_lanes ? "lanes" : "wavefronts", conflict->reached,
                           parts[conflict->resource][0], conflict->count, parts[conflict->resource][1],
                           conflict->padding_bytes, conflict->stride_bytes + conflict->padding_bytes);
}

void diagnose(struct profile_kernel *kernel, const struct op_counters *op_counters, const struct counters *total,
              enum bottleneck at_clock, const struct config *config)
{
    struct inquiry inquiry = {kernel, op_counters, total, config, at_clock, g_string_new(NULL)};
    kernel->guilty = NO_INSTRUCTION;
    if (kernel->bottleneck == BOTTLENECK_power)
        g_string_printf(inquiry.text, "the power cap holds the clock at %.0f MHz. At that clock, ",
                        counters_clock_mhz(total));
    if (waits_for_turns(&inquiry)) {
        explain_turns(&inquiry);
    } else {
        explain_bottleneck(&inquiry);
        mention_small_grid(&inquiry);
    }
    mention_conflict(&inquiry);
    inquiry.text->str[0] = g_ascii_toupper(inquiry.text->str[0]);
    kernel->diagnosis = g_string_free(inquiry.text, false);
}

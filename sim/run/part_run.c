#include "sim/run/part_run.h"

#include "sim/best.h"
#include "sim/run/run.h"
#include "sim/timing/memory/memory_side.h"
#include "sim/timing/memory/replacement.h"

/* Of a part's other buffers, in the MALL. */
static double share_kept(double reuse_bytes, const struct config *config)
{
    const double size = (double)config->mall_size * memory_side_share(config);
    return size > 0 ? replacement_kept_of_cycle(config->mall_replacement, (double)config->mall_ways, reuse_bytes / size)
                    : 0;
}

char *part_run_key(const struct plan_part *part, struct run_hold hold, const struct config *config)
{
    char hash[HASH_TEXT_SIZE];
    candidates_hash(part->candidates, NULL, MODE_FAST, NULL, hash);
    g_autofree char *cached = g_strjoinv("\n", part->cached);
    return g_strdup_printf("%s %a %d %a %s", hash, hold.clock_mhz, hold.keeps_samples,
                           share_kept(part->reuse_bytes, config), cached);
}

static void add_cached(GArray *transfers, const struct plan *plan, size_t buffer, double share)
{
    const struct plan_transfer transfer = {TRANSFER_UNSTATED,
                                           {(int)buffer, 0},
                                           .bytes =
                                               (uint64_t)(share * (double)plan_buffer_bytes(&plan->buffers[buffer]))};
    if (transfer.bytes)
        g_array_append_val(transfers, transfer);
}

/* The buffers that the part finds in the MALL come before its first launch, as copies that change only the caches. */
static bool run_cached(struct part_run *run, const struct config *config, const struct sim_options *options)
{
    struct plan plan = *run->plan;
    g_autofree struct plan_launch *launches = plan.launches =
        g_memdup2(plan.launches, plan.launch_count * sizeof *launches);
    g_autoptr(GArray) before = g_array_new(false, false, sizeof(struct plan_transfer));
    for (int listed = false; launches && listed <= true; listed++)
        for (size_t i = 0; i < plan.buffer_count; i++)
            if (g_strv_contains((const char *const *)run->part->cached, plan.buffers[i].name) == listed)
                add_cached(before, &plan, i, listed ? 1 : share_kept(run->part->reuse_bytes, config));
    if (launches && before->len) {
        g_array_append_vals(before, launches->before.items, (guint)launches->before.count);
        launches->before = (struct plan_transfers){(struct plan_transfer *)before->data, before->len};
        launches->cold = false;
    }
    return run_held(config, &plan, options, run->hold, &run->result, &run->timing, &run->err);
}

/* The contest writes to its candidates, and other threads may have the same ones. */
static bool choose_plan(struct part_run *run, const struct config *config, const struct sim_options *options)
{
    const struct candidates *all = run->part->candidates;
    run->plan = all->plan;
    if (!candidates_compete(all))
        return true;
    struct candidates own = {g_memdup2(all->items, all->count * sizeof *all->items), all->count, all->plan};
    for (size_t i = 0; i < own.count; i++)
        own.items[i].error = g_strdup(own.items[i].error);
    struct result result;
    const bool ok =
        sim_run_best(config, &own, &(struct sim_options){MODE_FAST, .memo = options->memo}, &result, &run->err);
    for (size_t i = 0; i < own.count; i++) {
        run->plan = own.plan == &own.items[i].plan ? &all->items[i].plan : run->plan;
        g_free(own.items[i].error);
    }
    result_free(&result);
    g_free(own.items);
    return ok;
}

void part_run_simulate(struct part_run *run, const struct config *config, const struct sim_options *options)
{
    run->failed = !(run->plan || choose_plan(run, config, options)) || !run_cached(run, config, options);
    if (run->failed)
        error_prefix(&run->err, "part %s (%s)", run->part->name, run->plan->name);
}

void part_run_free(struct part_run *run)
{
    g_clear_pointer(&run->timing.steps, g_array_unref);
    result_free(&run->result);
    g_free(run);
}

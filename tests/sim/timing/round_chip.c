#include "tests/sim/timing/round_chip.h"

#include "cli/load.h"

#define IDLE (10000 * CYCLE)

/* The latencies of the MALL and HBM are in cycles of 2,100 MHz. */
static const char round_keys[] =
    "l2.latency=50 l2.hashed=0 l2.channel_bytes=4096 l2.write_bytes=4096 l2.dirty_limit=1GiB mall.dirty_share=1 "
    "l2.atomic_cycles=0 "
    "l2.queue_cycles=1000000 l2.snoop_cycles=0 fabric.gb_per_s=1000000 fabric.pair_writes=2 mall.size=4MiB "
    "mall.latency=210 "
    "mall.remote_share=0 mall.gb_per_s=1000000 mall.slice_rate=100 mall.mixed_rate=100 mall.atomic_ns=0 "
    "hbm.latency=420 "
    "hbm.gb_per_s=1000000 hbm.bus_share=1 hbm.page=1GiB hbm.rcd_ns=0 hbm.rp_ns=0 hbm.rc_ns=0 hbm.faw_ns=0 "
    "hbm.row_gap_ns=0 hbm.turnaround_ns=0 hbm.refresh_us=1000 hbm.refresh_ns=0 ";

struct config round_config(const char *words)
{
    g_autofree char *all = g_strconcat(round_keys, words, NULL);
    g_auto(GStrv) sets = g_strsplit(g_strstrip(all), " ", -1);
    struct config config;
    struct error err;
    ck_assert_msg(load_config("mi300x", sets, &config, &err), "%s", err.message);
    return config;
}

RoundChip *round_chip_new(const char *words)
{
    RoundChip *chip = g_new(RoundChip, 1);
    *chip = (RoundChip){round_config(words), .now = IDLE};
    chip->hierarchy = hierarchy_new(&chip->config);
    chip->counters = hierarchy_counters(chip->hierarchy);
    hierarchy_set_clock(chip->hierarchy, CLOCK_MHZ);
    return chip;
}

void round_chip_free(RoundChip *chip)
{
    hierarchy_free(chip->hierarchy);
    g_free(chip);
}

double send_request(RoundChip *chip, unsigned xcd, struct memory_request request)
{
    request.time = chip->now;
    return cycles_of(hierarchy_serve(chip->hierarchy, xcd, &request) - chip->now);
}

double await_request(RoundChip *chip, unsigned xcd, struct memory_request request)
{
    const double ns = send_request(chip, xcd, request);
    chip->now += IDLE;
    return ns;
}

double end_launch(RoundChip *chip)
{
    const double ns = cycles_of(hierarchy_end_launch(chip->hierarchy, chip->now) - chip->now);
    chip->now += IDLE;
    return ns;
}

/* The way from the L2s to the channels: which channel an address has, and what queues on the way. */
#include "tests/sim/timing/round_chip.h"

enum { PIECE_LINES = INTERLEAVE_BYTES / LINE_BYTES };

/* Linux, drivers/ras/amd/atl/dehash.c: the bits of a physical address whose XOR is each bit of MI300's channel. */
static const unsigned dehash[7][8] = {
    {8, 12, 15, 22, 29, 36, 43}, {9, 13, 16, 23, 30, 37, 44}, {10, 14, 17, 24, 31, 38, 45}, {11, 18, 25, 32, 39, 46},
    {14, 19, 26, 33, 40, 47},    {12, 20, 27, 34, 41},        {13, 21, 28, 35, 42},
};

START_TEST(an_address_has_the_channel_that_mi300_gives_it)
{
    const struct config config = round_config("hbm.channels=128");
    const struct address_map map = address_map_of(&config);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 10000; i++) {
        const uint32_t line = g_rand_int(random);
        const uint64_t address = (uint64_t)physical_line(map.page_shift, line) * LINE_BYTES;
        uint32_t channel = 0;
        for (unsigned bit = 0; bit < G_N_ELEMENTS(dehash); bit++)
            for (const unsigned *term = dehash[bit]; *term; term++)
                channel ^= (address >> *term & 1) << bit;
        if (channel_address_of(&map, line).channel != channel)
            ck_abort_msg("line %u is not in channel %u", line, channel);
    }
}
END_TEST

static const unsigned channel_counts[] = {1, 2, 3, 5, 24, 32, 96, 128, 160, 1000, 1024};

START_TEST(consecutive_lines_fill_any_number_of_channels_evenly)
{
    enum { ROUNDS = 1024 };
    const unsigned channels = channel_counts[_i];
    g_autofree char *words = g_strdup_printf("hbm.channels=%u", channels);
    const struct config config = round_config(words);
    const struct address_map map = address_map_of(&config);
    g_autofree unsigned *pieces = g_new0(unsigned, channels);
    for (uint32_t piece = 0; piece < ROUNDS * channels; piece++)
        pieces[channel_address_of(&map, piece * PIECE_LINES).channel]++;
    for (unsigned channel = 0; channel < channels; channel++)
        ck_assert_uint_eq(pieces[channel], ROUNDS);
}
END_TEST

/* Each of the XCDs sends 64 requests at once, and the last waits for those ahead of it. 128 GB/s are a line in 1 ns. */
static const struct {
    const char *words;
    unsigned xcds; /* a bit for each */
    enum request_kind kind;
    unsigned sectors;
    double ns;
} bursts[] = {
    /* Each XCD has a link, which takes 64 bytes at a time. */
    {"fabric.gb_per_s=128", 0x1, REQUEST_READ, ALL_SECTORS, FROM_HBM + 63},
    {"fabric.gb_per_s=128", 0x3, REQUEST_READ, ALL_SECTORS, FROM_HBM + 63},
    {"fabric.gb_per_s=128", 0x6, REQUEST_WRITE_THROUGH, ALL_SECTORS, FROM_MALL + 63},
    {"fabric.gb_per_s=128", 0x1, REQUEST_WRITE_THROUGH, 0x1, FROM_MALL + 63 * 0.5},
    {"fabric.gb_per_s=128", 0x1, REQUEST_WRITE_THROUGH, 0x6, FROM_MALL + 63},

    /* Neighbours share a limit on writes. */
    {"fabric.gb_per_s=128 fabric.pair_writes=1", 0x3, REQUEST_WRITE_THROUGH, ALL_SECTORS, FROM_MALL + 127},
    {"fabric.gb_per_s=128 fabric.pair_writes=1", 0x6, REQUEST_WRITE_THROUGH, ALL_SECTORS, FROM_MALL + 63},
    {"fabric.gb_per_s=128 fabric.pair_writes=1", 0x3, REQUEST_READ, ALL_SECTORS, FROM_HBM + 63},

    /* The XCDs of an I/O die share its part of the MALL's rate. */
    {"mall.gb_per_s=512 fabric.xcds_per_port=2", 0x3, REQUEST_READ, ALL_SECTORS, FROM_HBM + 127},
    {"mall.gb_per_s=512 fabric.xcds_per_port=2", 0x6, REQUEST_READ, ALL_SECTORS, FROM_HBM + 63},
    {"mall.gb_per_s=256 fabric.xcds_per_port=4", 0x6, REQUEST_READ, ALL_SECTORS, FROM_HBM + 127},

    /* Each slice does one atomic of up to 64 bytes at a time. */
    {"mall.atomic_ns=10 hbm.channels=128", 0x1, REQUEST_ATOMIC, 0x1, FROM_HBM},
    {"mall.atomic_ns=10 hbm.channels=4", 0x1, REQUEST_ATOMIC, 0x1, FROM_HBM + 15 * 10},
    {"mall.atomic_ns=10 hbm.channels=4", 0x1, REQUEST_ATOMIC, ALL_SECTORS, FROM_HBM + 15 * 20},
    {"mall.atomic_ns=10 hbm.channels=4", 0x11, REQUEST_ATOMIC, 0x1, FROM_HBM + 31 * 10},
};

START_TEST(a_burst_queues_at_the_narrowest_part_of_its_way)
{
    g_autoptr(RoundChip) chip = round_chip_new(bursts[_i].words);
    struct memory_request request = {.sectors = bursts[_i].sectors, .kind = bursts[_i].kind};
    double longest = 0;
    for (unsigned xcd = 0; xcd < 8; xcd++)
        for (int i = 0; bursts[_i].xcds >> xcd & 1 && i < 64; i++, request.line += PIECE_LINES)
            longest = fmax(longest, send_request(chip, xcd, request));
    assert_ns(longest, bursts[_i].ns);
}
END_TEST

/* One of four slices gets 4 transfers and then 32 at once. It takes 1 ns for a line, or 4 where the two kinds meet. */
#define SLICES "hbm.channels=4 fabric.xcds_per_port=8 mall.gb_per_s=512 mall.slice_rate=1 mall.mixed_rate=0.25 "
enum { READ_HIT, WRITE, NON_TEMPORAL_WRITE };

static const struct {
    const char *words;
    int first, then;
    double ns;
} mixtures[] = {
    {SLICES, READ_HIT, READ_HIT, 4 + 32},
    {SLICES, WRITE, WRITE, 4 + 32},
    {SLICES "mall.mixed_reach=3", WRITE, READ_HIT, 4 + 12 * 4 + 20},
    {SLICES "mall.mixed_reach=3", READ_HIT, WRITE, 4 + 12 * 4 + 20},
    {SLICES "mall.mixed_reach=1", WRITE, READ_HIT, 4 + 4 * 4 + 28},
    {SLICES, NON_TEMPORAL_WRITE, READ_HIT, 4 + 32},
    {SLICES "mall.mixed_rate=2", WRITE, READ_HIT, 4 + 32},
};

START_TEST(read_hits_and_writes_slow_each_other_in_a_slice)
{
    static const struct line_use uses[] = {[READ_HIT] = {.line = 0, .reads = true},
                                           [WRITE] = {.line = 1, .written = ALL_SECTORS},
                                           [NON_TEMPORAL_WRITE] = {1, false, ALL_SECTORS, true}};
    g_autoptr(RoundChip) chip = round_chip_new(mixtures[_i].words);
    struct memory_side *side = hierarchy_side(chip->hierarchy);
    struct counters counters = {0};
    await_request(chip, 0, REQUEST(READ, 0));
    for (int i = 0; i < 4 + 32; i++) {
        const struct line_use use = uses[i < 4 ? mixtures[_i].first : mixtures[_i].then];
        memory_side_serve(side, &(struct fabric_request){.time = chip->now, .use = use}, &counters);
    }
    const struct fabric_request next = {.time = chip->now, .use = uses[READ_HIT]};
    assert_ns(cycles_of(memory_side_serve(side, &next, &(struct counters){0}).taken - chip->now), mixtures[_i].ns);
    assert_ns(1000 * memory_side_busy_us(&counters, &chip->config), mixtures[_i].ns / 4);
}
END_TEST

/* Of four quarters in a square, one is the XCD's own, two are one crossing away, and one is two. */
START_TEST(each_crossing_to_another_quarter_takes_time)
{
    g_autoptr(RoundChip) chip = round_chip_new("mall.remote_share=0.5");
    int faster = 0, slower = 0;
    double sum = 0;
    for (uint32_t piece = 0; piece < 128; piece++) {
        const long ns = lround(await_request(chip, _i, REQUEST(READ, piece * PIECE_LINES)));
        faster += ns == FROM_HBM - 50;
        slower += ns == FROM_HBM + 50;
        sum += (double)ns;
    }
    ck_assert_int_eq(faster, 32);
    ck_assert_int_eq(slower, 32);
    assert_ns(sum / 128, FROM_HBM);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_address_has_the_channel_that_mi300_gives_it);
    add_table_test(tests, consecutive_lines_fill_any_number_of_channels_evenly, channel_counts);
    add_table_test(tests, a_burst_queues_at_the_narrowest_part_of_its_way, bursts);
    add_table_test(tests, read_hits_and_writes_slow_each_other_in_a_slice, mixtures);
    add_loop_test(tests, each_crossing_to_another_quarter_takes_time, 0, 8);
}

/* Area and price: against real dies, by hand, and as properties of seeded designs. */
#include "base/random.h"
#include "schema/gpu.h"
#include "schema/params.h"
#include "sim/power/area.h"
#include "sim/power/package.h"
#include "tests/sim/running.h"

static struct config design(const char *gpu, const char *words)
{
    g_auto(GStrv) sets = g_strsplit(words, " ", -1);
    struct config config;
    struct error err;
    ck_assert_msg(load_config(gpu, sets, &config, &err), "%s", err.message);
    return config;
}

static struct package package_for(const char *gpu, const char *words)
{
    const struct config config = design(gpu, words);
    const struct area area = area_of(&config);
    return package_of(&config, &area);
}

/* As the authors of PrincetonUniversity/LLMCompass read them. */
START_TEST(mi210_has_the_parts_of_its_photograph)
{
    const struct config config = design("mi210", ""), without_phys = design("mi210", "area.hbm_stack_mm2=0");
    const struct area area = area_of(&config);
    const double *mm2 = area.mm2, controllers = area_of(&without_phys).mm2[AREA_hbm];
    const double cores = mm2[AREA_cu] + mm2[AREA_registers] + mm2[AREA_mfma] + mm2[AREA_lds] + mm2[AREA_l1];
    assert_near(cores, 446.22, 0.15);
    assert_near(cores / 104, 4.02, 0.15);
    assert_near(mm2[AREA_fabric], 33, 0.15);
    assert_near(mm2[AREA_l2], 25.2, 0.15);
    assert_near(mm2[AREA_hbm] - controllers, 83.26, 0.15);
    assert_near(controllers, 40.83, 0.15);
    assert_near(mm2[AREA_io] + mm2[AREA_interconnect], 45.52 + 42, 0.15);
    assert_near(mm2[AREA_die], 4, 0.15);
}
END_TEST

START_TEST(dies_come_near_their_reported_sizes)
{
    assert_near(package_for("mi300x", "").compute_die_mm2, 110, 0.1);
    assert_near(package_for("mi355x", "").compute_die_mm2, 110, 0.1);
    assert_near(package_for("mi100", "").compute_die_mm2, 750, 0.03);
    assert_near(package_for("mi210", "").compute_die_mm2, 720.03, 0.1); /* the sum of the photograph's parts */
    assert_near(package_for("mi300x", "").io_die_mm2, 340, 20.0 / 340);
    assert_near(package_for("mi300x", "").interposer_mm2, 2750, 0.1);
    ck_assert_double_eq(package_for("mi350x", "").compute_die_mm2, package_for("mi355x", "").compute_die_mm2);
}
END_TEST

/* By the textbook's count of dies on a wafer, which the model's is within a few per cent of for small dies. */
START_TEST(a_package_costs_its_good_dies_and_stacks)
{
    const struct package package = package_for("mi300x", "cost.hbm_usd_per_gib=10");
    const double mm2 = package.compute_die_mm2, scribed = pow(sqrt(mm2) + 0.2, 2);
    const double dies = G_PI * 145 * 145 / scribed - G_PI * 290 / sqrt(2 * scribed);
    const double yield = pow(1 + 0.0011 * mm2 / 10, -10), total = package_total_usd(&package);
    assert_near(package.usd[COST_compute_dies], 8 * 16988 / dies / yield, 0.01);
    ck_assert_double_eq(package.usd[COST_hbm], 1920);
    assert_near((total - package.usd[COST_bonding]) / total, pow(0.99, 8 + 4 + 8), 1e-9);
}
END_TEST

START_TEST(links_take_area_by_their_count_and_rate)
{
    const struct config stock = design("mi300x", ""), more = design("mi300x", "link.count=14"),
                        quicker = design("mi300x", "link.gb_per_s=128"), none = design("mi300x", "link.count=0");
    const double links_mm2 = sim_area_mm2(&stock) - sim_area_mm2(&none);
    assert_near(links_mm2, 7 * (45.52 + 42) / 8, 0.2); /* MI210's photograph has eight */
    assert_near(sim_area_mm2(&more) - sim_area_mm2(&stock), links_mm2, 1e-9);
    assert_near(sim_area_mm2(&quicker), sim_area_mm2(&more), 1e-9);
}
END_TEST

START_TEST(an_hour_costs_the_write_off_and_the_electricity)
{
    const struct config stock = design("mi300x", ""),
                        own = design("mi300x", "cost.markup=2 cost.host_usd=2766 cost.lifetime_years=2 cost.overhead=3 "
                                               "cost.usd_per_kwh=0.2");
    assert_near(usd_per_hour_of(&stock, sim_cost_usd(&stock), 750), 2, 0.05);
    assert_near(usd_per_hour_of(&own, 3000, 500), 1.5 + 0.1, 1e-9); /* a year has 8,766 hours */
}
END_TEST

static const struct {
    const char *gpu, *words, *message;
} oversized[] = {
    {"mi210", "chip.cus_per_xcd=200", "mm2 is past the reticle of 858 mm2; share it out with more chip.xcds"},
    {"mi355x", "chip.io_dies=1", "an I/O die of 10"},
    {"mi300x", "hbm.stacks=24", "24 stacks need an interposer of "},
    {"mi300x", "chip.xcds=32", "past the largest of 4719 mm2"},
    {"mi300x", "limit.interposer_mm2=2000", "past the largest of 2000 mm2"},
    {"mi300x", "hbm.latency=0", NULL},
    {"mi210", "chip.cus_per_xcd=200 limit.reticle_mm2=0", NULL},
    {"mi300x", "hbm.stacks=12 hbm.generation=hbm4 chip.arch=gfx950 process.io=n3", NULL},
    {"mi300x", "hbm.stacks=16 limit.interposer_mm2=8151", NULL},
};

START_TEST(what_cannot_be_built_is_refused)
{
    g_autofree char *words = g_strdup_printf("%s count=2 limit.reticle_mm2=858 limit.interposer_mm2=4719 %s",
                                             oversized[_i].gpu, oversized[_i].words);
    g_autoptr(Run) run = try_workload("mfma-latency", words);
    ck_assert_msg(run->ok == !oversized[_i].message, "%s", run->ok ? "it ran" : run->err.message);
    if (!run->ok) {
        ck_assert_int_eq(run->err.code, ERR_INVALID);
        assert_contains(run->err.message, oversized[_i].message);
    }
}
END_TEST

START_TEST(a_quarter_of_the_chip_keeps_its_links)
{
    ck_assert_double_eq(design("mi300x", "chip.xcds=2 hbm.stacks=2").fabric_gb_per_s,
                        design("mi300x", "").fabric_gb_per_s);
    ck_assert_double_eq(design("mi300x", "chip.xcds=2").fabric_gb_per_s, design("mi300x", "").fabric_gb_per_s);
}
END_TEST

START_TEST(every_preset_can_be_built)
{
    const struct config config = design(presets[_i].name, "");
    struct error err;
    ck_assert_msg(package_check(&config, &err), "%s", err.message);
}
END_TEST

static bool matches(const char *pattern, const char *key)
{
    return g_regex_match_simple(pattern, key, 0, 0);
}

#define RESOURCES                                                                                                      \
    "^(?!area|cost|power|host).*([.]size|ways|channels|bytes|gb_per_s|_rate|[.]rate[.].*|entries|gprs|_per_(cycle|cu|" \
    "xcd|simd)|[.]xcds|count|banks|misses|stacks|generation)$"

static void raise_key(struct config *config, const struct param_def *def, double factor)
{
    const double value = param_load(def, config, def->offset);
    const double raised = def->kind == KIND_CHOICE     ? value + 1
                          : param_is_power_of_two(def) ? 2 * value
                                                       : ceil(value * factor);
    config_store(config, def, def->offset, MIN(raised, def->max));
}

static struct config random_design(struct random_generator *random)
{
    g_autofree char *words = g_strdup_printf("hbm.stacks=%d", 1 + (int)random_below(random, 12));
    struct config config = design(presets[random_below(random, PRESET_COUNT)].name, words);
    static const enum param_id choices[] = {PARAM_ID_chip_arch, PARAM_ID_process_compute, PARAM_ID_process_io,
                                            PARAM_ID_hbm_generation};
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++)
        config_store(&config, &param_defs[choices[i]], param_defs[choices[i]].offset, (double)random_below(random, 5));
    for (const struct param_def *def = param_defs; def < param_defs + PARAM_DEF_COUNT; def++)
        if (random_below(random, 5) == 0 && matches(RESOURCES, def->key))
            raise_key(&config, def, 1.25);
    return config;
}

/* The keys of one design, set on another preset. */
static struct config described_from(const char *base, const struct config *config, const char *left_out)
{
    g_autoptr(cJSON) all = config_to_json(config), file = cJSON_CreateObject();
    cJSON_AddStringToObject(file, "base", base);
    cJSON *set = cJSON_AddObjectToObject(file, "set");
    for (const cJSON *key = all->child; key; key = key->next)
        if (!matches(left_out, key->string))
            cJSON_AddItemToObject(set, key->string, cJSON_Duplicate(key, true));
    struct config other;
    struct error err;
    ck_assert_msg(gpu_read(file, &other, &err), "%s", err.message);
    return other;
}

START_TEST(one_chip_has_one_area_and_price_from_any_preset)
{
    struct random_generator random = {(uint64_t)_i};
    const struct config config = random_design(&random);
    const struct config other = described_from(presets[_i % PRESET_COUNT].name, &config, "^(area|cost|power)[.]");
    ck_assert_double_eq(sim_area_mm2(&config), sim_area_mm2(&other));
    ck_assert_double_eq(sim_cost_usd(&config), sim_cost_usd(&other));
}
END_TEST

START_TEST(one_chip_has_one_time_and_power_from_any_preset)
{
    struct random_generator random = {(uint64_t)_i};
    g_autofree char *words =
        g_strdup_printf("%s --fast m=256 n=256 k=256 hbm.stacks=%d process.compute=n%c l2.size=%dMiB",
                        presets[1 + random_below(&random, PRESET_COUNT - 1)].name, 2 + (int)random_below(&random, 8),
                        "76532"[random_below(&random, 5)], 1 + (int)random_below(&random, 8));
    g_autoptr(Run) run = succeeded(try_workload("gemm", words));
    const struct config other = described_from(presets[_i].name, &run->config, "^$");
    struct result result;
    ck_assert(sim_run(&other, &run->plan, &(struct sim_options){.mode = MODE_FAST}, &result, &run->err));
    ck_assert_double_eq(result.total.metrics.time_us, run->result.total.metrics.time_us);
    ck_assert_double_eq(result.total.metrics.power_w, run->result.total.metrics.power_w);
    ck_assert_double_eq(result.total.metrics.cost_usd, run->result.total.metrics.cost_usd);
    result_free(&result);
}
END_TEST

START_TEST(more_of_a_resource_never_lowers_area_or_price)
{
    struct random_generator random = {(uint64_t)_i};
    const struct config config = random_design(&random);
    for (const struct param_def *def = param_defs; def < param_defs + PARAM_DEF_COUNT; def++) {
        if (!matches(RESOURCES, def->key))
            continue;
        struct config more = config;
        raise_key(&more, def, 1 + (double)(1 + random_below(&random, 100)) / 100);
        ck_assert_msg(sim_area_mm2(&more) >= sim_area_mm2(&config), "more %s takes less area", def->key);
        ck_assert_msg(sim_cost_usd(&more) >= sim_cost_usd(&config), "more %s costs less", def->key);
    }
}
END_TEST

START_TEST(a_matrix_core_is_as_large_as_its_multipliers)
{
    const struct config stock = design("mi300x", ""), next = design("mi300x", "chip.arch=gfx950"),
                        no_f64 = design("mi300x", "mfma.rate.f64=0"), twice = design("mi300x", "mfma.rate.f64=2"),
                        none = design("mi100", "mfma.rate.f32=0 mfma.rate.f16=0 mfma.rate.bf16=0 mfma.rate.i8=0");
    ck_assert_double_gt(sim_area_mm2(&next), sim_area_mm2(&stock));
    ck_assert_double_lt(sim_area_mm2(&no_f64), sim_area_mm2(&stock));
    assert_near(sim_area_mm2(&twice) - sim_area_mm2(&stock), sim_area_mm2(&stock) - sim_area_mm2(&no_f64), 1e-9);
    ck_assert_double_eq(area_of(&none).mm2[AREA_mfma], 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_quarter_of_the_chip_keeps_its_links);
    tcase_add_test(tests, mi210_has_the_parts_of_its_photograph);
    tcase_add_test(tests, dies_come_near_their_reported_sizes);
    tcase_add_test(tests, a_package_costs_its_good_dies_and_stacks);
    tcase_add_test(tests, links_take_area_by_their_count_and_rate);
    tcase_add_test(tests, an_hour_costs_the_write_off_and_the_electricity);
    add_table_test(tests, what_cannot_be_built_is_refused, oversized);
    add_table_test(tests, every_preset_can_be_built, presets);
    add_loop_test(tests, one_chip_has_one_area_and_price_from_any_preset, 0, 2 * PRESET_COUNT);
    add_loop_test(tests, one_chip_has_one_time_and_power_from_any_preset, 0, 4);
    add_loop_test(tests, more_of_a_resource_never_lowers_area_or_price, 0, 30);
    tcase_add_test(tests, a_matrix_core_is_as_large_as_its_multipliers);
}

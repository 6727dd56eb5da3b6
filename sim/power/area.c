#include "sim/power/area.h"

#include "schema/follow.h"
#include "schema/multipliers.h"
#include "sim/timing/cu/occupancy.h"

/* A cache that grows this much would not keep its latency. */
enum { GROWTH_WARNED = 4 };

static double mib(int64_t bytes)
{
    return (double)bytes / MIB;
}

/* Speed costs area: half the latency takes a fifth more. The coefficients are for MI300X's latencies. */
enum { L1_CYCLES = 118, LDS_CYCLES = 48, L2_CYCLES = 96, MALL_NS = 116, HBM_NS = 158 };

static double for_speed(double latency, double usual)
{
    return sqrt(sqrt((usual + 1) / (latency + 1)));
}

static double nanoseconds(double cycles, const struct config *config)
{
    return 1000 * cycles / config->chip_latency_mhz;
}

static double matrix_core_mm2(const struct config *config)
{
    const double built = multipliers_size(multipliers_built(config->arch));
    return built > 0 ? config->area_mfma_core_mm2 * multipliers_size(multipliers_of(config)) / built : 0;
}

enum share_kind { WIDTH, TIME };

static double growth(double share, enum share_kind kind, double value, double usual)
{
    return 1 + share * ((kind == WIDTH ? value / usual : (usual + 1) / (value + 1)) - 1);
}

static void apply_shares(struct area *area, const struct config *config)
{
#define SHARE(group, name, part, share, kind, usual)                                                                   \
    area->mm2[AREA_##part] *= growth(share, kind, (double)config->group##_##name, usual);
#include "sim/power/shares.def"
}

struct area area_of(const struct config *c)
{
    const double xcds = (double)c->chip_xcds, cus = xcds * (double)c->chip_cus_per_xcd;
    const int64_t register_files = c->arch == ARCH_GFX908 ? 2 : 1; /* its AGPRs have their own */
    const int64_t register_bytes = SIMDS * sizeof(uint32_t) * (register_files * c->cu_vgprs * WAVE_LANES + c->cu_sgprs);
    const double first_level = mib(c->l1_size) * for_speed(c->l1_latency, L1_CYCLES) +
                               mib(c->scalar_size + c->icache_size) / (double)c->scalar_shared_by;
    struct area area = {{
        [AREA_cu] = cus * (c->area_cu_mm2 + c->area_slot_mm2 * SIMDS * (double)c->cu_waves_per_simd),
        [AREA_registers] = cus * c->area_registers_mm2_per_mib * mib(register_bytes),
        [AREA_mfma] = cus * (double)c->mfma_cores_per_cu * matrix_core_mm2(c),
        [AREA_lds] = cus * (c->area_l1_mm2_per_mib * mib(c->lds_size) * for_speed(c->lds_latency, LDS_CYCLES) +
                            c->area_lds_bank_mm2 * (double)c->lds_banks),
        [AREA_l1] = cus * c->area_l1_mm2_per_mib * first_level,
        [AREA_l2] = xcds * (c->area_l2_mm2_per_mib * mib(c->l2_size) * for_speed(c->l2_latency, L2_CYCLES) +
                            c->area_l2_channel_mm2 * (double)c->l2_channels),
        [AREA_die] = xcds * c->area_die_mm2,
        [AREA_mall] =
            c->area_mall_mm2_per_mib * mib(c->mall_size) * for_speed(nanoseconds(c->mall_latency, c), MALL_NS),
        [AREA_hbm] =
            c->area_hbm_stack_mm2 * (double)c->hbm_stacks +
            c->area_hbm_mm2_per_tb_s * c->hbm_gb_per_s / 1000 * for_speed(nanoseconds(c->hbm_latency, c), HBM_NS),
        [AREA_fabric] = xcds * c->area_fabric_mm2_per_tb_s * c->fabric_gb_per_s / 1000,
        [AREA_io] = c->area_io_mm2 + c->area_io_die_mm2 * (double)c->chip_io_dies,
        [AREA_interconnect] =
            c->area_link_mm2_per_tb_s * ((double)c->link_count * c->link_gb_per_s + c->link_spare_gb_per_s) / 1000,
    }};
    apply_shares(&area, c);
    return area;
}

double area_total_mm2(const struct area *area)
{
    double sum = 0;
    for (int part = 0; part < AREA_COUNT; part++)
        sum += area->mm2[part];
    return sum;
}

double area_engine_mm2(const struct area *area)
{
    double sum = 0;
    for (int part = 0; part <= AREA_die; part++)
        sum += area->mm2[part];
    return sum;
}

void area_warn(const struct config *c, struct result *result)
{
    const struct config built = follow_alone(c);
    const struct {
        const char *name;
        int64_t size, built_size;
        bool same_latency;
    } caches[] = {
        {"l1", c->l1_size, built.l1_size, c->l1_latency == built.l1_latency},
        {"l2", c->l2_size, built.l2_size, c->l2_latency == built.l2_latency},
        {"mall", c->mall_size, built.mall_size, c->mall_latency == built.mall_latency},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(caches); i++)
        if (caches[i].built_size && caches[i].size >= GROWTH_WARNED * caches[i].built_size && caches[i].same_latency)
            result_warn(
                result,
                "%s.size is %.3g times the preset's with %s.latency unchanged; a real cache that large would be slower",
                caches[i].name, (double)caches[i].size / (double)caches[i].built_size, caches[i].name);
}

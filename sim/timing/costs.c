#include "sim/timing/costs.h"

#include "sim/timing/fetch.h"
#include "sim/timing/waits.h"

enum { SLEEP_UNIT_CYCLES = 64, FETCH_BYTES = 32 };

static enum port port_of(enum insn_class class)
{
    switch (class) {
    case CLASS_SALU:
    case CLASS_SMEM:
    case CLASS_CLOCK: return PORT_SCALAR;
    case CLASS_VALU:
    case CLASS_VALU_F64:
    case CLASS_VALU_TRANS:
    case CLASS_VALU_TRANS_F64: return PORT_VALU;
    case CLASS_VALU_PACKED32: return PORT_PACKED;
    case CLASS_MFMA: return PORT_MATRIX;
    case CLASS_VMEM: return PORT_VMEM;
    case CLASS_LDS:
    case CLASS_LDS_PERMUTE: return PORT_LDS;
    case CLASS_BRANCH:
    case CLASS_JUMP: return PORT_BRANCH;
    default: return PORT_NONE;
    }
}

static ticks issue_time(const struct insn *insn, const struct config *config)
{
    switch (insn->class) {
    case CLASS_VALU_F64: return ticks_of(config->cu_f64_cycles);
    case CLASS_VALU_TRANS: return ticks_of(config->cu_trans_cycles);
    case CLASS_VALU_TRANS_F64: return ticks_of(config->cu_trans_f64_cycles);
    case CLASS_NOP: return ((insn->immediate & 0xf) + 1) * TURN;
    case CLASS_SLEEP: return MAX((insn->immediate & 0x7f) * SLEEP_UNIT_CYCLES * CYCLE, TURN);
    default: return TURN;
    }
}

static void set_limits(const struct insn *insn, struct op_cost *cost)
{
    cost->vm_limit = cost->lgkm_limit = NO_WAIT;
    if (insn->class == CLASS_WAITCNT) {
        const unsigned bits = (uint16_t)insn->immediate, vm = (bits & 0xf) | (bits >> 14) << 4, lgkm = bits >> 8 & 0xf;
        cost->vm_limit = vm < VM_COUNT_MAX ? (uint8_t)vm : NO_WAIT;
        cost->lgkm_limit = lgkm < LGKM_COUNT_MAX ? (uint8_t)lgkm : NO_WAIT;
    } else if (insn->class == CLASS_END) {
        cost->vm_limit = cost->lgkm_limit = 0;
    } else if (cost->port == PORT_VMEM) {
        cost->vm_limit = VM_COUNT_MAX - 1;
    } else if (cost->port == PORT_LDS) {
        cost->lgkm_limit = LGKM_COUNT_MAX - 1;
    }
}

static bool touches_any(const struct op *op, const bool *registers)
{
    for (int i = 0; i < op->use_count; i++)
        if (memchr(registers + op->uses[i].first, true, op->uses[i].count))
            return true;
    return false;
}

static bool writes_scalar(const struct op *op)
{
    for (int i = 0; i < op->use_count; i++)
        if (use_writes(op->uses[i]) && op->uses[i].first < REG_VGPR)
            return true;
    return false;
}

struct op_cost *op_costs_new(const struct program *program, const struct config *config)
{
    bool matrix_results[REG_COUNT] = {0};
    for (const struct op *op = program->ops; op < program->ops + program->op_count; op++)
        for (int i = 0; op->insn.class == CLASS_MFMA && i < op->use_count; i++)
            if (use_writes(op->uses[i]))
                memset(matrix_results + op->uses[i].first, true, op->uses[i].count);

    struct op_cost *costs = g_new(struct op_cost, program->op_count);
    for (uint32_t i = 0; i < program->op_count; i++) {
        const struct insn *insn = &program->ops[i].insn;
        costs[i] = (struct op_cost){
            .issue = (int32_t)issue_time(insn, config),
            .class = insn->class,
            .port = port_of(insn->class),
            .flops_per_lane = insn->flops_per_lane,
            .mfma = insn->mfma,
            .mfma_halved = insn->mfma_halved,
            .writes_sgpr = port_of(insn->class) == PORT_VALU && writes_scalar(&program->ops[i]),
            .starts_block =
                !i || program->ops[i].address / FETCH_BLOCK_BYTES != program->ops[i - 1].address / FETCH_BLOCK_BYTES,
            .straddles = i && program->ops[i - 1].insn.size_bytes > 4 && insn->size_bytes > 4 &&
                         program->ops[i].address % FETCH_BYTES == FETCH_BYTES - 4,
            .meets_matrix = touches_any(&program->ops[i], matrix_results),
            .accesses = insn->memory.space != SPACE_NONE && insn->memory.action <= MEMORY_ATOMIC,
        };
        costs[i].is_public =
            insn->class == CLASS_SMEM || insn->class == CLASS_END ||
            (insn->class == CLASS_VMEM && (insn->memory.action != MEMORY_LOAD || insn->memory.bypass_l1));
        set_limits(insn, &costs[i]);
    }
    return costs;
}

static double energy_factor(enum mfma_type type, const struct config *config)
{
    switch (type) {
    case MFMA_F64: return config->power_mfma_f64_factor;
    case MFMA_F32:
    case MFMA_XF32:
    case MFMA_F16: return 1;
    default: return config->power_mfma_narrow_factor;
    }
}

struct mfma_cost mfma_cost_of(enum mfma_id id, bool halved, const struct config *config)
{
    const struct mfma_def *def = &mfma_defs[id];
    const struct mfma_on_arch *built = &def->on[config->arch];
    const ticks core = ticks_of(config->mfma_cycles[id] * config->mfma_scale) >> halved,
                built_core = built->cycles * CYCLE >> halved;
    return (struct mfma_cost){
        .core = core,
        .blocked = built->valu_blocked_cycles == built->cycles ? core : built->valu_blocked_cycles * CYCLE,
        .chain = core + MAX((built->chain_wait_states + 1) * TURN - built_core, 0),
        .result = core + ticks_of(config->mfma_result_latency),
        .saved = config->mfma_rescale_padding ? MAX(built_core - core, 0) : 0,
        .flops = 2.0 * def->m * def->n * def->k * def->blocks,
        .work = cycles_of(built_core) * energy_factor(def->a, config),
    };
}

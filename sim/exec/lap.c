#include "sim/exec/lap.h"

#include "sim/exec/margins.h"
#include "sim/mix.h"

enum { LAP_OPS_MAX = 1 << 14 };

struct recorder {
    struct lap *lap;
    const struct wave *wave;
    struct reg_set written;
    const struct insn *scc_writer;
};

void lap_init(struct lap *lap)
{
    lap->margins = g_array_new(false, false, sizeof(int64_t));
    lap->accesses = g_array_new(false, false, sizeof(struct lap_access));
}

void lap_destroy(struct lap *lap)
{
    g_array_unref(lap->margins);
    g_array_unref(lap->accesses);
}

static void note_uses(struct recorder *recorder, const struct op *op, bool evaluated)
{
    for (const struct reg_use *use = op->uses; use < op->uses + op->use_count; use++)
        for (unsigned reg = use->first; slice_reads(*use, evaluated) && reg < use->first + use->count; reg++)
            if (!reg_set_has(&recorder->written, reg))
                reg_set_add(&recorder->lap->live, reg, 1);
    for (const struct reg_use *use = op->uses; evaluated && use < op->uses + op->use_count; use++)
        if (use_writes(*use))
            reg_set_add(&recorder->written, use->first, use->count);
}

static void note_decision(struct recorder *recorder, const struct insn *insn)
{
    uint64_t margins[WAVE_LANES];
    const unsigned count = margins_of(insn, recorder->wave, &recorder->scc_writer, margins);
    if (count)
        g_array_append_vals(recorder->lap->margins, margins, count);
}

enum scout_state lap_record(struct lap *lap, struct scout *scout, uint32_t branch, unsigned trips, double instructions)
{
    const struct executor *executor = scout->launch->executor;
    const struct tally before = scout->tally;
    struct recorder recorder = {.lap = lap, .wave = &scout->context->wave};
    *lap = (struct lap){.margins = g_array_set_size(lap->margins, 0), .accesses = g_array_set_size(lap->accesses, 0)};
    reg_set_add(&lap->live, REG_EXEC, 2);
    reg_set_add(&lap->live, REG_MODE, 1);
    while (scout->tally.all < MIN(instructions, before.all + LAP_OPS_MAX)) {
        const uint32_t index = scout->context->op;
        const struct op *op = &executor->program->ops[index];
        const bool evaluated = executor->slice->ops[index].evaluated;
        const bool addresses = insn_has_addresses(&op->insn);
        if (evaluated || addresses)
            note_uses(&recorder, op, evaluated);
        if (evaluated)
            note_decision(&recorder, &op->insn);
        lap->path = lap->path * MIX_GOLDEN + index;
        const double vector_accesses = scout->tally.of[TALLY_VMEM];
        const enum scout_state state = scout_step(scout);
        if (state >= SCOUT_ENDED || (index == branch && state != SCOUT_WENT_BACK))
            return state;
        if ((op->insn.class == CLASS_SMEM || scout->tally.of[TALLY_VMEM] > vector_accesses) &&
            executor->access.device.lanes)
            g_array_append_vals(lap->accesses, &(struct lap_access){index, executor->access.device}, 1);
        if (index == branch && --trips == 0) {
            lap->tally = scout->tally;
            tally_add(&lap->tally, &before, -1);
            return SCOUT_WENT_BACK;
        }
    }
    return SCOUT_GOING;
}

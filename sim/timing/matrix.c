#include "sim/timing/matrix.h"

void matrix_record(struct matrix_results *results, const struct op *op, const struct mfma_cost *cost, ticks start)
{
    struct matrix_result fresh = {start + cost->chain, start + MAX(cost->chain, cost->core + TURN),
                                  start + MAX(cost->result, cost->chain), 0, 0};
    for (int i = 0; i < op->use_count; i++)
        if (use_writes(op->uses[i])) {
            fresh.first = op->uses[i].first;
            fresh.count = op->uses[i].count;
        }
    unsigned kept = 0;
    for (unsigned i = results->count == MATRIX_RESULTS_MAX; i < results->count; i++)
        if (results->result[i].ready > start &&
            (results->result[i].first != fresh.first || results->result[i].count != fresh.count))
            results->result[kept++] = results->result[i];
    results->result[kept] = fresh;
    results->count = kept + 1;
    results->all_ready = MAX(results->all_ready, fresh.ready);
    results->padding_saved = cost->saved;
}

static ticks use_ready(const struct matrix_result *result, struct reg_use use, bool by_mfma)
{
    if (use.first >= result->first + result->count || result->first >= use.first + use.count)
        return 0;
    if (use.role == ROLE_ACCUMULATE)
        return use.first == result->first && use.count == result->count ? result->chain : result->overlap;
    return by_mfma && use_writes(use) ? 0 : result->ready;
}

ticks matrix_ready(const struct matrix_results *results, const struct op *op, ticks after)
{
    /* Packed instructions pass through the matrix core's last stages, behind any MFMA of their wavefront. */
    ticks ready = op->insn.class == CLASS_VALU_PACKED32 ? results->all_ready - TURN : 0;
    for (unsigned i = 0; i < results->count; i++)
        for (int u = 0; results->result[i].ready > after && u < op->use_count; u++) {
            const ticks time = use_ready(&results->result[i], op->uses[u], op->insn.class == CLASS_MFMA);
            ready = MAX(ready, time);
        }
    return ready;
}

ticks matrix_shorten_padding(struct matrix_results *results, ticks padding, ticks now)
{
    const ticks saved = now < results->all_ready ? MIN(results->padding_saved, padding) : 0;
    results->padding_saved -= saved;
    return padding - saved;
}

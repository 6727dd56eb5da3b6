/* What a wavefront's LDS instructions cost last time. That stays true until the address register or EXEC is written,
 * so most such instructions in a loop need no addresses at all. */
#pragma once

#include "sim/exec/program.h"
#include "sim/timing/lds.h"

enum { LDS_MEMOS = 16 };

/* Ops that must cost the same share a key: one instruction, one address register, offsets alike in their low bits. */
struct lds_memo_plan {
    uint16_t key;    /* 0 for none; it has memo number key % LDS_MEMOS */
    uint16_t spoils; /* a bit for each memo that the op may make untrue */
};

struct lds_memos {
    uint16_t valid;
    struct {
        uint16_t key;
        struct lds_cost cost;
    } of[LDS_MEMOS];
};

/* One for each op. Free with g_free. */
struct lds_memo_plan *lds_memo_plans_new(const struct program *program);

static inline const struct lds_cost *lds_recall(const struct lds_memos *memos, unsigned key)
{
    return memos->valid >> key % LDS_MEMOS & 1 && memos->of[key % LDS_MEMOS].key == key
               ? &memos->of[key % LDS_MEMOS].cost
               : NULL;
}

static inline void lds_remember(struct lds_memos *memos, unsigned key, struct lds_cost cost)
{
    if (!key)
        return;
    memos->valid |= 1U << key % LDS_MEMOS;
    memos->of[key % LDS_MEMOS].key = (uint16_t)key;
    memos->of[key % LDS_MEMOS].cost = cost;
}

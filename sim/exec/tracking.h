/* Follows skipped results through a wavefront's registers: a mask of unknown lanes for each register that could carry
 * one to the slice. A scalar register is unknown in all lanes or none. */
#pragma once

#include "sim/exec/slice.h"

/* Chooses the registers that need a mask, and lists each op's uses of them. */
void tracking_plan(const struct program *program, struct slice *slice);

/* Updates the masks for one op. Returns a register whose unknown value is needed, or REG_COUNT.
 *
 * In a slice that was cut short, unknown values spread through the ops that read them, and are needed only where they
 * decide something. In any other, the first read names the register that the analysis misjudged. */
static inline unsigned tracking_step(const struct slice *slice, uint32_t index, uint64_t exec, uint64_t *masks)
{
    const struct slice_op op = slice->ops[index];
    const struct tracked_use *use = &slice->tracked[op.first_tracked];
    uint64_t everywhere = op.evaluated ? 0 : UINT64_MAX, in_upper = 0;
    for (const struct tracked_use *end = use + op.tracked_count; use < end; use++) {
        uint64_t *mask = &masks[use->mask_index];
        const uint64_t lanes = use->by_lane ? exec : UINT64_MAX;
        if (use->role == ROLE_WRITE || use->role == ROLE_WRITE_ALL) {
            const uint64_t unknown = everywhere | (use->upper ? in_upper : 0);
            *mask = (*mask & ~lanes) | (use->by_lane ? unknown & lanes : -(uint64_t)(unknown != 0));
        } else if (*mask & lanes) {
            if (use->role == ROLE_ADDRESS || op.decides || !slice->next_depth)
                return use->reg;
            *(use->upper ? &in_upper : &everywhere) |= use->by_lane ? *mask & lanes : UINT64_MAX;
        }
    }
    return REG_COUNT;
}

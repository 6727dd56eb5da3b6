// One thread follows pointers round a cycle: once round to warm the caches, then `loads` more times against the clock.
// The loop's own instructions issue while the load is in flight, so they add nothing.
#include "sim/workloads/device.hpp"

#define CHASE_KERNEL(name, load, counter, constraint)                                                                  \
    DEVICE u64 follow_##name(u64 pointer, u32 loads)                                                                   \
    {                                                                                                                  \
        u32 more = loads - 1;                                                                                          \
        asm volatile("0: s_waitcnt " counter "(0)\n" load "\n"                                                         \
                     "s_sub_u32 %1, %1, 1\n"                                                                           \
                     "s_cbranch_scc0 0b\n"                                                                             \
                     "s_waitcnt " counter "(0)"                                                                        \
                     : constraint(pointer), "+s"(more)                                                                 \
                     :                                                                                                 \
                     : "scc");                                                                                         \
        return pointer;                                                                                                \
    }                                                                                                                  \
                                                                                                                       \
    KERNEL(wave_lanes) chase_##name(const u64 *nodes, u32 node_count, u32 loads, u64 *cycles, u64 *lap_error)          \
    {                                                                                                                  \
        const u64 after_lap = follow_##name(u64(nodes), node_count);                                                   \
        const u64 start = __builtin_amdgcn_s_memtime();                                                                \
        follow_##name(after_lap, loads);                                                                               \
        *cycles = __builtin_amdgcn_s_memtime() - start;                                                                \
        *lap_error = after_lap - u64(nodes);                                                                           \
    }

CHASE_KERNEL(vector, "global_load_dwordx2 %0, %0, off", "vmcnt", "+v")
CHASE_KERNEL(scalar, "s_load_dwordx2 %0, %0, 0", "lgkmcnt", "+s")

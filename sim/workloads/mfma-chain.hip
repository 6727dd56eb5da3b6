// For each matrix instruction, a kernel in which every wavefront runs a chain of them into one accumulator.
//
// The chain is a straight run of `sled` instructions, entered part-way and then repeated, so that any count has at
// most one branch in a thousand. A and B are all ones, so each element of the accumulator ends as count * k.
#include "sim/workloads/device.hpp"

constexpr u32 sled = 1024;

struct format {
    int bits;
    u64 ones; // 1 in every element
};
[[maybe_unused]] constexpr format F64{64, 0x3ff0000000000000}, F32{32, 0x3f8000003f800000},
    XF32 = F32, F16{16, 0x3c003c003c003c00}, BF16{16, 0x3f803f803f803f80}, FP8{8, 0x4040404040404040}, BF8 = FP8,
    I8{8, 0x0101010101010101};

using F64_element = double;
using F32_element = float;
using I32_element = int;

template <int bits> DEVICE auto operand(u64 ones)
{
    if constexpr (bits == 64)
        return ones;
    else
        return u32(ones);
}

template <typename Element, typename Registers> DEVICE float first_element(Registers registers)
{
    Element element;
    __builtin_memcpy(&element, &registers, sizeof element);
    return float(element);
}

// A link of the chain is its wait states, if it needs any, and the instruction. The jump lands on an instruction, or at
// the very end for an empty chain. Cycles run from one s_memtime to the other.
#define TIMED_CHAIN(name, waits)                                                                                       \
    asm volatile("s_getpc_b64 vcc\n"                                                                                   \
                 "0: s_add_u32 %[skip], %[skip], 1f - 0b\n"                                                            \
                 "s_add_u32 vcc_lo, vcc_lo, %[skip]\n"                                                                 \
                 "s_addc_u32 vcc_hi, vcc_hi, 0\n"                                                                      \
                 "s_memtime %[start]\n"                                                                                \
                 "s_waitcnt lgkmcnt(0)\n"                                                                              \
                 "s_setpc_b64 vcc\n"                                                                                   \
                 "1: .rept %[sled]\n"                                                                                  \
                 ".if " #waits "\n s_nop " #waits " - 1\n .endif\n" #name " %[sum], %[a], %[b], %[sum]\n"              \
                 ".endr\n"                                                                                             \
                 "s_sub_u32 %[laps], %[laps], 1\n"                                                                     \
                 "s_cbranch_scc0 1b\n"                                                                                 \
                 "s_memtime %[end]\n"                                                                                  \
                 "s_waitcnt lgkmcnt(0)\n"                                                                              \
                 "s_nop 15"                                                                                            \
                 : [sum] "+v"(sum), [start] "=&s"(start), [end] "=&s"(end), [skip] "+s"(skip), [laps] "+s"(laps)       \
                 : [a] "v"(a), [b] "v"(b), [sled] "n"(sled)                                                            \
                 : "vcc", "scc")

// Times an empty chain into clocks[0], then the real one into clocks[1]. `links` gets what the accumulator counted.
#define CHAIN_KERNEL(name, waits, m, n, k, blocks, type_a, type_b, type_cd)                                            \
    KERNEL(wave_lanes) chain_##name(u32 count, u64 *clocks, float *links)                                              \
    {                                                                                                                  \
        constexpr u32 wait_bytes = waits ? 4 : 0, link_bytes = wait_bytes + 8;                                         \
        const auto a = operand<m * k * blocks * type_a.bits / wave_lanes>(type_a.ones);                                \
        const auto b = operand<n * k * blocks * type_b.bits / wave_lanes>(type_b.ones);                                \
        vec<u32, m * n * blocks / wave_lanes * sizeof(type_cd##_element) / 4> sum = 0;                                 \
        _Pragma("nounroll") for (u32 real = 0; real < 2; real++)                                                       \
        {                                                                                                              \
            u32 laps = real ? (count - 1) / sled : 0;                                                                  \
            u32 skip = real ? (sled - 1 - (count - 1) % sled) * link_bytes + wait_bytes : sled * link_bytes;           \
            u64 start, end;                                                                                            \
            TIMED_CHAIN(name, waits);                                                                                  \
            if (group_id() == 0)                                                                                       \
                clocks[real] = end - start;                                                                            \
        }                                                                                                              \
        if (group_id() == 0)                                                                                           \
            links[thread_id()] = first_element<type_cd##_element>(sum) / k;                                            \
    }

#define ON(name, opcode, cycles, blocked, waits) CHAIN_KERNEL, name, waits
#define ABSENT NO_KERNEL, 0, 0
#define NO_KERNEL(...)
#define APPLY(macro, ...) macro(__VA_ARGS__)
#if defined(__gfx90a__)
#define MFMA(id, m, n, k, blocks, a, b, cd, gfx90a, gfx942) APPLY(gfx90a, m, n, k, blocks, a, b, cd)
#else
#define MFMA(id, m, n, k, blocks, a, b, cd, gfx90a, gfx942) APPLY(gfx942, m, n, k, blocks, a, b, cd)
#endif
#include "schema/mfma.def"

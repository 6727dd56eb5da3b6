// What the built-in kernels need of a GPU runtime's headers.
#pragma once

#define KERNEL(threads) extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, threads))) void
#define DEVICE __attribute__((device, always_inline)) inline
#define SHARED __attribute__((shared))

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long;

template <typename T, int N> using vec = T __attribute__((ext_vector_type(N)));

using chunk = vec<u32, 4>; // the 16 bytes that a lane moves at a time

constexpr u32 wave_lanes = 64, chunk_bytes = sizeof(chunk);
constexpr u32 xcds = 8; // workgroups go to a chip's XCDs in turn, and none has more

constexpr float log2_e = 1.44269504F;

DEVICE u32 thread_id()
{
    u32 id = __builtin_amdgcn_workitem_id_x();
#ifdef WORKGROUPS_PASS_THEIR_LIMIT
    asm("" : "+v"(id)); // so that the compiler draws no conclusions from that limit
#endif
    return id;
}

DEVICE u32 group_id()
{
    return __builtin_amdgcn_workgroup_id_x();
}

DEVICE u32 lane_id()
{
    return thread_id() % wave_lanes;
}

DEVICE u32 wave_id()
{
    return __builtin_amdgcn_readfirstlane(thread_id() / wave_lanes);
}

// The value of the lane whose number differs in the given bits.
template <typename T> DEVICE T from_lane_xor(T value, u32 bits)
{
    return __builtin_bit_cast(T, __builtin_amdgcn_ds_bpermute((lane_id() ^ bits) * 4, __builtin_bit_cast(int, value)));
}

// Outside its bytes, loads give zeros and stores are dropped.
DEVICE __amdgpu_buffer_rsrc_t checked_range(const void *start, u32 bytes)
{
    constexpr u32 raw_buffer = 0x00020000; // 32-bit data, no swizzle
    return __builtin_amdgcn_make_buffer_rsrc((void *)start, 0, bytes, raw_buffer);
}

// An offset that lies outside every checked range, even with a row's bytes added.
constexpr u32 nowhere = 1U << 31;

// `uniform` is a further offset, which all lanes share.
template <typename T> DEVICE T load_checked(__amdgpu_buffer_rsrc_t range, u32 offset, u32 uniform = 0)
{
    if constexpr (sizeof(T) == 1)
        return __builtin_bit_cast(T, __builtin_amdgcn_raw_buffer_load_b8(range, offset, uniform, 0));
    else if constexpr (sizeof(T) == 2)
        return __builtin_bit_cast(T, __builtin_amdgcn_raw_buffer_load_b16(range, offset, uniform, 0));
    else if constexpr (sizeof(T) == 4)
        return __builtin_bit_cast(T, __builtin_amdgcn_raw_buffer_load_b32(range, offset, uniform, 0));
    else if constexpr (sizeof(T) == 8)
        return __builtin_bit_cast(T, __builtin_amdgcn_raw_buffer_load_b64(range, offset, uniform, 0));
    else
        return __builtin_bit_cast(T, __builtin_amdgcn_raw_buffer_load_b128(range, offset, uniform, 0));
}

template <typename T> DEVICE void store_checked(__amdgpu_buffer_rsrc_t range, u32 offset, T value)
{
    if constexpr (sizeof(T) == 2)
        __builtin_amdgcn_raw_buffer_store_b16(__builtin_bit_cast(u16, value), range, offset, 0, 0);
    else if constexpr (sizeof(T) == 4)
        __builtin_amdgcn_raw_buffer_store_b32(__builtin_bit_cast(u32, value), range, offset, 0, 0);
    else if constexpr (sizeof(T) == 8)
        __builtin_amdgcn_raw_buffer_store_b64(__builtin_bit_cast(vec<u32, 2>, value), range, offset, 0, 0);
    else
        __builtin_amdgcn_raw_buffer_store_b128(__builtin_bit_cast(chunk, value), range, offset, 0, 0);
}

// Waits for the workgroup, and for its LDS traffic, but not for global loads that are in flight.
DEVICE void lds_barrier()
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local");
}

// The same for a team that is the whole workgroup or one wavefront, whose LDS accesses keep their order anyway.
template <u32 threads> DEVICE void team_barrier()
{
    if (threads > wave_lanes)
        lds_barrier();
    else
        __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront", "local");
}

// The compiler moves no instruction across this.
DEVICE void keep_order()
{
    __builtin_amdgcn_sched_barrier(0);
}

// Hides where a value came from. The compiler would otherwise fold constants into an LDS address, a register for each.
template <typename T> DEVICE T opaque(T value)
{
    asm("" : "+v"(value));
    return value;
}

template <typename T> DEVICE T smaller(T a, T b)
{
    return a < b ? a : b;
}

template <typename T> DEVICE T larger(T a, T b)
{
    return a > b ? a : b;
}

DEVICE u32 divide_up(u32 a, u32 b)
{
    return (a + b - 1) / b;
}

template <typename T, T... indices> struct Indices {
    template <typename Job> DEVICE static void each(Job &job)
    {
        [[clang::always_inline]] (job(indices), ...);
    }
};

// Calls job(0) to job(count - 1). Unlike a pragma, it holds for a body of any size, so arrays stay in registers.
template <u32 count, typename Job> DEVICE void unrolled(Job job)
{
    __make_integer_seq<Indices, u32, count>::each(job);
}

// Does one slot's share of `count` jobs that are spread evenly over `slots`.
template <u32 slots, u32 count, typename Job> DEVICE void do_share(u32 slot, Job job)
{
    const u32 first = divide_up(slot * count, slots), end = divide_up((slot + 1) * count, slots);
#pragma unroll
    for (u32 i = 0; i < (count + slots - 1) / slots; i++)
        if (first + i < end)
            job(first + i);
}

// The row and column of a grid's index-th cell, counting down the columns of one band of rows after another.
DEVICE vec<u32, 2> cell_in_bands(u32 index, u32 rows, u32 columns, u32 band)
{
    const u32 first_row = index / (band * columns) * band, in_band = index - first_row * columns;
    const u32 band_rows = smaller(band, rows - first_row);
    return {first_row + in_band % band_rows, in_band / band_rows};
}

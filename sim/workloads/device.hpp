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

constexpr u32 wave_lanes = 64;

DEVICE u32 thread_id()
{
    return __builtin_amdgcn_workitem_id_x();
}

DEVICE u32 group_id()
{
    return __builtin_amdgcn_workgroup_id_x();
}

// Waits for the workgroup, and for its LDS traffic, but not for global loads that are in flight.
DEVICE void lds_barrier()
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local");
}

// The compiler moves no instruction across this.
DEVICE void keep_order()
{
    __builtin_amdgcn_sched_barrier(0);
}

template <typename T> DEVICE T smaller(T a, T b)
{
    return a < b ? a : b;
}

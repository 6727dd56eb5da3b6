// Kernels that repeat in awkward ways. Each takes the same arguments, and `n` says how much it does.
#define CASE(name) extern "C" __global__ void name(const float *data, unsigned *index, float *out, int n)

constexpr unsigned words = 1 << 24; // of `data`

__device__ unsigned me()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

// Loops that load one word a trip, at the index that scout_test.c works out too.
#define LOOP(name, header, at)                                                                                                      \
    CASE(name)                                                                                                                      \
    {                                                                                                                               \
        float sum = 0;                                                                                                              \
        _Pragma("nounroll") for header sum += ((const volatile __attribute__((address_space(1))) float *)data)[(at) + threadIdx.x]; \
        out[me()] = sum;                                                                                                            \
    }
#include "loops.def"

// Each trip's place comes from a table, so no register steps evenly to it.
CASE(tabled)
{
    float sum = 0;
#pragma nounroll
    for (int i = 0; i < n; i++)
        sum += data[index[i] % 16 * 256 + threadIdx.x];
    out[me()] = sum;
}

CASE(copy)
{
    out[me()] = data[me()];
}

CASE(walk)
{
    float sum = 0;
#pragma nounroll
    for (int i = 0; i < n; i++)
        sum += data[i * gridDim.x * blockDim.x + me()];
    out[me()] = sum;
}

// The workgroups of one die read far apart.
CASE(one_die_strided)
{
    out[me()] = data[me() * (blockIdx.x % 8 == 3 ? 16 : 1) % words];
}

// After n trips it stays on one line.
CASE(settle)
{
    float sum = 0;
#pragma nounroll
    for (int i = 0; i < 20 * n; i++)
        sum += ((const volatile
                 __attribute__((address_space(1))) float *)data)[(i < n ? i : n) * gridDim.x * blockDim.x + me()];
    out[me()] = sum;
}

CASE(copy_in_loop)
{
#pragma nounroll
    for (unsigned i = me(); i < words / 2; i += gridDim.x * blockDim.x)
        const_cast<float *>(data)[words / 2 + i] = data[i];
}

// The other wavefronts go round the same loop far faster.
CASE(one_wave_loads)
{
    float sum = 0;
#pragma nounroll
    for (int i = 0; i < n; i++)
        if (threadIdx.x < 64)
            sum += ((const volatile __attribute__((address_space(1))) float *)data)[me()];
    out[me()] = sum;
}

CASE(fill)
{
#pragma nounroll
    for (int i = 0; i < n; i++)
        const_cast<float *>(data)[i * gridDim.x * blockDim.x + me()] = 1;
}

CASE(private_array)
{
    float own[64];
    for (int i = 0; i < 64; i++)
        own[i] = me() + i;
    out[me()] = own[n + threadIdx.x % 2];
}

// Each walks through `data` where the condition holds, and elsewhere reads lines that all workgroups share.
#define WALK_WHERE(name, type, condition)                                                                              \
    CASE(name)                                                                                                         \
    {                                                                                                                  \
        float sum = 0;                                                                                                 \
        _Pragma("nounroll") for (int i = 0; i < n; i++) sum +=                                                         \
            ((const __attribute__((address_space(1)))                                                                  \
              type *)data)[((condition) ? i * gridDim.x + blockIdx.x : 0) * 256 + threadIdx.x];                        \
        out[me()] = sum;                                                                                               \
    }
WALK_WHERE(inner_trips, float, i > 0 && i < n - 1)
WALK_WHERE(inner_trips_uncached, volatile float, i > 0 && i < n - 1)
WALK_WHERE(few_trips, float, i > n / 2 && i < n / 2 + 4)
WALK_WHERE(inner_lanes, float, (threadIdx.x + 1) % 64 > 1)
WALK_WHERE(last_wave, float, threadIdx.x >= 192)

CASE(watch_clock)
{
    const unsigned long start = __builtin_amdgcn_s_memtime();
    while (__builtin_amdgcn_s_memtime() - start < (unsigned long)n) {
    }
}

// The first workgroup on the fourth die has a hundred times the work.
CASE(straggler)
{
    float x = data[me()];
#pragma nounroll
    for (int i = 0; i < (blockIdx.x == 3 ? 100 * n : n); i++)
        x = x * x + 1;
    out[me()] = x;
}

// A wavefront for each row, of which two in the middle of the grid are long.
CASE(long_rows)
{
    const unsigned row = me() / 64, length = index[row] % (gridDim.x * 2) == 7 ? n : 2;
    float sum = 0;
#pragma nounroll
    for (unsigned i = 0; i < length; i++)
        sum += data[(row * 128 + i * 64) % words + threadIdx.x % 64];
    out[me()] = sum;
}

// One XCD is through at once, and the others' loops are uneven.
CASE(one_xcd_idle)
{
    if (blockIdx.x % 8 == 0)
        return;
    float sum = threadIdx.x;
    for (unsigned i = 0; i < n * (1 + blockIdx.x / 8 % 5); i++)
        sum = sum * 1.5f + 1;
    out[me()] = sum;
}

// Every 128th trip does more than all the others.
CASE(rare_path)
{
    float x = data[me()];
#pragma nounroll
    for (int i = 1; i <= n; i++) {
        x = x * x + 1;
        if ((i & 127) == 0)
#pragma nounroll
            for (int j = 0; j < n / 8; j++)
                x = __builtin_sqrtf(x + 1);
    }
    out[me()] = x;
}

// Workgroups in one narrow part of the grid wait for memory, and the rest do not.
CASE(slow_stretch)
{
    float x = me();
    if (blockIdx.x - gridDim.x / 3 < gridDim.x / 20)
        x = data[me() * 33 % words];
    out[me()] = x;
}

// The same instructions take longer where `offset` makes them meet in the LDS's banks, or misaligns them.
template <class T> __device__ void read_lds(float *out, int n, unsigned offset)
{
    __shared__ float4 lds[512];
    lds[threadIdx.x].x = me();
    T x;
#pragma nounroll
    for (int i = 0; i < n; i++)
        if constexpr (sizeof x == 4)
            asm volatile("ds_read_b32 %0, %1\ns_waitcnt lgkmcnt(0)" : "=v"(x) : "v"((unsigned)(size_t)lds + offset));
        else
            asm volatile("ds_read_b128 %0, %1\ns_waitcnt lgkmcnt(0)" : "=v"(x) : "v"((unsigned)(size_t)lds + offset));
    out[me()] = *(float *)&x;
}

__device__ bool in_stretch()
{
    return blockIdx.x - gridDim.x / 3 < gridDim.x / 16;
}

CASE(one_xcd_conflicts)
{
    read_lds<float>(out, n, threadIdx.x % 64 * (blockIdx.x % 8 == 3 ? 128 : 4));
}

// Half the lanes move onto the banks of their neighbours.
CASE(stretch_conflicts)
{
    unsigned offset = threadIdx.x % 64 * 4;
    if (threadIdx.x % 2)
        asm volatile("v_add_u32 %0, %1, %0" : "+v"(offset) : "s"(in_stretch() ? 508 : 0));
    read_lds<float>(out, n, offset);
}

CASE(stretch_misaligned)
{
    read_lds<float __attribute__((ext_vector_type(4)))>(out, n, threadIdx.x * 16 + in_stretch() * 4);
}

CASE(stretch_collides)
{
    atomicAdd(&index[in_stretch() ? 0 : me()], 1);
}

// Each lane has a step of its own, so the lanes touch more lines as the loop goes on.
CASE(spreading)
{
    float sum = 0;
#pragma nounroll
    for (int i = 0; i < n; i++)
        sum += ((const char *)data)[threadIdx.x % 64 * i];
    out[me()] = sum;
}

CASE(overrun)
{
    out[me()] = data[me() == (unsigned)n ? words : me()];
}

// Only the workgroups of one die write indices that lead far apart.
CASE(write_indices)
{
    index[me()] = blockIdx.x % 8 == 5 ? me() * 37 % words : threadIdx.x;
}

CASE(gather)
{
    out[me()] = data[index[me()] % n];
}

// Each half of a wavefront reads a row of n lines, which a table chooses, and computes long on each.
CASE(gather_rows)
{
    const float *row = data + index[me() / 32] % (words / 32 / n) * n * 32 + threadIdx.x % 32;
    float sum = 0;
#pragma nounroll
    for (int i = 0; i < n; i++)
        for (int j = 0; j < 48; j++)
            sum = sum * row[i * 32] + 1;
    out[me()] = sum;
}

// Each workgroup waits for the one before.
CASE(relay)
{
    while (blockIdx.x && __atomic_load_n(&index[blockIdx.x - 1], __ATOMIC_RELAXED) != 1) {
    }
    float x = data[me()];
#pragma nounroll
    for (int i = 0; i < n; i++)
        x = x * x + 1;
    out[me()] = x;
    __atomic_store_n(&index[blockIdx.x], 1, __ATOMIC_RELAXED);
}

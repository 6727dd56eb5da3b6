// Kernels whose time depends on values in awkward ways. slice_test.c has each one's result as host code.
// `permute` runs first and writes index[i] = (5 i + 3) mod n; data[i] is i.
constexpr int n = 2048, block = 256;

#define CASE(name) extern "C" __global__ void name(int *index, const int *data, int *out)

__device__ int me()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

CASE(permute)
{
    index[me()] = (5 * data[me()] + 3) % n;
}

CASE(plain)
{
    out[me()] = 3 * data[me()];
}

CASE(gather)
{
    out[me()] = data[index[me()]];
}

CASE(scatter)
{
    out[index[me()]] = me();
}

CASE(collatz)
{
    int steps = 0;
    for (int x = index[me()] + 1; x != 1; steps++)
        x = x % 2 ? 3 * x + 1 : x / 2;
    out[me()] = steps;
}

CASE(diverge)
{
    int place = data[me()];
    if (me() % 3 == 0)
        place = index[me()];
    else if (me() % 3 == 1)
        place = n - 1 - place;
    out[me()] = data[place];
}

CASE(through_lds)
{
    __shared__ int places[block];
    places[threadIdx.x] = index[me()];
    __syncthreads();
    out[me()] = data[places[block - 1 - threadIdx.x]];
}

CASE(through_scratch)
{
    int places[100];
    for (int i = 0; i < 100; i++)
        places[(i + me()) % 100] = index[i];
    out[me()] = data[places[data[me()] * 7 % 100]];
}

CASE(through_lanes)
{
    out[me()] = data[__shfl(index[me()], (threadIdx.x + 1) % 64)];
}

CASE(through_flat)
{
    __shared__ int places[block];
    int *volatile place = me() % 2 ? &places[threadIdx.x] : &out[me()];
    *place = index[me()];
    out[me()] = data[*place];
}

CASE(through_mfma)
{
    using float4v = float __attribute__((ext_vector_type(4)));
    const float4v sum = __builtin_amdgcn_mfma_f32_16x16x4f32(data[2], data[blockIdx.x], float4v{}, 0, 0, 0);
    out[me()] = index[int(sum[0])];
}

__device__ __attribute__((noinline)) int hop(const int *index, int from, int hops)
{
    return hops ? hop(index, index[from], hops - 1) ^ 1 : from;
}

CASE(calls)
{
    out[me()] = data[hop(index, me(), me() % 3)];
}

__device__ const int squares[8] = {0, 1, 4, 9, 16, 25, 36, 49};
__device__ const int *volatile table = squares;

CASE(constants)
{
    out[me()] = data[table[index[me()] % 8]];
}

// Tickets are taken in an order that depends on timing, but each is taken once.
__device__ int next_ticket;

CASE(tickets)
{
    const int ticket = atomicAdd(&next_ticket, 1);
    out[ticket] = 2 * ticket;
}

CASE(histogram)
{
    atomicAdd(&out[index[me()] / 2], 1);
}

// One thread follows pointers while other workgroups stream through a buffer. All stop after the same number of cycles.
using four_floats = float __attribute__((ext_vector_type(4)));

__device__ void load(const four_floats *element)
{
    asm volatile("" : : "v"(*element));
}

extern "C" __global__ void read_once(const four_floats *data)
{
    load(data + blockIdx.x * blockDim.x + threadIdx.x);
}

extern "C" __global__ void contend(void *const *node, const four_floats *traffic, unsigned count, unsigned cycles,
                                   unsigned *chase)
{
    const unsigned start = clock64();
    if (blockIdx.x > 0) {
        const unsigned step = (gridDim.x - 1) * blockDim.x;
        for (unsigned i = (blockIdx.x - 1) * blockDim.x + threadIdx.x; unsigned(clock64()) - start < cycles; i += step)
            load(traffic + i % count);
    } else if (threadIdx.x == 0) {
        unsigned loads = 0;
        for (; unsigned(clock64()) - start < cycles; loads += 16)
            for (int i = 0; i < 16; i++)
                asm volatile("global_load_dwordx2 %0, %0, off\n s_waitcnt vmcnt(0)" : "+v"(node));
        chase[0] = loads;
        chase[1] = unsigned(clock64()) - start;
    }
}

// The PolyBench kernels that the Akita project timed on an MI300X, written from a description of each.
#include "warm-up.hpp"

constexpr int tile = 16;

KERNEL gemm(const float *__restrict a, const float *__restrict b, float *__restrict c, int n, float alpha, float beta)
{
    __shared__ float a_tile[tile][tile], b_tile[tile][tile];
    const int x = threadIdx.x, y = threadIdx.y;
    const int row = blockIdx.y * tile + y, column = blockIdx.x * tile + x;
    float sum = 0;
    for (int start = 0; start < n; start += tile) {
        a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
        b_tile[y][x] = start + y < n && column < n ? b[(start + y) * n + column] : 0;
        __syncthreads();
        for (int k = 0; k < tile; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        __syncthreads();
    }
    if (row < n && column < n)
        c[row * n + column] = alpha * sum + beta * c[row * n + column];
}

KERNEL convolution(const float *__restrict in, float *__restrict out, int n)
{
    constexpr float weights[3][3] = {{0.2f, 0.5f, -0.8f}, {-0.3f, 0.6f, -0.9f}, {0.4f, 0.7f, 0.1f}};
    const int row = blockIdx.y * blockDim.y + threadIdx.y, column = global_id();
    if (row < 1 || row >= n - 1 || column < 1 || column >= n - 1)
        return;
    float sum = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            sum += weights[dy + 1][dx + 1] * in[(row + dy) * n + column + dx];
    out[row * n + column] = sum;
}

template <bool by_rows>
DEVICE void matrix_times_vector(const float *__restrict matrix, const float *__restrict in, float *__restrict out,
                                int n)
{
    const int i = global_id();
    if (i >= n)
        return;
    float sum = 0;
    for (int j = 0; j < n; j++)
        sum += matrix[by_rows ? i * n + j : j * n + i] * in[j];
    out[i] += sum;
}

KERNEL mvt_rows(const float *__restrict matrix, const float *__restrict in, float *__restrict out, int n)
{
    matrix_times_vector<true>(matrix, in, out, n);
}

KERNEL mvt_columns(const float *__restrict matrix, const float *__restrict in, float *__restrict out, int n)
{
    matrix_times_vector<false>(matrix, in, out, n);
}

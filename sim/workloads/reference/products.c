#include "sim/workloads/reference/products.h"

#include "sim/workloads/reference/references.h"

/* B is read a few rows at a time: as doubles, a layer's weights would take gigabytes. */
enum { BLOCK_ROWS = 16 };

enum { SCALED_ITEMS = 32 }; /* that share a scale */

double reference_dot(const double *x, const double *y, uint64_t count)
{
    double sums[4] = {0};
    uint64_t i = 0;
    for (; i + 4 <= count; i += 4)
        for (int part = 0; part < 4; part++)
            sums[part] += x[i + part] * y[i + part];
    for (; i < count; i++)
        sums[0] += x[i] * y[i];
    return sums[0] + sums[1] + sums[2] + sums[3];
}

/* A factor's rows. With `bits`, its elements are packed that narrowly, and have scales. */
struct factor_rows {
    struct reference_source elements;
    uint64_t rows, length;
    unsigned bits;
    const double *scales;
};

/* A row's scales for each 128 elements lie together, and then come the next row's. */
static void read_block(const struct factor_rows *matrix, uint64_t row, uint64_t block, double *values)
{
    const unsigned bits = matrix->bits, size = SCALED_ITEMS * bits / 8;
    const double scale = matrix->scales[(block / 4 * matrix->rows + row) * 4 + block % 4];
    double bytes[SCALED_ITEMS] = {0};
    source_read(matrix->elements, (row * matrix->length / SCALED_ITEMS + block) * size, size, bytes);
    for (unsigned i = 0, at = 0; i < SCALED_ITEMS; i++, at += bits) {
        const unsigned pair = (uint8_t)bytes[at / 8] | (uint8_t)bytes[at / 8 + 1] << 8;
        values[i] =
            scale * minifloat_decode(bits == 4 ? MINIFLOAT_FP4 : MINIFLOAT_FP6, pair >> at % 8 & ~(~0U << bits));
    }
}

static void read_rows(const struct factor_rows *matrix, uint64_t first, uint64_t count, double *values)
{
    const uint64_t blocks = matrix->length / SCALED_ITEMS;
    if (!matrix->bits)
        source_read(matrix->elements, first * matrix->length, count * matrix->length, values);
    for (uint64_t i = 0; matrix->bits && i < count * blocks; i++)
        read_block(matrix, first + i / blocks, i % blocks, values + i * SCALED_ITEMS);
}

static void multiply(struct inputs *in, const struct factor_rows *a, const struct factor_rows *b, double *c)
{
    const uint64_t m = a->rows, n = b->rows, length = a->length;
    double *left = input_scratch(in, (double)(m * length));
    double *block = input_scratch(in, (double)(MIN(BLOCK_ROWS, n) * length));
    if (!input_ready(in, (double)(m * n)))
        return;
    read_rows(a, 0, m, left);
    for (uint64_t first = 0; first < n; first += BLOCK_ROWS) {
        const uint64_t rows = MIN(BLOCK_ROWS, n - first);
        read_rows(b, first, rows, block);
        for (uint64_t i = 0; i < m; i++)
            for (uint64_t j = 0; j < rows; j++)
                c[i * n + first + j] = reference_dot(left + i * length, block + j * length, length);
    }
}

void reference_product(struct inputs *in, input_opener open, struct factor a, struct factor b, const char *k, double *c)
{
    const uint64_t m = input_size(in, a.rows), n = input_size(in, b.rows), length = input_size(in, k);
    const struct factor_rows left = {open(in, a.buffer, (double)(m * length)), m, .length = length};
    const struct factor_rows right = {input_initial(in, b.buffer, (double)(n * length)), n, .length = length};
    multiply(in, &left, &right, c);
}

static struct factor_rows scaled_matrix(struct inputs *in, struct factor factor, const char *scales)
{
    const uint64_t rows = input_size(in, factor.rows), length = input_size(in, "k"), bits = input_size(in, "bits");
    input_require(in, (bits == 4 || bits == 6) && length % SCALED_ITEMS == 0, "4 or 6 bits, and whole blocks along k");
    const struct reference_source elements =
        input_initial(in, factor.buffer, (double)(rows * length) * (double)bits / 8);
    if (!in->failed)
        input_require(in, in->device->plan->buffers[elements.buffer].type == TYPE_U8, "elements that are packed in u8");
    const double count = (double)rows * 4 * ceil((double)length / SCALED_ITEMS / 4);
    return (struct factor_rows){elements, rows, length, (unsigned)bits,
                                input_array(in, input_initial(in, scales, count), count)};
}

void reference_scaled_gemm(struct inputs *in, double *result)
{
    const struct factor_rows a = scaled_matrix(in, (struct factor){"a", "m"}, "a_scales");
    const struct factor_rows b = scaled_matrix(in, (struct factor){"b", "n"}, "b_scales");
    multiply(in, &a, &b, result);
}

void reference_gemm(struct inputs *in, double *result)
{
    reference_product(in, input_initial, (struct factor){"a", "m"}, (struct factor){"b", "n"}, "k", result);
}

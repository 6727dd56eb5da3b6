#include "sim/workloads/reference/products.h"

#include "schema/minifloat.h"
#include "sim/workloads/reference/blocks.h"
#include "sim/workloads/reference/references.h"

/* B is read a few rows at a time: as doubles, a layer's weights would take gigabytes. */
enum { READ_ROWS = 16 };

enum { I8_STEPS = 128 }; /* in 1, where a product of i8 is written as f16 */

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

/* Rows count on through the batch. */
static void read_block(const struct factor_rows *matrix, uint64_t row, uint64_t block, double *values)
{
    const unsigned bits = matrix->bits, size = BLOCK_ITEMS * bits / 8;
    const double scale = matrix->scales[blocks_scale_count(row - row % matrix->rows, matrix->length) +
                                        blocks_scale_index(matrix->rows, row % matrix->rows, block)];
    double bytes[BLOCK_ITEMS] = {0};
    source_read(matrix->elements, (row * matrix->length / BLOCK_ITEMS + block) * size, size, bytes);
    for (unsigned i = 0, at = 0; i < BLOCK_ITEMS; i++, at += bits) {
        const unsigned pair = (uint8_t)bytes[at / 8] | (uint8_t)bytes[at / 8 + 1] << 8;
        values[i] =
            scale * minifloat_decode(bits == 4 ? MINIFLOAT_FP4 : MINIFLOAT_FP6, pair >> at % 8 & ~(~0U << bits));
    }
}

static void read_rows(const struct factor_rows *matrix, uint64_t first, uint64_t count, double *values)
{
    const uint64_t blocks = matrix->length / BLOCK_ITEMS;
    if (!matrix->bits)
        source_read(matrix->elements, first * matrix->length, count * matrix->length, values);
    for (uint64_t i = 0; matrix->bits && i < count * blocks; i++)
        read_block(matrix, first + i / blocks, i % blocks, values + i * BLOCK_ITEMS);
}

static void multiply(struct inputs *in, uint64_t batch, const struct factor_rows *a, const struct factor_rows *b,
                     double *c)
{
    const uint64_t m = a->rows, n = b->rows, length = a->length;
    double *left = input_scratch(in, (double)(m * length));
    double *right = input_scratch(in, (double)(MIN(READ_ROWS, n) * length));
    if (!input_ready(in, (double)batch * (double)(m * n)))
        return;
    for (uint64_t product = 0; product < batch; product++) {
        read_rows(a, product * m, m, left);
        for (uint64_t first = 0; first < n; first += READ_ROWS) {
            const uint64_t rows = MIN(READ_ROWS, n - first);
            read_rows(b, product * n + first, rows, right);
            for (uint64_t i = 0; i < m; i++)
                for (uint64_t j = 0; j < rows; j++)
                    c[(product * m + i) * n + first + j] = reference_dot(left + i * length, right + j * length, length);
        }
    }
}

static void plain_products(struct inputs *in, uint64_t batch, input_opener open, struct factor a, struct factor b,
                           const char *k, double *c)
{
    const uint64_t m = input_size(in, a.rows), n = input_size(in, b.rows), length = input_size(in, k);
    const struct factor_rows left = {open(in, a.buffer, (double)batch * (double)(m * length)), m, .length = length};
    const struct factor_rows right = {input_initial(in, b.buffer, (double)batch * (double)(n * length)), n,
                                      .length = length};
    multiply(in, batch, &left, &right, c);
    if (!in->failed && in->device->plan->buffers[right.elements.buffer].type == TYPE_I8 && in->result_type == TYPE_F16)
        for (uint64_t i = 0; i < in->result_count; i++)
            c[i] /= I8_STEPS * I8_STEPS;
}

void reference_product(struct inputs *in, input_opener open, struct factor a, struct factor b, const char *k, double *c)
{
    plain_products(in, 1, open, a, b, k, c);
}

/* A user's workload that names this reference need have no batch. */
static uint64_t batch_of(struct inputs *in)
{
    return settings_find(&in->device->plan->params, "batch") ? input_size(in, "batch") : 1;
}

void reference_gemm(struct inputs *in, double *result)
{
    plain_products(in, batch_of(in), input_initial, (struct factor){"a", "m"}, (struct factor){"b", "n"}, "k", result);
}

static struct factor_rows scaled_matrix(struct inputs *in, struct factor factor, const char *scales)
{
    const uint64_t rows = input_size(in, factor.rows), length = input_size(in, "k"), bits = input_size(in, "bits");
    input_require(in, (bits == 4 || bits == 6) && length % BLOCK_ITEMS == 0, "4 or 6 bits, and whole blocks along k");
    const struct reference_source elements =
        input_initial(in, factor.buffer, (double)batch_of(in) * (double)(rows * length) * (double)bits / 8);
    if (!in->failed)
        input_require(in, in->device->plan->buffers[elements.buffer].type == TYPE_U8, "elements that are packed in u8");
    const double count = (double)batch_of(in) * (double)blocks_scale_count(rows, length);
    return (struct factor_rows){elements, rows, length, (unsigned)bits, input_array(in, input_initial, scales, count)};
}

void reference_scaled_gemm(struct inputs *in, double *result)
{
    const struct factor_rows a = scaled_matrix(in, (struct factor){"a", "m"}, "a_scales");
    const struct factor_rows b = scaled_matrix(in, (struct factor){"b", "n"}, "b_scales");
    multiply(in, batch_of(in), &a, &b, result);
}

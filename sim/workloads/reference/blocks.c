/* Packed codes have no tolerance. So where a value lies so near a boundary that the device's floats could put it on
 * either side, the reference takes the side that the device did. */
#include "sim/workloads/reference/blocks.h"

#include "schema/minifloat.h"

#define FLOAT_ERROR 1e-5
#define SMALLEST_SCALE 0x1p-127

struct block_matrix {
    uint64_t rows, blocks; /* of a row */
    const double *scales;  /* the device's */
};

static struct block_matrix open_matrix(struct inputs *in)
{
    const uint64_t rows = input_size(in, "rows"), width = input_size(in, "width");
    const double count = (double)blocks_scale_count(rows, width);
    input_require(in, width % BLOCK_ITEMS == 0, "whole blocks along a row");
    return (struct block_matrix){rows, width / BLOCK_ITEMS, input_array(in, input_computed, "out_scales", count)};
}

/* E2M1's largest exponent is 2. */
static double scale_for(double peak)
{
    return fmax(exp2(floor(log2(peak)) - 2), SMALLEST_SCALE);
}

void blocks_scale(struct inputs *in, const double *values, double *scales)
{
    const struct block_matrix matrix = open_matrix(in);
    if (!input_ready(in, (double)blocks_scale_count(matrix.rows, matrix.blocks * BLOCK_ITEMS)))
        return;
    for (uint64_t i = 0; i < in->result_count; i++)
        scales[i] = SMALLEST_SCALE;
    for (uint64_t block = 0; block < matrix.rows * matrix.blocks; block++) {
        double peak = 0;
        for (int i = 0; i < BLOCK_ITEMS; i++)
            peak = fmax(peak, fabs(values[block * BLOCK_ITEMS + i]));
        const uint64_t i = blocks_scale_index(matrix.rows, block / matrix.blocks, block % matrix.blocks);
        scales[i] = CLAMP(matrix.scales[i], scale_for(peak * (1 - FLOAT_ERROR)), scale_for(peak * (1 + FLOAT_ERROR)));
    }
}

static unsigned code_for(double value, unsigned devices)
{
    return devices == minifloat_encode(MINIFLOAT_FP4, value * (1 - FLOAT_ERROR))
               ? devices
               : minifloat_encode(MINIFLOAT_FP4, value * (1 + FLOAT_ERROR));
}

void blocks_pack(struct inputs *in, const double *values, double *bytes)
{
    const struct block_matrix matrix = open_matrix(in);
    const double count = (double)(matrix.rows * matrix.blocks) * BLOCK_ITEMS / 2;
    const double *devices = input_array(in, input_computed, "out", count);
    if (!input_ready(in, count))
        return;
    for (uint64_t i = 0; i < in->result_count; i++) {
        const uint64_t block = 2 * i / BLOCK_ITEMS;
        const double scale =
            matrix.scales[blocks_scale_index(matrix.rows, block / matrix.blocks, block % matrix.blocks)];
        const unsigned pair = (unsigned)fmin(fmax(devices[i], 0), UINT8_MAX);
        bytes[i] = code_for(values[2 * i] / scale, pair % 16) + 16 * code_for(values[2 * i + 1] / scale, pair / 16);
    }
}

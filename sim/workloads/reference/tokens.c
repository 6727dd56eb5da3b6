/* A model's two ends: from tokens to rows, and from logits to tokens. */
#include "sim/workloads/reference/references.h"

/* Of a score that the device worked out in floats, at a temperature of 1. */
#define SCORE_ERROR 1e-5

void reference_embedding(struct inputs *in, double *result)
{
    const uint64_t rows = input_size(in, "rows"), width = input_size(in, "width"),
                   vocabulary = input_size(in, "vocabulary");
    const double *tokens = input_array(in, input_initial, "tokens", (double)rows);
    const struct reference_source table = input_initial(in, "table", (double)(vocabulary * width));
    if (!input_ready(in, (double)(rows * width)))
        return;
    for (uint64_t row = 0; row < rows; row++) {
        const uint64_t token = (uint64_t)fmin(fmax(tokens[row], 0), UINT32_MAX);
        source_read(table, (token * vocabulary >> 32) * width, width, result + row * width);
    }
}

/* MurmurHash3's finaliser. */
static uint32_t hashed(uint32_t x)
{
    x = (x ^ x >> 16) * 0x85ebca6bU;
    x = (x ^ x >> 13) * 0xc2b2ae35U;
    return x ^ x >> 16;
}

static double gumbel(uint32_t seed, uint32_t row, uint32_t token)
{
    const uint32_t bits = hashed(hashed(hashed(seed) + row) + token * 0x9e3779b9U) >> 9;
    return -log(-log((bits + 0.5) * 0x1p-23));
}

/* Of tokens whose scores floats cannot tell apart, the device's is right. */
void reference_sampling(struct inputs *in, double *result)
{
    const uint64_t rows = input_size(in, "rows"), vocabulary = input_size(in, "vocabulary");
    const double temperature = input_number(in, "temperature"), seed = input_number(in, "seed");
    const struct reference_source logits = input_initial(in, "x", (double)(rows * vocabulary));
    const double *drawn = input_array(in, input_computed, "out", (double)rows);
    double *scores = input_scratch(in, (double)vocabulary);
    if (!input_ready(in, (double)rows))
        return;
    for (uint32_t row = 0; row < rows; row++) {
        source_read(logits, row * vocabulary, vocabulary, scores);
        uint32_t best = 0;
        for (uint32_t token = 0; token < vocabulary; token++) {
            scores[token] += temperature * gumbel((uint32_t)CLAMP(seed, 0, UINT32_MAX), row, token);
            best = scores[token] > scores[best] ? token : best;
        }
        const bool ties = drawn[row] >= 0 && drawn[row] < (double)vocabulary &&
                          scores[(uint64_t)drawn[row]] >= scores[best] - SCORE_ERROR * (1 + temperature);
        result[row] = ties ? drawn[row] : best;
    }
}

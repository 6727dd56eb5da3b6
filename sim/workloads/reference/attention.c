#include "sim/workloads/reference/attention.h"

#include "sim/workloads/reference/products.h"
#include "sim/workloads/reference/references.h"

/* One key head's keys and values, and room for a query and its scores. */
struct head {
    uint64_t dim;
    double *keys, *values, *query, *scores;
};

static void attend(const struct head *head, uint64_t visible, double *out)
{
    double peak = -INFINITY, total = 0;
    for (uint64_t key = 0; key < visible; key++) {
        head->scores[key] =
            reference_dot(head->query, head->keys + key * head->dim, head->dim) / sqrt((double)head->dim);
        peak = fmax(peak, head->scores[key]);
    }
    for (uint64_t key = 0; key < visible; key++) {
        const double weight = exp(head->scores[key] - peak);
        total += weight;
        for (uint64_t i = 0; i < head->dim; i++)
            out[i] += weight * head->values[key * head->dim + i];
    }
    for (uint64_t i = 0; i < head->dim; i++)
        out[i] /= total;
}

void reference_attention(struct inputs *in, input_opener open, const char *seq, bool causal, double *out)
{
    const uint64_t batch = input_size(in, "batch"), heads = input_size(in, "heads"),
                   kv_heads = input_size(in, "kv_heads"), tokens = input_size(in, seq),
                   kv_seq = input_size(in, "kv_seq"), dim = input_size(in, "head_dim"), head_size = kv_seq * dim;
    const double q_count = (double)(batch * tokens) * (double)(heads * dim),
                 kv_count = (double)(batch * kv_heads) * (double)head_size;
    const struct reference_source q = open(in, "q", q_count), k = open(in, "k", kv_count), v = open(in, "v", kv_count);
    const struct head head = {dim, input_scratch(in, (double)head_size), input_scratch(in, (double)head_size),
                              input_scratch(in, (double)dim), input_scratch(in, (double)kv_seq)};
    if (!input_require(in, heads % kv_heads == 0, "heads to be a multiple of kv_heads") ||
        !input_require(in, !causal || kv_seq >= tokens, "a key for each query") || !input_ready(in, q_count))
        return;
    const uint64_t group = heads / kv_heads;
    for (uint64_t kv_head = 0; kv_head < batch * kv_heads; kv_head++) {
        source_read(k, kv_head * head_size, head_size, head.keys);
        source_read(v, kv_head * head_size, head_size, head.values);
        for (uint64_t token = 0; token < tokens; token++)
            for (uint64_t i = 0; i < group; i++) {
                const uint64_t row = (kv_head / kv_heads * tokens + token) * heads + kv_head % kv_heads * group + i;
                source_read(q, row * dim, dim, head.query);
                attend(&head, causal ? kv_seq - tokens + token + 1 : kv_seq, out + row * dim);
            }
    }
}

void reference_attention_alone(struct inputs *in, double *result)
{
    reference_attention(in, input_initial, "seq", input_number(in, "causal") != 0, result);
}

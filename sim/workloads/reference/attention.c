#include "sim/workloads/reference/attention.h"

#include "sim/workloads/reference/products.h"
#include "sim/workloads/reference/references.h"

/* One key head's keys and values, and room for a query and its scores. A latent head's values are its keys. */
struct head {
    uint64_t dim, v_dim, v_pitch;
    double *keys, *values, *query, *scores;
};

static void attend(const struct head *head, uint64_t first, uint64_t end, double *out)
{
    double peak = -INFINITY, total = 0;
    for (uint64_t key = first; key < end; key++) {
        head->scores[key] =
            reference_dot(head->query, head->keys + key * head->dim, head->dim) / sqrt((double)head->dim);
        peak = fmax(peak, head->scores[key]);
    }
    for (uint64_t key = first; key < end; key++) {
        const double weight = exp(head->scores[key] - peak);
        total += weight;
        for (uint64_t i = 0; i < head->v_dim; i++)
            out[i] += weight * head->values[key * head->v_pitch + i];
    }
    for (uint64_t i = 0; i < head->v_dim; i++)
        out[i] /= total;
}

void reference_attention(struct inputs *in, input_opener open, const char *seq, bool causal, double *out)
{
    const uint64_t batch = input_size(in, "batch"), heads = input_size(in, "heads"),
                   kv_heads = input_size(in, "kv_heads"), tokens = input_size(in, seq),
                   kv_seq = input_size(in, "kv_seq"), dim = input_size(in, "head_dim"),
                   v_dim = input_optional_size(in, "v_head_dim") ?: dim,
                   window = input_optional_size(in, "window") ?: kv_seq;
    const bool latent = input_optional_size(in, "latent");
    const uint64_t v_pitch = latent ? dim : v_dim;
    const double queries = (double)(batch * tokens) * (double)heads, keys = (double)(batch * kv_heads) * (double)kv_seq;
    const struct reference_source q = open(in, "q", queries * (double)dim), k = open(in, "k", keys * (double)dim),
                                  v = latent ? k : open(in, "v", keys * (double)v_dim);
    const struct head head = {dim,
                              v_dim,
                              v_pitch,
                              input_scratch(in, (double)(kv_seq * dim)),
                              input_scratch(in, (double)(kv_seq * v_pitch)),
                              input_scratch(in, (double)dim),
                              input_scratch(in, (double)kv_seq)};
    if (!input_require(in, heads % kv_heads == 0, "heads to be a multiple of kv_heads") ||
        !input_require(in, !causal || kv_seq >= tokens, "a key for each query") ||
        !input_require(in, v_dim <= v_pitch, "a latent value to be a part of its key") ||
        !input_ready(in, queries * (double)v_dim))
        return;
    const uint64_t group = heads / kv_heads;
    for (uint64_t kv_head = 0; kv_head < batch * kv_heads; kv_head++) {
        source_read(k, kv_head * kv_seq * dim, kv_seq * dim, head.keys);
        source_read(v, kv_head * kv_seq * v_pitch, kv_seq * v_pitch, head.values);
        for (uint64_t token = 0; token < tokens; token++)
            for (uint64_t i = 0; i < group; i++) {
                const uint64_t row = (kv_head / kv_heads * tokens + token) * heads + kv_head % kv_heads * group + i,
                               end = causal ? kv_seq - tokens + token + 1 : kv_seq;
                source_read(q, row * dim, dim, head.query);
                attend(&head, end - MIN(end, window), end, out + row * v_dim);
            }
    }
}

void reference_attention_alone(struct inputs *in, double *result)
{
    reference_attention(in, input_initial, "seq", input_number(in, "causal") != 0, result);
}

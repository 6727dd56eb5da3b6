#include "sim/workloads/reference/attention.h"
#include "sim/workloads/reference/references.h"
#include "sim/workloads/reference/rows.h"

#define ROTARY_BASE 10000

/* The heads of one kind in a token's row. The first `normed` elements of each are normalised, and the last `rotated`
 * then rotated. */
struct heads {
    uint64_t row_width, start, count, dim, normed, rotated;
    const char *gain;
};

static struct heads heads_of(struct inputs *in, enum head_kind kind)
{
    const uint64_t heads = input_size(in, "heads"), kv_heads = input_size(in, "kv_heads"),
                   dim = input_size(in, "head_dim"), rotated = input_optional_size(in, "rope_dim") ?: dim,
                   latent = input_optional_size(in, "latent"), normed = input_optional_size(in, "norm") ? dim : 0;
    const uint64_t queries = heads * dim, width = queries + (latent ? latent + rotated : 2 * kv_heads * dim);
    input_require(in, rotated <= dim, "a rope_dim of at most head_dim");
    input_require(in, (double)dim * ((double)heads + 2 * (double)kv_heads) <= UINT32_MAX,
                  "rows of under 2^32 elements");
    if (kind == HEAD_QUERY)
        return (struct heads){width, 0, heads, dim, normed, rotated, "q_gain"};
    if (latent)
        return (struct heads){width, queries, 1, latent + rotated, latent, rotated, "k_gain"};
    if (kind == HEAD_KEY)
        return (struct heads){width, queries, kv_heads, dim, normed, rotated, "k_gain"};
    return (struct heads){width, queries + kv_heads * dim, kv_heads, dim, 0, 0, NULL};
}

static void rotate(double *head, uint64_t dim, uint64_t position)
{
    for (uint64_t i = 0; i + 1 < dim; i += 2) {
        const double angle = (double)position * pow(ROTARY_BASE, -(double)i / (double)dim), x = head[i],
                     y = head[i + 1];
        head[i] = x * cos(angle) - y * sin(angle);
        head[i + 1] = x * sin(angle) + y * cos(angle);
    }
}

void reference_rope(struct inputs *in, input_opener open, const char *rows, double scale, enum head_kind kind,
                    double *result)
{
    const uint64_t batch = input_size(in, "batch"), tokens = input_size(in, "tokens"),
                   kv_seq = input_size(in, "kv_seq");
    const struct heads heads = heads_of(in, kind);
    const bool cached = kind != HEAD_QUERY;
    const struct reference_source x = open(in, rows, (double)(batch * tokens) * (double)heads.row_width);
    const double count = (double)(batch * (cached ? kv_seq : tokens)) * (double)(heads.count * heads.dim);
    if (!input_require(in, kv_seq >= tokens, "a key for each query") || !input_ready(in, count))
        return;
    const struct reference_source earlier = cached ? input_initial(in, kind == HEAD_KEY ? "k" : "v", count) : x;
    if (in->failed)
        return;
    source_read(earlier, 0, cached ? in->result_count : 0, result);
    for (uint64_t i = 0; i < batch * tokens * heads.count; i++) {
        const uint64_t row = i / heads.count, head = i % heads.count, position = kv_seq - tokens + row % tokens;
        double *place = result + heads.dim * (cached ? (row / tokens * heads.count + head) * kv_seq + position : i);
        source_read(x, row * heads.row_width + heads.start + head * heads.dim, heads.dim, place);
        for (uint64_t j = 0; j < heads.dim; j++)
            place[j] *= scale;
        if (heads.normed)
            reference_normalise(in, heads.gain, heads.normed, place, heads.normed);
        rotate(place + heads.dim - heads.rotated, heads.rotated, position);
    }
}

void reference_rope_q(struct inputs *in, double *result)
{
    reference_rope(in, input_initial, "x", 1, HEAD_QUERY, result);
}

void reference_rope_k(struct inputs *in, double *result)
{
    reference_rope(in, input_initial, "x", 1, HEAD_KEY, result);
}

void reference_rope_v(struct inputs *in, double *result)
{
    reference_rope(in, input_initial, "x", 1, HEAD_VALUE, result);
}

/* The steps of the built-in moe. Each is computed from the device's buffers before it, so that errors do not add up. */
#include "sim/workloads/reference/products.h"
#include "sim/workloads/reference/references.h"
#include "sim/workloads/reference/rows.h"

enum { BAND_ROWS = 32, CHUNK_BITS = 128, CHUNK_ITEMS_MAX = 32, TILE_WORDS = 2 };

/* Whether a table's entry lies from 0 to before `end`. */
static bool is_index(struct inputs *in, double index, uint64_t end)
{
    return input_require(in, index >= 0 && index < (double)end, "routing tables that suit the sizes");
}

void reference_moe_weights(struct inputs *in, double *result)
{
    const uint64_t tokens = input_size(in, "tokens"), experts = input_size(in, "experts"),
                   top_k = input_size(in, "top_k");
    const double *logits = input_array(in, input_initial, "logits", (double)(tokens * experts)),
                 *choices = input_array(in, input_initial, "choices", (double)(tokens * top_k));
    if (!input_ready(in, (double)(tokens * top_k)))
        return;
    for (uint64_t token = 0; token < tokens; token++, choices += top_k, result += top_k) {
        double total = 0;
        for (uint64_t i = 0; i < top_k && is_index(in, choices[i], experts); i++)
            total += result[i] = exp(logits[token * experts + (uint64_t)choices[i]]);
        for (uint64_t i = 0; i < top_k; i++)
            result[i] /= total;
    }
}

void reference_moe_quantised(struct inputs *in, double *result)
{
    const struct reference_source x = input_initial(in, "x", (double)in->result_count);
    if (!in->failed)
        source_read(x, 0, in->result_count, result);
    reference_count_in_steps(in, result);
}

/* All experts' weights for one product, as [experts][bands][chunks][BAND_ROWS][a chunk's elements]. */
struct shuffled_weights {
    struct reference_source elements, scales;
    uint64_t experts, bands, chunks, chunk_items;
    double *band; /* the rows of one */
};

static struct shuffled_weights open_weights(struct inputs *in, const char *buffer, const char *scales, uint64_t bands,
                                            uint64_t length)
{
    const uint64_t bits = input_size(in, "bits"), experts = input_size(in, "held");
    if (!input_require(in, bits == 4 || bits == 8 || bits == 16, "4, 8 or 16 bits"))
        return (struct shuffled_weights){0};
    const uint64_t items = CHUNK_BITS / bits, chunks = (length + items - 1) / items;
    const double count = (double)(experts * bands) * (double)chunks * BAND_ROWS;
    const struct shuffled_weights weights = {input_initial(in, buffer, count * CHUNK_BITS / (double)MAX(bits, 8)),
                                             input_initial(in, scales, bits == 4 ? count : 1),
                                             experts,
                                             bands,
                                             chunks,
                                             items,
                                             input_scratch(in, (double)(BAND_ROWS * chunks * items))};
    if (!in->failed && bits == 4)
        input_require(in, in->device->plan->buffers[weights.elements.buffer].type == TYPE_U8,
                      "elements that are packed in u8");
    return weights;
}

static void read_chunk(const struct shuffled_weights *weights, uint64_t index, double *values)
{
    if (weights->chunk_items < CHUNK_ITEMS_MAX) {
        source_read(weights->elements, index * weights->chunk_items, weights->chunk_items, values);
        return;
    }
    double bytes[CHUNK_ITEMS_MAX / 2], scale;
    source_read(weights->elements, index * G_N_ELEMENTS(bytes), G_N_ELEMENTS(bytes), bytes);
    source_read(weights->scales, index, 1, &scale);
    for (unsigned i = 0; i < CHUNK_ITEMS_MAX; i++)
        values[i] = scale * minifloat_decode(MINIFLOAT_FP4, (unsigned)bytes[i / 2] >> i % 2 * 4 & 0xf);
}

static double *band_row(const struct shuffled_weights *weights, uint64_t row)
{
    return weights->band + row * weights->chunks * weights->chunk_items;
}

static void read_band(const struct shuffled_weights *weights, uint64_t expert, uint64_t band)
{
    const uint64_t count = weights->chunks * BAND_ROWS, first = (expert * weights->bands + band) * count;
    for (uint64_t i = 0; i < count; i++)
        read_chunk(weights, first + i, band_row(weights, i % BAND_ROWS) + i / BAND_ROWS * weights->chunk_items);
}

struct grouped_product {
    struct shuffled_weights weights;
    const double *in, *in_rows; /* with no table of rows, each is its own */
    uint64_t in_count, in_pitch, length, rows, columns, out_pitch;
    bool gated;
    double scale;
};

/* Of the band that was read last. */
static void multiply_row(const struct grouped_product *p, const double *row, uint64_t band, double *out)
{
    const uint64_t columns = p->gated ? BAND_ROWS / 2 : BAND_ROWS;
    for (uint64_t i = 0; i < columns && band * columns + i < p->columns; i++) {
        double x = p->scale * reference_dot(row, band_row(&p->weights, i), p->length);
        if (p->gated)
            x = reference_silu(x) * p->scale * reference_dot(row, band_row(&p->weights, columns + i), p->length);
        out[band * columns + i] = x;
    }
}

static void multiply_tiles(struct inputs *in, const struct grouped_product *p, double *result)
{
    const uint64_t tile_m = input_size(in, "tile_m"), count = p->rows / tile_m;
    const double *tiles = input_array(in, input_initial, "tiles", (double)(1 + TILE_WORDS * count));
    if (!input_require(in, p->length <= p->in_pitch && p->columns <= p->out_pitch, "a width of at least ffn"))
        return;
    for (uint64_t i = 0; i < count; i++) {
        const double expert = tiles[1 + TILE_WORDS * i], rows = tiles[2 + TILE_WORDS * i];
        if (!is_index(in, expert, p->weights.experts) || !is_index(in, rows, tile_m + 1))
            return;
        for (uint64_t band = 0; band < p->weights.bands; band++) {
            read_band(&p->weights, (uint64_t)expert, band);
            for (uint64_t row = i * tile_m; row < i * tile_m + (uint64_t)rows; row++) {
                const double source = p->in_rows ? p->in_rows[row] : (double)row;
                if (is_index(in, source, p->in_count))
                    multiply_row(p, p->in + (uint64_t)source * p->in_pitch, band, result + row * p->out_pitch);
            }
        }
    }
}

void reference_moe_active(struct inputs *in, double *result)
{
    const uint64_t tokens = input_size(in, "tokens"), hidden = input_size(in, "hidden"),
                   rows = input_size(in, "routed_rows");
    const struct grouped_product product = {
        .weights = open_weights(in, "w_up", "up_scales", input_size(in, "up_bands"), hidden),
        .in = input_array(in, input_computed, input_number(in, "quantises") != 0 ? "quantised" : "x",
                          (double)(tokens * hidden)),
        .in_rows = input_array(in, input_initial, "row_tokens", (double)rows),
        .in_count = tokens,
        .in_pitch = hidden,
        .length = hidden,
        .rows = rows,
        .columns = input_size(in, "ffn"),
        .out_pitch = input_size(in, "width"),
        .gated = true,
        .scale = input_number(in, "up_scale"),
    };
    if (input_ready(in, (double)(rows * product.out_pitch)))
        multiply_tiles(in, &product, result);
    reference_count_in_steps(in, result);
}

/* A row of zeros comes first. */
void reference_moe_down(struct inputs *in, double *result)
{
    const uint64_t ffn = input_size(in, "ffn"), width = input_size(in, "width"), hidden = input_size(in, "hidden"),
                   rows = input_size(in, "routed_rows");
    const struct grouped_product product = {
        .weights = open_weights(in, "w_down", "down_scales", input_size(in, "down_bands"), ffn),
        .in = input_array(in, input_computed, "active", (double)(rows * width)),
        .in_count = rows,
        .in_pitch = width,
        .length = ffn,
        .rows = rows,
        .columns = hidden,
        .out_pitch = hidden,
        .scale = input_number(in, "down_scale"),
    };
    if (input_ready(in, (double)((1 + rows) * hidden)))
        multiply_tiles(in, &product, result + hidden);
}

void reference_moe_y(struct inputs *in, double *result)
{
    const uint64_t tokens = input_size(in, "tokens"), hidden = input_size(in, "hidden"),
                   top_k = input_size(in, "top_k"), rows = input_size(in, "routed_rows");
    const double *down = input_array(in, input_computed, "down", (double)((1 + rows) * hidden)),
                 *weights = input_array(in, input_computed, "weights", (double)(tokens * top_k)),
                 *pair_rows = input_array(in, input_initial, "pair_rows", (double)(tokens * top_k));
    if (!input_ready(in, (double)(tokens * hidden)))
        return;
    for (uint64_t pair = 0; pair < tokens * top_k; pair++)
        if (pair_rows[pair] >= 0 && is_index(in, pair_rows[pair], rows))
            for (uint64_t i = 0; i < hidden; i++)
                result[pair / top_k * hidden + i] += weights[pair] * down[(1 + (uint64_t)pair_rows[pair]) * hidden + i];
}

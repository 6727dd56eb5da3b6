/* Reads a model's keys, with its family's defaults. The first error is kept, and reading goes on with harmless values,
 * so that the code that derives the constants need not check each step. */
#pragma once

#include "schema/model/family.h"

enum { MODEL_LAYERS_MAX = 4096 };

struct model_reader {
    const struct field *root, *text; /* the file, and its part that describes the text model */
    const struct family *family;
    const cJSON *defaults;
    cJSON *constants;
    GPtrArray *warnings;
    struct error *err;
    bool failed;
};

/* Whether it is there, and neither null nor one of Python's Infinity and NaN. */
bool model_has_value(const cJSON *json);

/* As Python judges it: neither absent, null, false, 0 nor empty. */
bool model_is_true(const cJSON *json);

bool reader_has_trait(const struct model_reader *r, enum family_trait trait);

/* Whether the family reads the key. The functions below take any other as null. */
bool reader_knows(const struct model_reader *r, const char *key);

/* The file's value, or the family's where the file lacks the key. */
struct field reader_field(const struct model_reader *r, const char *key);

int64_t reader_whole_number(struct model_reader *r, const struct field *field, int64_t least);

/* A whole number from 1 up, which may not be null. */
int64_t reader_size(struct model_reader *r, const char *key);

/* A whole number from `least` up, or `if_null`. */
int64_t reader_optional(struct model_reader *r, const char *key, int64_t least, int64_t if_null);

/* Null is false. */
bool reader_flag(struct model_reader *r, const char *key);

/* For a list that gives each layer one of two kinds: how many have the second. */
int64_t reader_count_layers(struct model_reader *r, const struct field *list, const char *first, const char *second);

void reader_refuse(struct model_reader *r, const struct field *field, const char *format, ...) G_GNUC_PRINTF(3, 4);
void reader_warn(struct model_reader *r, const struct field *field, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Adds a constant, and returns it. */
int64_t reader_put(struct model_reader *r, const char *name, int64_t value);
int64_t reader_constant(const struct model_reader *r, const char *name);

/* The steps, in this order. Each adds its constants. */
void model_read_attention(struct model_reader *r);
void model_read_mlp(struct model_reader *r);
void model_read_types(struct model_reader *r);

/* Whether a mixture of experts keeps all its attention in 16 bits. Any other product that it keeps so gets a warning.
 */
bool model_spares_attention(struct model_reader *r, const struct field *section, const char *type);

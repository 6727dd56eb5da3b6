/* The families of models that are covered, from families.def. */
#pragma once

#include "base/field.h"

/* What a family's code does, and no key says. */
enum family_trait {
    TRAIT_QKV_BIAS = 1 << 0,         /* whatever attention_bias is */
    TRAIT_NO_OUT_BIAS = 1 << 1,      /* likewise */
    TRAIT_QK_NORM = 1 << 2,          /* over each head of q and k */
    TRAIT_FOUR_NORMS = 1 << 3,       /* after attention and the MLP, as well as before */
    TRAIT_SINKS = 1 << 4,            /* a learned logit for each head */
    TRAIT_EXPERT_BIAS = 1 << 5,      /* in the experts and their router */
    TRAIT_ALTERNATES = 1 << 6,       /* only even layers have the window, up to any max_window_layers */
    TRAIT_SCALED_POSITIONS = 1 << 7, /* max_position_embeddings already includes the rope's factor */
};

struct family {
    const char *types, *architecture;
    unsigned traits;
    const char *defaults;
};

/* By model_type, or else by architectures. `text` is the root or its text_config. NULL, and an error that names the
 * model, if it is not covered. */
const struct family *family_find(const struct field *root, const struct field *text, struct error *err);

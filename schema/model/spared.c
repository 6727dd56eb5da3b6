/* The modules that a quantiser left in 16 bits, which its section lists by name or by pattern. */
#include "schema/model/reader.h"

/* `llm` leaves these in 16 bits too, or lacks them. */
#define NEVER_QUANTISED "lm_head|embed|norm|router|(gate|_bias)[$*]?$|vis(ion|ual)|projector|audio"

/* The attention of the numbered layer, or of all. In a list of single products, its last stands for it. */
#define WHOLE_ATTENTION "^\\D*?(\\d*+)[.*]*self_attn([.*]*|[.]o_proj)$"

static GPtrArray *spared_products(const struct field *section)
{
    static const char *const lists[] = {"modules_to_not_convert", "ignored_layers", "ignore", "exclude",
                                        "exclude_modules"};
    g_autoptr(GRegex) never = g_regex_new(NEVER_QUANTISED, 0, 0, NULL);
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        const struct field list = field_member(section, lists[i]);
        FIELD_FOR_EACH (entry, &list)
            if (field_text(&entry) && !g_regex_match(never, field_text(&entry), 0, NULL))
                g_ptr_array_add(names, entry.json->valuestring);
    }
    return names;
}

static bool has_every_attention(const GPtrArray *names, int64_t layers)
{
    g_autoptr(GRegex) attention = g_regex_new(WHOLE_ATTENTION, 0, 0, NULL);
    bool listed[MODEL_LAYERS_MAX] = {0};
    for (guint i = 0; i < names->len; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(attention, names->pdata[i], 0, &match))
            continue;
        g_autofree char *digits = g_match_info_fetch(match, 1);
        const uint64_t layer = g_ascii_strtoull(digits, NULL, 10);
        if (!*digits)
            return true;
        if (layer < MODEL_LAYERS_MAX)
            listed[layer] = true;
    }
    return !memchr(listed, false, (size_t)layers);
}

bool model_spares_attention(struct model_reader *r, const struct field *section, const char *type)
{
    g_autoptr(GPtrArray) names = spared_products(section);
    const bool spared = reader_constant(r, "experts") && has_every_attention(names, reader_constant(r, "layers"));
    for (guint i = 0; i < names->len; i++)
        if (!spared || !strstr(names->pdata[i], "self_attn")) {
            reader_warn(r, section, "%.80s and its like are not quantised, but are simulated as %s",
                        (const char *)names->pdata[i], type);
            break;
        }
    return spared;
}

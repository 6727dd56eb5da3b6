/* The steps from a workload file to a plan. Checking sees the file alone. Resolving trusts the shape that it checked,
 * and finds what depends on the GPU and the parameters. */
#pragma once

#include "schema/workload.h"
#include "schema/workload/scope.h"

/* The parameter that picks one of a file's variants. */
#define VARIANT_PARAM "variant"

/* In place of a whole number: the most that fits in memory. */
#define MAX_CHOICE "max"

/* The constant that limits a choice to some architectures. */
#define ARCH_CONSTANT "arch"

/* The condition under which a choice may be the default. */
#define SUITS_CONSTANT "suits"

bool workload_check(const cJSON *json, struct error *err);

/* The file of the built-in `llm`, with that model as its only one. NULL on error. */
cJSON *llm_with_model(const cJSON *config, const char *fallback_name, const struct asset_source *builtins,
                      struct error *err);

struct resolver {
    struct name_scope scope;
    struct plan *plan; /* the scope's, to write to */
    const struct asset_source *assets;
    struct field root, variants;
    struct field variant;       /* the chosen one; absent if the file has none */
    GHashTable *buffer_indices; /* by name, plus one */
    struct error *err;
    struct routing *routing; /* NULL if the file has none */
};

/* Picks the variant, and defines the parameters and their constants. */
bool resolve_params(struct resolver *r, const struct settings *given);

/* Adds to the plan's constants. The field's key is the name, which must be new. */
bool resolve_constant(struct resolver *r, const struct field *field, struct value value);

/* Draws the file's "routing", and defines the constants that count it. */
bool resolve_routing(struct resolver *r);

/* The table of it that the field names, for a buffer of that type and count. */
bool resolve_routing_table(struct resolver *r, const struct field *field, const struct plan_buffer *buffer,
                           struct plan_contents *contents);

bool resolve_buffers(struct resolver *r);
bool resolve_steps(struct resolver *r);
bool resolve_parts(struct resolver *r);
bool resolve_metrics(struct resolver *r);
bool resolve_launch(struct resolver *r, const struct field *field, struct plan_launch *launch);

/* Gives `min` where the field is absent. */
bool resolve_count(struct resolver *r, const struct field *field, uint32_t min, uint32_t max, uint32_t *count);

/* Defines an object's members as constants, in order. */
bool resolve_definitions(struct resolver *r, const struct field *definitions);

/* The first steps alone: parameters, "let" and "memory", and "require" if asked for. They need no assets. */
bool resolve_sizes(const struct workload *workload, const struct config *config, const struct settings *params,
                   bool checks, struct plan *plan, struct error *err);

/* Copies the parameters, with the most that fits in memory in place of "max". */
bool memory_settle_max(const struct workload *workload, const struct config *config, const struct settings *given,
                       struct settings *settled, struct error *err);

/* What would make a workload fit that does not, or NULL. Free with g_free. */
char *memory_advice(const struct workload *workload, const struct config *config, const struct settings *params,
                    const struct plan *plan);

/* An object's "fill", "file", "cycle" or "routing", for a buffer of that type and count. */
bool resolve_contents(struct resolver *r, const struct field *field, const struct plan_buffer *buffer,
                      struct plan_contents *contents);
bool resolve_type(struct resolver *r, const struct field *field, enum scalar_type *type);

/* A launch's "before" or "between". */
bool resolve_transfers(struct resolver *r, const struct field *field, struct plan_transfers *transfers);

/* These say where things lie. They need every buffer's size, and leave their result alone where the field is absent. */

/* A buffer's name, or an object with "buffer" and "plus". */
bool resolve_place(struct resolver *r, const struct field *field, struct plan_place *place);

/* The "pointers" of an object that has a "file". */
bool resolve_targets(struct resolver *r, const struct field *owner, struct plan_contents *contents);
bool resolve_address(struct resolver *r, const struct field *field, uint64_t *address);

/* The "module" of a launch or a buffer. */
bool resolve_module(struct resolver *r, const struct field *owner, size_t *module);

/* The name that a "code" field gives for an architecture. Absent if it is a map without that entry. */
struct field code_for_arch(const struct field *code, enum arch arch);

/* A choice is a member of an object, or a string or a number in a list. `number` is room for the latter's text. */
const char *choice_name(const struct field *choice, char number[JSON_NUMBER_MAX]);

/* Finds one in any letter case. Leaves *chosen alone if there is none. */
bool choice_named(const struct field *choices, const char *name, struct field *chosen);

const char *value_text(struct value value, char number[JSON_NUMBER_MAX]);

/* "128" is the number, so that quotes do not change a result. "0128" stays text, which a template must get back. */
struct value text_or_number(const char *text);

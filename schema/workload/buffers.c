/* Resolves each buffer's type, size, first contents and expected contents. */
#include "schema/data_file.h"
#include "schema/workload/steps.h"

#include <inttypes.h>
#include <math.h>

static bool resolve_file(struct resolver *r, const struct field *field, const struct plan_buffer *buffer,
                         struct plan_contents *contents)
{
    struct asset file;
    if (!r->assets->open(r->assets->context, field_text(field), ASSET_DATA, r->scope.config->arch, &file, r->err) ||
        !data_file_elements(&file, buffer->type, buffer->count, &contents->data, r->err))
        return field_blame(field, r->err);
    contents->kind = INIT_FILE;
    g_strlcpy(contents->file_hash, file.hash, sizeof contents->file_hash);
    return true;
}

static bool resolve_cycle(struct resolver *r, const struct field *field, const struct plan_buffer *buffer,
                          struct plan_contents *contents)
{
    if (buffer->type != TYPE_U64)
        return field_error(field, r->err, "a cycle of pointers needs a u64 buffer, not %s", scalar_name(buffer->type));
    if (!scope_size(&r->scope, field, sizeof(uint64_t), plan_buffer_bytes(buffer), &contents->stride_bytes, r->err))
        return false;
    contents->kind = INIT_CYCLE;
    return contents->stride_bytes % sizeof(uint64_t) == 0 ||
           field_error(field, r->err, "a stride of %" PRIu64 " bytes is no multiple of 8", contents->stride_bytes);
}

bool resolve_contents(struct resolver *r, const struct field *field, const struct plan_buffer *buffer,
                      struct plan_contents *contents)
{
    const struct field fill = field_member(field, "fill"), file = field_member(field, "file"),
                       cycle = field_member(field, "cycle"), routing = field_member(field, "routing");
    if (file.json)
        return resolve_file(r, &file, buffer, contents);
    if (cycle.json)
        return resolve_cycle(r, &cycle, buffer, contents);
    if (routing.json)
        return resolve_routing_table(r, &routing, buffer, contents);
    contents->kind = INIT_FILL;
    return scope_element(&r->scope, &fill, buffer->type, contents->fill, r->err);
}

static bool resolve_init(struct resolver *r, const struct field *field, struct plan_buffer *buffer)
{
    static const char *const names[] = {[INIT_ZERO] = "zero", [INIT_RANDOM] = "random", [INIT_IOTA] = "iota", NULL};
    if (cJSON_IsObject(field->json))
        return resolve_contents(r, field, buffer, &buffer->init);
    int kind = INIT_ZERO;
    if (field->json && !scope_choice(&r->scope, field, names, &kind, r->err))
        return false;
    if (field->json && kind == INIT_ZERO && json_get(field->parent->json, "variable"))
        kind = INIT_FILL; /* of zeros: with no "init", a variable keeps the value that its code gives it */
    buffer->init.kind = (enum init_kind)kind;
    return true;
}

static bool resolve_tolerance(struct resolver *r, const struct field *expect, const char *key, double *tolerance)
{
    const struct field field = field_member(expect, key);
    return scope_number(&r->scope, &field, tolerance, r->err) &&
           (number_check_range(*tolerance, 0, INFINITY, false, r->err) || field_blame(&field, r->err));
}

static bool resolve_expectation(struct resolver *r, const struct field *field, struct plan_buffer *buffer)
{
    struct plan_expectation *expect = &buffer->expect;
    if (field->json && !scope_when(&r->scope, field, &expect->present, r->err))
        return false;
    if (!expect->present)
        return true;
    if (!resolve_tolerance(r, field, "rtol", &expect->rtol) || !resolve_tolerance(r, field, "atol", &expect->atol))
        return false;
    const struct field reference = field_member(field, "reference");
    if (!reference.json)
        return resolve_contents(r, field, buffer, &expect->contents);
    expect->reference = scope_template(&r->scope, &reference, r->err);
    return expect->reference != NULL;
}

bool resolve_type(struct resolver *r, const struct field *field, enum scalar_type *type)
{
    g_autofree char *name = scope_template(&r->scope, field, r->err);
    if (!name)
        return false;
    if (!scalar_find(name, type, r->err))
        return field_blame(field, r->err);
    *type = scalar_on(r->scope.config->arch, *type);
    return true;
}

static bool resolve_location(struct resolver *r, const struct field *field, struct plan_buffer *buffer)
{
    const struct field address = field_member(field, "address");
    buffer->on_host = cJSON_IsTrue(json_get(field->json, "host"));
    buffer->fine_grained = cJSON_IsTrue(json_get(field->json, "fine_grained"));
    return field_read_text(field, "variable", &buffer->variable, r->err) && resolve_module(r, field, &buffer->module) &&
           resolve_address(r, &address, &buffer->address);
}

static bool resolve_buffer(struct resolver *r, const struct field *field, struct plan_buffer *buffer)
{
    const struct field type = field_member(field, "type"), count = field_member(field, "count"),
                       output = field_member(field, "output"), init = field_member(field, "init"),
                       expect = field_member(field, "expect");
    buffer->name = g_strdup(field->key);
    g_hash_table_insert(r->buffer_indices, buffer->name, GSIZE_TO_POINTER(r->plan->buffer_count));
    if (!resolve_type(r, &type, &buffer->type) ||
        !scope_count(&r->scope, &count, 1, PLAN_BUFFER_BYTES_MAX / scalar_bytes(buffer->type), &buffer->count, r->err))
        return false;
    buffer->output = cJSON_IsTrue(output.json);
    if (buffer->output && buffer->count > PLAN_OUTPUT_ELEMENTS_MAX)
        return field_error(&output, r->err, "an output may have %d elements, not %" PRIu64 "; --dump saves any buffer",
                           PLAN_OUTPUT_ELEMENTS_MAX, buffer->count);
    return resolve_init(r, &init, buffer) && resolve_expectation(r, &expect, buffer) &&
           resolve_location(r, field, buffer);
}

bool resolve_buffers(struct resolver *r)
{
    const struct field buffers = field_member(&r->root, "buffers");
    r->plan->buffers = g_new0(struct plan_buffer, field_count(&buffers));
    FIELD_FOR_EACH (buffer, &buffers)
        if (!resolve_buffer(r, &buffer, &r->plan->buffers[r->plan->buffer_count++]))
            return false;
    struct plan_buffer *resolved = r->plan->buffers;
    FIELD_FOR_EACH (buffer, &buffers) {
        const struct field init = field_member(&buffer, "init");
        if (!resolve_targets(r, &init, &resolved++->init))
            return false;
    }
    return true;
}

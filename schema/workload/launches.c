/* Resolves each launch's kernel, dimensions, repeats and arguments. */
#include "schema/workload.h"
#include "schema/workload/steps.h"

#include <inttypes.h>

bool resolve_count(struct resolver *r, const struct field *field, uint32_t min, uint32_t max, uint32_t *count)
{
    uint64_t wide = min;
    const bool ok = scope_count(&r->scope, field, min, max, &wide, r->err);
    *count = (uint32_t)wide;
    return ok;
}

/* Reads "grid" or "block", whose product is also at most `max`. */
static bool resolve_dimensions(struct resolver *r, const struct field *field, uint32_t max, const char *unit,
                               uint32_t dimensions[3])
{
    dimensions[0] = dimensions[1] = dimensions[2] = 1;
    FIELD_FOR_EACH (dimension, field)
        if (!resolve_count(r, &dimension, 1, max, &dimensions[dimension.index]))
            return false;
    const double product = (double)dimensions[0] * dimensions[1] * dimensions[2];
    return product <= max || field_error(field, r->err, "%.0f %s in all are more than %" PRIu32, product, unit, max);
}

static bool resolve_shape(struct resolver *r, const struct field *field, struct plan_launch *launch)
{
    const struct field grid = field_member(field, "grid"), block = field_member(field, "block"),
                       remainder = field_member(field, "remainder");
    if (!resolve_dimensions(r, &grid, UINT32_MAX, "workgroups", launch->grid) ||
        !resolve_dimensions(r, &block, PLAN_BLOCK_THREADS_MAX, "threads", launch->block))
        return false;
    FIELD_FOR_EACH (dimension, &remainder)
        if (!resolve_count(r, &dimension, 0, launch->block[dimension.index] - 1, &launch->remainder[dimension.index]))
            return false;
    FIELD_FOR_EACH (dimension, &grid) {
        const uint64_t threads = (uint64_t)launch->grid[dimension.index] * launch->block[dimension.index];
        if (threads > UINT32_MAX)
            return field_error(&dimension, r->err, "%" PRIu64 " threads in one dimension are more than %" PRIu32,
                               threads, UINT32_MAX);
    }
    return true;
}

static bool resolve_buffer_arg(struct resolver *r, const struct field *field, struct plan_arg *arg)
{
    struct plan_place place = {0};
    const bool ok = resolve_place(r, field, &place);
    arg->size = sizeof(uint64_t);
    arg->buffer = place.buffer;
    arg->plus = place.plus;
    return ok;
}

static bool resolve_value_arg(struct resolver *r, const struct field *value, struct plan_arg *arg)
{
    enum scalar_type type;
    if (!scalar_find(value->key, &type, r->err))
        return false;
    arg->size = (uint32_t)scalar_bytes(type);
    return scope_element(&r->scope, value, scalar_on(r->scope.config->arch, type), arg->bytes, r->err);
}

/* The argument is where its bytes start in the launch's dynamic LDS, which grows to hold them. */
static bool resolve_local_arg(struct resolver *r, const struct field *field, struct plan_launch *launch,
                              struct plan_arg *arg)
{
    uint64_t bytes = 0;
    const uint32_t start = (launch->lds_bytes + LOCAL_ALIGN_BYTES - 1) / LOCAL_ALIGN_BYTES * LOCAL_ALIGN_BYTES;
    if (!scope_size(&r->scope, field, 1, PLAN_LDS_BYTES_MAX - start, &bytes, r->err))
        return false;
    launch->lds_bytes = start + (uint32_t)bytes;
    arg->size = sizeof start;
    memcpy(arg->bytes, &start, sizeof start);
    return true;
}

static bool resolve_offset(struct resolver *r, const struct field *field, struct plan_arg *arg)
{
    uint32_t offset;
    const bool ok = resolve_count(r, field, 0, PLAN_ARG_OFFSET_MAX, &offset);
    arg->offset = offset;
    return ok;
}

static bool resolve_arg(struct resolver *r, const struct field *field, struct plan_launch *launch,
                        struct plan_arg *arg);

/* Lays out the fields as C does, but for those that have an offset. */
static bool resolve_structure(struct resolver *r, const struct field *fields, struct plan_launch *launch,
                              struct plan_arg *arg)
{
    uint64_t end = 0, alignment = 1;
    arg->is_structure = true;
    arg->fields = g_new0(struct plan_arg, field_count(fields));
    FIELD_FOR_EACH (field, fields) {
        struct plan_arg *part = &arg->fields[arg->field_count++];
        if (!resolve_arg(r, &field, launch, part))
            return false;
        if (part->offset < 0)
            part->offset = (int64_t)(end + -end % MAX(part->size, 1));
        if ((uint64_t)part->offset < end)
            return field_error(&field, r->err,
                               "offset %" PRId64 " lies before the end of the field before it, %" PRIu64, part->offset,
                               end);
        end = (uint64_t)part->offset + part->size;
        alignment = MAX(alignment, part->size);
    }
    const struct field size = field_member(fields->parent, "size");
    uint64_t bytes = MAX(end + -end % alignment, 1);
    const bool ok = scope_size(&r->scope, &size, end, PLAN_ARG_OFFSET_MAX, &bytes, r->err);
    arg->size = (uint32_t)bytes;
    return ok;
}

static bool resolve_arg(struct resolver *r, const struct field *field, struct plan_launch *launch, struct plan_arg *arg)
{
    *arg = (struct plan_arg){.buffer = -1, .offset = -1};
    if (field_text(field))
        return resolve_buffer_arg(r, field, arg);
    FIELD_FOR_EACH (member, field) {
        if (g_str_equal(member.key, "plus") || g_str_equal(member.key, "size"))
            continue;
        const bool ok = g_str_equal(member.key, "offset")   ? resolve_offset(r, &member, arg)
                        : g_str_equal(member.key, "buffer") ? resolve_buffer_arg(r, field, arg)
                        : g_str_equal(member.key, "local")  ? resolve_local_arg(r, &member, launch, arg)
                        : g_str_equal(member.key, "struct") ? resolve_structure(r, &member, launch, arg)
                                                            : resolve_value_arg(r, &member, arg);
        if (!ok)
            return false;
    }
    return true;
}

/* Compares an argument's offset with those of the arguments before it. */
static bool check_offset(const struct field *field, const struct plan_arg *args, struct error *err)
{
    const struct plan_arg *arg = &args[field->index];
    if ((arg->offset < 0) != (args[0].offset < 0))
        return field_error(field, err, "either every argument has an \"offset\" or none has");
    for (size_t i = 0; arg->offset >= 0 && i < field->index; i++)
        if (arg->offset < args[i].offset + args[i].size && args[i].offset < arg->offset + arg->size)
            return field_error(field, err, "at offset %" PRId64 " it overlaps args[%zu]", arg->offset, i);
    return true;
}

static bool resolve_args(struct resolver *r, const struct field *field, struct plan_launch *launch)
{
    const struct field args = field_member(field, "args");
    launch->arg_count = field_count(&args);
    launch->args = g_new0(struct plan_arg, launch->arg_count);
    FIELD_FOR_EACH (arg, &args)
        if (!resolve_arg(r, &arg, launch, &launch->args[arg.index]) || !check_offset(&arg, launch->args, r->err))
            return false;
    return true;
}

static bool resolve_repeats(struct resolver *r, const struct field *field, struct plan_launch *launch)
{
    static const char *const cache_names[] = {[false] = "warm", [true] = "cold", NULL};
    const struct field warmup = field_member(field, "warmup"), repeat = field_member(field, "repeat"),
                       cache = field_member(field, "cache");
    int cold = false;
    if (cache.json && !scope_choice(&r->scope, &cache, cache_names, &cold, r->err))
        return false;
    launch->cold = cold;
    return resolve_count(r, &warmup, 0, PLAN_REPEAT_MAX, &launch->warmup) &&
           resolve_count(r, &repeat, 1, PLAN_REPEAT_MAX, &launch->repeat);
}

bool resolve_launch(struct resolver *r, const struct field *field, struct plan_launch *launch)
{
    const struct field kernel = field_member(field, "kernel"), lds = field_member(field, "lds"),
                       before = field_member(field, "before"), between = field_member(field, "between");
    uint64_t lds_bytes = 0;
    launch->kernel = scope_template(&r->scope, &kernel, r->err);
    if (!launch->kernel || !scope_size(&r->scope, &lds, 0, PLAN_LDS_BYTES_MAX, &lds_bytes, r->err))
        return false;
    launch->lds_bytes = (uint32_t)lds_bytes;
    return resolve_shape(r, field, launch) && resolve_repeats(r, field, launch) && resolve_args(r, field, launch) &&
           resolve_module(r, field, &launch->module) && resolve_transfers(r, &before, &launch->before) &&
           resolve_transfers(r, &between, &launch->between);
}

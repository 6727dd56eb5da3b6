#include "sim/code/metadata.h"

#include "sim/code/names.h"
#include "sim/code/packed.h"

#include <msgpack.h>

static const msgpack_object *member(const msgpack_object *map, const char *key, msgpack_object_type type)
{
    if (map->type != MSGPACK_OBJECT_MAP)
        return NULL;
    for (uint32_t i = 0; i < map->via.map.size; i++) {
        const msgpack_object_kv *pair = &map->via.map.ptr[i];
        if (pair->key.type == MSGPACK_OBJECT_STR && pair->key.via.str.size == strlen(key) &&
            memcmp(pair->key.via.str.ptr, key, strlen(key)) == 0)
            return pair->val.type == type ? &pair->val : NULL;
    }
    return NULL;
}

static char *text_member(const msgpack_object *map, const char *key)
{
    const msgpack_object *text = member(map, key, MSGPACK_OBJECT_STR);
    return text ? g_strndup(text->via.str.ptr, text->via.str.size) : NULL;
}

static uint32_t number_of(const msgpack_object *number)
{
    return number && number->type == MSGPACK_OBJECT_POSITIVE_INTEGER ? (uint32_t)MIN(number->via.u64, INT32_MAX) : 0;
}

static uint32_t number_member(const msgpack_object *map, const char *key)
{
    return number_of(member(map, key, MSGPACK_OBJECT_POSITIVE_INTEGER));
}

static void clear_arg(void *element)
{
    struct kernel_arg *arg = element;
    g_free(arg->kind);
    g_free(arg->name);
    g_free(arg->type);
}

static void free_kernel(void *element)
{
    struct kernel_metadata *kernel = element;
    g_free(kernel->name);
    g_free(kernel->symbol);
    g_free(kernel->title);
    g_array_unref(kernel->args);
    g_free(kernel);
}

GPtrArray *metadata_new(void)
{
    return g_ptr_array_new_with_free_func(free_kernel);
}

static bool read_args(const msgpack_object *args, struct kernel_metadata *kernel, struct error *err)
{
    for (uint32_t i = 0; args && i < args->via.array.size; i++) {
        const msgpack_object *item = &args->via.array.ptr[i];
        const struct kernel_arg arg = {
            .kind = text_member(item, ".value_kind"),
            .offset = number_member(item, ".offset"),
            .size = number_member(item, ".size"),
            .name = text_member(item, ".name"),
            .type = text_member(item, ".type_name") ?: text_member(item, ".value_type"),
        };
        g_array_append_val(kernel->args, arg);
        if (!arg.kind)
            return error_set(err, ERR_INVALID, "argument %u of kernel %s lacks its .value_kind", i, kernel->name);
        kernel->kernarg_bytes = MAX(kernel->kernarg_bytes, arg.offset + arg.size);
    }
    return kernel->kernarg_bytes <= KERNARG_BYTES_MAX ||
           error_set(err, ERR_INVALID, "kernel %s has %u bytes of arguments; the limit is %d", kernel->name,
                     kernel->kernarg_bytes, KERNARG_BYTES_MAX);
}

static bool read_kernel(const msgpack_object *map, GPtrArray *kernels, struct error *err)
{
    struct kernel_metadata *kernel = g_new(struct kernel_metadata, 1);
    *kernel = (struct kernel_metadata){
        .name = text_member(map, ".name"),
        .symbol = text_member(map, ".symbol"),
        .kernarg_bytes = number_member(map, ".kernarg_segment_size"),
        .max_threads = number_member(map, ".max_flat_workgroup_size"),
        .args = g_array_new(false, false, sizeof(struct kernel_arg)),
    };
    g_array_set_clear_func(kernel->args, clear_arg);
    g_ptr_array_add(kernels, kernel);
    if (!kernel->name || !kernel->symbol)
        return error_set(err, ERR_INVALID, "a kernel in the metadata lacks its .name or .symbol");
    kernel->title = symbol_plain_name(kernel->name);
    const msgpack_object *block = member(map, ".reqd_workgroup_size", MSGPACK_OBJECT_ARRAY);
    for (uint32_t i = 0; block && i < MIN(block->via.array.size, G_N_ELEMENTS(kernel->block)); i++)
        kernel->block[i] = number_of(&block->via.array.ptr[i]);
    return read_args(member(map, ".args", MSGPACK_OBJECT_ARRAY), kernel, err);
}

static bool read_kernels(const msgpack_object *root, GPtrArray *kernels, struct error *err)
{
    const msgpack_object *list = member(root, "amdhsa.kernels", MSGPACK_OBJECT_ARRAY);
    for (uint32_t i = 0; list && i < list->via.array.size; i++)
        if (!read_kernel(&list->via.array.ptr[i], kernels, err))
            return false;
    return true;
}

bool metadata_read(const char *note, size_t size, GPtrArray *kernels, struct error *err)
{
    msgpack_unpacked unpacked;
    msgpack_unpacked_init(&unpacked);
    const bool valid = packed_is_whole((const uint8_t *)note, size) &&
                       msgpack_unpack_next(&unpacked, note, size, NULL) == MSGPACK_UNPACK_SUCCESS;
    const bool ok = valid ? read_kernels(&unpacked.data, kernels, err)
                          : error_set(err, ERR_INVALID, "the metadata note is not valid MessagePack, or is too large");
    msgpack_unpacked_destroy(&unpacked);
    return ok;
}

bool kernel_arg_is_hidden(const struct kernel_arg *arg)
{
    return g_str_has_prefix(arg->kind, "hidden_");
}

bool kernel_arg_is_local(const struct kernel_arg *arg)
{
    return g_str_equal(arg->kind, "dynamic_shared_pointer") && arg->size == sizeof(uint32_t);
}

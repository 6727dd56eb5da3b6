#include "sim/code/metadata.h"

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

static uint32_t number_member(const msgpack_object *map, const char *key)
{
    const msgpack_object *number = member(map, key, MSGPACK_OBJECT_POSITIVE_INTEGER);
    return number ? (uint32_t)MIN(number->via.u64, INT32_MAX) : 0;
}

static void clear_arg(void *element)
{
    g_free(((struct kernel_arg *)element)->kind);
}

static void clear_kernel(void *element)
{
    struct kernel_metadata *kernel = element;
    g_free(kernel->name);
    g_free(kernel->symbol);
    g_array_unref(kernel->args);
}

GArray *metadata_new(void)
{
    GArray *kernels = g_array_new(false, true, sizeof(struct kernel_metadata));
    g_array_set_clear_func(kernels, clear_kernel);
    return kernels;
}

static bool read_kernel(const msgpack_object *map, struct kernel_metadata *kernel, struct error *err)
{
    *kernel = (struct kernel_metadata){
        .name = text_member(map, ".name"),
        .symbol = text_member(map, ".symbol"),
        .kernarg_bytes = number_member(map, ".kernarg_segment_size"),
        .max_threads = number_member(map, ".max_flat_workgroup_size"),
        .args = g_array_new(false, false, sizeof(struct kernel_arg)),
    };
    g_array_set_clear_func(kernel->args, clear_arg);
    if (!kernel->name || !kernel->symbol)
        return error_set(err, ERR_INVALID, "a kernel in the metadata lacks its .name or .symbol");
    const msgpack_object *args = member(map, ".args", MSGPACK_OBJECT_ARRAY);
    for (uint32_t i = 0; args && i < args->via.array.size; i++) {
        const msgpack_object *item = &args->via.array.ptr[i];
        const struct kernel_arg arg = {text_member(item, ".value_kind"), number_member(item, ".offset"),
                                       number_member(item, ".size")};
        g_array_append_val(kernel->args, arg);
        if (!arg.kind)
            return error_set(err, ERR_INVALID, "argument %u of kernel %s lacks its .value_kind", i, kernel->name);
        kernel->kernarg_bytes = MAX(kernel->kernarg_bytes, arg.offset + arg.size);
    }
    if (kernel->kernarg_bytes > KERNARG_BYTES_MAX)
        return error_set(err, ERR_INVALID, "kernel %s has %u bytes of arguments; the limit is %d", kernel->name,
                         kernel->kernarg_bytes, KERNARG_BYTES_MAX);
    return true;
}

static bool read_kernels(const msgpack_object *root, GArray *kernels, struct error *err)
{
    const msgpack_object *list = member(root, "amdhsa.kernels", MSGPACK_OBJECT_ARRAY);
    for (uint32_t i = 0; list && i < list->via.array.size; i++) {
        g_array_set_size(kernels, kernels->len + 1);
        if (!read_kernel(&list->via.array.ptr[i], &g_array_index(kernels, struct kernel_metadata, kernels->len - 1),
                         err))
            return false;
    }
    return true;
}

bool metadata_read(const char *note, size_t size, GArray *kernels, struct error *err)
{
    msgpack_unpacked unpacked;
    msgpack_unpacked_init(&unpacked);
    const bool ok = msgpack_unpack_next(&unpacked, note, size, NULL) == MSGPACK_UNPACK_SUCCESS
                        ? read_kernels(&unpacked.data, kernels, err)
                        : error_set(err, ERR_INVALID, "the metadata note is not valid MessagePack");
    msgpack_unpacked_destroy(&unpacked);
    return ok;
}

bool kernel_arg_is_hidden(const struct kernel_arg *arg)
{
    return g_str_has_prefix(arg->kind, "hidden_");
}

/* Reads any bytes as a metadata note. */
#include "sim/code/metadata.h"
#include "sim/code/names.h"
#include "tests/fuzz/fuzzer.h"

static void check_kernel(const struct kernel_metadata *kernel)
{
    g_assert(kernel->name && kernel->symbol && kernel->title && kernel->kernarg_bytes <= KERNARG_BYTES_MAX);
    g_free(symbol_declaration(kernel->name, SAFE_REFERENCES_MAX));
    for (guint i = 0; i < kernel->args->len; i++) {
        const struct kernel_arg *arg = &g_array_index(kernel->args, struct kernel_arg, i);
        g_assert(arg->kind && (uint64_t)arg->offset + arg->size <= kernel->kernarg_bytes);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GPtrArray) kernels = metadata_new();
    struct error err;
    if (!metadata_read((const char *)data, size, kernels, &err)) {
        check_refusal(&err);
        return 0;
    }
    for (guint i = 0; i < kernels->len; i++)
        check_kernel(g_ptr_array_index(kernels, i));
    return 0;
}

/* Decodes, prints and slices any words as a kernel. The first byte picks the architecture, and the second the demand.
 */
#include "sim/exec/slice.h"
#include "tests/fuzz/fuzzer.h"

enum { CHOICE_BYTES = 4 };

static void check_op(const struct op *op)
{
    char text[INSN_TEXT_MAX];
    if (op->defect == OP_SOUND)
        g_assert(*insn_format(&op->insn, text) && strlen(text) + 1 < INSN_TEXT_MAX);
    g_assert(op->use_count <= INSN_USES_MAX);
    for (int i = 0; i < op->use_count; i++)
        g_assert(op->uses[i].first + op->uses[i].count <= REG_COUNT);
}

static void slice_program(const struct program *program, uint8_t choice)
{
    g_autofree bool *stores = g_new(bool, program->op_count);
    for (uint32_t i = 0; i < program->op_count; i++)
        stores[i] = choice & 4 && op_writes_device_memory(&program->ops[i]);
    slice_free(slice_new(program, &(struct demand){.depth = choice & 3, .everything = choice & 8, .stores = stores}));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < CHOICE_BYTES + sizeof(uint32_t))
        return 0;
    const size_t code_bytes = (size - CHOICE_BYTES) / 4 * 4;
    g_autofree uint8_t *image = g_memdup2(data + CHOICE_BYTES, code_bytes);
    g_autoptr(GArray) symbols = g_array_new(false, false, sizeof(struct code_symbol));
    const struct code_object object = {data[0] % ARCH_COUNT, image, code_bytes, .symbols = symbols};
    const struct kernel kernel = {.metadata = &(struct kernel_metadata){.name = "k"}, .code = {0, code_bytes}};
    struct program *program = program_new(&object, &kernel);
    for (uint32_t i = 0; i < program->op_count; i++)
        check_op(&program->ops[i]);
    slice_program(program, data[1]);
    program_free(program);
    return 0;
}

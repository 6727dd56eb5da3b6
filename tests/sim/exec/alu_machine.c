/* The smallest interpreter over alu.h and access.h. */
#include "tests/sim/exec/alu_machine.h"

#include "sim/exec/alu.h"
#include "tests/sim/isa/llvm.h"

#include <check.h>
#include <stdlib.h>

static void attach(struct machine *machine)
{
    machine->wave.vgpr = machine->vgpr;
    machine->wave.agpr = machine->agpr;
    machine->wave.lds = machine->lds;
}

struct machine *machine_new(void)
{
    struct machine *machine = aligned_alloc(_Alignof(struct machine), sizeof *machine);
    memset(machine, 0, sizeof *machine);
    attach(machine);
    machine->wave.lds_bytes = MACHINE_LDS_BYTES;
    machine->wave.sgpr[REG_MODE] = USUAL_MODE;
    wave_write_pair(&machine->wave, REG_EXEC, UINT64_MAX);
    return machine;
}

void machine_copy(struct machine *to, const struct machine *from)
{
    *to = *from;
    attach(to);
}

static void read_memory(void *memory, uint64_t address, void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)bytes)[i] = ((uint8_t *)memory)[(address + i) % MACHINE_MEMORY_BYTES];
}

static void write_memory(void *memory, uint64_t address, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)memory)[(address + i) % MACHINE_MEMORY_BYTES] = ((const uint8_t *)bytes)[i];
}

uint64_t machine_step(struct machine *machine, const struct insn *insn, uint64_t address)
{
    struct wave *wave = &machine->wave;
    const uint64_t next = address + insn->size_bytes;
    switch (insn->class) {
    case CLASS_SALU ... CLASS_MFMA:
    case CLASS_LDS_PERMUTE: alu_execute(insn, wave, address); break;
    case CLASS_BRANCH: return next + (alu_branch(insn, wave, address) ? insn->immediate : 0);
    case CLASS_JUMP: return alu_jump(insn, wave, address);
    case CLASS_CLOCK: alu_read_clock(insn, wave, 2100, 100); break;
    case CLASS_SMEM:
    case CLASS_VMEM:
    case CLASS_LDS:
        if (insn->memory.action <= MEMORY_ATOMIC) {
            access_locate(insn, wave, &machine->access);
            access_transfer(insn, wave, &machine->access,
                            &(struct access_port){read_memory, write_memory, machine->memory});
        }
        break;
    default: break;
    }
    return next;
}

void machine_run(struct machine *machine, enum arch arch, const GArray *words)
{
    for (uint64_t address = 0; address / 4 < words->len;) {
        struct insn insn;
        char text[INSN_TEXT_MAX];
        insn_decode(arch, &g_array_index(words, uint32_t, address / 4), words->len - address / 4, &insn);
        if (insn.class == CLASS_UNSUPPORTED)
            ck_abort_msg("cannot run %s", insn_format(&insn, text));
        address = machine_step(machine, &insn, address);
    }
}

GPtrArray *machine_assemble(enum arch arch, const void *rows, size_t row_bytes, size_t count)
{
    g_autoptr(GString) source = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(source, "p%zu: %s\n", i, *(const char *const *)((const char *)rows + i * row_bytes));
    g_autoptr(GHashTable) labels = llvm_compile(arch, "-x assembler", g_strdelimit(source->str, ";", '\n'));
    GPtrArray *programs = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *label = g_strdup_printf("p%zu", i);
        g_ptr_array_add(programs, g_array_ref(g_hash_table_lookup(labels, label)));
    }
    return programs;
}

void machine_set_pair(struct machine *machine, unsigned vgpr, unsigned lane, uint64_t value)
{
    machine->vgpr[vgpr][lane] = (uint32_t)value;
    machine->vgpr[vgpr + 1][lane] = value >> 32;
}

uint64_t machine_pair(const struct machine *machine, unsigned vgpr, unsigned lane)
{
    return (uint64_t)machine->vgpr[vgpr + 1][lane] << 32 | machine->vgpr[vgpr][lane];
}

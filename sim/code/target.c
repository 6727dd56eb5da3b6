/* The numbers are those of LLVM's AMDGPUUsage. */
#include "sim/code/target.h"

#include <elf.h>
#include <glib.h>

enum { MACHINE_MASK = 0xff, XNACK_MASK = 0x300, XNACK_ON = 0x300, SRAMECC_MASK = 0xc00, SRAMECC_OFF = 0x800 };

static const char *const machines[MACHINE_MASK + 1] = {
    [0x28] = "gfx801",       [0x29] = "gfx802",          [0x2a] = "gfx803",          [0x2b] = "gfx810",
    [0x2c] = "gfx900",       [0x2d] = "gfx902",          [0x2e] = "gfx904",          [0x2f] = "gfx906",
    [0x30] = "gfx908",       [0x31] = "gfx909",          [0x32] = "gfx90c",          [0x33] = "gfx1010",
    [0x34] = "gfx1011",      [0x35] = "gfx1012",         [0x36] = "gfx1030",         [0x37] = "gfx1031",
    [0x38] = "gfx1032",      [0x39] = "gfx1033",         [0x3d] = "gfx1035",         [0x3e] = "gfx1034",
    [0x3f] = "gfx90a",       [0x40] = "gfx940",          [0x41] = "gfx1100",         [0x42] = "gfx1013",
    [0x43] = "gfx1150",      [0x44] = "gfx1103",         [0x45] = "gfx1036",         [0x46] = "gfx1101",
    [0x47] = "gfx1102",      [0x48] = "gfx1200",         [0x49] = "gfx1250",         [0x4a] = "gfx1151",
    [0x4b] = "gfx941",       [0x4c] = "gfx942",          [0x4e] = "gfx1201",         [0x4f] = "gfx950",
    [0x51] = "gfx9-generic", [0x52] = "gfx10-1-generic", [0x53] = "gfx10-3-generic", [0x54] = "gfx11-generic",
    [0x55] = "gfx1152",      [0x58] = "gfx1153",         [0x59] = "gfx12-generic",   [0x5f] = "gfx9-4-generic",
};

static const struct {
    const char *family, *member;
} generics[] = {{"gfx9-generic", "gfx906"}, {"gfx9-4-generic", "gfx942"}, {"gfx9-4-generic", "gfx950"}};

bool target_read_flags(const uint8_t *bytes, size_t size, uint32_t *flags)
{
    Elf64_Ehdr header;
    if (size < sizeof header)
        return false;
    memcpy(&header, bytes, sizeof header);
    *flags = header.e_flags;
    return memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ident[EI_CLASS] == ELFCLASS64 &&
           header.e_machine == EM_AMDGPU;
}

char *target_name(uint32_t flags, char name[TARGET_NAME_MAX])
{
    const uint32_t machine = flags & MACHINE_MASK;
    if (machines[machine])
        g_strlcpy(name, machines[machine], TARGET_NAME_MAX);
    else
        g_snprintf(name, TARGET_NAME_MAX, "EF_AMDGPU_MACH 0x%x", machine);
    return name;
}

static bool is_family_of(const char *machine, enum arch arch)
{
    for (size_t i = 0; i < G_N_ELEMENTS(generics); i++)
        if (g_strcmp0(machine, generics[i].family) == 0 && g_str_equal(arch_name(arch), generics[i].member))
            return true;
    return false;
}

/* These cards run with XNACK off and SRAM ECC on unless told otherwise. Code for the other settings is a last resort.
 */
unsigned target_fit(uint32_t flags, enum arch arch)
{
    const char *machine = machines[flags & MACHINE_MASK];
    const bool exact = g_strcmp0(machine, arch_name(arch)) == 0;
    if (!exact && !is_family_of(machine, arch))
        return 0;
    return 1 + exact + 2 * ((flags & SRAMECC_MASK) != SRAMECC_OFF) + 4 * ((flags & XNACK_MASK) != XNACK_ON);
}

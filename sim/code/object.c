/* Reads a linked ELF code object. Every offset and size in the file is checked before it is used. */
#include "sim/code/object.h"

#include <gelf.h>
#include <inttypes.h>

enum { NOTE_AMDGPU_METADATA = 32, RELOCATION_ABS64 = 3, RELOCATION_RELATIVE64 = 13 };

/* EF_AMDGPU_MACH, the low byte of e_flags. */
static const uint8_t machine_of[ARCH_COUNT] = {
    [ARCH_GFX906] = 0x2f, [ARCH_GFX908] = 0x30, [ARCH_GFX90A] = 0x3f, [ARCH_GFX942] = 0x4c, [ARCH_GFX950] = 0x4f};

struct loader {
    Elf *elf;
    struct code_object *object;
    GHashTable *data_symbols; /* name to address; descriptors are among them */
    struct error *err;
};

static bool damaged(struct loader *loader, const char *part)
{
    return error_set(loader->err, ERR_INVALID, "the code object is damaged or cut short (its %s)", part);
}

static bool in_image(const struct code_object *object, uint64_t address, uint64_t size)
{
    return address <= object->image_bytes && size <= object->image_bytes - address;
}

static bool read_header(struct loader *loader)
{
    GElf_Ehdr header;
    if (!loader->elf || !gelf_getehdr(loader->elf, &header))
        return error_set(loader->err, ERR_INVALID, "not a code object: it is not an ELF file");
    if (header.e_machine != EM_AMDGPU || header.e_ident[EI_CLASS] != ELFCLASS64)
        return error_set(loader->err, ERR_INVALID, "not a code object: the ELF file is not for an AMD GPU");
    if (header.e_type != ET_DYN)
        return error_set(loader->err, ERR_INVALID, "the code object is not linked; link it with ld.lld -shared");
    for (int arch = 0; arch < ARCH_COUNT; arch++)
        if (machine_of[arch] == (header.e_flags & 0xff)) {
            loader->object->arch = (enum arch)arch;
            return true;
        }
    return error_set(loader->err, ERR_INVALID,
                     "the code object is for an unsupported architecture (EF_AMDGPU_MACH 0x%x)", header.e_flags & 0xff);
}

typedef bool section_reader(struct loader *loader, const GElf_Shdr *header, Elf_Data *data);

static bool each_section(struct loader *loader, section_reader *read)
{
    if (!elf_nextscn(loader->elf, NULL))
        return damaged(loader, "section table");
    for (Elf_Scn *section = NULL; (section = elf_nextscn(loader->elf, section));) {
        GElf_Shdr header;
        Elf_Data *data = gelf_getshdr(section, &header) ? elf_getdata(section, NULL) : NULL;
        if (!data)
            return damaged(loader, "sections");
        if (!read(loader, &header, data))
            return false;
    }
    return true;
}

static bool measure_section(struct loader *loader, const GElf_Shdr *header, Elf_Data *data)
{
    if (!(header->sh_flags & SHF_ALLOC))
        return true;
    if (header->sh_addr > CODE_IMAGE_BYTES_MAX || data->d_size > CODE_IMAGE_BYTES_MAX - header->sh_addr)
        return error_set(loader->err, ERR_INVALID, "the code object maps more than %d MiB", CODE_IMAGE_BYTES_MAX >> 20);
    loader->object->image_bytes = MAX(loader->object->image_bytes, header->sh_addr + data->d_size);
    return true;
}

static bool map_section(struct loader *loader, const GElf_Shdr *header, Elf_Data *data)
{
    if (!(header->sh_flags & SHF_ALLOC) || !data->d_buf || !data->d_size)
        return true;
    memcpy(loader->object->image + header->sh_addr, data->d_buf, data->d_size);
    if (header->sh_flags & SHF_EXECINSTR) {
        if (header->sh_addr % 4)
            return damaged(loader, "text section");
        const struct code_range range = {header->sh_addr, header->sh_addr + data->d_size / 4 * 4};
        g_array_append_val(loader->object->text, range);
    }
    return true;
}

static const struct code_range *text_at(const struct code_object *object, uint64_t address)
{
    for (guint i = 0; i < object->text->len; i++) {
        const struct code_range *range = &g_array_index(object->text, struct code_range, i);
        if (address % 4 == 0 && address >= range->start && address < range->end)
            return range;
    }
    return NULL;
}

static void read_symbols(struct loader *loader, const GElf_Shdr *header, Elf_Data *data)
{
    GElf_Sym symbol;
    for (int i = 1; gelf_getsym(data, i, &symbol); i++) {
        char *name = elf_strptr(loader->elf, header->sh_link, symbol.st_name);
        if (!name || !*name || symbol.st_shndx == SHN_UNDEF || symbol.st_shndx == SHN_ABS)
            continue;
        const struct code_range *text = text_at(loader->object, symbol.st_value);
        if (!text) {
            g_hash_table_insert(loader->data_symbols, name, g_memdup2(&symbol.st_value, sizeof symbol.st_value));
            continue;
        }
        const uint64_t size = MIN(symbol.st_size, text->end - symbol.st_value) / 4 * 4;
        const struct code_symbol label = {
            g_strdup(name), {symbol.st_value, symbol.st_value + size}, GELF_ST_TYPE(symbol.st_info) == STT_FUNC};
        g_array_append_val(loader->object->symbols, label);
    }
}

static bool read_relocations(struct loader *loader, const GElf_Shdr *header, Elf_Data *data)
{
    Elf_Data *symbols = elf_getdata(elf_getscn(loader->elf, header->sh_link), NULL);
    GElf_Rela entry;
    for (int i = 0; gelf_getrela(data, i, &entry); i++) {
        GElf_Sym symbol = {0};
        const uint64_t type = GELF_R_TYPE(entry.r_info);
        if (type != RELOCATION_ABS64 && type != RELOCATION_RELATIVE64)
            return error_set(loader->err, ERR_INVALID, "the code object has a relocation of unsupported type %" PRIu64,
                             type);
        if (!in_image(loader->object, entry.r_offset, sizeof(uint64_t)) ||
            (type == RELOCATION_ABS64 && !gelf_getsym(symbols, (int)GELF_R_SYM(entry.r_info), &symbol)))
            return damaged(loader, "relocations");
        if (type == RELOCATION_ABS64 && symbol.st_shndx == SHN_UNDEF)
            return error_set(loader->err, ERR_INVALID, "the code object uses a symbol that it does not define");
        const struct code_pointer pointer = {entry.r_offset, symbol.st_value + (uint64_t)entry.r_addend};
        g_array_append_val(loader->object->pointers, pointer);
    }
    return true;
}

static bool read_notes(struct loader *loader, Elf_Data *data)
{
    GElf_Nhdr note;
    size_t name_at, body_at;
    for (size_t at = 0; (at = gelf_getnote(data, at, &note, &name_at, &body_at));)
        if (note.n_type == NOTE_AMDGPU_METADATA &&
            !metadata_read((char *)data->d_buf + body_at, note.n_descsz, loader->object->metadata, loader->err))
            return false;
    return true;
}

static bool read_tables(struct loader *loader, const GElf_Shdr *header, Elf_Data *data)
{
    switch (header->sh_type) {
    case SHT_SYMTAB:
    case SHT_DYNSYM: read_symbols(loader, header, data); return true;
    case SHT_RELA: return !(header->sh_flags & SHF_ALLOC) || read_relocations(loader, header, data);
    case SHT_NOTE: return read_notes(loader, data);
    default: return true;
    }
}

static int by_address(const void *a, const void *b)
{
    const struct code_symbol *x = a, *y = b;
    return x->range.start != y->range.start ? (x->range.start < y->range.start ? -1 : 1) : strcmp(x->name, y->name);
}

/* Exported symbols stand in both symbol tables. */
static void sort_symbols(GArray *symbols)
{
    g_array_sort(symbols, by_address);
    for (guint i = symbols->len; i-- > 1;)
        if (by_address(&g_array_index(symbols, struct code_symbol, i),
                       &g_array_index(symbols, struct code_symbol, i - 1)) == 0)
            g_array_remove_index(symbols, i);
}

/* Hand-written kernels often state no size; those run to the end of their section. */
static uint64_t function_end(const struct code_object *object, uint64_t start, const struct code_range *text)
{
    for (guint i = 0; i < object->symbols->len; i++) {
        const struct code_range *range = &g_array_index(object->symbols, struct code_symbol, i).range;
        if (range->start == start && range->end > start)
            return range->end;
    }
    return text->end;
}

static bool locate_kernels(struct loader *loader)
{
    struct code_object *object = loader->object;
    for (guint i = 0; i < object->metadata->len; i++) {
        struct kernel kernel = {.metadata = &g_array_index(object->metadata, struct kernel_metadata, i)};
        const uint64_t *address = g_hash_table_lookup(loader->data_symbols, kernel.metadata->symbol);
        if (!address || !in_image(object, *address, DESCRIPTOR_BYTES))
            return error_set(loader->err, ERR_INVALID, "kernel %s has no descriptor named %s", kernel.metadata->name,
                             kernel.metadata->symbol);
        kernel.descriptor = descriptor_read(object->image + *address, object->arch);
        kernel.code.start = *address + (uint64_t)kernel.descriptor.entry_offset;
        const struct code_range *text = text_at(object, kernel.code.start);
        if (!text)
            return error_set(loader->err, ERR_INVALID, "kernel %s starts outside the code", kernel.metadata->name);
        kernel.code.end = function_end(object, kernel.code.start, text);
        g_array_append_val(object->kernels, kernel);
    }
    return true;
}

static bool load(struct loader *loader)
{
    if (!read_header(loader) || !each_section(loader, measure_section))
        return false;
    loader->object->image = g_malloc0(loader->object->image_bytes + 1);
    if (!each_section(loader, map_section) || !each_section(loader, read_tables))
        return false;
    sort_symbols(loader->object->symbols);
    return locate_kernels(loader);
}

static void clear_symbol(void *element)
{
    g_free(((struct code_symbol *)element)->name);
}

struct code_object *code_object_load(const uint8_t *bytes, size_t size, struct error *err)
{
    struct code_object *object = g_new0(struct code_object, 1);
    object->text = g_array_new(false, false, sizeof(struct code_range));
    object->symbols = g_array_new(false, false, sizeof(struct code_symbol));
    g_array_set_clear_func(object->symbols, clear_symbol);
    object->pointers = g_array_new(false, false, sizeof(struct code_pointer));
    object->metadata = metadata_new();
    object->kernels = g_array_new(false, false, sizeof(struct kernel));

    g_autofree char *copy = g_memdup2(bytes, size); /* libelf wants aligned, writable memory */
    g_autoptr(GHashTable) data_symbols = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    elf_version(EV_CURRENT);
    struct loader loader = {elf_memory(copy, size), object, data_symbols, err};
    if (!load(&loader))
        g_clear_pointer(&object, code_object_free);
    elf_end(loader.elf);
    return object;
}

void code_object_free(struct code_object *object)
{
    if (!object)
        return;
    g_free(object->image);
    g_array_unref(object->text);
    g_array_unref(object->symbols);
    g_array_unref(object->pointers);
    g_array_unref(object->metadata);
    g_array_unref(object->kernels);
    g_free(object);
}

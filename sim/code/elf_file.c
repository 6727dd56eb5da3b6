#include "sim/code/elf_file.h"

#include <glib.h>

bool elf_damaged(struct error *err, const char *part)
{
    return error_set(err, ERR_INVALID, "the ELF file is damaged or cut short (its %s)", part);
}

/* Sections that overlap would let a small file be read, and copied by libelf, any number of times. */
static bool read_sections(struct elf_file *file, struct error *err)
{
    if (elf_getshdrnum(file->elf, &file->section_count) != 0 || file->section_count < 2 ||
        file->section_count > file->size / sizeof(Elf64_Shdr))
        return elf_damaged(err, "section table");
    file->sections = g_new0(struct elf_section, file->section_count);
    size_t unclaimed_bytes = file->size;
    for (size_t i = 1; i < file->section_count; i++) {
        struct elf_section *section = &file->sections[i];
        Elf_Scn *handle = elf_getscn(file->elf, i);
        if (!gelf_getshdr(handle, &section->header))
            return elf_damaged(err, "section table");
        const uint64_t stored_bytes = section->header.sh_type == SHT_NOBITS ? 0 : section->header.sh_size;
        section->data = stored_bytes <= unclaimed_bytes ? elf_getdata(handle, NULL) : NULL;
        if (!section->data)
            return elf_damaged(err, "sections");
        unclaimed_bytes -= stored_bytes;
    }
    return true;
}

static bool read_header(struct elf_file *file, struct error *err)
{
    if (!file->elf || !gelf_getehdr(file->elf, &file->header))
        return elf_damaged(err, "header");
    return (file->header.e_ident[EI_CLASS] == ELFCLASS64 && file->header.e_ident[EI_DATA] == ELFDATA2LSB) ||
           error_set(err, ERR_INVALID, "not a code object: the ELF file is not 64-bit and little-endian");
}

struct elf_file *elf_file_open(const uint8_t *bytes, size_t size, struct error *err)
{
    struct elf_file *file = g_new0(struct elf_file, 1);
    file->bytes = g_memdup2(bytes, size); /* libelf wants aligned, writable memory */
    file->size = size;
    elf_version(EV_CURRENT);
    file->elf = elf_memory(file->bytes, size);
    if (!read_header(file, err) || !read_sections(file, err))
        g_clear_pointer(&file, elf_file_close);
    return file;
}

void elf_file_close(struct elf_file *file)
{
    elf_end(file->elf);
    g_free(file->sections);
    g_free(file->bytes);
    g_free(file);
}

const struct elf_section *elf_file_section(const struct elf_file *file, uint64_t index)
{
    return index != SHN_UNDEF && index < file->section_count ? &file->sections[index] : NULL;
}

const struct elf_section *elf_file_section_named(const struct elf_file *file, const char *name)
{
    size_t names;
    if (elf_getshdrstrndx(file->elf, &names) != 0)
        return NULL;
    for (size_t i = 1; i < file->section_count; i++)
        if (strcmp(elf_file_string(file, names, file->sections[i].header.sh_name), name) == 0)
            return &file->sections[i];
    return NULL;
}

const struct elf_section *elf_file_symbols(const struct elf_file *file)
{
    const struct elf_section *exported = NULL;
    for (size_t i = 1; i < file->section_count; i++) {
        if (file->sections[i].header.sh_type == SHT_SYMTAB)
            return &file->sections[i];
        if (file->sections[i].header.sh_type == SHT_DYNSYM)
            exported = &file->sections[i];
    }
    return exported;
}

/* elf_strptr would inflate a compressed table to any size, and search an unterminated one at every call. */
const char *elf_file_string(const struct elf_file *file, uint64_t table, uint64_t offset)
{
    const struct elf_section *section = elf_file_section(file, table);
    if (!section || !section->data->d_buf || offset >= section->data->d_size)
        return "";
    const char *text = section->data->d_buf;
    return text[section->data->d_size - 1] ? "" : text + offset;
}

bool elf_file_symbol_address(const struct elf_file *file, const GElf_Sym *symbol, uint64_t *address)
{
    const struct elf_section *section =
        symbol->st_shndx < SHN_LORESERVE ? elf_file_section(file, symbol->st_shndx) : NULL;
    if (!elf_section_is_mapped(section))
        return false;
    *address = symbol->st_value + (file->header.e_type == ET_REL ? section->address : file->base);
    return true;
}

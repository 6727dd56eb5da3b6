/* Runs llvm-mc, clang and llvm-objdump, and reads their listings. */
#include "tests/sim/isa/llvm.h"

#include <check.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

/* The lines that the shell command prints for the input. */
static char **filter(const char *command, const char *input, GSpawnFlags flags)
{
    g_autofree char *path = NULL, *output = NULL;
    close(g_file_open_tmp("mfmasim-XXXXXX", &path, NULL));
    ck_assert(g_file_set_contents_full(path, input, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    g_autofree char *script = g_strdup_printf("exec < \"$0\"; %s", command);
    char *argv[] = {"/bin/sh", "-c", script, path, NULL};
    int status;
    ck_assert(g_spawn_sync(NULL, argv, NULL, flags, NULL, NULL, &output, NULL, &status, NULL));
    unlink(path);
    ck_assert_msg(WIFEXITED(status) && WEXITSTATUS(status) <= 1, "%s ended with status %#x", command, status);
    return g_strsplit_set(output, "\n", -1);
}

static char **llvm_mc(enum arch arch, const char *options, const char *input)
{
    g_autofree char *command =
        g_strdup_printf("llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=%s %s", arch_name(arch), options);
    return filter(command, input, G_SPAWN_STDERR_TO_DEV_NULL);
}

static const char encoding_mark[] = "; encoding: ";

static struct spelled parse_spelled(char *line, char *mark)
{
    struct spelled spelled = {0};
    for (char *at = strchr(mark, '['); *at != ']';)
        ((uint8_t *)spelled.encoding.words)[spelled.size_bytes++] = strtoul(at + 1, &at, 16);
    *mark = 0;
    g_strlcpy(spelled.text, g_strstrip(line), sizeof spelled.text);
    return spelled;
}

/* A literal in an 8-byte format, or SDWA with a selector that does not exist. */
static bool crashes_disassembler(const uint32_t words[2])
{
    const uint32_t first = words[0], second = words[1];
    if (first >> 26 == 0x34)
        return (uint8_t)first == 255 || (second & 511) == 255 || (second >> 9 & 511) == 255 ||
               (second >> 18 & 511) == 255;
    if (first >> 29 == 7)
        return second >> 24 == 255;
    return (first & 0x800001ff) == 0xf9 &&
           ((second >> 8 & 7) == 7 || (second >> 11 & 3) == 3 || (second >> 16 & 7) == 7 || (second >> 24 & 7) == 7);
}

static char *disassemble(enum arch arch, const GArray *candidates)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    for (guint i = 0; i < candidates->len; i++) {
        const uint32_t *words = g_array_index(candidates, struct encoding, i).words;
        if (crashes_disassembler(words) || crashes_disassembler(words + 2))
            continue;
        g_string_append_c(bytes, '[');
        for (int byte = 0; byte < (words[2] ? 16 : 8); byte++)
            g_string_append_printf(bytes, "%u ", ((const uint8_t *)words)[byte]);
        /* A literal that is missing crashes it too. This word, left alone, is an instruction. */
        g_string_append(bytes, "0 0 0 128]\n");
    }
    g_auto(GStrv) lines = llvm_mc(arch, "--disassemble", bytes->str);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GString *source = g_string_new(NULL);
    for (char **line = lines; *line; line++)
        if (g_hash_table_add(seen, *line))
            g_string_append_printf(source, "%s\n", *line);
    return g_string_free(source, false);
}

GArray *llvm_round_trip(enum arch arch, const GArray *candidates)
{
    g_autofree char *source = disassemble(arch, candidates);
    g_auto(GStrv) assembled = llvm_mc(arch, "-show-encoding", source);
    g_autoptr(GString) bytes = g_string_new(NULL);
    for (char **line = assembled; *line; line++) {
        const char *mark = strstr(*line, encoding_mark);
        if (mark)
            g_string_append_printf(bytes, "%s\n", mark + strlen(encoding_mark));
    }
    g_auto(GStrv) second = llvm_mc(arch, "--disassemble -show-encoding", bytes->str);
    GArray *result = g_array_new(false, false, sizeof(struct spelled));
    for (char **line = second; *line; line++) {
        char *mark = strstr(*line, encoding_mark);
        if (mark) {
            const struct spelled spelled = parse_spelled(*line, mark);
            g_array_append_val(result, spelled);
        }
    }
    return result;
}

/* An instruction's line ends with "// address: word word". */
static void append_words(GArray *words, const char *comment)
{
    for (char *at = strchr(comment, ':') + 1; at[0] == ' ' && g_ascii_isxdigit(at[1]);) {
        const uint32_t word = strtoul(at, &at, 16);
        g_array_append_val(words, word);
    }
}

GHashTable *llvm_compile(enum arch arch, const char *options, const char *source)
{
    g_autofree char *command = g_strdup_printf(
        "clang-22 -target amdgcn-amd-amdhsa -mcpu=%s -nogpulib -Qunused-arguments %s -c -o - - | llvm-objdump-22 -dz -",
        arch_name(arch), options);
    g_auto(GStrv) lines = filter(command, source, G_SPAWN_DEFAULT);
    GHashTable *labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    GArray *words = NULL;
    for (char **line = lines; *line; line++) {
        const char *name = strchr(*line, '<'), *comment = strstr(*line, "// ");
        if (name && g_str_has_suffix(name, ">:")) {
            words = g_array_new(false, false, sizeof(uint32_t));
            g_hash_table_insert(labels, g_strndup(name + 1, strlen(name) - 3), words);
        } else if (words && comment) {
            append_words(words, comment);
        }
    }
    ck_assert_msg(words, "nothing compiled for %s", arch_name(arch));
    return labels;
}

void *llvm_load_on_host(const char *options, const char *source)
{
    g_autofree char *path = NULL;
    close(g_file_open_tmp("mfmasim-XXXXXX.so", &path, NULL));
    g_autofree char *quoted = g_shell_quote(path);
    g_autofree char *command = g_strdup_printf("clang-22 -shared -fPIC %s - -lm -o %s", options, quoted);
    g_strfreev(filter(command, source, G_SPAWN_DEFAULT));
    void *library = dlopen(path, RTLD_NOW);
    unlink(path);
    ck_assert_msg(library, "%s", dlerror());
    return library;
}

/* Compiles without ROCm: the headers in prelude/ stand in for its headers and device libraries. */
#include "cli/compile.h"

#include "cli/files.h"
#include "schema/json.h"

/* These are empty in C. Including them tells the build that this file depends on them. */
#include "cli/prelude/hip.h"
#include "cli/prelude/opencl.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <sys/wait.h>

#define EMBED_TEXT(name, path)                                                                                         \
    __asm__(".pushsection .rodata\n" #name ":\n.incbin \"" path "\"\n.byte 0\n.popsection");                           \
    extern const char name[] __attribute__((visibility("hidden")))

EMBED_TEXT(hip_prelude, "cli/prelude/hip.h");
EMBED_TEXT(opencl_prelude, "cli/prelude/opencl.h");

#define DEFAULT_CLANG "clang-22"

static const struct language {
    const char *extension;
    const char *arch_option;
    const char *options[12];
    const char *prelude, *prelude_name; /* the name is the one that source may #include */
} languages[] = {
    {".hip",
     "--offload-arch=",
     /* Without -fuse-cuid=none, the bytes depend on the source's path. */
     {"-x", "hip", "--offload-device-only", "--no-gpu-bundle-output", "-nogpuinc", "-nogpulib", "-fuse-cuid=none",
      "-O3"},
     hip_prelude,
     "hip/hip_runtime.h"},
    {".cl",
     "-mcpu=",
     /* Unless symbols are internal, clang keeps a second, callable copy of each kernel. */
     {"-x", "cl", "--target=amdgcn-amd-amdhsa", "-nogpulib", "-cl-std=CL2.0", "-cl-uniform-work-group-size", "-O3",
      "-mllvm", "-amdgpu-internalize-symbols"},
     opencl_prelude,
     "opencl/prelude.h"},
    {".s", "-mcpu=", {"-x", "assembler", "--target=amdgcn-amd-amdhsa"}, NULL, NULL},
};

struct compilation {
    const struct language *language;
    enum arch arch;
    const char *path;
    char *directory; /* temporary */
    GPtrArray *made; /* the paths of what is in it, oldest first */
    const char *input, *output;
};

static const struct language *language_of(const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++)
        if (file_has_extension(path, languages[i].extension))
            return &languages[i];
    return NULL;
}

bool compile_is_source(const char *path)
{
    return language_of(path) != NULL;
}

static const char *temporary_path(struct compilation *c, const char *name)
{
    char *path = g_build_filename(c->directory, name, NULL);
    g_ptr_array_add(c->made, path);
    return path;
}

static bool write_prelude(struct compilation *c, struct error *err)
{
    const struct language *language = c->language;
    if (!language->prelude)
        return true;
    g_autofree char *folder_name = g_path_get_dirname(language->prelude_name);
    const char *folder = temporary_path(c, folder_name), *path = temporary_path(c, language->prelude_name);
    return (g_mkdir(folder, 0700) == 0 || error_set(err, ERR_SYSTEM, "%s: %s", folder, g_strerror(errno))) &&
           file_write(path, NULL, language->prelude, strlen(language->prelude), err);
}

/* The compiler skips a byte-order mark but the assembler does not, so it gets a copy without. */
static bool prepare_input(struct compilation *c, struct error *err)
{
    g_autoptr(GBytes) source = file_read(c->path, CODE_BYTES_MAX, err);
    if (!source)
        return false;
    size_t size;
    const char *text = g_bytes_get_data(source, &size);
    const size_t mark = byte_order_mark_size(text, size);
    if (!mark || c->language->prelude)
        return true;
    g_autofree char *name = g_path_get_basename(c->path);
    c->input = temporary_path(c, name);
    return file_write(c->input, NULL, text + mark, size - mark, err);
}

static char **command_line(const struct compilation *c)
{
    const struct language *language = c->language;
    const char *clang = g_getenv("MFMASIM_CLANG");
    /* A name that starts with '-' or '@' would be taken for an option. */
    g_autofree char *input = g_strconcat(strchr("-@", *c->input) ? "./" : "", c->input, NULL);
    g_autofree char *home = g_path_get_dirname(c->path);
    g_autofree char *include = g_strconcat("-I", home, NULL);
    g_autofree char *target = g_strconcat(language->arch_option, arch_name(c->arch), NULL);
    g_autofree char *hide_home = g_strdup_printf("-ffile-prefix-map=%s/=", home); /* from __FILE__ */
    g_autofree char *prelude = g_build_filename(c->directory, language->prelude_name, NULL);
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_strv_builder_add(argv, clang && *clang ? clang : DEFAULT_CLANG);
    g_strv_builder_addv(argv, (const char **)language->options);
    if (language->prelude)
        g_strv_builder_add_many(argv, "-isystem", c->directory, "-include", prelude, hide_home, NULL);
    g_strv_builder_add_many(argv, target, include, input, "-o", c->output, NULL);
    return g_strv_builder_end(argv);
}

static bool run_clang(const struct compilation *c, struct error *err)
{
    g_auto(GStrv) argv = command_line(c);
    g_autoptr(GError) error = NULL;
    int status;
    if (!g_spawn_sync(NULL, argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, NULL,
                      &status, &error))
        return error_set(err, ERR_SYSTEM, "%s. Install " DEFAULT_CLANG " and lld-22, or set MFMASIM_CLANG",
                         error->message);
    if (WIFSIGNALED(status))
        return error_set(err, ERR_SYSTEM, "%s was killed by signal %d", argv[0], WTERMSIG(status));
    return WEXITSTATUS(status) == 0 ||
           error_set(err, ERR_INVALID, "%s did not compile for %s; the compiler's messages are above", c->path,
                     arch_name(c->arch));
}

GBytes *compile(const char *path, enum arch arch, struct error *err)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *directory = g_dir_make_tmp("mfmasim-XXXXXX", &error);
    if (!directory) {
        error_set(err, ERR_SYSTEM, "%s", error->message);
        return NULL;
    }
    g_autoptr(GPtrArray) made = g_ptr_array_new_with_free_func(g_free);
    struct compilation c = {language_of(path), arch, path, directory, made, .input = path};
    c.output = temporary_path(&c, "code.hsaco");
    const bool ok = prepare_input(&c, err) && write_prelude(&c, err) && run_clang(&c, err);
    GBytes *code = ok ? file_read(c.output, CODE_BYTES_MAX, err) : NULL;
    for (size_t i = made->len; i-- > 0;)
        g_remove(made->pdata[i]);
    g_remove(directory);
    return code;
}

GBytes *code_read(const char *path, enum arch arch, struct error *err)
{
    return compile_is_source(path) ? compile(path, arch, err) : file_read(path, CODE_BYTES_MAX, err);
}

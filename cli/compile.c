/* Compiles without ROCm: the headers in prelude/ stand in for its headers and device libraries. */
#include "cli/compile.h"

#include "cli/files.h"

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
     {"-x", "hip", "--offload-device-only", "--no-gpu-bundle-output", "-nogpuinc", "-fuse-cuid=none", "-O3"},
     hip_prelude,
     "hip/hip_runtime.h"},
    {".cl",
     "-mcpu=",
     {"-x", "cl", "--target=amdgcn-amd-amdhsa", "-cl-std=CL2.0", "-cl-uniform-work-group-size", "-O3"},
     opencl_prelude,
     "opencl/prelude.h"},
    {".s", "-mcpu=", {"-x", "assembler", "--target=amdgcn-amd-amdhsa"}, NULL, NULL},
};

/* The paths of one compilation. All but the source are in a temporary directory. */
struct paths {
    const char *source, *directory, *prelude, *output;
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

static char **command_line(const struct language *language, const struct paths *paths, enum arch arch)
{
    const char *clang = g_getenv("MFMASIM_CLANG");
    /* A relative name that starts with '-' or '@' would be taken for an option. */
    g_autofree char *source = g_build_filename(g_path_is_absolute(paths->source) ? "/" : ".", paths->source, NULL);
    g_autofree char *home = g_path_get_dirname(source);
    g_autofree char *target = g_strconcat(language->arch_option, arch_name(arch), NULL);
    g_autofree char *hide_home = g_strdup_printf("-ffile-prefix-map=%s=.", home); /* from __FILE__ */
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_strv_builder_add(argv, clang && *clang ? clang : DEFAULT_CLANG);
    g_strv_builder_addv(argv, (const char **)language->options);
    if (language->prelude)
        g_strv_builder_add_many(argv, "-isystem", paths->directory, "-include", language->prelude_name, hide_home,
                                NULL);
    g_strv_builder_add_many(argv, target, "-nogpulib", "-I", home, source, "-o", paths->output, NULL);
    return g_strv_builder_end(argv);
}

static bool run_clang(const struct language *language, const struct paths *paths, enum arch arch, struct error *err)
{
    g_auto(GStrv) argv = command_line(language, paths, arch);
    g_autoptr(GError) error = NULL;
    int status;
    if (!g_spawn_sync(NULL, argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, NULL,
                      &status, &error))
        return error_set(err, ERR_SYSTEM, "%s. Install " DEFAULT_CLANG " and lld-22, or set MFMASIM_CLANG",
                         error->message);
    if (WIFSIGNALED(status))
        return error_set(err, ERR_SYSTEM, "%s was killed by signal %d", argv[0], WTERMSIG(status));
    return WEXITSTATUS(status) == 0 ||
           error_set(err, ERR_INVALID, "%s did not compile for %s; the compiler's messages are above", paths->source,
                     arch_name(arch));
}

static bool run_clang_with_prelude(const struct language *language, const struct paths *paths, enum arch arch,
                                   struct error *err)
{
    g_autofree char *folder = g_path_get_dirname(paths->prelude);
    const bool ok = (g_mkdir(folder, 0700) == 0 || error_set(err, ERR_SYSTEM, "%s: %s", folder, g_strerror(errno))) &&
                    file_write(paths->prelude, NULL, language->prelude, strlen(language->prelude), err) &&
                    run_clang(language, paths, arch, err);
    g_remove(paths->prelude);
    g_remove(folder);
    return ok;
}

GBytes *compile(const char *path, enum arch arch, struct error *err)
{
    const struct language *language = language_of(path);
    g_autoptr(GError) error = NULL;
    g_autofree char *directory = g_dir_make_tmp("mfmasim-XXXXXX", &error);
    if (!directory) {
        error_set(err, ERR_SYSTEM, "%s", error->message);
        return NULL;
    }
    g_autofree char *prelude = g_build_filename(directory, language->prelude_name, NULL);
    g_autofree char *output = g_build_filename(directory, "code.hsaco", NULL);
    const struct paths paths = {path, directory, prelude, output};
    const bool ok = (language->prelude ? run_clang_with_prelude : run_clang)(language, &paths, arch, err);
    GBytes *code = ok ? file_read(output, CODE_BYTES_MAX, err) : NULL;
    g_remove(output);
    g_remove(directory);
    return code;
}

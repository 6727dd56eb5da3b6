/* mfmasim disasm: prints the instructions of a code object, or of source after compiling it. */
#include "cli/commands.h"
#include "cli/file_assets.h"
#include "cli/load.h"
#include "cli/options.h"
#include "sim/mfmasim.h"

static bool check_arch(const struct asset *code, const struct config *config, struct error *err)
{
    enum arch arch;
    return sim_code_arch(code->data, code->size, &arch, err) &&
           (arch == config->arch || error_set(err, ERR_INVALID, "the code is for %s, but %s is %s", arch_name(arch),
                                              config->gpu, arch_name(config->arch)));
}

static bool disassemble(const char *path, const char *gpu, struct error *err)
{
    struct asset_source files = file_assets_new(NULL);
    struct config config;
    struct asset code;
    const bool ok =
        load_config(gpu, NULL, &config, err) && files.open(files.context, path, ASSET_CODE, config.arch, &code, err) &&
        (((!gpu || check_arch(&code, &config, err)) && sim_disassemble(code.data, code.size, stdout, err)) ||
         error_prefix(err, "%s", path));
    file_assets_free(&files);
    return ok;
}

int command_disasm(int argc, char **argv)
{
    g_autofree char *gpu = NULL;
    const GOptionEntry options[] = {
        {"gpu", 0, 0, G_OPTION_ARG_FILENAME, (void *)&gpu, "The GPU to compile source for (" CONFIG_DEFAULT_GPU ")",
         "NAME|FILE"},
        G_OPTION_ENTRY_NULL,
    };
    const struct usage usage = {"CODE", "Print the instructions of a code object, or of a .hip, .cl or .s file.", 1, 1,
                                options};
    g_auto(GStrv) operands = NULL;
    int status = EXIT_SUCCESS;
    struct error err;
    if (options_parse(&usage, argc, argv, &operands, &status) && !disassemble(operands[0], gpu, &err))
        status = report_error(&err);
    return status;
}

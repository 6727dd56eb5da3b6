/* Finds the command and runs it. */
#include "cli/commands.h"
#include "cli/options.h"
#include "schema/suggest.h"
#include "sim/mfmasim.h"

#include <errno.h>

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
} commands[] = {
#define GROUP(heading)
#define COMMAND(name, summary) {#name, command_##name},
#include "cli/commands.def"
#undef GROUP
#undef COMMAND
};

static void print_usage(FILE *out)
{
    fputs("Usage: mfmasim COMMAND [OPTION]...\n\nA cycle-level simulator of AMD CDNA GPUs.\n", out);
#define GROUP(heading) fprintf(out, "\n%s:\n", heading);
#define COMMAND(name, summary) fprintf(out, "  %-14s%s\n", #name, summary);
#include "cli/commands.def"
#undef GROUP
#undef COMMAND
    fputs("\n`mfmasim COMMAND --help` shows a command's options, and `mfmasim --version` the model's version.\n", out);
}

static int run_command(int argc, char **argv)
{
    const char *names[G_N_ELEMENTS(commands) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        names[i] = commands[i].name;
    struct error err;
    int index;
    return choice_find("command", argv[0], names, &index, &err) ? commands[index].run(argc, argv) : report_error(&err);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 1) {
        print_usage(stderr);
        return EXIT_BAD_INPUT;
    }
    if (g_str_equal(argv[0], "--version")) {
        printf("mfmasim, model version %s\n", sim_model_version());
        return EXIT_SUCCESS;
    }
    if (!g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, argv[0]))
        return run_command(argc, argv);
    if (argc > 1)
        return run_command(2, (char *[]){argv[1], "--help", NULL});
    print_usage(stdout);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    const int status = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    struct error err;
    error_set(&err, ERR_SYSTEM, "cannot write to standard output: %s", g_strerror(errno));
    return report_error(&err);
}

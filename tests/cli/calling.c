#include "tests/cli/calling.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

char *scratch, *out, *errors;

void scratch_set_up(void)
{
    scratch = g_dir_make_tmp("mfmasim-test-XXXXXX", NULL);
}

void scratch_tear_down(void)
{
    shell("rm -r \"$PWD\"");
    g_clear_pointer(&scratch, g_free);
    g_clear_pointer(&out, g_free);
    g_clear_pointer(&errors, g_free);
}

void shell(const char *script)
{
    g_autofree char *root = g_get_current_dir(), *messages = NULL;
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "ROOT", root, true);
    int status = -1;
    g_spawn_sync(scratch, (char *[]){"/bin/sh", "-ec", (char *)script, NULL}, environment, G_SPAWN_DEFAULT, NULL, NULL,
                 NULL, &messages, &status, NULL);
    ck_assert_msg(status == 0, "%s: %.1000s", script, messages);
}

void write_file(const char *name, const char *quoted)
{
    g_autofree char *path = file_path(scratch, name), *text = requote(quoted);
    ck_assert(g_file_set_contents(path, text, -1, NULL));
}

char *read_file(const char *name, size_t *size)
{
    g_autofree char *path = file_path(scratch, name);
    char *content = NULL;
    ck_assert(g_file_get_contents(path, &content, size, NULL));
    return content;
}

/* Points a stream at a scratch file, and returns a copy of what it was. */
static int redirect(int stream, const char *name)
{
    g_autofree char *path = file_path(scratch, name);
    const int saved = dup(stream), file = creat(path, 0600);
    ck_assert(saved >= 0 && file >= 0 && dup2(file, stream) == stream);
    close(file);
    return saved;
}

static void restore(int stream, int saved, const char *name, char **text)
{
    dup2(saved, stream);
    close(saved);
    g_free(*text);
    *text = read_file(name, NULL);
}

int call(command *function, const char *line)
{
    g_autoptr(GString) expanded = g_string_new(line);
    g_string_replace(expanded, "@", scratch, 0);
    g_auto(GStrv) words = g_strsplit(expanded->str, " ", -1);
    const int argc = (int)g_strv_length(words);
    g_autofree char **argv = g_memdup2(words, (argc + 1) * sizeof *words); /* parsing rearranges it */
    fflush(NULL);
    const int saved_out = redirect(STDOUT_FILENO, "out"), saved_errors = redirect(STDERR_FILENO, "errors");
    const int status = function(argc, argv);
    fflush(NULL);
    restore(STDOUT_FILENO, saved_out, "out", &out);
    restore(STDERR_FILENO, saved_errors, "errors", &errors);
    return status;
}

void succeed(command *function, const char *line)
{
    const int status = call(function, line);
    ck_assert_msg(status == 0 && !*errors, "%s: status %d: %s", line, status, errors);
}

cJSON *json_of(command *function, const char *line)
{
    succeed(function, line);
    struct error err;
    cJSON *json = json_parse(out, strlen(out), &err);
    assert_ok(json, err);
    return json;
}

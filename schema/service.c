/* Secrets, proofs, statuses and the log. */
#include "schema/service.h"

#include <glib.h>
#include <sodium.h>
#include <stdio.h>

static const unsigned statuses[] = {
    [ERR_INVALID] = 400, [ERR_NOT_FOUND] = 404, [ERR_TOO_LARGE] = 413, [ERR_FAILED] = 409, [ERR_SYSTEM] = 500,
};

char *service_new_secret(void)
{
    uint8_t bytes[24];
    if (sodium_init() < 0)
        g_error("libsodium cannot start");
    randombytes_buf(bytes, sizeof bytes);
    char hex[2 * sizeof bytes + 1];
    return g_strdup(sodium_bin2hex(hex, sizeof hex, bytes, sizeof bytes));
}

bool service_check_token(const char *token, struct error *err)
{
    const char *c = token;
    while (g_ascii_isgraph(*c))
        c++;
    return (c > token && !*c) || error_set(err, ERR_INVALID, "a token must be printable ASCII without spaces");
}

bool service_given_token(char **token, struct error *err)
{
    const char *given = g_getenv(SERVICE_TOKEN_VARIABLE);
    if (!given || !*given)
        return true;
    if (!service_check_token(given, err))
        return error_prefix(err, SERVICE_TOKEN_VARIABLE);
    *token = g_strdup(given);
    return true;
}

char *service_proof(const char *secret, const char *challenge, const char *ip, unsigned port)
{
    g_autofree char *message = g_strdup_printf("%s %u %s", ip, port, challenge);
    return g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)secret, strlen(secret), message, -1);
}

unsigned service_status(enum error_code code)
{
    return statuses[code];
}

enum error_code service_error_code(unsigned status)
{
    for (enum error_code code = ERR_INVALID; code < ERR_SYSTEM; code++)
        if (statuses[code] == status)
            return code;
    return status >= statuses[ERR_SYSTEM] ? ERR_SYSTEM : ERR_INVALID;
}

char *service_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *out = g_string_new(NULL);
    for (const char *c = valid; *c; c = g_utf8_next_char(c))
        g_string_append_unichar(out, g_unichar_iscntrl(g_utf8_get_char(c)) ? ' ' : g_utf8_get_char(c));
    return g_string_free(out, false);
}

void service_log(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *line = service_printable(message);
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%F %T");
    fprintf(stderr, "%s %s\n", time, line);
}

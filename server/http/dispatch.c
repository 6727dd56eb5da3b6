/* Takes a request from its headers to its reply. */
#include "server/http/dispatch.h"

#include "schema/service/protocol.h"
#include "schema/suggest.h"
#include "server/http/reply.h"
#include "server/http/routes.h"

#include <sodium.h>

/* A refused body of up to this size is read and dropped: hanging up on a client that is still sending may lose it the
 * reply. */
#define DRAINED_BYTES_MAX (32 * MIB)

struct exchange {
    struct request request;
    const struct route *route;
    int64_t received_bytes;
};

static const char *header(const struct request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

static bool match_path(const char *pattern, const char *path, char **id)
{
    const char *hole = strchr(pattern, '{');
    if (!hole)
        return g_str_equal(pattern, path);
    const size_t before = hole - pattern;
    if (strncmp(pattern, path, before) != 0)
        return false;
    const size_t length = strcspn(path + before, "/");
    if (!length || !g_str_equal(strchr(hole, '}') + 1, path + before + length))
        return false;
    g_free(*id);
    *id = g_strndup(path + before, length);
    return true;
}

static const struct route *find_route(struct request *request, const char *method, const char *path)
{
    g_autoptr(GString) allowed = g_string_new(NULL);
    for (const struct route *route = routes; route->path; route++) {
        if (!match_path(route->path, path, &request->id))
            continue;
        if (g_str_equal(route->method, g_str_equal(method, "HEAD") ? "GET" : method))
            return route;
        g_string_append_printf(allowed, "%s%s", allowed->len ? ", " : "", route->method);
    }
    if (allowed->len) {
        reply_problem(request, MHD_HTTP_METHOD_NOT_ALLOWED, "%s takes %s", path, allowed->str);
        reply_header(request, MHD_HTTP_HEADER_ALLOW, allowed->str);
    } else {
        reply_problem(request, MHD_HTTP_NOT_FOUND, "there is no route %s; the API is under " SERVICE_API, path);
    }
    return NULL;
}

static bool authorize(struct request *request)
{
    static const char scheme[] = "Bearer ";
    const char *given = header(request, MHD_HTTP_HEADER_AUTHORIZATION);
    const char *token = request->server->options.token;
    const bool present = given && g_ascii_strncasecmp(given, scheme, strlen(scheme)) == 0;
    if (present && strlen(given) == strlen(scheme) + strlen(token) &&
        sodium_memcmp(given + strlen(scheme), token, strlen(token)) == 0)
        return true;
    reply_problem(request, MHD_HTTP_UNAUTHORIZED, "Authorization: %s",
                  present ? "this server does not know the token" : "a token is needed, as \"Bearer TOKEN\"");
    reply_header(request, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    return false;
}

static enum MHD_Result check_query_key(void *context, enum MHD_ValueKind kind, const char *key, const char *value)
{
    (void)kind, (void)value;
    struct exchange *exchange = context;
    const char *const *known = exchange->route->query;
    if (!*key || g_strv_contains(known, key))
        return MHD_YES;
    struct error err;
    if (*known)
        suggest_nearest(&err, "query parameter", key, known);
    else
        error_set(&err, ERR_INVALID, "%s: this route takes no query parameters", key);
    reply_error(&exchange->request, &err);
    return MHD_NO;
}

static void check_size(struct exchange *exchange, int64_t bytes)
{
    char limit[SIZE_TEXT_MAX];
    if (!exchange->request.response && bytes > exchange->route->body_bytes_max)
        reply_problem(&exchange->request, MHD_HTTP_CONTENT_TOO_LARGE, "the body is over this route's limit of %s",
                      size_format((double)exchange->route->body_bytes_max, limit));
}

static enum MHD_Result send_reply(struct request *request)
{
    return MHD_queue_response(request->connection, request->status, request->response);
}

/* From here on, a request that already has a response is one that was refused. */
static enum MHD_Result take_headers(struct exchange *exchange, const char *method, const char *path)
{
    struct request *request = &exchange->request;
    const char *length = header(request, MHD_HTTP_HEADER_CONTENT_LENGTH);
    const int64_t declared_bytes = length ? g_ascii_strtoll(length, NULL, 10) : 0;
    exchange->route = find_route(request, method, path);
    if (exchange->route && exchange->route->role != ROLE_ANYONE && authorize(request))
        MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, check_query_key, exchange);
    if (exchange->route)
        check_size(exchange, declared_bytes);
    if (request->response && (declared_bytes > DRAINED_BYTES_MAX || header(request, MHD_HTTP_HEADER_EXPECT)))
        return send_reply(request);
    return MHD_YES;
}

static enum MHD_Result take_body(struct exchange *exchange, const char *data, size_t size)
{
    GByteArray *body = exchange->request.body;
    exchange->received_bytes += (int64_t)size;
    check_size(exchange, exchange->received_bytes);
    if (!exchange->request.response)
        g_byte_array_append(body, (const uint8_t *)data, size);
    return exchange->received_bytes - body->len <= DRAINED_BYTES_MAX ? MHD_YES : MHD_NO;
}

static enum MHD_Result answer(struct exchange *exchange)
{
    struct request *request = &exchange->request;
    struct error err = {0};
    if (!request->response && !exchange->route->handle(request, &err))
        reply_error(request, &err);
    return send_reply(request);
}

enum MHD_Result dispatch(void *server, struct MHD_Connection *connection, const char *path, const char *method,
                         const char *version, const char *data, size_t *data_size, void **state)
{
    (void)version;
    struct exchange *exchange = *state;
    if (!exchange) {
        *state = exchange = g_new0(struct exchange, 1);
        exchange->request =
            (struct request){.server = server, .connection = connection, .body = g_byte_array_sized_new(1)};
        return take_headers(exchange, method, path);
    }
    const size_t size = *data_size;
    *data_size = 0;
    return size ? take_body(exchange, data, size) : answer(exchange);
}

void dispatch_completed(void *unused, struct MHD_Connection *connection, void **state,
                        enum MHD_RequestTerminationCode reason)
{
    (void)unused, (void)connection, (void)reason;
    struct exchange *exchange = g_steal_pointer(state);
    if (!exchange)
        return;
    g_clear_pointer(&exchange->request.response, MHD_destroy_response);
    g_byte_array_unref(exchange->request.body);
    g_free(exchange->request.id);
    g_free(exchange);
}

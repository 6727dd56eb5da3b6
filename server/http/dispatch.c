/* Takes a request from its headers to its reply. */
#include "server/http/dispatch.h"

#include "base/log.h"
#include "base/spool.h"
#include "base/suggest.h"
#include "server/http/access.h"
#include "server/http/gate.h"
#include "server/http/metrics.h"
#include "server/http/reply.h"

/* A refused body of up to this size is read and dropped: hanging up on a client that is still sending may lose it the
 * reply. */
#define DRAINED_BYTES_MAX (32 * MIB)

enum { KEY_BYTES_MAX = 255, ROOM_PATIENCE_US = 15 * G_USEC_PER_SEC };

struct exchange {
    struct request request;
    const struct route *route;
    const char *path;
    int64_t received_bytes, kept_bytes;
    int64_t room_bytes; /* that it holds for its body */
};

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

/* A browser that goes to an unknown address gets the dashboard, which says so. */
static bool wants_page(const struct request *request, const char *method, const char *path)
{
    const char *accepted = request_header(request, MHD_HTTP_HEADER_ACCEPT);
    return g_str_equal(method, "GET") && accepted && strstr(accepted, "text/html") &&
           !g_str_has_prefix(path, SERVICE_API);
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
    } else if (wants_page(request, method, path)) {
        dashboard_page(request, NULL);
        request->status = MHD_HTTP_NOT_FOUND;
    } else {
        reply_problem(request, MHD_HTTP_NOT_FOUND, "there is no route %s; the API is under " SERVICE_API, path);
    }
    return NULL;
}

static enum MHD_Result check_query_key(void *context, G_GNUC_UNUSED enum MHD_ValueKind kind, const char *key,
                                       G_GNUC_UNUSED const char *value)
{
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
    if (!exchange->request.response && bytes > route_body_bytes_max(exchange->route))
        reply_problem(&exchange->request, MHD_HTTP_CONTENT_TOO_LARGE, "the body is over this route's limit of %s",
                      size_format((double)route_body_bytes_max(exchange->route), limit));
}

/* Changes get a line, and so do refused tokens. Workers' requests would drown the rest. */
static void log_exchange(const struct exchange *exchange)
{
    const struct request *request = &exchange->request;
    const struct route *route = exchange->route;
    const bool refused = request->status == MHD_HTTP_UNAUTHORIZED || request->status == MHD_HTTP_FORBIDDEN;
    if (!route || (!refused && (route->roles == FOR_WORKERS || g_str_equal(route->method, "GET"))))
        return;
    const char *made = MHD_get_response_header(request->response, MHD_HTTP_HEADER_LOCATION);
    service_log("%s %s by %s: %u%s%s", route->method, exchange->path,
                request->caller.id ? request->caller.name : "a stranger", request->status, made ? " " : "",
                made ? made : "");
}

static enum MHD_Result send_reply(struct exchange *exchange)
{
    const struct request *request = &exchange->request;
    log_exchange(exchange);
    if (exchange->route)
        count_request(request->server->counters, exchange->route, request->status);
    return MHD_queue_response(request->connection, request->status, request->response);
}

static int64_t account_of(const struct exchange *exchange)
{
    return exchange->route->roles == FOR_WORKERS ? ACCOUNT_OF_WORKERS : exchange->request.caller.id;
}

/* A body that comes in chunks may be as large as its route allows. */
static void take_room(struct exchange *exchange, int64_t declared_bytes)
{
    struct request *request = &exchange->request;
    const bool chunked = request_header(request, MHD_HTTP_HEADER_TRANSFER_ENCODING) != NULL;
    const int64_t bytes = (chunked ? route_body_bytes_max(exchange->route) : declared_bytes) /
                          (exchange->route->spools ? SPOOLED_BYTES_PER_BYTE : 1);
    if (gate_take_room(request->server->gate, account_of(exchange), bytes, ROOM_PATIENCE_US)) {
        exchange->room_bytes = bytes;
        return;
    }
    reply_problem(request, MHD_HTTP_SERVICE_UNAVAILABLE,
                  "too many large bodies are under way; send this one again when others have finished");
    reply_header(request, MHD_HTTP_HEADER_RETRY_AFTER, "1");
}

static void open_spool(struct request *request)
{
    struct error err;
    g_autofree char *folder = g_path_get_dirname(store_file(request->server->store));
    request->spool = spool_open(folder, &err);
    if (!request->spool)
        reply_error(request, &err);
}

static void check_headers(struct exchange *exchange, int64_t declared_bytes)
{
    struct request *request = &exchange->request;
    if (exchange->route->roles != FOR_ANYONE)
        MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, check_query_key, exchange);
    check_size(exchange, declared_bytes);
    if (!request->response && exchange->route->adds_work && store_is_full(request->server->store))
        reply_problem(request, MHD_HTTP_INSUFFICIENT_STORAGE, STORE_FULL_MESSAGE);
    if (!request->response)
        take_room(exchange, declared_bytes);
    if (!request->response && exchange->route->spools)
        open_spool(request);
}

/* From here on, a request that already has a response is one that was refused. */
static enum MHD_Result take_headers(struct exchange *exchange, const char *method)
{
    struct request *request = &exchange->request;
    const char *length = request_header(request, MHD_HTTP_HEADER_CONTENT_LENGTH);
    const int64_t declared_bytes = length ? g_ascii_strtoll(length, NULL, 10) : 0;
    exchange->route = find_route(request, method, exchange->path);
    if (exchange->route && access_admit(request, exchange->route))
        check_headers(exchange, declared_bytes);
    if (request->response && (declared_bytes > DRAINED_BYTES_MAX || request_header(request, MHD_HTTP_HEADER_EXPECT)))
        return send_reply(exchange);
    return MHD_YES;
}

/* A spool that fills the disk gives its room back at once. */
static void keep_body(struct request *request, const char *data, size_t size)
{
    if (!request->spool) {
        g_byte_array_append(request->body, (const uint8_t *)data, size);
    } else if (fwrite(data, 1, size, request->spool) != size || fflush(request->spool) != 0) {
        g_clear_pointer(&request->spool, fclose);
        reply_problem(request, MHD_HTTP_INSUFFICIENT_STORAGE, STORE_FULL_MESSAGE);
    }
}

static enum MHD_Result take_body(struct exchange *exchange, const char *data, size_t size)
{
    exchange->received_bytes += (int64_t)size;
    check_size(exchange, exchange->received_bytes);
    if (!exchange->request.response) {
        keep_body(&exchange->request, data, size);
        exchange->kept_bytes = exchange->received_bytes;
    }
    return exchange->received_bytes - exchange->kept_bytes <= DRAINED_BYTES_MAX ? MHD_YES : MHD_NO;
}

/* A key stands for one request, which is its path and its body. */
static bool read_submitter(struct exchange *exchange, struct error *err)
{
    struct request *request = &exchange->request;
    const char *key = exchange->route->keyed ? request_header(request, SERVICE_KEY_HEADER) : NULL;
    request->submitter = (struct submitter){.owner = request->caller.id, .key = key};
    if (!key)
        return true;
    if (!*key || strlen(key) > KEY_BYTES_MAX || !g_str_is_ascii(key))
        return error_set(err, ERR_INVALID, SERVICE_KEY_HEADER ": must be 1 to %d ASCII characters", KEY_BYTES_MAX);
    g_autoptr(GString) whole = g_string_new(exchange->path);
    g_string_append_len(g_string_append_c(whole, '\0'), (const char *)request->body->data, request->body->len);
    hash_bytes(whole->str, whole->len, request->submitter.body_hash);
    return true;
}

static bool handle(const struct route *route, struct request *request, struct error *err)
{
    if (route->uses_reserve)
        store_open_reserve(request->server->store);
    const bool ok = route->handle(request, err);
    if (route->uses_reserve)
        store_close_reserve(request->server->store);
    return ok;
}

static enum MHD_Result answer(struct exchange *exchange)
{
    struct request *request = &exchange->request;
    struct error err = {0};
    if (!request->response && !(read_submitter(exchange, &err) && handle(exchange->route, request, &err)))
        reply_error(request, &err);
    return send_reply(exchange);
}

enum MHD_Result dispatch(void *server, struct MHD_Connection *connection, const char *path, const char *method,
                         G_GNUC_UNUSED const char *version, const char *data, size_t *data_size, void **state)
{
    struct exchange *exchange = *state;
    if (!exchange) {
        *state = exchange = g_new0(struct exchange, 1);
        exchange->request =
            (struct request){.server = server, .connection = connection, .body = g_byte_array_sized_new(1)};
        exchange->path = path;
        return take_headers(exchange, method);
    }
    const size_t size = *data_size;
    *data_size = 0;
    return size ? take_body(exchange, data, size) : answer(exchange);
}

void dispatch_completed(G_GNUC_UNUSED void *unused, G_GNUC_UNUSED struct MHD_Connection *connection, void **state,
                        G_GNUC_UNUSED enum MHD_RequestTerminationCode reason)
{
    struct exchange *exchange = g_steal_pointer(state);
    if (!exchange)
        return;
    g_clear_pointer(&exchange->request.response, MHD_destroy_response);
    g_byte_array_unref(exchange->request.body);
    g_clear_pointer(&exchange->request.spool, fclose);
    if (exchange->room_bytes)
        gate_give_room(exchange->request.server->gate, account_of(exchange), exchange->room_bytes);
    g_free(exchange->request.id);
    g_free(exchange);
}

/* The route of a sweep's results. Both forms are streamed. */
#include "schema/service/log.h"
#include "schema/suggest.h"
#include "server/http/reply.h"
#include "server/http/routes.h"
#include "server/rows.h"

enum { BLOCK_BYTES = 64 * 1024 };

/* An error cuts the connection, so that no client takes part of the rows for all of them. */
static ssize_t read_block(void *stream, uint64_t position, char *buffer, size_t size)
{
    (void)position;
    struct error err;
    const ssize_t count = row_stream_read(stream, buffer, size, &err);
    if (count < 0) {
        service_log("%s", err.message);
        return MHD_CONTENT_READER_END_WITH_ERROR;
    }
    return count ? count : MHD_CONTENT_READER_END_OF_STREAM;
}

static bool read_query(const struct request *request, struct row_request *rows, struct error *err)
{
    static const char *const formats[] = {[ROWS_JSON] = "json", [ROWS_CSV] = "csv", NULL};
    static const char *const unsupported[] = {"where", "pareto"};
    for (size_t i = 0; i < G_N_ELEMENTS(unsupported); i++)
        if (request_query(request, unsupported[i]))
            return error_set(err, ERR_INVALID, "%s: is not supported yet", unsupported[i]);
    const char *name = request_query(request, "format");
    int format = ROWS_JSON;
    struct page page;
    if (name && !choice_find("format", name, formats, &format, err))
        return error_prefix(err, "format");
    if (!request_page(request, &page, err))
        return false;
    rows->format = format;
    rows->sort = request_query(request, "sort");
    rows->after = page.cursor;
    rows->limit = format == ROWS_JSON || request_query(request, "limit") ? page.limit : 0;
    return true;
}

bool sweep_results(struct request *request, struct error *err)
{
    struct row_request rows = {0};
    if (!request_number(request, "sweep", &rows.sweep, err) || !read_query(request, &rows, err))
        return false;
    struct row_stream *stream = row_stream_open(request->server->store, &rows, err);
    if (!stream)
        return false;
    reply_with(request, MHD_HTTP_OK, rows.format == ROWS_CSV ? "text/csv; charset=utf-8" : JSON_TYPE,
               MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_BYTES, read_block, stream,
                                                 (MHD_ContentReaderFreeCallback)row_stream_free));
    if (rows.format == ROWS_CSV) {
        g_autofree char *file = g_strdup_printf("attachment; filename=\"sweep-%" G_GINT64_FORMAT ".csv\"", rows.sweep);
        reply_header(request, MHD_HTTP_HEADER_CONTENT_DISPOSITION, file);
    }
    return true;
}

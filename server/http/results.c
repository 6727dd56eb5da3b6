/* The routes of what a sweep found. Rows are streamed in every form. */
#include "base/log.h"
#include "base/suggest.h"
#include "server/http/reply.h"
#include "server/http/routes.h"
#include "server/results/analysis.h"
#include "server/results/stream.h"
#include "server/robustness/verdict.h"

enum { BLOCK_BYTES = 64 * 1024 };

/* An error cuts the connection, so that no client takes part of the rows for all of them. */
static ssize_t read_block(void *stream, G_GNUC_UNUSED uint64_t position, char *buffer, size_t size)
{
    struct error err;
    const ssize_t count = row_stream_read(stream, buffer, size, &err);
    if (count < 0) {
        service_log("%s", err.message);
        return MHD_CONTENT_READER_END_WITH_ERROR;
    }
    return count ? count : MHD_CONTENT_READER_END_OF_STREAM;
}

/* A form sends a field that was left empty. */
static const char *given_query(const struct request *request, const char *key)
{
    const char *value = request_query(request, key);
    return value && *value ? value : NULL;
}

static bool read_query(const struct request *request, struct row_request *rows, struct error *err)
{
    static const char *const formats[] = {[ROWS_JSON] = "json", [ROWS_CSV] = "csv", [ROWS_F64] = "f64", NULL};
    const char *name = request_query(request, "format");
    int format = ROWS_JSON;
    int64_t pareto = 0;
    struct page page;
    if (name && !choice_find("format", name, formats, &format, err))
        return error_prefix(err, "format");
    if (!request_page(request, &page, err) || !request_query_integer(request, "pareto", 0, 1, &pareto, err))
        return false;
    rows->format = format;
    rows->columns = given_query(request, "columns");
    rows->query = (struct row_query){.where = given_query(request, "where"),
                                     .sort = given_query(request, "sort"),
                                     .pareto = pareto,
                                     .after = page.cursor,
                                     .limit = format == ROWS_JSON || request_query(request, "limit") ? page.limit : 0};
    return true;
}

bool sweep_results(struct request *request, struct error *err)
{
    static const char *const types[] = {
        [ROWS_JSON] = JSON_TYPE, [ROWS_CSV] = "text/csv; charset=utf-8", [ROWS_F64] = "application/octet-stream"};
    struct row_request rows = {.user = request->caller.id};
    if (!request_number(request, "sweep", &rows.sweep, err) || !read_query(request, &rows, err))
        return false;
    struct row_stream *stream = row_stream_open(request->server->store, &rows, err);
    if (!stream)
        return false;
    reply_with(request, MHD_HTTP_OK, types[rows.format],
               MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_BYTES, read_block, stream,
                                                 (MHD_ContentReaderFreeCallback)row_stream_free));
    if (rows.format == ROWS_CSV) {
        g_autofree char *file = g_strdup_printf("attachment; filename=\"sweep-%" G_GINT64_FORMAT ".csv\"", rows.sweep);
        reply_header(request, MHD_HTTP_HEADER_CONTENT_DISPOSITION, file);
    }
    return true;
}

static bool load_study(const struct request *request, struct study *study, struct error *err)
{
    int64_t id = 0;
    *study = (struct study){0};
    return request_number(request, "sweep", &id, err) && study_load_whole(request->server->store, id, study, err);
}

bool sweep_analysis(struct request *request, struct error *err)
{
    struct study study;
    cJSON *json = load_study(request, &study, err)
                      ? analysis_of(request->server->store, &study, given_query(request, "where"), err)
                      : NULL;
    study_free(&study);
    return json && reply_json(request, MHD_HTTP_OK, json);
}

static bool read_mode(const struct request *request, const struct study *study, enum mode *mode, struct error *err)
{
    const char *name = given_query(request, "mode");
    *mode = study->sweep->options.mode;
    return !name || mode_find(name, mode, err) || error_prefix(err, "mode");
}

bool sweep_baseline(struct request *request, struct error *err)
{
    struct study study;
    enum mode mode = MODE_FAST;
    cJSON *json = load_study(request, &study, err) && read_mode(request, &study, &mode, err)
                      ? baseline_of(request->server->store, request->caller.id, &study, mode, err)
                      : NULL;
    study_free(&study);
    return json && reply_json(request, MHD_HTTP_OK, json);
}

bool robustness_show(struct request *request, struct error *err)
{
    struct study study;
    cJSON *json = load_study(request, &study, err) ? robustness_verdict(request->server->store, &study, err) : NULL;
    study_free(&study);
    return json && reply_json(request, MHD_HTTP_OK, json);
}

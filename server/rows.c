/* Joins a job's own fields, its design's axes and its result's figures into the sweep's columns. */
#include "server/rows.h"

#include "schema/service/sweep_columns.h"
#include "schema/suggest.h"
#include "server/csv.h"
#include "server/store/expansion.h"

enum { ROWS_PER_READ = 128 };

struct row_stream {
    struct store *store;
    enum row_format format;
    GPtrArray *columns; /* names, NULL-ended */
    GArray *jobs;
    bool more; /* rows were left for another page */
    size_t printed;
    bool ended;
    GString *text;
    size_t sent; /* of `text` */
};

static bool read_columns(struct row_stream *stream, int64_t id, struct error *err)
{
    struct sweep_text sweep;
    g_autoptr(cJSON) columns = NULL;
    if (store_read_sweep_text(stream->store, id, &sweep, err))
        columns = json_parse(sweep.columns, strlen(sweep.columns), err);
    sweep_text_free(&sweep);
    if (!columns)
        return false;
    for (const cJSON *column = columns->child; column; column = column->next)
        g_ptr_array_add(stream->columns, g_strdup(json_get(column, "name")->valuestring));
    return true;
}

static bool read_sort(const struct row_stream *stream, const char *sort, struct row_query *query, struct error *err)
{
    const char *const *columns = (const char *const *)stream->columns->pdata;
    if (!sort)
        return true;
    query->order = g_str_equal(sort, SORT_BY_FINISH) ? ORDER_BY_FINISH : ORDER_BY_FIELD;
    query->descending = *sort == '-';
    query->field = sort + query->descending;
    return query->order == ORDER_BY_FINISH || g_strv_contains(columns, query->field) ||
           suggest_nearest(err, "column", query->field, columns) || error_prefix(err, "sort");
}

static bool select_jobs(struct row_stream *stream, const struct row_request *request, struct error *err)
{
    struct row_query query = {
        .sweep = request->sweep, .after = request->after, .limit = request->limit ? request->limit + 1 : -1};
    if (read_sort(stream, request->sort, &query, err))
        stream->jobs = store_select_rows(stream->store, &query, err);
    if (!stream->jobs)
        return false;
    stream->more = request->limit && stream->jobs->len > request->limit;
    if (stream->more)
        g_array_set_size(stream->jobs, request->limit);
    return true;
}

static void print_start(struct row_stream *stream)
{
    if (stream->format == ROWS_JSON) {
        g_string_append(stream->text, "{\"items\":[");
        return;
    }
    g_autoptr(cJSON) names =
        cJSON_CreateStringArray((const char *const *)stream->columns->pdata, (int)stream->columns->len);
    csv_append_line(stream->text, names);
}

static void print_end(struct row_stream *stream)
{
    stream->ended = true;
    if (stream->format == ROWS_CSV)
        return;
    if (stream->more)
        g_string_append_printf(stream->text, "],\"next\":\"%" G_GINT64_FORMAT "\"}\n",
                               g_array_index(stream->jobs, int64_t, stream->jobs->len - 1));
    else
        g_string_append(stream->text, "],\"next\":null}\n");
}

struct row_stream *row_stream_open(struct store *store, const struct row_request *request, struct error *err)
{
    struct row_stream *stream = g_new(struct row_stream, 1);
    *stream = (struct row_stream){.store = store,
                                  .format = request->format,
                                  .columns = g_ptr_array_new_null_terminated(0, g_free, true),
                                  .text = g_string_new(NULL)};
    if (!read_columns(stream, request->sweep, err) || !select_jobs(stream, request, err)) {
        row_stream_free(stream);
        return NULL;
    }
    print_start(stream);
    return stream;
}

void row_stream_free(struct row_stream *stream)
{
    g_ptr_array_unref(stream->columns);
    g_clear_pointer(&stream->jobs, g_array_unref);
    g_string_free(stream->text, true);
    g_free(stream);
}

static cJSON *own_fields(const struct stored_row *stored)
{
    cJSON *fields = cJSON_CreateObject();
    cJSON_AddNumberToObject(fields, "job", (double)stored->job);
    cJSON_AddNumberToObject(fields, "design", (double)stored->design);
    cJSON_AddStringToObject(fields, "workload", stored->label);
    cJSON_AddStringToObject(fields, "state", stored->state);
    cJSON_AddItemToObject(fields, "error", stored->error ? cJSON_CreateString(stored->error) : cJSON_CreateNull());
    if (!stored->figures)
        cJSON_AddArrayToObject(fields, "warnings");
    return fields;
}

static cJSON *parse_stored(const char *text)
{
    struct error unexpected;
    return text ? json_parse(text, strlen(text), &unexpected) : NULL;
}

static cJSON *make_row(const GPtrArray *columns, const struct stored_row *stored)
{
    cJSON *parts[] = {own_fields(stored), parse_stored(stored->axes), parse_stored(stored->figures)};
    cJSON *row = cJSON_CreateObject();
    for (unsigned i = 0; i < columns->len; i++) {
        cJSON *value = NULL;
        for (size_t part = 0; !value && part < G_N_ELEMENTS(parts); part++)
            value = cJSON_DetachItemFromObjectCaseSensitive(parts[part], columns->pdata[i]);
        cJSON_AddItemToObjectCS(row, columns->pdata[i], value ? value : cJSON_CreateNull());
    }
    for (size_t part = 0; part < G_N_ELEMENTS(parts); part++)
        cJSON_Delete(parts[part]);
    return row;
}

static void print_row(void *context, const struct stored_row *stored)
{
    struct row_stream *stream = context;
    g_autoptr(cJSON) row = make_row(stream->columns, stored);
    if (stream->format == ROWS_CSV) {
        csv_append_line(stream->text, row);
        return;
    }
    g_autofree char *text = json_print(row, false);
    if (stored->job != g_array_index(stream->jobs, int64_t, 0))
        g_string_append_c(stream->text, ',');
    g_string_append(stream->text, text);
}

static bool print_more(struct row_stream *stream, struct error *err)
{
    g_string_truncate(stream->text, 0);
    stream->sent = 0;
    const size_t first = stream->printed, count = MIN(ROWS_PER_READ, stream->jobs->len - first);
    if (!count) {
        print_end(stream);
        return true;
    }
    stream->printed += count;
    return store_visit_rows(stream->store, &g_array_index(stream->jobs, int64_t, first), count, print_row, stream, err);
}

ssize_t row_stream_read(struct row_stream *stream, char *buffer, size_t size, struct error *err)
{
    while (stream->sent == stream->text->len && !stream->ended)
        if (!print_more(stream, err))
            return -1;
    size = MIN(size, stream->text->len - stream->sent);
    memcpy(buffer, stream->text->str + stream->sent, size);
    stream->sent += size;
    return (ssize_t)size;
}

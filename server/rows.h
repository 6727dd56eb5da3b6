/* Prints a sweep's rows as JSON or CSV, a few at a time, so that memory does not grow with the sweep. */
#pragma once

#include "schema/json.h"
#include "server/store/rows.h"

enum row_format { ROWS_JSON, ROWS_CSV };

struct row_request {
    int64_t sweep;
    enum row_format format;
    const char *sort; /* NULL, "finished", a column, or '-' and a column for descending order */
    int64_t after;    /* a cursor, or 0 */
    int64_t limit;    /* or 0 for all */
};

struct row_stream;

/* The stream has the rows that had finished when it was opened. NULL on error. */
struct row_stream *row_stream_open(struct store *store, const struct row_request *request, struct error *err);
void row_stream_free(struct row_stream *stream);

/* Copies up to `size` more bytes of the text. Returns how many, 0 at the end, or -1 on error. */
ssize_t row_stream_read(struct row_stream *stream, char *buffer, size_t size, struct error *err);

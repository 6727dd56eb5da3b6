/* Gives a request its response. Those that return a value return true, so that a handler can end with them. */
#pragma once

#include "server/http/request.h"

#define JSON_TYPE "application/json"

/* Takes the response. */
bool reply_with(struct request *request, unsigned status, const char *type, struct MHD_Response *response);

/* Takes the JSON. */
bool reply_json(struct request *request, unsigned status, cJSON *json);

bool reply_nothing(struct request *request);

/* Takes an array of items. `next` is the next page's cursor, or 0. */
bool reply_page(struct request *request, cJSON *items, int64_t next);

/* Takes a whole list, and sends the page of it that the request asks for. */
bool reply_list(struct request *request, cJSON *items, struct error *err);

/* Problem documents, as in RFC 9457. */
void reply_problem(struct request *request, unsigned status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void reply_error(struct request *request, const struct error *err);

/* For a handler whose body names something that is missing: the route exists, so that is 400, not 404. Returns false.
 */
bool blame_body(struct error *err);

/* Both add to the response that the request already has. */
void reply_header(struct request *request, const char *name, const char *value);
void reply_location(struct request *request, const char *collection, int64_t id);

void add_integer(cJSON *object, const char *key, int64_t number);
void add_nonzero_or_null(cJSON *object, const char *key, double number);
void add_text_or_null(cJSON *object, const char *key, const char *text);

/* In RFC 3339 form, in UTC. A time of 0 is null. */
void add_time(cJSON *object, const char *key, int64_t time_us);

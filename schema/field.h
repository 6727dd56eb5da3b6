/* A place in a JSON document that knows the way to it, so that an error can begin "launches[0].grid[1]: ". */
#pragma once

#include "schema/json.h"

/* The root is {.json = document}. A field must not outlive its parent. */
struct field {
    const cJSON *json; /* NULL where the document has nothing */
    const struct field *parent;
    const char *key; /* NULL in an array */
    size_t index;
};

struct field field_member(const struct field *object, const char *key);

struct field field_first(const struct field *parent);
struct field field_next(const struct field *field);

/* Loops over an array's items or an object's members, and over nothing where the field is absent. */
#define FIELD_FOR_EACH(item, parent) for (struct field item = field_first(parent); item.json; item = field_next(&item))

size_t field_count(const struct field *parent);

/* The field's string, or NULL if it is none. */
const char *field_text(const struct field *field);

/* Puts the field's path before the message, and returns false. */
bool field_blame(const struct field *field, struct error *err);

/* Sets ERR_INVALID with the field's path, and returns false. */
bool field_error(const struct field *field, struct error *err, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

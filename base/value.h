/* What a user gives for a key: a number or text, from a flag or from JSON. Whoever knows the key interprets it. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

#define KIB INT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

/* A double holds every whole number up to this, and no other rounds to one of them. */
#define EXACT_INTEGER_MAX 9007199254740991.0

/* For sorting: -1, 0 or 1. */
#define ORDERING(a, b) (((a) > (b)) - ((a) < (b)))

enum { HASH_TEXT_SIZE = 65 }; /* SHA-256 in lower-case hex, and a NUL */

struct value {
    char *text; /* NULL for a number */
    double number;
};

struct setting {
    char *key;
    struct value value;
};

/* An ordered list that owns its strings. Zero is the empty list. */
struct settings {
    struct setting *items;
    size_t count;
};

/* Appends copies of the key and the value. Readers apply settings in order, so the last one for a key wins. */
void settings_add(struct settings *settings, const char *key, struct value value);
void settings_add_all(struct settings *settings, const struct settings *more);
const struct value *settings_find(const struct settings *settings, const char *key);
void settings_free(struct settings *settings);

/* Adds "KEY=VALUE", as a command line gives it. The value stays text. */
bool settings_add_assignment(struct settings *settings, const char *assignment, struct error *err);

/* A finite number: 4, "4" or "4e3". */
bool value_number(struct value value, double *number, struct error *err);

/* Bytes: a number, or text such as "4MiB", "4 MB" and "4m", which are all 4 x 2^20. */
bool value_size(struct value value, double *bytes, struct error *err);

/* Fails with "0 is outside 16KiB..1GiB". Either bound may be infinite. */
bool number_check_range(double number, double min, double max, bool is_size, struct error *err);
bool number_check_whole(double number, struct error *err);

enum { SIZE_TEXT_MAX = 32 };

/* "4MiB" for a whole number of some unit, else the plain count of bytes. Returns `text`. */
char *size_format(double bytes, char text[SIZE_TEXT_MAX]);

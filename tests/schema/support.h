/* What the tests of schema/ share. JSON in these tests is written with ' for ", which needs no escapes. */
#pragma once

#include "schema/workload.h"
#include "tests/support/suite.h"

#define assert_ok(call, err) ck_assert_msg(call, "%s", (err).message)

#define assert_refused(call, err, part)                                                                                \
    do {                                                                                                               \
        ck_assert_msg(!(call), "accepted, instead of: %s", part);                                                      \
        ck_assert_int_eq((err).code, ERR_INVALID);                                                                     \
        assert_contains((err).message, part);                                                                          \
    } while (0)

/* The text with " for each '. Free with g_free. */
char *requote(const char *text);

cJSON *quoted_json(const char *text);
void assert_json(const cJSON *json, const char *expected);

struct config preset_config(const char *gpu);

/* A small workload in which `members`, a JSON object without its braces, add to or replace the defaults:
 * the code "k", the buffer "x" and one launch. */
cJSON *workload_with(const char *members);

/* Resolves workload_with(members). `params` is "KEY=VALUE ...". An asset's bytes are its name after any last '/'. */
bool resolve_with(const char *members, const char *gpu, const char *params, struct plan *plan, struct error *err);

/* The same on mi300x, where it must succeed. */
struct plan plan_with(const char *members, const char *params);

/* Which figures the server's comparison with hardware takes from a stored one. */
#include "server/results/accuracy.h"
#include "sim/mfmasim.h"
#include "tests/server/fixture.h"

static const struct {
    const char *model; /* NULL for the server's own */
    bool taken;
} tables[] = {{NULL, true}, {"another", false}};

START_TEST(a_stored_figure_counts_only_for_its_own_model)
{
    g_autofree char *stored = g_strdup_printf(
        "{\"model_version\": \"%s\", \"mode\": \"fast\", \"groups\": [{\"cases\": [{\"name\": \"mi300x empty block=256 "
        "blocks=32768 minus blocks=1\", \"metric\": \"time_us\", \"method\": \"events\", \"simulated\": 31.484}]}]}",
        tables[_i].model ?: sim_model_version());
    g_autoptr(cJSON) print = cJSON_Parse(stored);
    g_autoptr(GHashTable) figures = accuracy_figures(print);
    g_autoptr(cJSON) json = accuracy_of(store, USER_ADMIN, figures, "mi300x empty", &err);
    assert_succeeds(json);
    const cJSON *overall = json_get(json, "overall"), *fitted = json_get(overall, "fitted");
    const cJSON *first = json_get(json_get(json, "groups")->child, "cases")->child;
    ck_assert_double_eq(json_number(fitted, "count"), tables[_i].taken);
    ck_assert_int_eq(cJSON_GetArraySize(json_get(first, "runs")), tables[_i].taken ? 0 : 2);
    if (tables[_i].taken) /* 15.742 us were measured */
        ck_assert_double_eq_tol(json_number(fitted, "mean_error_percent"), 100, 1e-9);
}
END_TEST

START_TEST(every_case_is_a_job_that_the_server_resolves)
{
    g_autoptr(cJSON) json = accuracy_of(store, USER_ADMIN, NULL, NULL, &err);
    assert_succeeds(json);
    ck_assert_int_gt(cJSON_GetArraySize(json_get(json, "groups")), 0);
    for (const cJSON *group = json_get(json, "groups")->child; group; group = group->next)
        ck_assert_msg(json_number(group, "failed") == 0, "%s", json_get(group, "name")->valuestring);
}
END_TEST

void add_tests(TCase *tests)
{
    add_store_fixture(tests);
    add_table_test(tests, a_stored_figure_counts_only_for_its_own_model, tables);
    tcase_add_test(tests, every_case_is_a_job_that_the_server_resolves);
}

/* The model stays as close to hardware as it was: each group's quick cases keep within the bound in groups.def. */
#include "tests/support/suite.h"
#include "validate/comparison.h"

START_TEST(quick_cases_keep_their_mean_error)
{
    const struct group *group = &table_groups[_i];
    const struct selection quick = {
        .groups = 1U << _i, .quick_only = true, .mode = group->tested_fast ? MODE_FAST : MODE_EXACT};
    struct comparison comparison = comparison_select(&quick);
    comparison_run(&comparison, 2, NULL);
    for (size_t i = 0; i < comparison.count; i++)
        ck_assert_msg(!comparison.outcomes[i].failure, "%s: %s", comparison.outcomes[i].name,
                      comparison.outcomes[i].failure);
    const double mean_percent = comparison_summary(&comparison, _i).all.mean_percent;
    ck_assert_msg(mean_percent <= group->quick_bound_percent,
                  "the mean error is %.1f%%, over %g%%; see `mfmasim validate --quick --group %s`", mean_percent,
                  group->quick_bound_percent, group->name);
    comparison_free(&comparison);
}
END_TEST

void add_tests(TCase *tests)
{
    add_loop_test(tests, quick_cases_keep_their_mean_error, 0, GROUP_COUNT);
}

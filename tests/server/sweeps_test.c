/* A stored sweep's counts. */
#include "tests/server/fixture.h"

/* Jobs 1 to 4 are queued, 5 could not be made, and a sixth has not been added. */
static int64_t add_partial_sweep(void)
{
    const int64_t sweep = add_sweep(6);
    const struct new_job jobs[] = {job_named("a"),
                                   job_named("b"),
                                   job_named("c"),
                                   job_named("d"),
                                   {.error = "unsuited", .label = "w", .axes = "{}"}};
    extend_sweep(sweep, jobs, G_N_ELEMENTS(jobs), (struct sampler_status){.more = true, .total = 6});
    return sweep;
}

static void assert_counts(int64_t sweep, struct sweep_counts expected)
{
    const struct sweep_counts counts = counts_of(sweep);
    ck_assert_mem_eq(&counts, &expected, sizeof counts);
}

START_TEST(counts_follow_the_jobs)
{
    const int64_t sweep = add_partial_sweep();
    assert_counts(sweep, (struct sweep_counts){.queued = 5, .failed = 1});
    struct lease *done = claim_job("a");
    lease_free(claim_job("b"));
    report(done, OUTCOME_DONE, "{}");
    assert_counts(sweep, (struct sweep_counts){.queued = 3, .running = 1, .done = 1, .failed = 1});

    const int64_t shared = add_job("d", 0);
    assert_succeeds(store_cancel_sweep(store, sweep, NULL, &err));
    const struct new_job overtaken = job_named("e");
    extend_sweep(sweep, &overtaken, 1, (struct sampler_status){.total = 6});
    assert_counts(sweep, (struct sweep_counts){.done = 1, .failed = 1, .cancelled = 4});
    lease_free(claim_job("d"));
    assert_job(shared, "running", NULL);
    assert_queue_empty();
    lease_free(done);
}
END_TEST

void add_tests(TCase *tests)
{
    add_store_fixture(tests);
    tcase_add_test(tests, counts_follow_the_jobs);
}

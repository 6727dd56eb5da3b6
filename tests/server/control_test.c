/* Pausing, retrying and deleting sweeps that share runs, and sweeps whose samplers wait for results. */
#include "server/store/gc.h"
#include "tests/server/fixture.h"

/* One job for each letter. */
static int64_t sweep_of(const char *letters)
{
    const int64_t total = (int64_t)strlen(letters), sweep = add_sweep(total);
    for (int64_t i = 0; i < total; i++) {
        const char name[] = {letters[i], '\0'};
        const struct new_job job = job_named(name);
        extend_sweep(sweep, &job, 1, (struct sampler_status){.more = i + 1 < total, .total = total});
    }
    return sweep;
}

static bool is_finished(int64_t id)
{
    struct stored_sweep sweep;
    assert_succeeds(store_read_sweep(store, id, &sweep, &err));
    const bool finished = sweep.finished_us;
    stored_sweep_free(&sweep);
    return finished;
}

static void delete_sweep(int64_t id)
{
    assert_succeeds(store_delete_sweep(store, id, &err));
    for (bool more = true; more;)
        assert_succeeds(store_purge(store, &more, &err));
}

START_TEST(a_pause_holds_only_its_own_jobs_even_when_they_come_back)
{
    const int64_t paused = sweep_of("abc");
    struct lease *running = claim_job("a");
    assert_succeeds(store_pause_sweep(store, paused, "why", &err));
    report(running, OUTCOME_RETURNED, NULL);
    assert_queue_empty();
    sweep_of("b");
    attempt("b", OUTCOME_DONE, "{}");
    assert_queue_empty();
    ck_assert_int_eq(counts_of(paused).done, 1);
    assert_succeeds(store_resume_sweep(store, paused, MODEL, &err));
    attempt("a", OUTCOME_DONE, "{}");
    attempt("c", OUTCOME_DONE, "{}");
    ck_assert(is_finished(paused));
    assert_contains(logged(), "sweep 1 has finished: 3 done, 0 failed, 0 cancelled\n");
    lease_free(running);
}
END_TEST

START_TEST(a_retry_takes_what_the_store_has_gained_and_runs_the_rest)
{
    const int64_t sweep = sweep_of("abc");
    attempt("a", OUTCOME_FAILED, "out of time");
    attempt("b", OUTCOME_FAILED, "out of time");
    assert_succeeds(store_cancel_sweep(store, sweep, NULL, &err));
    add_job("a", 0);
    attempt("a", OUTCOME_DONE, "found");
    assert_succeeds(store_retry_sweep(store, sweep, MODEL, &err));
    assert_job(1, "done", "found");
    ck_assert(!is_finished(sweep));
    attempt("b", OUTCOME_DONE, "{}");
    attempt("c", OUTCOME_DONE, "{}");
    ck_assert(is_finished(sweep) && counts_of(sweep).done == 3);
}
END_TEST

START_TEST(a_sweep_is_done_only_when_its_sampler_is)
{
    const int64_t sweep = add_sweep(2);
    const struct new_job job = job_named("a");
    extend_sweep(sweep, &job, 1, (struct sampler_status){.more = true, .total = 2});
    attempt("a", OUTCOME_DONE, "{}");
    ck_assert(!is_finished(sweep));
    extend_sweep(sweep, NULL, 0, (struct sampler_status){.total = 2});
    ck_assert(is_finished(sweep) && counts_of(sweep).queued == 0);
}
END_TEST

START_TEST(deleting_leaves_anothers_share_alone)
{
    const int64_t deleted = sweep_of("abcd");
    owner = add_user("bob");
    const int64_t kept = sweep_of("bc");
    assert_succeeds(store_pause_sweep(store, kept, "why", &err));
    attempt("a", OUTCOME_DONE, "{}");
    attempt("b", OUTCOME_DONE, "shared");
    struct lease *running = claim_job("c");
    delete_sweep(deleted);
    report(running, OUTCOME_DONE, "late");
    assert_job(5, "done", "shared");
    assert_job(6, "done", "late");
    ck_assert_int_eq(select_int("SELECT count(*) FROM runs"), 2);
    delete_sweep(kept);
    ck_assert_int_eq(select_int("SELECT (SELECT count(*) FROM results) + sum(storage_bytes) FROM users"), 0);
    lease_free(running);
}
END_TEST

START_TEST(a_new_priority_reorders_queued_jobs)
{
    sweep_of("a");
    const struct sweep_change change = {.sets_priority = true, .priority = 1, .cpu_us_max = LIMIT_UNCHANGED};
    assert_succeeds(store_change_sweep(store, sweep_of("b"), &change, &err));
    lease_free(claim_job("b"));
}
END_TEST

START_TEST(a_sweep_pauses_when_its_owner_runs_out_of_storage)
{
    owner = add_user("bob");
    assert_succeeds(store_change_user(store, owner, &(struct user_settings){.storage_bytes_max = 1}, &err));
    const int64_t sweep = sweep_of("ab");
    attempt("a", OUTCOME_DONE, "{}");
    assert_queue_empty();
    ck_assert(!store_resume_sweep(store, sweep, MODEL, &err));
    assert_contains(err.message, "mfmasim user set bob --storage");
}
END_TEST

void add_tests(TCase *tests)
{
    add_store_fixture(tests);
    tcase_add_test(tests, a_pause_holds_only_its_own_jobs_even_when_they_come_back);
    tcase_add_test(tests, a_retry_takes_what_the_store_has_gained_and_runs_the_rest);
    tcase_add_test(tests, a_sweep_is_done_only_when_its_sampler_is);
    tcase_add_test(tests, deleting_leaves_anothers_share_alone);
    tcase_add_test(tests, a_new_priority_reorders_queued_jobs);
    tcase_add_test(tests, a_sweep_pauses_when_its_owner_runs_out_of_storage);
}

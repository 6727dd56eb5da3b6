/* Candidates run in the order that their censuses suggest, each against the best time so far. One whose bound is worse
 * does not run, and the cutoff stops one that falls clearly behind. Exact mode follows a contest in fast mode. */
#include "sim/best.h"

#include "base/value.h"
#include "schema/result/hazard.h"
#include "sim/run/run.h"

/* A plan of fewer is run to its end, since that costs next to nothing. */
#define CUT_INSTRUCTIONS_MIN 1e5

/* Besides twice its time_error, by how much a time of fast mode may be too long. */
#define FAST_MARGIN 0.02

struct entrant {
    struct candidate *candidate;
    struct outlook *outlooks;
    double instructions; /* 0 where they are unknown */
    double guess_us, least_us;
    bool may_be_cut;
};

struct tournament {
    const struct config *config;
    GArray *entrants;
    const struct candidate *winner; /* so far */
    struct result *result;          /* its own */
};

bool sim_check_candidates(const struct config *config, struct candidates *candidates, struct error *err)
{
    if (!candidates_compete(candidates))
        return sim_check(config, candidates->plan, err);
    for (struct candidate *each = candidates->items; each < candidates->items + candidates->count; each++) {
        if (each->error)
            continue;
        if (sim_check(config, &each->plan, err))
            return true;
        each->error = g_strdup(err->message);
    }
    return candidates_refuse(candidates, ERR_INVALID, err);
}

/* Why a run that ended does not count, or NULL. Free with g_free. */
static char *flaw_of(const struct result *result)
{
    return hazards_warning(result->hazards)
               ?: result->verified == VERIFY_FAILED ? g_strdup("verification failed")
                                                    : NULL;
}

/* Until it runs, it stands as dropped by its bound. Only launches on one stream add up to its time. */
static struct entrant entrant_of(const struct config *config, struct candidate *candidate, struct memo *memo)
{
    const struct plan *plan = &candidate->plan;
    struct entrant entrant = {candidate, run_outlooks(config, plan, memo),
                              .may_be_cut = !plan->part_count && plan->launch_count == plan->step_count &&
                                            !plan_has_streams(plan)};
    for (size_t i = 0; i < plan->launch_count; i++) {
        const double calls = plan_launch_calls(&plan->launches[i]);
        entrant.instructions += calls * entrant.outlooks[i].instructions;
        entrant.guess_us += calls * entrant.outlooks[i].guess_us;
        entrant.least_us += calls * entrant.outlooks[i].least_us;
    }
    entrant.may_be_cut &= entrant.instructions == 0 || entrant.instructions >= CUT_INSTRUCTIONS_MIN;
    candidate->time_us = entrant.least_us;
    candidate->dropped = DROPPED_BY_BOUND;
    return entrant;
}

static void entrant_clear(void *entrant)
{
    g_free(((struct entrant *)entrant)->outlooks);
}

static int by_guess(const void *a, const void *b)
{
    return ORDERING(((const struct entrant *)a)->guess_us, ((const struct entrant *)b)->guess_us);
}

static void keep_if_best(struct tournament *tournament, struct candidate *each, struct result *result)
{
    const struct candidate *winner = tournament->winner;
    each->error = flaw_of(result);
    each->time_us = result->total.metrics.time_us;
    each->time_error = result->total.metrics.time_error;
    each->dropped = DROPPED_NOT;
    const bool wins = !each->error && (!winner || each->time_us < winner->time_us ||
                                       (each->time_us == winner->time_us && each < winner));
    result_free(wins ? tournament->result : result);
    if (wins) {
        *tournament->result = *result;
        tournament->winner = each;
    }
}

/* Fails only where the host does. */
static bool try_entrant(struct tournament *tournament, struct entrant *entrant, const struct sim_options *options,
                        struct error *err)
{
    struct candidate *each = entrant->candidate;
    const bool has_limit = tournament->winner && entrant->may_be_cut;
    struct cutoff cutoff = {has_limit ? tournament->winner->time_us : INFINITY, .outlooks = entrant->outlooks};
    if (each->error || entrant->least_us > cutoff.limit_us) {
        each->dropped = each->dropped ?: DROPPED_BY_SAMPLE;
        return true;
    }
    struct result result;
    if (run_with_cutoff(tournament->config, &each->plan, options, has_limit ? &cutoff : NULL, &result, err)) {
        keep_if_best(tournament, each, &result);
        entrant->least_us = each->time_us * (1 - 2 * each->time_error - FAST_MARGIN);
    } else if (cutoff.time.likely_us > 0) {
        each->time_us = cutoff.time.likely_us;
        each->dropped = DROPPED_BY_SAMPLE;
        entrant->least_us = cutoff.time.least_us;
    } else {
        each->error = g_strdup(err->message);
        return err->code != ERR_SYSTEM;
    }
    entrant->guess_us = each->time_us;
    return true;
}

static bool try_all(struct tournament *tournament, const struct sim_options *options, struct error *err)
{
    tournament->winner = NULL;
    g_array_sort(tournament->entrants, by_guess);
    for (guint i = 0; i < tournament->entrants->len; i++)
        if (!try_entrant(tournament, &g_array_index(tournament->entrants, struct entrant, i), options, err))
            return false;
    return true;
}

/* Analyses can cost many runs, so only the winner gets them. */
static bool compete(const struct config *config, struct candidates *candidates, const struct sim_options *options,
                    struct result *result, struct error *err)
{
    g_autoptr(GArray) entrants = g_array_new(false, false, sizeof(struct entrant));
    g_array_set_clear_func(entrants, entrant_clear);
    bool can_sample = false;
    for (struct candidate *each = candidates->items; each < candidates->items + candidates->count; each++) {
        if (each->error)
            continue;
        const struct entrant entrant = entrant_of(config, each, options->memo);
        can_sample |= entrant.instructions >= SAMPLED_INSTRUCTIONS_MIN;
        g_array_append_val(entrants, entrant);
    }
    struct sim_options plain = *options;
    plain.analyses = 0;
    struct sim_options fast = plain;
    fast.mode = MODE_FAST;
    fast.all_values = fast.verify = false;
    fast.keep = NULL;
    const bool is_exact = options->mode == MODE_EXACT || options->all_values || options->verify || options->keep;
    struct tournament tournament = {config, entrants, .result = result};
    if ((is_exact && can_sample && !try_all(&tournament, &fast, err)) || !try_all(&tournament, &plain, err))
        return false;
    if (!tournament.winner)
        return candidates_refuse(candidates, ERR_FAILED, err);
    candidates->plan = &tournament.winner->plan;
    if (options->analyses)
        result_free(result);
    return !options->analyses || sim_run(config, candidates->plan, options, result, err);
}

bool sim_run_best(const struct config *config, struct candidates *candidates, const struct sim_options *options,
                  struct result *result, struct error *err)
{
    if (!candidates_compete(candidates))
        return sim_run(config, candidates->plan, options, result, err);
    *result = (struct result){0};
    struct sim_options sharing = *options;
    struct memo *own_memo = options->memo ? NULL : sim_memo_new();
    sharing.memo = options->memo ?: own_memo;
    const bool ok = sim_check_candidates(config, candidates, err) && compete(config, candidates, &sharing, result, err);
    memo_free(own_memo);
    if (!ok) {
        result_free(result);
        return false;
    }
    result->candidates = candidates;
    candidates_hash(candidates, config, result->mode, result->model_version, result->input_hash);
    return true;
}

#include "cli/run/progress.h"

#include "base/printable.h"
#include "cli/terminal.h"

#include <glib.h>

enum { FIRST_DRAW_US = 500000, REDRAW_US = 200000 };

static void draw(struct run_progress *line, const struct sim_progress *progress, int64_t now)
{
    g_autofree char *text =
        progress->rerun_count
            ? g_strdup_printf("sensitivity: %zu of %zu reruns done", progress->reruns_done, progress->rerun_count)
        : progress->part_count
            ? g_strdup_printf("%zu of %zu parts done", progress->parts_done, progress->part_count)
            : g_strdup_printf("launch %zu of %zu: %.0f%% of its wavefronts done; %.1f million instructions timed",
                              progress->launch + 1, progress->launch_count, 100 * progress->share,
                              progress->instructions / 1e6);
    terminal_redraw(text);
    line->next_us = now + REDRAW_US;
    line->drawn = true;
}

static void forecast(struct run_progress *line, const struct sim_progress *progress, int64_t now)
{
    g_autofree char *text = forecasts_update(line->forecasts, progress, (double)(now - line->last_us) / G_USEC_PER_SEC);
    line->last_us = now;
    if (!text)
        return;
    g_autofree char *printable = service_printable(text);
    terminal_clear();
    fprintf(stderr, "mfmasim: note: %s\n", printable);
}

static void show(void *context, const struct sim_progress *progress)
{
    struct run_progress *line = context;
    const int64_t now = g_get_monotonic_time();
    if (!progress->rerun_count && !progress->part_count)
        forecast(line, progress, now);
    if (line->terminal && now >= line->next_us)
        draw(line, progress, now);
}

void run_progress_start(struct run_progress *line, const struct candidates *candidates, struct sim_options *options)
{
    const int64_t now = g_get_monotonic_time();
    size_t launch_count = 0;
    for (size_t i = 0; i < candidates->count; i++)
        launch_count = MAX(launch_count, candidates->items[i].plan.launch_count);
    *line = (struct run_progress){terminal_is_there(), false, now + FIRST_DRAW_US, now, forecasts_new(launch_count)};
    options->progress = show;
    options->context = line;
}

void run_progress_end(const struct run_progress *line)
{
    if (line->drawn)
        terminal_redraw("");
    forecasts_free(line->forecasts);
}

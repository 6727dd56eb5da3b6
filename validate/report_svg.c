/* One group as a scatter plot on equal logarithmic axes, where a perfect model lies on the diagonal. */
#include "validate/report.h"

#include <math.h>

enum { LEFT = 72, TOP = 60, SIDE = 380, WIDTH = LEFT + SIDE + 112, HEIGHT = TOP + SIDE + 52, LEGEND_STEP = 20 };

/* Okabe and Ito's palette, which readers with any common colour blindness can tell apart. */
static const struct {
    const char *gpu, *colour;
} colours[] = {
    {"mi60", "#999999"},   {"mi100", "#009e73"},  {"mi210", "#e69f00"},  {"mi250x", "#cc79a7"},
    {"mi300a", "#56b4e9"}, {"mi300x", "#0072b2"}, {"mi325x", "#000000"}, {"mi355x", "#d55e00"},
};

/* Both ends are logarithms. */
struct axis {
    double low, high;
};

static bool is_drawn(const struct outcome *outcome, enum group_id group)
{
    return outcome->measurement.group == group && outcome->state == OUTCOME_DONE && outcome->pair.simulated > 0;
}

static struct axis axis_of(const struct comparison *comparison, enum group_id group)
{
    struct axis axis = {INFINITY, -INFINITY};
    for (size_t i = 0; i < comparison->count; i++)
        if (is_drawn(&comparison->outcomes[i], group)) {
            const struct pair pair = comparison->outcomes[i].pair;
            axis.low = fmin(axis.low, log10(fmin(pair.measured, pair.simulated)) - 0.1);
            axis.high = fmax(axis.high, log10(fmax(pair.measured, pair.simulated)) + 0.1);
        }
    return axis;
}

static double along(struct axis axis, double value)
{
    return SIDE * (log10(value) - axis.low) / (axis.high - axis.low);
}

static void draw_tick(GString *svg, struct axis axis, double value)
{
    const double x = LEFT + along(axis, value), y = TOP + SIDE - along(axis, value);
    char label[32];
    g_snprintf(label, sizeof label, value >= 1e6 ? "%gM" : "%g", value >= 1e6 ? value / 1e6 : value);
    g_string_append_printf(svg,
                           "<path d='M%.1f %dv%dM%d %.1fh%d' stroke='#e4e4e4'/>\n"
                           "<text x='%.1f' y='%d' text-anchor='middle'>%s</text>\n"
                           "<text x='%d' y='%.1f' text-anchor='end'>%s</text>\n",
                           x, TOP, SIDE, LEFT, y, SIDE, x, TOP + SIDE + 17, label, LEFT - 6, y + 4, label);
}

/* The fewer decades an axis spans, the more ticks each has. */
static void draw_ticks(GString *svg, struct axis axis)
{
    static const double steps[] = {1, 2, 5, 1.5, 3, 7};
    const double decades = axis.high - axis.low;
    const size_t count = decades > 3 ? 1 : decades > 1.2 ? 3 : G_N_ELEMENTS(steps);
    for (int decade = (int)floor(axis.low); decade <= axis.high; decade++)
        for (size_t i = 0; i < count; i++) {
            const double value = steps[i] * pow(10, decade);
            if (log10(value) >= axis.low && log10(value) <= axis.high)
                draw_tick(svg, axis, value);
        }
}

static void draw_frame(GString *svg, const struct group *group, const struct summary *summary)
{
    g_string_append_printf(svg,
                           "<path d='M%d %dh%dv%dh-%dz' fill='none' stroke='#888'/>\n"
                           "<path d='M%d %dl%d -%d' stroke='#888' stroke-dasharray='4 3'/>\n",
                           LEFT, TOP, SIDE, SIDE, SIDE, LEFT, TOP + SIDE, SIDE, SIDE);
    g_string_append_printf(svg,
                           "<text x='%d' y='26' font-size='15' font-weight='bold'>%s</text>\n"
                           "<text x='%d' y='46'>%zu cases: mean error %.1f%%, worst %.1f%%</text>\n",
                           LEFT, group->title, LEFT, summary->all.count, summary->all.mean_percent,
                           summary->all.worst_percent);
    g_string_append_printf(
        svg,
        "<text x='%d' y='%d' text-anchor='middle'>measured (%s)</text>\n"
        "<text transform='translate(18 %d) rotate(-90)' text-anchor='middle'>simulated (%s)</text>\n",
        LEFT + SIDE / 2, TOP + SIDE + 40, group->unit, TOP + SIDE / 2, group->unit);
}

static void draw_point(GString *svg, double x, double y, const char *colour, bool hollow, const char *title)
{
    g_string_append_printf(svg,
                           "<circle cx='%.1f' cy='%.1f' r='3.5' stroke='%s' stroke-width='1.3' fill='%s' "
                           "fill-opacity='0.7'><title>%s</title></circle>\n",
                           x, y, colour, hollow ? "none" : colour, title);
}

static void draw_legend_row(GString *svg, int row, const char *colour, bool hollow, const char *label)
{
    const int x = LEFT + SIDE + 20, y = TOP + 8 + row * LEGEND_STEP;
    draw_point(svg, x, y, colour, hollow, label);
    g_string_append_printf(svg, "<text x='%d' y='%d'>%s</text>\n", x + 10, y + 4, label);
}

/* Returns whether the GPU has any. */
static bool draw_points(GString *svg, const struct comparison *comparison, enum group_id group, struct axis axis,
                        size_t gpu)
{
    bool any = false;
    for (size_t i = 0; i < comparison->count; i++) {
        const struct outcome *outcome = &comparison->outcomes[i];
        if (!is_drawn(outcome, group) || !g_str_equal(outcome->measurement.series->gpu, colours[gpu].gpu))
            continue;
        draw_point(svg, LEFT + along(axis, outcome->pair.measured), TOP + SIDE - along(axis, outcome->pair.simulated),
                   colours[gpu].colour, outcome->measurement.marks & HELD, outcome->name);
        any = true;
    }
    return any;
}

GString *comparison_svg(const struct comparison *comparison, enum group_id group)
{
    const struct axis axis = axis_of(comparison, group);
    if (axis.low > axis.high)
        return NULL;
    const struct summary summary = comparison_summary(comparison, group);
    GString *svg = g_string_new(NULL);
    g_string_append_printf(svg,
                           "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
                           "font-family='sans-serif' font-size='12' fill='#222'>\n"
                           "<rect width='100%%' height='100%%' fill='white'/>\n",
                           WIDTH, HEIGHT, WIDTH, HEIGHT);
    draw_ticks(svg, axis);
    draw_frame(svg, &table_groups[group], &summary);
    int row = 0;
    for (size_t gpu = 0; gpu < G_N_ELEMENTS(colours); gpu++)
        if (draw_points(svg, comparison, group, axis, gpu))
            draw_legend_row(svg, row++, colours[gpu].colour, false, colours[gpu].gpu);
    if (summary.held_out.count)
        draw_legend_row(svg, row, "#222", true, "held out");
    return g_string_append(svg, "</svg>\n");
}

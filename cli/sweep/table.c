/* A line has a design's axes, then either its main metrics, bottleneck and leading stalls, or why it failed. */
#include "cli/sweep/table.h"

#include "base/printable.h"
#include "cli/listing.h"
#include "cli/sweep/figures.h"
#include "schema/sweep/row.h"

enum { STALLS_SHOWN = 2, WIDTH_WANTED = 150, WARNINGS_SHOWN = 10 };

struct results_column {
    const char *name, *unit;
    bool is_metric;
    bool is_text; /* and so aligned left */
    bool has_value;
    size_t cells_width;
    size_t fold; /* how much of the name goes on an upper line of the heading */
};

struct table {
    GArray *columns;
    GPtrArray *lines;    /* each NULL-ended: the cells, then a remark. A failed job's has only the design's cells. */
    GPtrArray *warnings; /* the first few distinct ones */
    size_t rows_warned, rows_too_close;
    size_t stalls_width;
    bool refined; /* so that rows differ in their mode */
};

static size_t text_width(const char *text)
{
    size_t width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        const gunichar c = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(c) ? 0 : 1 + g_unichar_iswide(c);
    }
    return width;
}

static char *format_cell(struct results_column *column, const cJSON *value)
{
    char number[SIZE_TEXT_MAX];
    if (!value || cJSON_IsNull(value))
        return g_strdup("-");
    column->is_text |= cJSON_IsString(value);
    column->has_value |= !column->is_metric || value->valuedouble != 0 || cJSON_IsString(value);
    if (column->is_metric && cJSON_IsNumber(value))
        return sweep_figure_text(value->valuedouble, column->unit);
    return service_printable(listing_value(value, g_str_equal(column->unit, "bytes"), number));
}

static int larger_first(const void *a, const void *b)
{
    return ORDERING((*(const cJSON *const *)b)->valuedouble, (*(const cJSON *const *)a)->valuedouble);
}

/* Issuing counts too: without it, a busy kernel's shares would seem to have a gap. */
static char *leading_stalls(const cJSON *row)
{
    g_autoptr(GPtrArray) stalls = g_ptr_array_new();
    for (cJSON *field = row->child; field; field = field->next)
        if (g_str_has_prefix(field->string, STALL_PREFIX) && field->valuedouble >= 0.005)
            g_ptr_array_add(stalls, field);
    g_ptr_array_sort(stalls, larger_first);
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < MIN(stalls->len, STALLS_SHOWN); i++) {
        const cJSON *stall = stalls->pdata[i];
        g_string_append_printf(text, "%s%s %.0f%%", i ? ", " : "", stall->string + strlen(STALL_PREFIX),
                               100 * stall->valuedouble);
    }
    return service_printable(text->str);
}

static void note_warnings(struct table *table, const cJSON *warnings)
{
    if (!warnings || !warnings->child)
        return;
    table->rows_warned++;
    for (const cJSON *warning = warnings->child; warning && table->warnings->len < WARNINGS_SHOWN;
         warning = warning->next) {
        g_autofree char *text = service_printable(cJSON_IsString(warning) ? warning->valuestring : "");
        if (!g_ptr_array_find_with_equal_func(table->warnings, text, g_str_equal, NULL))
            g_ptr_array_add(table->warnings, g_steal_pointer(&text));
    }
}

/* What sets the row apart, where anything does. */
static char *standing_of(const struct table *table, const cJSON *row)
{
    const bool rerun = table->refined && g_str_equal(listing_text(row, "mode"), mode_name(MODE_EXACT));
    const char *words[] = {json_number(row, "design") == BASELINE_DESIGN ? "baseline" : NULL,
                           cJSON_IsFalse(json_get(row, "feasible")) ? "infeasible" : NULL, rerun ? "exact" : NULL,
                           cJSON_IsTrue(json_get(row, "too_close")) ? "~" : NULL};
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (words[i])
            g_string_append_printf(text, "%s%s", text->len ? " " : "", words[i]);
    return g_string_free(text, false);
}

static char *take_cell(const struct table *table, struct results_column *column, const cJSON *row)
{
    if (*column->name)
        return format_cell(column, json_get(row, column->name));
    char *standing = standing_of(table, row);
    column->is_text = true;
    column->has_value |= *standing != '\0';
    return standing;
}

static void add_line(void *context, const cJSON *row)
{
    struct table *table = context;
    const bool failed = g_str_equal(listing_text(row, "state"), "failed");
    char **cells = g_new0(char *, table->columns->len + 2);
    unsigned count = 0;
    for (; count < table->columns->len; count++) {
        struct results_column *column = &g_array_index(table->columns, struct results_column, count);
        if (failed && column->is_metric)
            break;
        cells[count] = take_cell(table, column, row);
        column->cells_width = MAX(column->cells_width, text_width(cells[count]));
    }
    g_autofree char *reason = service_printable(listing_text(row, "error"));
    cells[count] = failed ? g_strconcat("failed: ", reason, NULL) : leading_stalls(row);
    if (!failed)
        table->stalls_width = MAX(table->stalls_width, text_width(cells[count]));
    g_ptr_array_add(table->lines, cells);
    table->rows_too_close += cJSON_IsTrue(json_get(row, "too_close"));
    note_warnings(table, json_get(row, "warnings"));
}

static void add_column(struct table *table, const char *name, const char *unit, bool is_metric)
{
    const struct results_column column = {.name = name, .unit = unit, .is_metric = is_metric, .has_value = !is_metric};
    g_array_append_val(table->columns, column);
}

/* The columns that are shown unasked, any figure that the rows are sorted by, the objectives of a front, and a nameless
 * one for each row's standing. */
static void choose_columns(struct table *table, const cJSON *sweep, const struct row_choice *choice)
{
    const cJSON *columns = json_get(sweep, "columns");
    const char *sorted = choice->sort ? choice->sort + (*choice->sort == '-') : "";
    for (const cJSON *column = columns ? columns->child : NULL; column; column = column->next) {
        const char *name = listing_text(column, "name"), *kind = listing_text(column, "kind");
        const bool is_metric =
            g_strv_contains((const char *const[]){"metric", "stall", "let", "objective", NULL}, kind);
        const bool asked = g_str_equal(name, sorted) || (choice->pareto && json_get(column, "direction"));
        if (sweep_figure_is_shown(sweep, column) || (is_metric && asked))
            add_column(table, name, listing_text(column, "unit"), is_metric);
    }
    add_column(table, "bottleneck", "", true);
    add_column(table, "", "", true);
}

static size_t column_width(const struct results_column *column, size_t fold)
{
    const size_t heading = MAX(fold, strlen(column->name) - fold);
    return MAX(column->cells_width, heading);
}

/* The place after a '.' or '_' that makes the column narrowest, or 0. */
static size_t best_fold(const struct results_column *column)
{
    size_t best = 0;
    for (size_t i = 0; column->name[i]; i++)
        if (strchr("._", column->name[i]) && column_width(column, i + 1) < column_width(column, best))
            best = i + 1;
    return best;
}

static size_t table_width(const struct table *table)
{
    size_t width = table->stalls_width;
    for (unsigned i = 0; i < table->columns->len; i++) {
        const struct results_column *column = &g_array_index(table->columns, struct results_column, i);
        width += column->has_value ? column_width(column, column->fold) + 2 : 0;
    }
    return width;
}

/* Folds the name that saves most. False if none would save anything. */
static bool fold_one(struct table *table)
{
    struct results_column *best = NULL;
    size_t most_saved = 0;
    for (unsigned i = 0; i < table->columns->len; i++) {
        struct results_column *column = &g_array_index(table->columns, struct results_column, i);
        const size_t saved = column_width(column, column->fold) - column_width(column, best_fold(column));
        if (column->has_value && saved > most_saved) {
            most_saved = saved;
            best = column;
        }
    }
    if (best)
        best->fold = best_fold(best);
    return best != NULL;
}

/* Names are wider than their numbers, so a table that is too wide gets a heading of two lines. */
static bool fold_heading(struct table *table)
{
    bool folded = false;
    while (table_width(table) > WIDTH_WANTED && fold_one(table))
        folded = true;
    return folded;
}

/* Metrics that are zero or absent all the way down say nothing about this sweep, and are left out. */
static void print_line(const struct table *table, char *const *cells)
{
    g_autoptr(GString) line = g_string_new(NULL);
    size_t i = 0;
    for (; cells[i + 1]; i++) {
        const struct results_column *column = &g_array_index(table->columns, struct results_column, i);
        const int padding = (int)(column_width(column, column->fold) - text_width(cells[i]));
        if (column->has_value)
            g_string_append_printf(line, "%*s%s%*s  ", column->is_text ? 0 : padding, "", cells[i],
                                   column->is_text ? padding : 0, "");
    }
    puts(g_strchomp(g_string_append(line, cells[i])->str));
}

static void print_heading(const struct table *table, bool upper)
{
    g_auto(GStrv) cells = g_new0(char *, table->columns->len + 2);
    for (unsigned i = 0; i < table->columns->len; i++) {
        const struct results_column *column = &g_array_index(table->columns, struct results_column, i);
        g_autofree char *part = upper ? g_strndup(column->name, column->fold) : g_strdup(column->name + column->fold);
        cells[i] = service_printable(part);
    }
    cells[table->columns->len] = g_strdup(upper ? "" : "stalls");
    print_line(table, cells);
}

static void print_table(struct table *table)
{
    if (fold_heading(table))
        print_heading(table, true);
    print_heading(table, false);
    for (unsigned i = 0; i < table->lines->len; i++)
        print_line(table, table->lines->pdata[i]);
    fflush(stdout);
    if (table->rows_too_close)
        fprintf(stderr, "~ marks a time that is within time_error of another design's; %s settles it.\n",
                table->refined ? "exact mode" : "\"refine\"");
    if (table->rows_warned)
        fprintf(stderr, "%zu of these results came with warnings:\n", table->rows_warned);
    for (unsigned i = 0; i < table->warnings->len; i++)
        fprintf(stderr, "  %s\n", (char *)table->warnings->pdata[i]);
}

bool sweep_table_print(struct client *client, const cJSON *sweep, const struct row_choice *choice, struct error *err)
{
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(struct results_column));
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    struct table table = {.columns = columns, .lines = lines, .warnings = warnings};
    table.refined = json_get(json_get(sweep, "definition"), "refine");
    choose_columns(&table, sweep, choice);
    if (!sweep_rows_visit(client, choice, add_line, &table, err))
        return false;
    /* With no rows to go by, the heading names every column. */
    for (unsigned i = 0; !lines->len && i < columns->len; i++) {
        struct results_column *column = &g_array_index(columns, struct results_column, i);
        column->has_value = *column->name != '\0';
    }
    print_table(&table);
    return true;
}

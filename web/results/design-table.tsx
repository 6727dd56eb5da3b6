// The selected designs as a table that sorts and filters. Only the rows in sight exist.
import { useMemo, useState } from "preact/hooks";
import { choose, go } from "../shell/location";
import { count, MISSING } from "../text/numbers";
import { VirtualRows } from "../ui/virtual-rows";
import type { Field } from "./field";
import { FilterBox } from "./filter-box";
import { failureOf, standing, TOO_CLOSE } from "./marks";
import { filterKeys, pickedDesigns, rowsOf } from "./selection";
import { servingOf } from "./serving";
import type { Mode } from "./stock";
import type { Study } from "./study";
import type { View } from "./view";

const ROWS_IN_SIGHT = 14;
const ROW_HEIGHT = 33;
const NAME_WIDTH_MAX = 320;

/** Browsers limit an element's height, so in a long table a row takes less than its own height of scrolling. */
const SCROLL_HEIGHT_MAX = 4_000_000;

const SIGNS = [
  { column: "too_close", sign: "~", text: TOO_CLOSE },
  { column: "warnings", sign: "⚠", text: "It has warnings." },
];

/** Missing values come last either way. */
function sortedRows({ values }: Field, descending: boolean): Int32Array {
  const keys = values.map((value) => (Number.isNaN(value) ? Number.MAX_VALUE : descending ? -value : value));
  return Int32Array.from(keys.keys()).sort((a, b) => keys[a]! - keys[b]! || a - b);
}

/** The chosen workload's figures come before the overall ones, and time's error right after it. */
function shownFields(study: Study, wide: boolean): Field[] {
  const metrics = study.metrics
    .filter(({ kind, main }) => kind !== "objective" && (wide || main))
    .map(({ name }) => study.field(name));
  const leading = [study.field("design"), ...study.settings, ...study.winners, ...(servingOf(study)?.headlines ?? [])];
  const overall = study.objectives.filter((field) => field.isOverall);
  const error = study.fieldsOf(({ name }) => name === "time_error").filter(({ high }) => high > 0);
  const cost = study.fieldsOf(({ name }) => name === "cost_usd").filter(({ high }) => high > 0);
  const all = [...leading, ...study.ownObjectives, ...cost, ...overall, study.field("bottleneck"), ...metrics];
  return [...new Set(all.flatMap((field) => (field.name === "time_us" ? [field, ...error] : field)))];
}

function widthOf(field: Field) {
  const names = field.names?.map((_, i) => field.bare(i).length * 8 + 20) ?? [];
  return Math.max(field.label.length * 7 + 44, 84, Math.min(Math.max(...names), NAME_WIDTH_MAX));
}

function Heading({ field, sort }: { field: Field; sort: string }) {
  const order = sort === field.name ? "ascending" : sort === `-${field.name}` ? "descending" : undefined;
  const help = METRICS[field.name]?.help;
  return (
    <th aria-sort={order} class={field.names ? "" : "number"} style={{ width: `${widthOf(field)}px` }}>
      <button
        title={help ? `${field.name}: ${help}` : field.name}
        onClick={() => choose({ sort: order === "ascending" ? `-${field.name}` : field.name })}
      >
        <span>{field.label}</span>
        <small>{field.unitName || "\u00a0"}</small>
      </button>
    </th>
  );
}

const cell = (field: Field, value: number) => <td class={field.names ? "" : "number"}>{field.bare(value)}</td>;

/** The link and the tick box keep their own clicks, and selecting text opens nothing. */
function openRow(event: MouseEvent, href: string) {
  if ((event.target as Element).closest("a, .pick") || getSelection()?.type === "Range") return;
  if (event.ctrlKey || event.metaKey || event.shiftKey) open(href);
  else go(href);
}

function DesignRow({ study, fields, row, picked }: { study: Study; fields: Field[]; row: number; picked: number[] }) {
  const [job, design, failed] = [`${study.job(row)}`, study.column("design")[row]!, study.hasFailed(row)];
  const shown = fields.slice(1, failed ? 1 + study.settings.length : undefined);
  const pick = () =>
    choose({
      pick:
        (picked.includes(design) ? picked.filter((each) => each !== design) : [...picked, design].slice(-2)).join() ||
        null,
    });
  const state = standing(study, row);
  return (
    <tr onClick={(event) => openRow(event, `/jobs/${job}`)}>
      <td class="pick">
        <input
          type="checkbox"
          aria-label={`Compare design ${design}`}
          checked={picked.includes(design)}
          onChange={pick}
        />
        {state && (
          <span class={`standing ${state.split(" ")[0]}`} title={failureOf(study, row)}>
            {state}
          </span>
        )}
        {study.isRefined(row) && (
          <span class="tag" title="It was run again in exact mode.">
            exact
          </span>
        )}
        {SIGNS.map(({ column, sign, text }) => study.column(column)[row] === 1 && <span title={text}>{sign}</span>)}
      </td>
      <td class="number">
        <a href={`/jobs/${job}`} aria-label={`Open design ${design}`}>
          {design}
        </a>
      </td>
      {shown.map((field) => cell(field, field.values[row]!))}
      {failed && (
        <td class="reason" colSpan={fields.length - 1 - shown.length} title={failureOf(study, row)}>
          {failureOf(study, row)}
        </td>
      )}
    </tr>
  );
}

/** Relative values are of a design's own mode, so one row of ones stands for both. */
function StockRow({ study, fields, mode }: { study: Study; fields: Field[]; mode: Mode }) {
  const figures = study.stockFigures(mode);
  if (!figures || (study.relative && mode !== study.stockMode)) return null;
  const value = (field: Field) =>
    field.isSetting || mode === study.stockMode
      ? field.stock
      : (field.names?.indexOf(String(figures[field.name])) ?? study.stockOf(field, mode));
  return (
    <tr class="stock">
      <td>
        ◇ {study.stock.name} {study.modes.length > 1 && !study.relative && <span class="tag">{mode}</span>}
      </td>
      <td class="number">{MISSING}</td>
      {fields.slice(1).map((field) => cell(field, value(field) === -1 ? NaN : value(field)))}
    </tr>
  );
}

/** Ticks are of designs, so both jobs are of the workload on show. */
function Tools({ study, picked, wide }: { study: Study; picked: number[]; wide: boolean }) {
  const jobOf = (design: number) => study.job(study.column("design").indexOf(design));
  const jobs = useMemo(() => picked.map(jobOf).filter(Boolean), [study, picked.join()]);
  return (
    <header>
      <h2>Designs{study.hasSeveral && ` on ${study.label}`}</h2>
      {jobs.length === 2 ? (
        <a class="button primary" href={`/jobs/${jobs[0]}?against=${jobs[1]}`}>
          Compare the two
        </a>
      ) : (
        <small>Tick {jobs.length ? "one more" : "two"} to compare them.</small>
      )}
      <span class="spacer" />
      <label class="check">
        <input type="checkbox" checked={wide} onChange={() => choose({ wide: wide ? null : "1" })} /> Every metric
      </label>
    </header>
  );
}

function Signs({ study }: { study: Study }) {
  const used = study.kept("signs", () => SIGNS.filter(({ column }) => study.column(column).includes(1)));
  return used.length ? (
    <footer>
      {used.map(({ sign, text }) => (
        <small>
          <b>{sign}</b> {text}
        </small>
      ))}
    </footer>
  ) : null;
}

export function DesignTable({ study, selection, query }: View) {
  const [scrolled, setScrolled] = useState(0);
  const [sort, wide, picked] = [query.get("sort") ?? "", query.has("wide"), pickedDesigns(query)];
  const fields = useMemo(() => shownFields(study, wide), [study, wide]);
  const by = fields.find(({ name }) => name === sort.replace(/^-/, ""));
  const order = useMemo(() => by && sortedRows(by, sort.startsWith("-")), [by, sort]);
  const rows = useMemo(() => (order ? rowsOf(selection.mask, order) : selection.rows), [selection, order]);
  const listing = [sort, ...filterKeys(query).map((key) => `${key}=${query.get(key)}`)].join();

  const hidden = Math.max(rows.length - ROWS_IN_SIGHT, 0);
  const travel = Math.min(hidden * ROW_HEIGHT, SCROLL_HEIGHT_MAX);
  const first = Math.min(Math.round((scrolled / (travel || 1)) * hidden), hidden);
  return (
    <section class="card flush designs" aria-label="Designs">
      <Tools study={study} picked={picked} wide={wide} />
      <VirtualRows listing={listing} travel={travel} onScroll={setScrolled}>
        <table aria-rowcount={rows.length}>
          <thead>
            <tr>
              <td class="pick" />
              {fields.map((field) => (
                <Heading key={field.name} field={field} sort={sort} />
              ))}
            </tr>
            <tr class="filters">
              <td />
              {fields.map((field) => (
                <td key={field.name} class={field.names ? "" : "number"}>
                  <FilterBox field={field} range={selection.filters.get(field)} />
                </td>
              ))}
            </tr>
            {study.modes.map((mode) => (
              <StockRow study={study} fields={fields} mode={mode} />
            ))}
          </thead>
          <tbody>
            {[...rows.subarray(first, first + ROWS_IN_SIGHT)].map((row) => (
              <DesignRow study={study} fields={fields} row={row} picked={picked} />
            ))}
          </tbody>
        </table>
      </VirtualRows>
      {rows.length === 0 && <p class="nothing">No design passes the filters.</p>}
      {hidden > 0 && (
        <footer>
          <small>
            Rows {count(first + 1)} to {count(first + ROWS_IN_SIGHT)} of {count(rows.length)}. Scroll the table for the
            others.
          </small>
        </footer>
      )}
      <Signs study={study} />
    </section>
  );
}

// A sweep's rows: the design, then its main metrics, bottleneck and leading stalls, or why it failed.
import { ascending, descending } from "d3-array";
import { useMemo, useState } from "preact/hooks";
import { cell, type Column, type Row, type Sweep } from "./api";
import { count, show, unitOf } from "./format";
import { choose } from "./location";

const PAGE = 200;
const STALLS_SHOWN = 2;

function sorted(rows: Row[], sort: string): Row[] {
  const name = sort.replace(/^-/, "");
  const order = sort === name ? ascending : descending;
  return [...rows].sort((a, b) => {
    const [first, second] = [cell(a, name), cell(b, name)];
    const byValue =
      first === null || second === null ? Number(first === null) - Number(second === null) : order(first, second);
    return byValue || a.job - b.job;
  });
}

function leadingStalls(row: Row, columns: Column[]): string {
  return columns
    .filter(({ kind }) => kind === "stall")
    .map(({ name }) => ({ name: name.replace("stall.", ""), percent: 100 * Number(cell(row, name)) }))
    .filter(({ percent }) => percent >= 0.5)
    .sort((a, b) => b.percent - a.percent)
    .slice(0, STALLS_SHOWN)
    .map(({ name, percent }) => `${name} ${Math.round(percent)}%`)
    .join(", ");
}

interface Shown {
  column: Column;
  alignment: "number" | "text";
}

function SortHeader({ column, alignment, sort }: Shown & { sort: string }) {
  const direction = sort === column.name ? "ascending" : sort === `-${column.name}` ? "descending" : undefined;
  return (
    <th class={alignment} aria-sort={direction}>
      <button onClick={() => choose("sort", direction === "ascending" ? `-${column.name}` : column.name)}>
        <span>{column.name.split(/(?<=\.)/).flatMap((part, i) => [part, <wbr key={i} />])}</span>
        <small>{unitOf(column)}</small>
      </button>
    </th>
  );
}

function ResultRow({ row, design, figures, all }: { row: Row; design: Shown[]; figures: Shown[]; all: Column[] }) {
  const cells = (shown: Shown[], extra: string) =>
    shown.map(({ column, alignment }) => (
      <td key={column.name} class={`${alignment} ${extra}`}>
        {show(cell(row, column.name), column)}
      </td>
    ));
  return (
    <tr>
      {cells(design, "design")}
      {row.state === "failed" ? (
        <td class="reason" colSpan={figures.length + 1}>
          Failed: {row.error}
        </td>
      ) : (
        <>
          {cells(figures, "")}
          <td class="muted">
            {leadingStalls(row, all)}
            {row.warnings.length > 0 && (
              <details class="warnings">
                <summary>{row.warnings.length === 1 ? "1 warning" : `${row.warnings.length} warnings`}</summary>
                {row.warnings.join(" ")}
              </details>
            )}
          </td>
        </>
      )}
    </tr>
  );
}

export function ResultsTable({ sweep, rows, sort }: { sweep: Sweep; rows: Row[]; sort: string }) {
  const [limit, setLimit] = useState(PAGE);
  const ordered = useMemo(() => sorted(rows, sort), [rows, sort]);
  const pick = (wanted: (column: Column) => boolean): Shown[] =>
    sweep.columns.filter(wanted).map((column) => ({
      column,
      alignment: typeof rows.find((row) => row[column.name] !== null)?.[column.name] === "string" ? "text" : "number",
    }));
  const design = pick(({ main, kind }) => main && kind !== "metric");
  const figures = [
    ...pick(({ main, kind, name }) => main && kind === "metric" && rows.some((row) => row[name])),
    ...pick(({ name }) => name === "bottleneck"),
  ];
  return (
    <>
      <section class="card scrolls">
        <table class="results">
          <thead>
            <tr>
              {[...design, ...figures].map((shown) => (
                <SortHeader key={shown.column.name} {...shown} sort={sort} />
              ))}
              <th>
                largest shares<small>of wavefront time</small>
              </th>
            </tr>
          </thead>
          <tbody>
            {ordered.slice(0, limit).map((row) => (
              <ResultRow key={row.job} row={row} design={design} figures={figures} all={sweep.columns} />
            ))}
          </tbody>
        </table>
      </section>
      {rows.length > limit && (
        <button onClick={() => setLimit(limit + PAGE)}>
          Show more ({count(limit)} of {count(rows.length)})
        </button>
      )}
    </>
  );
}

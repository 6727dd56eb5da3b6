// The plot with its pickers, legend and tooltip.
import { greatest, least } from "d3-array";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { cell, type Column, type Row, type Sweep } from "../api";
import { show, title } from "../format";
import { choose } from "../location";
import { draw, type Mark } from "./draw";
import { dimensionsOf, isNumeric, makeFigure, type Dimension, type Figure } from "./lines";
import { colourOf, dashesOf, hasDashes } from "./style";

const HOVER_PIXELS = 24;
const LEGEND_ENTRIES_MAX = 8;

function Picker({ label, name, options, chosen }: { label: string; name: string; options: Column[]; chosen: Column }) {
  return (
    <label>
      {label}
      <select name={name} value={chosen.name} onChange={(event) => choose(name, event.currentTarget.value)}>
        {options.map((column) => (
          <option key={column.name}>{column.name}</option>
        ))}
      </select>
    </label>
  );
}

function Key({ dimension, byColour }: { dimension: Dimension; byColour: boolean }) {
  const { column, values } = dimension;
  const stride = Math.ceil(values.length / LEGEND_ENTRIES_MAX);
  const indices = [...values.keys()].filter((index) => index % stride === 0 || index === values.length - 1);
  return (
    <div class="key">
      <strong>{column.name}</strong>
      {indices.map((index) => (
        <span key={index}>
          <svg width="26" height="8" aria-hidden="true">
            <path
              d="M0 4H26"
              stroke-width="2"
              stroke={byColour ? colourOf(dimension, index) : "currentColor"}
              stroke-dasharray={byColour ? undefined : dashesOf(dimension, index).join(" ")}
            />
          </svg>
          {show(values[index]!, column)}
        </span>
      ))}
    </div>
  );
}

function Legend({ others }: Figure) {
  const [coloured, dashed] = others;
  const unmarked = others.slice(hasDashes(dashed) ? 2 : 1).map(({ column }) => column.name);
  return (
    <div class="legend">
      {coloured && <Key dimension={coloured} byColour />}
      {hasDashes(dashed) && <Key dimension={dashed} byColour={false} />}
      {unmarked.length > 0 && (
        <p class="muted">Also a line for each {unmarked.join(" and ")}. Point at one to tell which.</p>
      )}
    </div>
  );
}

function Tooltip({ mark, figure, width }: { mark: Mark; figure: Figure; width: number }) {
  const columns = [figure.y, ...[figure.x, ...figure.others].map(({ column }) => column)];
  return (
    <div class={`tooltip ${mark.left > width / 2 ? "leftward" : ""}`} style={{ left: mark.left, top: mark.top }}>
      <dl>
        {columns.map((column) => (
          <div key={column.name}>
            <dt>{column.name}</dt>
            <dd>{show(cell(mark.point.row, column.name), column)}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

function Plot({ figure }: { figure: Figure }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const marks = useRef<Mark[]>([]);
  const [hovered, setHovered] = useState<Mark>();

  useLayoutEffect(() => {
    const redraw = () => {
      marks.current = draw(canvas.current!, figure);
      setHovered((old) => old && marks.current.find(({ point }) => point.row === old.point.row));
    };
    const size = new ResizeObserver(redraw); // which also fires at the start
    const theme = matchMedia("(prefers-color-scheme: dark)");
    size.observe(canvas.current!);
    theme.addEventListener("change", redraw);
    return () => {
      size.disconnect();
      theme.removeEventListener("change", redraw);
    };
  }, [figure]);

  function hover({ offsetX, offsetY }: PointerEvent) {
    const distance = ({ left, top }: Mark) => Math.hypot(left - offsetX, top - offsetY);
    const nearest = least(marks.current, distance);
    setHovered(nearest && distance(nearest) <= HOVER_PIXELS ? nearest : undefined);
  }

  const label = `${title(figure.y)} against ${title(figure.x.column)}`;
  return (
    <div class="plot">
      <canvas
        ref={canvas}
        role="img"
        aria-label={label}
        onPointerMove={hover}
        onPointerLeave={() => setHovered(undefined)}
      />
      {hovered && <Tooltip mark={hovered} figure={figure} width={canvas.current!.clientWidth} />}
    </div>
  );
}

export function PlotCard({ sweep, rows, choices }: { sweep: Sweep; rows: Row[]; choices: URLSearchParams }) {
  const dimensions = useMemo(() => dimensionsOf(sweep), [sweep.id]);
  const metrics = useMemo(
    () =>
      sweep.columns.filter(
        ({ kind, name }) => (kind === "metric" || kind === "stall") && rows.some((row) => row[name] !== null),
      ),
    [rows],
  );
  const x =
    dimensions.find(({ column }) => column.name === choices.get("x")) ??
    greatest(dimensions, ({ values }) => (isNumeric(values) ? values.length : 0));
  const y =
    metrics.find(({ name }) => name === choices.get("y")) ??
    metrics.find(({ main, name }) => main && rows.every((row) => row.state === "failed" || row[name] !== null));
  const figure = useMemo(() => x && y && makeFigure(rows, dimensions, x, y), [rows, x, y]);
  if (!figure) return null;
  return (
    <section class="card">
      <div class="pickers">
        <Picker label="Plot" name="y" options={metrics} chosen={figure.y} />
        <Picker label="against" name="x" options={dimensions.map(({ column }) => column)} chosen={figure.x.column} />
      </div>
      <div class="figure">
        <Plot figure={figure} />
        {figure.others.length > 0 && <Legend {...figure} />}
      </div>
    </section>
  );
}

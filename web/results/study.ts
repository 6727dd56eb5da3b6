// The designs of a sweep on one of its workloads: a row for each, without the baseline, and for a refined design its
// exact row alone. Everything on the results page reads them through fields.
import { range } from "d3-array";
import type { Column, Sweep } from "../api/types";
import { isOfDesign } from "../stock/gain";
import { variesWorkload } from "../stock/reference";
import { Field } from "./field";
import { servingOf } from "./serving";
import { hasParam, type Mode, modeOf, type Stock, stockValue } from "./stock";
import { DONE, EXACT, FAILED, type Table } from "./table";

const RESULTS = ["metric", "let", "objective", "stall"];

/** In the order of designs, which is not that of jobs once some have been refined. */
function designRows({ length, columns }: Table, workload: number): Int32Array {
  const [workloads, designs, modes] = ["workload", "design", "mode"].map((name) => columns.get(name)!);
  const refined = new Set<number>();
  const rows = new Int32Array(length);
  let count = 0;
  for (let row = 0; row < length; row++)
    if (workloads![row] === workload && modes![row] === EXACT) refined.add(designs![row]!);
  for (let row = 0; row < length; row++)
    if (workloads![row] === workload && designs![row]! >= 0 && (modes![row] === EXACT || !refined.has(designs![row]!)))
      rows[count++] = row;
  const found = rows.subarray(0, count);
  const isInOrder = found.every((row, i) => i === 0 || designs![row]! >= designs![found[i - 1]!]!);
  return isInOrder ? found : found.sort((a, b) => designs![a]! - designs![b]!);
}

const isOneRun = (rows: Int32Array) => rows.every((row, i) => row === rows[0]! + i);

function pick(all: Float64Array, rows: Int32Array): Float64Array {
  const values = new Float64Array(rows.length);
  for (let i = 0; i < rows.length; i++) values[i] = all[rows[i]!]!;
  return values;
}

/** The value that each of these designs has in any of its rows. */
function fromAnyRow(all: Float64Array, designsOfRows: Float64Array, designs: Float64Array): Float64Array {
  const values = new Map<number, number>();
  for (let row = 0; row < all.length; row++) if (!Number.isNaN(all[row])) values.set(designsOfRows[row]!, all[row]!);
  return designs.map((design) => values.get(design) ?? NaN);
}

function rowsWith(values: Float64Array, value: number): number[] {
  const rows = [];
  for (let row = values.indexOf(value); row >= 0; row = values.indexOf(value, row + 1)) rows.push(row);
  return rows;
}

export class Study {
  readonly length: number;
  /** Everything measured that has a value, or may have once it is loaded. */
  readonly metrics: Column[];
  /** The designs on the Pareto front. */
  readonly front: number[];
  /** Those that were run again in exact mode. */
  readonly refined: number[];
  private rows: Int32Array;
  private values = new Map<string, Float64Array>();
  private derived = new Map<string, unknown>();
  private fields = new Map<string, Field>();

  constructor(
    readonly sweep: Sweep,
    private table: Table,
    readonly stock: Stock,
    readonly workload: number,
    readonly relative: boolean,
  ) {
    this.rows = designRows(table, workload);
    this.length = this.rows.length;
    this.metrics = this.findMetrics();
    this.front = rowsWith(this.column("pareto"), 1);
    this.refined = modeOf(sweep) === "fast" ? rowsWith(this.column("mode"), EXACT) : [];
  }

  /** All NaN while the column is not loaded. */
  column(name: string): Float64Array {
    if (!this.values.has(name)) this.values.set(name, this.makeColumn(name));
    return this.values.get(name)!;
  }

  /** Another workload's parameter still tells designs apart, in their overall figures. */
  private makeColumn(name: string) {
    const all = this.table.columns.get(name);
    const { rows, length } = this;
    if (!all) return new Float64Array(length).fill(NaN);
    if (!this.applies({ name })) return fromAnyRow(all, this.table.columns.get("design")!, this.column("design"));
    // With one workload, nothing is copied.
    return this.kept("one run", () => isOneRun(rows))
      ? all.subarray(rows[0], (rows[0] ?? 0) + length)
      : pick(all, rows);
  }

  /** For what depends on the designs but not on the filters, so that a brush need not work it out again. */
  kept<Value>(name: string, make: () => Value): Value {
    if (!this.derived.has(name)) this.derived.set(name, make());
    return this.derived.get(name) as Value;
  }

  has(name: string) {
    return this.sweep.columns.some((column) => column.name === name);
  }

  field(name: string): Field {
    if (!this.fields.has(name))
      this.fields.set(name, this.makeField(this.sweep.columns.find((each) => each.name === name)!));
    return this.fields.get(name)!;
  }

  private makeField(column: Column) {
    if (column.name === "bottleneck") return this.makeBottleneck(column);
    const isResult = RESULTS.includes(column.kind);
    const stock = this.stockValue(column.name, isResult ? this.stockMode : modeOf(this.sweep));
    const relative = this.relative && isResult && column.name !== "time_error" && Number(stock) > 0;
    const values = relative ? this.rebased(column.name, Number(stock)) : this.column(column.name);
    return new Field(column, values, this.sweep.definition, stock, relative);
  }

  /** Of the many bottlenecks that there could be, a field has those that occur. */
  private makeBottleneck(column: Column) {
    const [values, stock] = [this.column(column.name), this.stockValue(column.name, this.stockMode)];
    const names = column.values!.filter((name, i) => values.includes(i) || name === stock);
    const renumbered = column.values!.map((name) => names.indexOf(name));
    const some = { ...column, values: names.length ? names : column.values };
    const indices = values.map((value) => renumbered[value] ?? NaN);
    return new Field(some, indices, this.sweep.definition, stock, false);
  }

  /** Values that, divided by `stock`, give each design's ratio to the stock GPU in that design's own mode. */
  private rebased(name: string, stock: number) {
    if (!this.refined.length) return this.column(name);
    const factor = (mode: Mode) => stock / (Number(this.stockValue(name, mode)) || NaN);
    const [fast, exact, modes] = [factor("fast"), factor("exact"), this.column("mode")];
    return this.column(name).map((value, row) => value * (modes[row] === EXACT ? exact : fast));
  }

  private stockValue(name: string, mode: Mode) {
    return stockValue(this.stock, isOfDesign(name) ? modeOf(this.sweep) : mode, this.workload, name);
  }

  /** The stock GPU's result, or NaN. */
  stockOf = ({ name }: Field, mode: Mode) => Number(this.stockValue(name, mode) ?? NaN);
  stockFigures = (mode = this.stockMode) => this.stock.results[mode]?.workloads[this.workload]?.figures;

  /** Those that its designs are shown in. */
  get modes(): Mode[] {
    return this.refined.length ? ["fast", "exact"] : [modeOf(this.sweep)];
  }

  /** The mode in which plots mark the stock GPU: that of the design which equals it, or else that of the designs. */
  get stockMode(): Mode {
    return this.kept("stock mode", () => {
      const isExact = this.refined.length === this.length || this.refined.some(this.isStock);
      return isExact && this.stockFigures("exact") ? "exact" : modeOf(this.sweep);
    });
  }

  /** False for an axis of a parameter that only other workloads have. */
  applies = ({ name }: { name: string }) => !name.startsWith("param.") || hasParam(this.stock, this.workload, name);

  /** Whether a design is the stock GPU, with the workloads as that runs them. */
  isStock = (row: number) =>
    this.kept("settings", () => this.settings).every((field) => field.values[row] === field.stock) &&
    Object.entries(this.stock.set).every(([key, value]) => this.has(key) || value === this.stock.config[key]);

  /** The `time_error` of each result that a design's figure and the stock GPU's rest on. */
  timeErrors(row: number, { isOverall }: Field): (number | undefined)[] {
    return (isOverall ? range(this.sweep.definition.workloads.length) : [this.workload]).flatMap((workload) => [
      this.table.columns.get("time_error")?.[this.rows[row]! - this.workload + workload],
      Number(stockValue(this.stock, this.modeOf(row), workload, "time_error")),
    ]);
  }

  fieldsOf(wanted: (column: Column) => unknown): Field[] {
    return this.sweep.columns.filter(wanted).map(({ name }) => this.field(name));
  }

  /** Axes and solved keys. */
  get settings() {
    return this.fieldsOf(({ kind }) => kind === "axis" || kind === "solved");
  }

  /** The choices that won, where a parameter was "best". */
  get winners() {
    return this.fieldsOf(({ name }) => name.startsWith("best.")).filter((field) => field.low <= field.high);
  }

  /** The axes that vary on their own: of those that move together, the first. */
  get axes() {
    const followers = this.sweep.definition.together?.flatMap((group) => group.slice(1)) ?? [];
    return this.fieldsOf(
      ({ kind, name, values }) => kind === "axis" && values!.length > 1 && !followers.includes(name),
    );
  }

  /** In the order of the sweep file. */
  get objectives() {
    const names = Object.keys(this.sweep.definition.objectives);
    return names.map((name) => this.field(this.has(`objective.${name}`) ? `objective.${name}` : name));
  }

  /** The same on the chosen workload, but for expressions, which have only their overall value. */
  get ownObjectives() {
    const isOwn = (name: string) => this.metrics.some((each) => each.name === name && each.kind !== "let");
    const names = Object.keys(this.sweep.definition.objectives);
    return names.map((name, i) => (isOwn(name) ? this.field(name) : this.objectives[i]!));
  }

  private findMetrics(): Column[] {
    const hasValue = (name: string) =>
      !this.table.columns.has(name) || this.column(name).some((value) => !Number.isNaN(value));
    return this.sweep.columns.filter(({ kind, name }) => RESULTS.includes(kind) && hasValue(name));
  }

  /** What the sweep is most likely about: its first objective, but in place of time the workload's own figure, or its
   * throughput where the amount of work varies. */
  get mainMetric(): Field {
    const { definition } = this.sweep;
    const [objective = ""] = Object.keys(definition.objectives);
    const plain = this.has(objective) ? this.field(objective) : this.objectives[0]!;
    const rate = servingOf(this)?.rate;
    const own = rate ? [rate] : this.fieldsOf(({ kind, name }) => kind === "metric" && !METRICS[name]);
    const rates = variesWorkload(definition) ? [...own, this.field("useful_tflops"), this.field("tflops")] : own;
    return (plain.name === "time_us" && rates.find((field) => field.high > 0)) || plain;
  }

  /** The chosen workload's. */
  get label() {
    return this.sweep.definition.workloads[this.workload]!.label;
  }

  get hasSeveral() {
    return this.sweep.definition.workloads.length > 1;
  }

  get anyDone() {
    return this.column("state").includes(DONE);
  }

  get anyFailed() {
    return this.kept("failed", () => this.column("state").includes(FAILED));
  }

  get anyInfeasible() {
    return this.kept("infeasible", () => this.column("feasible").includes(0));
  }

  job = (row: number) => this.column("job")[row]!;
  hasFailed = (row: number) => this.column("state")[row] === FAILED;
  isRefined = (row: number) => modeOf(this.sweep) === "fast" && this.column("mode")[row] === EXACT;
  modeOf = (row: number): Mode => (this.isRefined(row) ? "exact" : modeOf(this.sweep));

  /** Of very many failures, only the first have theirs loaded. */
  reason = (row: number) =>
    this.kept("reasons", () => new Map(this.table.failures.items.map(({ job, text }) => [job, text]))).get(
      this.job(row),
    );

  /** Its failure on another workload, which is why it has no overall figures. */
  failureElsewhere = (row: number) =>
    this.kept("failures elsewhere", () => {
      const others = this.table.failures.items.filter(({ workload }) => workload !== this.label);
      return new Map(others.map((failure) => [failure.design, failure]));
    }).get(this.column("design")[row]!);
}

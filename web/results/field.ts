// One column of the designs on show, with all that a plot or the table needs: its words, unit, scale and positions.
import { range } from "d3-array";
import type { Column, Definition, Direction } from "../api/types";
import { rampStep } from "../plot/ink";
import { continuousScale, levelScale, type Measure, type Scale } from "../plot/measure";
import { isOfDesign } from "../stock/gain";
import { betterWay, gpuName, labelOf, lowered, metricUnit, partName } from "../text/names";
import { bytes, chosen, MISSING } from "../text/numbers";
import { inUnit, quantity, spellUnit, type Unit, unitFor, withUnit } from "../text/units";

function extent(values: Float64Array, also: number): [number, number] {
  let [low, high] = Number.isNaN(also) ? [Infinity, -Infinity] : [also, also];
  for (let i = 0; i < values.length; i++) {
    const value = values[i]!;
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return [low, high];
}

export function columnUnit({ name, unit, kind }: Column) {
  return unit || (["metric", "let", "objective"].includes(kind) ? metricUnit(name.replace(/^objective\./, "")) : "");
}

/** A mean over several workloads. An expression that names one says itself whose it is. */
function isOverall({ kind, name }: Column, { workloads }: Definition) {
  const names = name.replace(/^objective\./, "").split(/[^\w.-]+/);
  const namesOne = workloads.some(({ label }) => names.some((each) => `.${each}`.includes(`.${label}.`)));
  return kind === "objective" && workloads.length > 1 && !isOfDesign(name) && !namesOne;
}

export function columnLabel(column: Column, definition: Definition) {
  const label = labelOf(column.name.replace(/^objective\./, ""));
  return isOverall(column, definition) ? `Overall ${lowered(label)}` : label;
}

export class Field implements Measure {
  readonly name: string;
  readonly label: string;
  /** Whether the sweep sets it, as opposed to measuring it. */
  readonly isSetting: boolean;
  readonly isOverall: boolean;
  /** Whether it is shown as a multiple of the stock value. */
  readonly isRelative: boolean;
  /** For a field of names, whose values are indices. */
  readonly names?: string[];
  /** An axis's values, or a field of names' indices, ascending. */
  readonly levels?: number[];
  /** NaN if it is not known. */
  readonly stock: number;
  readonly low: number;
  readonly high: number;
  readonly unit: Unit;
  readonly scale: Scale;
  readonly better: Direction;
  private cache: { positions?: Float32Array; ranks?: Uint16Array; shades?: Uint16Array } = {};

  constructor(
    readonly column: Column,
    readonly values: Float64Array,
    definition: Definition,
    stock: unknown,
    relative: boolean,
  ) {
    const listed = column.values;
    this.name = column.name;
    this.label = columnLabel(column, definition);
    this.isOverall = isOverall(column, definition);
    this.better =
      column.direction ??
      new Map(Object.entries(definition.objectives)).get(column.name) ??
      betterWay(column.name) ??
      "min";
    this.isSetting = column.kind === "axis" || column.kind === "solved";
    this.names = listed?.some((value) => typeof value === "string") ? listed.map(String) : undefined;
    this.levels = this.names
      ? range(this.names.length)
      : (listed as number[] | undefined)?.slice().sort((a, b) => a - b);
    const known = this.names ? this.names.indexOf(String(stock)) : stock;
    this.stock = typeof known === "number" && known >= 0 ? known : NaN;
    [this.low, this.high] = extent(values, NaN);
    this.isRelative = relative && this.stock > 0;
    this.unit = this.chooseUnit();
    this.scale = this.levels
      ? levelScale(this.levels, (level) => this.bare(level), this.stockIsNear() ? this.stock : NaN, !this.names)
      : continuousScale(...extent(values, this.stock), this.unit, column.unit !== "share" && column.kind !== "job");
  }

  private chooseUnit(): Unit {
    const { unit } = this.column;
    const goesWithoutSaying =
      ["bytes", "share", "factor"].includes(unit) || (unit.length > 2 && this.label.includes(unit));
    if (this.isSetting) return { name: goesWithoutSaying ? "" : spellUnit(unit), per: 1 };
    if (this.isRelative) return { name: "×", per: this.stock };
    return unitFor(columnUnit(this.column), Math.max(this.high, this.stock || 0));
  }

  /** An axis makes room for the stock value, unless that would squeeze its own values into a corner. */
  private stockIsNear() {
    const [low, high] = [this.levels![0]!, this.levels!.at(-1)!];
    return this.stock >= low - (high - low) && this.stock <= high + (high - low) && (this.stock > 0 || low === 0);
  }

  get isParameter() {
    return this.name.startsWith("param.");
  }

  /** Whether it is a result of the chosen workload alone. */
  get isOfWorkload() {
    return ["metric", "stall", "job"].includes(this.column.kind) && this.name !== "design" && !isOfDesign(this.name);
  }

  /** Whether sampling errs in it much as in time. Counts and the like, which have no better way, are left out. */
  get followsTime() {
    return this.isOfWorkload && betterWay(this.name) !== undefined;
  }

  get varies() {
    return this.high - this.low > 1e-9 * Math.abs(this.high);
  }

  get unitName() {
    return this.unit.name === "×" ? "× stock" : this.unit.name;
  }

  get title() {
    return this.unitName ? `${this.label} (${this.unitName})` : this.label;
  }

  /** Without the unit that the title has. */
  bare(value: number): string {
    if (Number.isNaN(value)) return MISSING;
    const named = (this.names && this.column.values![value]) ?? value;
    if (typeof named !== "number")
      return (this.name === "bottleneck" ? partName : this.name === "gpu" ? gpuName : String)(String(named));
    if (!this.isSetting) return inUnit(value, this.unit);
    return this.column.unit === "bytes" ? bytes(named) : chosen(named);
  }

  show(value: number) {
    return withUnit(this.bare(value), this.unit.name);
  }

  /** A result in its own unit, even where values are shown relative to stock. */
  absolute(value: number) {
    return quantity(value, columnUnit(this.column), Math.max(this.high, this.stock || 0));
  }

  /** Whether the first value is the better one. A missing value is the worst. */
  beats(value: number, other: number) {
    return Number.isNaN(other) ? !Number.isNaN(value) : this.better === "min" ? value < other : value > other;
  }

  /** Each design's place on the scale. */
  get positions(): Float32Array {
    if (!this.cache.positions) {
      const { values, scale } = this;
      this.cache.positions = new Float32Array(values.length);
      for (let i = 0; i < values.length; i++) this.cache.positions[i] = scale.at(values[i]!);
    }
    return this.cache.positions;
  }

  /** Each design's index in `levels`. */
  get ranks(): Uint16Array {
    if (!this.cache.ranks) {
      const rankOf = new Map(this.levels?.map((level, rank) => [level, rank]));
      this.cache.ranks = new Uint16Array(this.values.length);
      for (let i = 0; i < this.values.length; i++) this.cache.ranks[i] = rankOf.get(this.values[i]!) ?? 0;
    }
    return this.cache.ranks;
  }

  /** The values that a ramp of colours runs between. */
  get ends() {
    return this.levels ? ([this.levels[0]!, this.levels.at(-1)!] as const) : ([this.low, this.high] as const);
  }

  /** Each design's step on that ramp. */
  get shades(): Uint16Array {
    if (!this.cache.shades) {
      const { positions } = this;
      const [start = 0, end = 0] = this.ends.map(this.scale.at);
      const [span, shades] = [end - start || 1, new Uint16Array(positions.length)];
      for (let i = 0; i < shades.length; i++) shades[i] = rampStep((positions[i]! - start) / span);
      this.cache.shades = shades;
    }
    return this.cache.shades;
  }

  /** NaN if it is unknown or off the scale. */
  get stockPosition() {
    const position = this.scale.at(this.stock);
    return position >= 0 && position <= 1 ? position : NaN;
  }
}

// A quantity as an axis shows it: its name and unit, where each value lies from 0 to 1, and its ticks.
import { deviation, mean, pairs, range, ticks as evenTicks, tickStep } from "d3-array";
import { format, precisionFixed } from "d3-format";
import type { Unit } from "../text/units";

export interface Tick {
  at: number;
  text: string;
}

export interface Scale {
  at: (value: number) => number;
  valueAt: (position: number) => number;
  ticks: (count: number) => Tick[];
  isLog: boolean;
}

export interface Measure {
  /** With the unit. */
  title: string;
  scale: Scale;
}

const LOG_RATIO_MIN = 40;
const TICKS_MAX = 8;
const MARGIN = 0.05;

function stretch(low: number, high: number, isLog: boolean) {
  const [to, from] = isLog ? [Math.log, Math.exp] : [Number, Number];
  const [start, span] = [to(low), to(high) - to(low)];
  return {
    at: (value: number) => (span ? MARGIN + ((1 - 2 * MARGIN) * (to(value) - start)) / span : 0.5 + 0 * value),
    valueAt: (position: number) => from(start + (span * (position - MARGIN)) / (1 - 2 * MARGIN)),
    isLog,
  };
}

function logTicks(low: number, high: number, count: number) {
  const powers = range(Math.floor(Math.log10(low)), Math.log10(high) + 1);
  const multiples = (digits: number[]) =>
    powers
      .flatMap((power) => digits.map((digit) => digit * 10 ** power))
      .filter((value) => value >= low && value <= high);
  const fitting = [
    [1, 2, 5],
    [1, 3],
  ]
    .map(multiples)
    .find((some) => some.length <= count + 2);
  const decades = multiples([1]);
  return fitting ?? decades.filter((_, i) => i % Math.ceil(decades.length / (count + 2)) === 0);
}

const tickText = (value: number) =>
  format(Math.abs(value) >= 1e6 ? "~s" : value && Math.abs(value) < 1e-4 ? "~e" : ",~r")(value);

/** For results. Values that are equal but for rounding get some room around them. */
export function continuousScale(low: number, high: number, { per }: Unit, mayBeLog = true): Scale {
  if (!(low <= high)) [low, high] = [0, per];
  const room = Math.abs(high) * 0.01 || per;
  if (high - low < room / 10) [low, high] = [low === 0 ? 0 : low - room, high + room];
  const scale = stretch(low, high, mayBeLog && low > 0 && high / low >= LOG_RATIO_MIN);
  const ends = [scale.valueAt(0) / per, scale.valueAt(1) / per] as const;
  const values = (count: number) => (scale.isLog ? logTicks(...ends, count) : evenTicks(...ends, count));
  function ticks(fitting: number) {
    const count = scale.isLog ? fitting : Math.min(fitting, TICKS_MAX);
    const isPlain = !scale.isLog && high / per < 1e6 && high / per > 1e-3;
    const text = isPlain ? format(`,.${precisionFixed(tickStep(...ends, count)) || 0}f`) : tickText;
    return values(count)
      .filter((value) => value >= 0 || low < 0)
      .map((value) => ({ at: scale.at(value * per), text: text(value) }));
  }
  return { ...scale, ticks };
}

function unevenness(values: number[]) {
  const gaps = pairs(values, (a, b) => b - a);
  return (deviation(gaps) ?? 0) / mean(gaps)!;
}

/** For an axis of a sweep: ticks are its own values, on a logarithmic scale if that spaces them more evenly. */
export function levelScale(levels: number[], text: (level: number) => string, also: number, mayBeLog: boolean): Scale {
  const all = Number.isNaN(also) ? levels : [...levels, also];
  const [low, high] = [Math.min(...all), Math.max(...all)];
  const scale = stretch(
    low,
    high,
    mayBeLog && low > 0 && high >= 4 * low && unevenness(levels.map(Math.log)) < unevenness(levels),
  );
  const every = (count: number) => Math.ceil(levels.length / (2 * count));
  return {
    ...scale,
    ticks: (count) =>
      levels.filter((_, i) => i % every(count) === 0).map((level) => ({ at: scale.at(level), text: text(level) })),
  };
}

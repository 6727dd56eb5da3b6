// The units that may be typed after a number, and what each comes to in the unit that the API has for it.
import { singular } from "../units";

/** MB is MiB, as in files and commands. */
const SIZES = ["K", "M", "G", "T"].flatMap((prefix, i) =>
  ["", "i", "B", "iB"].map((rest) => [prefix + rest, 1024 ** (i + 1)] as const),
);

const RATES = ["M", "G", "T"].flatMap((prefix, i) => [
  [`${prefix}B/s`, 1000 ** (i + 2)] as const,
  [`${prefix}iB/s`, 1024 ** (i + 2)] as const,
]);

/** Units of one family convert to each other. Of two that differ only in case, the first is the likelier. */
const FAMILIES: Record<string, number>[] = [
  { bytes: 1, byte: 1, B: 1, ...Object.fromEntries(SIZES) },
  Object.fromEntries(RATES),
  { ns: 1, us: 1e3, ms: 1e6, s: 1e9, sec: 1e9, min: 6e10 },
  { pJ: 1, nJ: 1e3, uJ: 1e6, mJ: 1e9, J: 1e12, kJ: 1e15, MJ: 1e18 },
  { mW: 1, W: 1e3, watts: 1e3, kW: 1e6, MW: 1e9 },
  { MHz: 1, GHz: 1e3 },
  { GFLOPS: 1, TFLOPS: 1e3, PFLOPS: 1e6 },
  { mm2: 1, cm2: 100 },
  { USD: 1, $: 1 },
  { share: 100, "%": 1 },
  { factor: 100, x: 100, "x stock": 100, "%": 1 },
];

const MAGNITUDES = new Map(Object.entries({ thousand: 1e3, million: 1e6, billion: 1e9 }));
const BITS = /^[MGT]b\/s$/;

function converted(word: string, unit: string): number | undefined {
  const family = FAMILIES.find((each) => Object.hasOwn(each, unit));
  const names = family ? Object.keys(family) : [unit, singular(unit)];
  const name = names.find((each) => each === word) ?? names.find((each) => each.toLowerCase() === word.toLowerCase());
  if (!name || BITS.test(word)) return undefined;
  return family ? family[name]! / family[unit]! : 1;
}

/** How many of `unit` are in one `word`, such as "ms" or "million cycles". Undefined if it is no unit of that kind. */
export function unitFactor(word: string, unit: string): number | undefined {
  const plain = word
    .replace(/[µμ]/, "u")
    .replace("×", "x")
    .replace("^2", "2")
    .replace(/ ?\/ ?/, "/");
  const [first = "", ...rest] = plain.split(" ");
  const magnitude = MAGNITUDES.get(first.toLowerCase());
  if (!magnitude) return converted(plain, unit);
  const factor = rest.length ? converted(rest.join(" "), unit) : 1;
  return factor && magnitude * factor;
}

// The plots' colours. Series follow Okabe and Ito's palette and ramps follow viridis, both safe for colour-blind readers.
export const RAMP_STEPS = 64;

export interface Ink {
  font: string;
  paper: string;
  text: string;
  muted: string;
  grid: string;
  faint: string;
  accent: string;
  front: string;
  series: string[];
  ramp: string[];
  /** Any of the theme's colours. */
  named: (name: string) => string;
}

/** Each stops short of the lightness at which it would be lost against its paper. */
const LIGHT_RAMP = ["#431c68", "#3c4f88", "#297c8d", "#22a385", "#68c95b", "#c9de37"];
const DARK_RAMP = ["#7b5fd0", "#5580c8", "#2c9fae", "#30bb8c", "#88d753", "#fde725"];

function ramp(stops: string[]) {
  return Array.from({ length: RAMP_STEPS }, (_, step) => {
    const at = (step * (stops.length - 1)) / (RAMP_STEPS - 1);
    const [from = [], to = []] = [Math.floor(at), Math.ceil(at)].map((stop) => channels(stops[stop]!));
    return `rgb(${from.map((channel, i) => Math.round(channel + (to[i]! - channel) * (at % 1))).join(", ")})`;
  });
}

export function currentInk(dark: boolean): Ink {
  const style = getComputedStyle(document.body);
  const colour = (name: string) => style.getPropertyValue(`--${name}`).trim();
  return {
    font: style.fontFamily,
    paper: colour("card"),
    text: colour("text"),
    muted: colour("muted"),
    grid: colour("line"),
    faint: colour("faint"),
    accent: colour("accent"),
    front: colour("front"),
    series: [1, 2, 3, 4, 5, 6].map((number) => colour(`series-${number}`)),
    named: colour,
    ramp: ramp(dark ? DARK_RAMP : LIGHT_RAMP),
  };
}

export const rampStep = (position: number) => Math.max(0, Math.min(RAMP_STEPS - 1, Math.floor(position * RAMP_STEPS)));

/** Red, green and blue of "#rrggbb" or "rgb(r, g, b)". */
export function channels(colour: string): number[] {
  return colour.startsWith("#")
    ? [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16))
    : colour.match(/\d+/g)!.map(Number);
}

export function textOn(colour: string) {
  const [red = 0, green = 0, blue = 0] = channels(colour);
  return 0.3 * red + 0.59 * green + 0.11 * blue > 125 ? "#10151c" : "#ffffff";
}

// When two figures are too close to call, on every page.

/** Each is a share of its figure. One that is missing counts as none. */
export type Margins = (number | undefined)[];

/** The error that may account for all the difference between two figures, or else 0. As for a row's `too_close`, the
 * largest counts. */
export function errorCovering(value: number, from: number, errors: Margins): number {
  const error = Math.max(0, ...errors.map((each) => each || 0));
  return value !== from && Math.abs(value / from - 1) < error ? error : 0;
}

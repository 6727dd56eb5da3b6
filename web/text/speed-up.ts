/** A ratio of times. Near 1 it has a third decimal, so that a gain of 1% can be told from none. */
export const speedUp = (ratio: number) => `${ratio.toFixed(Math.abs(ratio - 1) < 0.1 ? 3 : 2)}×`;

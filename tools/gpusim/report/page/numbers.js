// Sums, and numbers for people to read.

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** The largest value, or 0. @param {number[]} values */
export const most = (values) => values.reduce((top, value) => Math.max(top, value), 0);

const wholeNumbers = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** @param {number} value */
export const grouped = (value) => wholeNumbers.format(value);

/** @param {number} share */
export const percent = (share) => `${(100 * share).toFixed(share > 0 && share < 0.0095 ? 1 : 0)}%`;

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

/** A mean number of waves, rounded as in a sweep's table. @param {number} waves */
export const meanWaves = (waves) => waves.toFixed(1);

/** @param {string} text */
export const withMicroSign = (text) => text.replace(/ us$/, "\u00a0µs");

/**
 * Cuts a list into at most `count` runs of nearly equal length.
 * @template T
 * @param {T[]} items @param {number} count
 */
export function runsOf(items, count) {
  const runs = Math.min(items.length, Math.max(1, Math.floor(count)));
  const start = (/** @type {number} */ run) => Math.floor((run * items.length) / runs);
  return Array.from({ length: runs }, (_, run) => items.slice(start(run), start(run + 1)));
}

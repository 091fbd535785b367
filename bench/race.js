// Comparing tools, and wording the results for the table.
import { describeSpent } from "./processor.js";

export const MiB = 2 ** 20;
export const GiB = 2 ** 30;
/** The line of most rows: each connection carries this many bytes a second. */
export const CAPPED = { rate: 20 * MiB };

export const size = (bytes) => (bytes >= GiB ? `${+(bytes / GiB).toFixed(1)} GiB` : `${+(bytes / MiB).toFixed(1)} MiB`);
export const times = (ratio) => `${ratio.toFixed(2)}×`;
export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** The run of median length, with the `range` of all. */
function middleOf(results) {
  const lengths = results.map(({ seconds }) => seconds);
  const range = results.length > 1 ? [Math.min(...lengths), Math.max(...lengths)] : undefined;
  return { ...results[lengths.indexOf(median(lengths))], range };
}

/**
 * Lets the `rivals` take turns, `lab.runs` times. The `baselines` run once: they are slow, and the line alone sets
 * their time. Both hold a function for each tool's name, which does one trial.
 */
export async function race(lab, rivals, baselines = {}) {
  const results = {};
  async function runOnce([name, trial]) {
    const result = await trial();
    console.error(`${name}: ${result.seconds.toFixed(2)} s; ${describeSpent(result.spent)}`);
    results[name] = [...(results[name] ?? []), result];
  }
  for (const baseline of Object.entries(baselines)) await runOnce(baseline);
  const order = Object.entries(rivals);
  for (let run = 0; run < lab.runs; run++) {
    for (const rival of order) await runOnce(rival);
    // The first to write a large file pays for the server's cold page cache.
    order.push(order.shift());
  }
  return Object.fromEntries(Object.entries(results).map(([name, all]) => [name, middleOf(all)]));
}

export function duration({ seconds, range }) {
  return `${seconds.toFixed(1)} s${range ? ` (${range.map((end) => end.toFixed(1)).join("–")})` : ""}`;
}

export function cellsOf(results, describe = duration) {
  return Object.fromEntries(Object.entries(results).map(([name, result]) => [name, describe(result)]));
}

/** How many times as fast as this peer `repo` was. */
export const leadOver = (results, peer) => results[peer].seconds / results.repo.seconds;

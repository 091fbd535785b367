// The benchmark: `npm run bench -- [ROW...] [--scale 0.01] [--runs 3]`. docs/benchmark.md gives the method.
import { readdirSync } from "node:fs";
import { availableParallelism, cpus, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { openLab } from "./lab.js";

/** Each file in `rows/` exports `rows`: by name, functions that take the lab and give one line of the table. */
async function loadRows() {
  const files = readdirSync(new URL("rows", import.meta.url))
    .sort()
    .reverse();
  const modules = await Promise.all(files.map((file) => import(`./rows/${file}`)));
  return Object.assign({}, ...modules.map(({ rows }) => rows));
}

const ROWS = await loadRows();

const USAGE = `Usage: npm run bench -- [ROW...] [--scale FRACTION] [--runs N]\nRows: ${Object.keys(ROWS).join(", ")}`;

function readArguments() {
  try {
    const options = { scale: { type: "string", default: "1" }, runs: { type: "string", default: "3" } };
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const [scale, runs] = [Number(values.scale), Number(values.runs)];
    const unknown = positionals.find((name) => !Object.hasOwn(ROWS, name));
    if (unknown) throw new Error(`There is no row "${unknown}".`);
    if (!(scale > 0 && scale <= 1)) throw new Error("--scale takes a number above 0 and up to 1.");
    if (!(Number.isInteger(runs) && runs > 0)) throw new Error("--runs takes a whole number from 1 up.");
    return { names: positionals.length > 0 ? positionals : Object.keys(ROWS), scale, runs };
  } catch (error) {
    console.error(`${error.message}\n${USAGE}`);
    process.exit(2);
  }
}

const { names, scale, runs } = readArguments();
const interruption = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => interruption.abort());

const COLUMNS = ["repo", "curl", "nrp-cmd", "inveniordm-py", "bare loop"];
const lines = [["Work", ...COLUMNS, "Target", "Result"], ["Work", ...COLUMNS, "Target", "Result"].fill("---")];
const lab = await openLab({ scale, runs, signal: interruption.signal });
try {
  for (const name of names) {
    if (interruption.signal.aborted) break;
    console.error(`== ${name}`);
    try {
      const { work, cells, target, met, found } = await ROWS[name](lab);
      // The targets are set for the full sizes, so a smaller run shows only that the harness works.
      const verdict = scale < 1 ? "not judged" : met ? "met" : "**missed**";
      lines.push([work, ...COLUMNS.map((column) => cells[column] ?? ""), target, `${verdict}: ${found}`]);
      console.error(lines.at(-1).join(" | "));
    } catch (error) {
      if (interruption.signal.aborted) break;
      console.error(error.message);
      lines.push([name, ...COLUMNS.map(() => ""), "", "**failed**"]);
      process.exitCode = 1;
    }
  }
} finally {
  await lab.close();
}

console.log(lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n"));
const machine = `${availableParallelism()} cores (${cpus()[0].model.trim()}), ${Math.round(totalmem() / 2 ** 30)} GiB`;
console.log(`\nRuns of each: ${runs}. ${machine}, Node ${process.versions.node}, ${lab.versions}.`);
if (interruption.signal.aborted) process.exitCode = 130;

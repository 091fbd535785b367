import { Writable } from "node:stream";
import xterm from "@xterm/headless";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Context } from "../../src/cli/context.js";
import { showProgress } from "../../src/cli/output/progress.js";
import { TransferRun } from "../../src/sdk/transfer/transfer-run.js";

// Waits go by the fake clock.
vi.mock("node:timers/promises", () => ({ setTimeout: (ms) => new Promise((done) => setTimeout(done, ms)) }));
beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const BIG = { key: `${"深/".repeat(40)}\u001b[2Jbig.bin`, size: 4e9 };
const SMALL = { key: "small.txt", size: 0 };

/** Twenty seconds of an upload at 10 MB/s that resumes at 1 GB. */
async function midway({ isTTY, env = {} }) {
  let text = "";
  const write = (chunk, _, done) => {
    text += chunk;
    done();
  };
  const stderr = Object.assign(new Writable({ write }), { isTTY, columns: 80, rows: 24 });
  const context = new Context({ stderr, env }, {});
  const progress = await showProgress(context);
  progress.onProgress({ type: "planned", direction: "upload", files: [BIG, SMALL] });
  for (let second = 1; second <= 20; second++) {
    progress.onProgress({ type: "progress", ...BIG, bytes: 1e9 + second * 1e7, resumed: 1e9 });
    if (second === 5) progress.onProgress({ type: "completed", ...SMALL, kept: false });
    if (second === 12) context.out.note("A notice.");
    await vi.advanceTimersByTimeAsync(1000);
  }
  const during = text;
  progress.stop();
  expect(vi.getTimerCount()).toBe(0);
  return { during, after: text };
}

async function screenOf(text) {
  vi.useRealTimers();
  const terminal = new xterm.Terminal({ cols: 80, rows: 24, convertEol: true, allowProposedApi: true });
  await new Promise((done) => terminal.write(text, done));
  const { active } = terminal.buffer;
  return Array.from({ length: active.length }, (_, y) => active.getLine(y).translateToString(true)).filter(Boolean);
}

test.each([
  ["a pipe", { isTTY: false }],
  ["CI", { isTTY: true, env: { CI: "true" } }],
])("%s gets plain lines, whose rate leaves out what was resumed", async (_, where) => {
  expect((await midway(where)).after.split("\n")).toEqual([
    "Uploaded small.txt (0 B)",
    "1/2 files, 1.1 GB of 4 GB, 10 MB/s, 5 min left",
    "A notice.",
    "1/2 files, 1.2 GB of 4 GB, 10 MB/s, 5 min left",
    "",
  ]);
});

test("a terminal gets bars that fit, stay below the messages and leave nothing behind", async () => {
  const { during, after } = await midway({ isTTY: true });
  expect(await screenOf(during)).toEqual([
    "Uploaded small.txt (0 B)",
    "A notice.",
    expect.stringMatching(/^█+░+ +(29|30)% {2}1.2 GB of 4 GB {2}….*\/big\.bin$/),
    expect.stringMatching(/^█+░+ +(29|30)% {2}1\/2 files, 1.2 GB of 4 GB, [\d.]+ MB\/s, \d min left$/),
  ]);
  expect(await screenOf(after)).toEqual(["Uploaded small.txt (0 B)", "A notice."]);
});

test("the rate limit is shared by all connections", async () => {
  const batch = new TransferRun({ state: {} }, { limitRate: 1000 });
  let bytes = 0;
  const connection = async () => {
    for await (const slice of batch.paced([Buffer.alloc(100_000)], () => {})) bytes += slice.length;
  };
  for (const _ of [1, 2, 3]) connection();
  await vi.advanceTimersByTimeAsync(10_000);
  expect(Math.abs(bytes - 10_000)).toBeLessThanOrEqual(100);
});

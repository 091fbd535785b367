import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { exchange, readText } from "../../src/sdk/http/exchange.js";

// On a fake clock, with a transport that takes as long as each test says.
beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const STALL_MS = 60_000;

function after(ms, signal) {
  return new Promise((resolve, reject) => {
    setTimeout(resolve, ms);
    if (signal) signal.onabort = () => reject(new Error("aborted"));
  });
}

async function* megabytes(count, diskMs = 0) {
  for (let n = 0; n < count; n++) {
    await after(diskMs);
    yield Buffer.alloc(2 ** 20);
  }
}

async function outcome({ body, bytesPerSecond = 1e9, thinkMs = 0, gapMs = 0 }) {
  async function transport({ body, signal }) {
    for await (const chunk of body ?? []) await after((chunk.length / bytesPerSecond) * 1000, signal);
    await after(thinkMs, signal);
    async function* answer() {
      for (const letter of "done") yield await after(gapMs, signal).then(() => Buffer.from(letter));
    }
    return { status: 200, headers: {}, body: answer() };
  }
  const request = { method: body ? "PUT" : "GET", url: new URL("https://repo.test"), headers: {}, body };
  const result = exchange(transport, request, { stallMs: STALL_MS, patient: Boolean(body), listenMs: 0 })
    .then((answer) => readText(answer.body))
    .catch((error) => `${error.code} after ${error.params?.seconds} s`);
  await vi.runAllTimersAsync();
  return result;
}

test.each([
  ["an upload at 3 kB/s", { body: megabytes(3), bytesPerSecond: 3000 }, "done"],
  ["a disk that takes minutes over a chunk", { body: megabytes(2, 200_000) }, "done"],
  ["a server that stores a file for minutes", { body: megabytes(1), thinkMs: 250_000 }, "done"],
  ["an answer that trickles", { gapMs: 50_000 }, "done"],
  ["an upload that stops moving", { body: megabytes(1), bytesPerSecond: 1 }, "stalled after 60 s"],
  ["a write that is never answered", { body: megabytes(1), thinkMs: 1e7 }, "stalled after 300 s"],
  ["a read that is never answered", { thinkMs: 1e7 }, "stalled after 60 s"],
  ["an answer that stops", { gapMs: 1e7 }, "stalled after 60 s"],
])("%s", async (_, line, expected) => expect(await outcome(line)).toBe(expected));

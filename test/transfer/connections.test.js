import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { listenFreely } from "../../src/sdk/http/retry.js";
import { Budget } from "../../src/sdk/transfer/connections/budget.js";
import { afterBusyServer, afterRound, firstChoice } from "../../src/sdk/transfer/connections/controller.js";
import { ConnectionPool } from "../../src/sdk/transfer/connections/pool.js";
import { MiB } from "../support/transfers.js";

const SERVER = { start: 3, most: 16 };

/** A line's total rate at some number of connections. */
const line = (each, total) => (connections) => Math.min(connections * each, total);

/** The number of connections in each of so many rounds. */
function simulate(rateAt, bounds, { rounds = 60, requestMs = 250 } = {}) {
  let choice = firstChoice(bounds);
  return Array.from({ length: rounds }, (_, round) => {
    const { connections } = choice;
    choice = afterRound(choice, { rate: rateAt(connections, round), requestMs }, bounds);
    return connections;
  });
}

const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

describe("the controller on simulated lines", () => {
  test("where each connection is capped, it reaches the most in two steps if requests are quick", () => {
    expect(simulate(line(20, 1e9), SERVER, { rounds: 4 })).toEqual([3, 11, 16, 16]);
    expect(simulate(line(20, 1e9), SERVER, { rounds: 4, requestMs: 5000 })).toEqual([3, 6, 12, 16]);
  });

  test("a step is only as large as a stock server gets through in 2 s", () => {
    expect(simulate(line(20, 1e9), SERVER, { rounds: 3, requestMs: 800 })).toEqual([3, 10, 16]);
  });

  test("it never goes below the least that it is given", () => {
    expect(Math.min(...simulate(line(20, 20), { start: 6, least: 6, most: 16 }))).toBe(6);
  });

  test("after too large a step it goes straight to the number that fills the line", () => {
    expect(simulate(line(20, 80), SERVER, { rounds: 4 })).toEqual([3, 11, 4, 4]);
  });

  test("after a step that paid only a little, the next is small", () => {
    expect(simulate(line(20, 100), SERVER, { rounds: 4 })).toEqual([3, 11, 14, 11]);
  });

  test("on a line that one connection fills, it goes down to one", () => {
    expect(mean(simulate(line(20, 20), SERVER).slice(20))).toBeLessThan(1.3);
  });

  test("on any line it reaches nine tenths of the best rate, with few connections to spare", () => {
    const requestTimes = fc.integer({ min: 50, max: 5000 });
    const property = fc.property(fc.double({ min: 1, max: 40, noNaN: true }), requestTimes, (filledBy, requestMs) => {
      const rateAt = line(1, filledBy);
      const bounds = { start: 4, most: 24 };
      const late = simulate(rateAt, bounds, { rounds: 120, requestMs }).slice(60);
      expect(mean(late.map(rateAt))).toBeGreaterThan(0.9 * rateAt(bounds.most));
      expect(mean(late)).toBeLessThan(filledBy * 1.25 + 1);
      expect(Math.max(...late)).toBeLessThanOrEqual(bounds.most);
    });
    fc.assert(property, { seed: 18, numRuns: 300 });
  });

  test("it follows a line that gets better, and one that gets worse", () => {
    const changing = (first, then) => (connections, round) => line(1, round < 30 ? first : then)(connections);
    expect(simulate(changing(2, 12), SERVER).at(-1)).toBeGreaterThanOrEqual(9);
    expect(simulate(changing(12, 2), SERVER).at(-1)).toBeLessThanOrEqual(3);
  });

  test.each([
    [10, 1],
    [50, 3],
    [100, 5],
  ])("under a limit of %i on connections of 20, it uses %i and never more", (rateLimit, needed) => {
    const used = simulate(line(20, rateLimit), { ...SERVER, start: 1, rateLimit });
    expect(Math.max(...used)).toBe(needed);
    expect(mean(used.slice(5))).toBeGreaterThan(needed - 0.5);
  });

  test("a busy server halves the number, though not below what any server bears", () => {
    const at = (connections) => afterBusyServer({ ...firstChoice(SERVER), connections }, connections).connections;
    expect([12, 6, 4, 2].map(at)).toEqual([6, 3, 3, 2]);
  });
});

describe("the pool on a simulated server", () => {
  beforeEach(() => void vi.useFakeTimers());
  afterEach(() => void vi.useRealTimers());

  const TICK_MS = 50;

  /** Sends 60 parts of 5 MiB to a server that serves `slots` requests at once and queues the others. */
  async function upload({ slots, each, total = Number.POSITIVE_INFINITY }) {
    const requests = [];
    const seen = { most: 0, longestFullMs: 0, longestWaitMs: 0, withdrawn: 0, ms: 0 };
    const pause = (ms) => new Promise((done) => setTimeout(done, ms));
    async function serverAnswers() {
      for (let waited = 0; waited < 1500; waited += TICK_MS) {
        if (requests.length < slots) return true;
        await pause(TICK_MS);
      }
      return false;
    }
    async function sendPart(turn) {
      requests.push(turn);
      try {
        await turn.trial;
        seen.withdrawn += Number(turn.signal.aborted);
        turn.signal.throwIfAborted();
        for (let left = 5 * MiB; left > 0; ) {
          await pause(TICK_MS);
          const rate = Math.min(each, total / Math.min(requests.length, slots));
          if (requests.indexOf(turn) < slots) left -= (rate * TICK_MS) / 1000;
        }
        turn.moved(5 * MiB);
      } finally {
        requests.splice(requests.indexOf(turn), 1);
      }
    }
    const pool = new ConnectionPool(SERVER, { serverAnswers });
    const { signal } = new AbortController();
    let left = 60;
    // Another user's request, which is served once fewer than `slots` of ours are ahead of it.
    let other;
    for (let part = 0; part < 60; part++) {
      void pool.run({ bytes: 5 * MiB, restartable: true }, sendPart, listenFreely(signal)).then(() => left--);
    }
    for (let fullMs = 0; left > 0; seen.ms += TICK_MS) {
      await vi.advanceTimersByTimeAsync(TICK_MS);
      fullMs = requests.length >= slots ? fullMs + TICK_MS : 0;
      if (!other) other = { since: seen.ms, behind: [...requests] };
      if (other.behind.filter((turn) => requests.includes(turn)).length < slots) {
        seen.longestWaitMs = Math.max(seen.longestWaitMs, seen.ms - other.since);
        other = undefined;
      }
      seen.most = Math.max(seen.most, requests.length);
      seen.longestFullMs = Math.max(seen.longestFullMs, fullMs);
    }
    return seen;
  }

  test("slow parts never hold all four slots of a stock server for more than 2 s", async () => {
    const { longestFullMs, withdrawn } = await upload({ slots: 4, each: MiB });
    expect(withdrawn).toBeGreaterThan(0);
    expect(longestFullMs).toBeLessThanOrEqual(2000);
  });

  test.each([0.3, 1.5, 2, 2.6, 3, 3.4, 4, 5, 7, 10, 20])(
    "at %f MiB/s each, a stock server's other users wait under 3 s",
    async (rate) => {
      expect((await upload({ slots: 4, each: rate * MiB })).longestWaitMs).toBeLessThan(3000);
    },
  );

  test("slow parts get sixteen connections on a server with room for them", async () => {
    const { most, withdrawn, ms } = await upload({ slots: 32, each: MiB });
    expect([most, withdrawn]).toEqual([16, 0]);
    // Three connections would take 100 s.
    expect(ms).toBeLessThan(45_000);
  });

  test("small files cost no extra request, however slowly the server answers", async () => {
    const serverAnswers = vi.fn(async () => true);
    const pool = new ConnectionPool(SERVER, { serverAnswers });
    const signal = listenFreely(new AbortController().signal);
    const send = (turn) => new Promise((done) => setTimeout(done, 3000)).then(() => turn.moved(1000));
    const all = Promise.all(Array.from({ length: 100 }, () => pool.run({ bytes: 1000 }, send, signal)));
    await vi.runAllTimersAsync();
    await all;
    expect(serverAnswers).not.toHaveBeenCalled();
  });

  test("a shared line is not given more connections after the first try", async () => {
    expect((await upload({ slots: 32, each: MiB, total: 2 * MiB })).most).toBe(6);
  });
});

test.each([
  ["tiny files", { carrier: "server", bytes: 10_000 }, undefined, 6],
  ["files that take seconds on a slow line", { carrier: "server", bytes: 250_000 }, undefined, 3],
  ["tiny files under a rate limit", { carrier: "server", bytes: 10_000 }, 1e6, 1],
  ["parts for S3", { carrier: "storage", bytes: 5 * MiB }, undefined, 8],
])("%s start on as many connections as is safe for them", async (_, demand, rateLimit, expected) => {
  const pool = new Budget({}).measuredPool(demand, rateLimit);
  const signal = listenFreely(new AbortController().signal);
  const neverEnding = vi.fn(() => new Promise(() => {}));
  for (let request = 0; request < 20; request++) void pool.run(demand, neverEnding, signal);
  await new Promise((done) => setImmediate(done));
  expect(neverEnding).toHaveBeenCalledTimes(expected);
});

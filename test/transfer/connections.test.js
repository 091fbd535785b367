import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { NetworkError } from "../../src/sdk/errors.js";
import { eitherSignal, listenFreely } from "../../src/sdk/http/retry.js";
import { Budget } from "../../src/sdk/transfer/connections/budget.js";
import { ConnectionPool } from "../../src/sdk/transfer/connections/pool.js";
import { ServerRoom } from "../../src/sdk/transfer/connections/server-room.js";
import { MiB } from "../support/transfers.js";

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
          const moved = requests.indexOf(turn) < slots ? (rate * TICK_MS) / 1000 : 0;
          left -= moved;
          turn.moved(moved);
        }
      } finally {
        requests.splice(requests.indexOf(turn), 1);
      }
    }
    const pool = new ConnectionPool({ most: 12, serverAnswers });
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

  test.each([0.3, 0.55, 0.6, 0.65, 0.9, 1.2, 1.5, 2, 2.6, 3, 3.4, 4, 5, 7, 10, 20])(
    "at %f MiB/s each, a stock server's other users wait under 3 s",
    async (rate) => {
      expect((await upload({ slots: 4, each: rate * MiB })).longestWaitMs).toBeLessThan(3000);
    },
  );

  test("slow parts get twelve connections on a server with room for them", async () => {
    const { most, withdrawn, ms } = await upload({ slots: 32, each: MiB });
    expect([most, withdrawn]).toEqual([12, 0]);
    // Three connections would take 100 s.
    expect(ms).toBeLessThan(45_000);
  });

  test.each([
    [0, false],
    [3, true],
  ])(
    "an answer beside five requests, of which %i end meanwhile, leaves a fourth on trial: %s",
    async (ending, isFull) => {
      let [underWay, ended] = [5, 0];
      const serverAnswers = async () => {
        ended += ending;
        return true;
      };
      const room = new ServerRoom(serverAnswers, { underWay: () => underWay, ended: () => ended, onChange() {} });
      room.joinTrial();
      await vi.runAllTimersAsync();
      underWay = 3;
      expect(room.isFull()).toBe(isFull);
    },
  );

  test("small files cost no extra request, however slowly the server answers", async () => {
    const serverAnswers = vi.fn(async () => true);
    const pool = new ConnectionPool({ most: 12, serverAnswers });
    const signal = listenFreely(new AbortController().signal);
    const send = (turn) => new Promise((done) => setTimeout(done, 3000)).then(() => turn.moved(1000));
    const all = Promise.all(Array.from({ length: 100 }, () => pool.run({ bytes: 1000 }, send, signal)));
    await vi.runAllTimersAsync();
    await all;
    expect(serverAnswers).not.toHaveBeenCalled();
  });

  test("a slow shared line gets only as many connections as still let parts finish", async () => {
    expect((await upload({ slots: 32, each: MiB, total: MiB / 2 })).most).toBe(3);
    expect((await upload({ slots: 32, each: MiB, total: 1.4 * MiB })).most).toBe(6);
  });

  test("after all connections broke, it goes on with one, and adds one for each success", async () => {
    const pool = new ConnectionPool({ most: 12 });
    const signal = listenFreely(new AbortController().signal);
    const running = [];
    const send = (lease) =>
      new Promise((resolve, reject) => running.push({ resolve, reject }) && lease.moved(99 * MiB));
    for (let part = 0; part < 40; part++) pool.run({ bytes: MiB }, send, signal).catch(() => {});
    async function endAll(end) {
      await vi.advanceTimersByTimeAsync(1);
      return running.splice(0).map(end).length;
    }
    const counts = [await endAll(({ reject }) => reject(new NetworkError("connection_lost", "Broken.")))];
    for (let round = 0; round < 3; round++) counts.push(await endAll(({ resolve }) => resolve()));
    expect(counts).toEqual([12, 1, 2, 4]);
  });
});

test.each([
  ["tiny files", { carrier: "server", bytes: 10_000 }, undefined, 12],
  ["files that take seconds on a slow line", { carrier: "server", bytes: 250_000 }, undefined, 3],
  ["tiny files under a rate limit", { carrier: "server", bytes: 10_000 }, 1e6, 1],
  ["parts for S3", { carrier: "storage", bytes: 5 * MiB }, undefined, 3],
])("%s start on as many connections as is safe for them", async (_, demand, rateLimit, expected) => {
  const pool = new Budget({}).poolFor(demand, rateLimit);
  const signal = listenFreely(new AbortController().signal);
  const neverEnding = vi.fn(() => new Promise(() => {}));
  for (let request = 0; request < 20; request++) void pool.run(demand, neverEnding, signal);
  await new Promise((done) => setImmediate(done));
  expect(neverEnding).toHaveBeenCalledTimes(expected);
});

test("a time limit still ends a wait after memory has been collected", async () => {
  setFlagsFromString("--expose-gc");
  const collectGarbage = runInNewContext("gc");
  const signal = eitherSignal(new AbortController().signal, AbortSignal.timeout(100));
  await new Promise((done) => setImmediate(done));
  collectGarbage();
  await vi.waitFor(() => expect(signal.aborted).toBe(true), 5000);
});

import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { AbortedError } from "../../src/sdk/errors.js";
import { Http } from "../../src/sdk/http/http.js";

// Everything here runs on a fake clock, so minutes of waiting take no time.
vi.mock("node:timers/promises", () => import("./fake-sleep.js"));
beforeEach(() => vi.useFakeTimers({ now: Date.parse("2030-01-01T00:00:00.300Z") }));
afterEach(() => vi.useRealTimers());

/** A server that takes `limit` requests in a second, counted in fixed or in moving windows. */
function limitedServer({ limit, moving = false, reportsLimit = true }) {
  const server = { requests: 0, served: [] };
  let accepted = [];
  server.fetch = async (url) => {
    const latencyMs = 5 + ((server.requests++ * 7) % 30);
    await new Promise((arrived) => setTimeout(arrived, latencyMs));
    const now = Date.now();
    const windowStart = moving ? now - 999 : now - (now % 1000);
    accepted = accepted.filter((at) => at >= windowStart);
    const isRefused = accepted.length >= limit;
    if (!isRefused) accepted.push(now);
    if (!isRefused) server.served.push(new URL(url).pathname);
    const reset = Math.ceil(((moving ? accepted[0] : windowStart) + 1000) / 1000);
    const headers = { date: new Date(now).toUTCString(), ...(isRefused && { "retry-after": "1" }) };
    if (reportsLimit) {
      headers["x-ratelimit-limit"] = limit;
      headers["x-ratelimit-remaining"] = limit - accepted.length;
      headers["x-ratelimit-reset"] = reset;
    }
    await new Promise((answered) => setTimeout(answered, 35 - latencyMs));
    return Response.json({}, { status: isRefused ? 429 : 200, headers });
  };
  return server;
}

const client = (server, options) => new Http({ url: "https://repo.test", fetch: server.fetch, ...options });

async function settled(promise) {
  const outcome = Promise.allSettled([promise]);
  await vi.runAllTimersAsync();
  const [{ value, reason }] = await outcome;
  return reason ?? value;
}

test.each([
  [200, { limit: 20 }],
  [300, { limit: 10 }],
  [300, { limit: 10, moving: true }],
  [200, { limit: 20, reportsLimit: false }],
  [300, { limit: 10, reportsLimit: false }],
])("%i calls at once against %j all succeed, in at most 1.2 requests a call", async (calls, rule) => {
  const server = limitedServer(rule);
  const http = client(server);
  // Half of them come from derived clients, which have to share the queue.
  const callers = Array.from({ length: calls }, (_, n) => (n % 2 ? http.withLinkToken(`link-${n}`) : http));
  const answers = await settled(Promise.all(callers.map((caller, n) => caller.text({ url: `/api/${n}` }))));
  expect(answers.map(({ status }) => status)).toEqual(Array(calls).fill(200));
  expect(server.requests).toBeLessThanOrEqual(calls * 1.2);
  const overtaking = server.served.map((path, at) => Math.abs(Number(path.slice("/api/".length)) - at));
  expect(Math.max(...overtaking)).toBeLessThanOrEqual(rule.limit);
});

test("a request that is interrupted in the queue is never sent, and leaves no timer behind", async () => {
  const server = limitedServer({ limit: 1 });
  const http = client(server);
  const first = http.text({ url: "/api/first" });
  await vi.advanceTimersByTimeAsync(40);
  await first;
  const stop = new AbortController();
  const waiting = http.text({ url: "/api/second", signal: stop.signal }).catch((error) => error);
  await vi.advanceTimersByTimeAsync(10);
  stop.abort();
  expect(await waiting).toBeInstanceOf(AbortedError);
  expect([server.requests, vi.getTimerCount()]).toEqual([1, 0]);
});

test("`beforeAttempt` runs after the wait for a 429, and its own requests get through", async () => {
  const events = [];
  const fetch = async (url, { method }) => {
    events.push(`${method} ${new URL(url).pathname} at ${new Date().getUTCSeconds()} s`);
    const isFirstPost = method === "POST" && events.length === 2;
    return Response.json({}, { status: isFirstPost ? 429 : 200, headers: { "retry-after": "30" } });
  };
  const http = client({ fetch });
  const beforeAttempt = () => http.text({ url: "/api/draft" });
  await settled(http.text({ method: "POST", url: "/api/publish", beforeAttempt }));
  expect(events).toEqual([
    "GET /api/draft at 0 s",
    "POST /api/publish at 0 s",
    "GET /api/draft at 30 s",
    "POST /api/publish at 30 s",
  ]);
});

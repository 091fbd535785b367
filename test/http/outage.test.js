import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { z } from "zod";
import { Context } from "../../src/cli/context.js";
import { durationMs } from "../../src/cli/flags/values.js";
import { Http } from "../../src/sdk/http/http.js";

vi.mock("node:timers/promises", () => import("./fake-sleep.js"));
beforeEach(() => vi.useFakeTimers({ now: 0 }));
afterEach(() => vi.useRealTimers());

const MINUTE = 60_000;
const failing = (code) => () => Promise.reject(Object.assign(new Error(code), { code }));
const answering = (status, headers) => async () => new Response("<h1>Down</h1>", { status, headers });

/** Reads from a server that fails in the given way for `downMs`. Unless it is `unknown`, it has answered once before. */
async function readThrough(failure, { downMs = Number.POSITIVE_INFINITY, unknown = false, ...options } = {}) {
  const notices = [];
  const fetch = async (url) => (url.endsWith("/up") || Date.now() >= downMs ? Response.json({}) : failure());
  const http = new Http({ url: "https://repo.test", fetch, onNotice: (notice) => notices.push(notice), ...options });
  if (!unknown) await http.text({ url: "/api/up" });
  const ending = http.json({ url: "/api/x" }, z.object({})).then(
    () => ({ outcome: "done" }),
    (error) => ({ outcome: error.code, error }),
  );
  await vi.runAllTimersAsync();
  return { ...(await ending), seconds: Date.now() / 1000, notices };
}

test.each([
  ["refuses connections", failing("ECONNREFUSED")],
  ["loses its name", failing("EAI_AGAIN")],
  ["resets connections", failing("ECONNRESET")],
  ["answers 502", answering(502)],
  ["answers 503", answering(503)],
  ["answers 504", answering(504)],
  ["shows a maintenance page", answering(200)],
])("a server that %s for 14 minutes is waited for", async (_, failure) => {
  expect(await readThrough(failure, { downMs: 14 * MINUTE })).toMatchObject({ outcome: "done" });
});

test("the waits grow, each tells what is left, and the last ends at 15 minutes", async () => {
  const { error, seconds, notices } = await readThrough(answering(502));
  expect(notices.slice(0, 10).map(({ params }) => params.seconds)).toEqual([0, 1, 3, 5, 10, 20, 30, 45, 60, 60]);
  expect([notices[4].params.minutesLeft, notices.at(-1).params.minutesLeft]).toEqual([15, 1]);
  expect([seconds, error.message]).toEqual([900, expect.stringContaining("Gave up after 900 s.")]);
});

test.each([
  ["an address that has never answered", failing("ENOTFOUND"), { unknown: true }, 9],
  ["a repeated 500", answering(500), {}, 9],
  ["an explicit `retryDelaysMs`", answering(502), { retryDelaysMs: [1000, 2000] }, 3],
  ["`retryForMs: 0`", answering(502), { retryForMs: 0 }, 9],
  ["`retryForMs` of two minutes", answering(502), { retryForMs: 2 * MINUTE }, 120],
  ["a 503 that asks for more than is allowed", answering(503, { "retry-after": "3000" }), {}, 0],
])("%s ends the retries in good time", async (_, failure, options, expectedSeconds) => {
  const { outcome, seconds } = await readThrough(failure, options);
  expect(outcome).not.toBe("done");
  expect(seconds).toBe(expectedSeconds);
});

test.each([
  [503, 120],
  [502, 1],
])("`Retry-After: 120` on a %i means a wait of %i s", async (status, expectedSeconds) => {
  const result = await readThrough(answering(status, { "retry-after": "120" }), { downMs: 500 });
  expect(result).toMatchObject({ outcome: "done", seconds: expectedSeconds });
});

test("one request that keeps breaking while the server answers others is no outage", async () => {
  const fetch = async (url) => (url.endsWith("/up") ? Response.json({}) : failing("ECONNRESET")());
  const http = new Http({ url: "https://repo.test", fetch });
  const attempt = () => http.text({ url: "/api/up" }).then(() => http.text({ method: "PUT", url: "/api/file" }));
  const ending = http.retry(attempt).catch((error) => error.code);
  await vi.runAllTimersAsync();
  expect([await ending, Date.now()]).toEqual(["connection_lost", 9000]);
});

test.each([
  [true, [3, 2, 1, 0]],
  [false, [3]],
])("the command line counts the seconds down only in a terminal (%s)", async (isTTY, shown) => {
  let printed = "";
  const context = new Context({ env: {}, stderr: { isTTY, write: (text) => (printed += text) } }, {});
  context.showNotice({ code: "retry", message: "", params: { reason: "It broke.", seconds: 3, minutesLeft: 14 } });
  await vi.advanceTimersByTimeAsync(10_000);
  expect([...printed.matchAll(/again in (\d) s, for up to 14 min/g)].map((match) => Number(match[1]))).toEqual(shown);
});

test("--retry-for takes seconds, minutes and hours", () => {
  const typed = ["0", "90", "90s", "15m", "15 min", "1.5h"];
  expect(typed.map((text) => durationMs("--retry-for", text) / 1000)).toEqual([0, 90, 90, 900, 900, 5400]);
  for (const text of ["", "soon", "-1", "5ms"]) expect(() => durationMs("--retry-for", text)).toThrow("length of time");
});

import type { Incoming } from "./transport.js";

type Headers = Incoming["headers"];

const LONGEST_WAIT_MS = 3_600_000;
const UNTOLD_WAIT_MS = 10_000;

function numberIn(headers: Headers, name: string): number | undefined {
  const text = headers[name]?.trim();
  return text && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

/** Follows the server's clock and allowance. The headers come on every answer, so they alone never mean "wait". */
export class RateLimit {
  /** The server's clock minus ours. */
  clockSkewMs = 0;
  limit: number | undefined;
  remaining: number | undefined;
  private resetAt = 0;

  observe(headers: Headers): void {
    const serverTime = Date.parse(headers.date ?? "");
    if (!Number.isNaN(serverTime)) this.clockSkewMs = serverTime - Date.now();
    const remaining = numberIn(headers, "x-ratelimit-remaining");
    const reset = numberIn(headers, "x-ratelimit-reset");
    if (remaining === undefined || reset === undefined) return;
    this.limit = numberIn(headers, "x-ratelimit-limit");
    this.remaining = remaining;
    this.resetAt = reset * 1000 - this.clockSkewMs;
  }

  /** Takes one request from the allowance, and returns how long it must wait first. */
  take(): number {
    if (this.remaining === undefined || this.remaining-- > 0) return 0;
    return clamp(this.resetAt - Date.now());
  }

  /** How long a 429 asks us to wait. `Retry-After` is seconds or a date. */
  waitAfter(headers: Headers): number {
    const seconds = numberIn(headers, "retry-after");
    const date = Date.parse(headers["retry-after"] ?? "");
    const untilReset = this.resetAt - Date.now();
    this.remaining = undefined;
    if (seconds !== undefined) return clamp(seconds * 1000);
    if (!Number.isNaN(date)) return clamp(date - this.clockSkewMs - Date.now());
    return untilReset > 0 ? clamp(untilReset) : UNTOLD_WAIT_MS;
  }
}

function clamp(ms: number): number {
  return Math.min(Math.max(ms, 0), LONGEST_WAIT_MS);
}

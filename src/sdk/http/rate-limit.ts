import type { Incoming } from "./transport.js";

type Headers = Incoming["headers"];

const LONGEST_WAIT_MS = 3_600_000;
const UNTOLD_WAIT_MS = 10_000;

function numberIn(headers: Headers, name: string): number | undefined {
  const text = headers[name]?.trim();
  return text && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

function withinReason(ms: number): number {
  return Math.min(Math.max(ms, 0), LONGEST_WAIT_MS);
}

/** What the server's headers say about its clock and its rate limit. They come on every answer, a 200 too. */
export class RateLimit {
  /** The server's clock minus ours. */
  clockSkewMs = 0;
  /** How far the search index can be behind. Only the practice repository says so. */
  indexLagMs: number | undefined;
  limit: number | undefined;
  /** How many more requests the server takes before the limit resets. */
  remaining: number | undefined;
  /** The server's own timestamp for the reset, which tells one counting period from the next. */
  #period = 0;
  /** The same moment by our clock. */
  #resetAt = 0;

  observe(headers: Headers): void {
    const serverTime = Date.parse(headers.date ?? "");
    if (!Number.isNaN(serverTime)) this.clockSkewMs = serverTime - Date.now();
    this.indexLagMs = numberIn(headers, "x-index-lag-ms") ?? this.indexLagMs;
    const remaining = numberIn(headers, "x-ratelimit-remaining");
    const period = numberIn(headers, "x-ratelimit-reset");
    const limit = numberIn(headers, "x-ratelimit-limit");
    if (remaining === undefined || period === undefined) {
      // The request counted all the same.
      if (this.remaining !== undefined) this.remaining -= 1;
      return;
    }

    // Answers overtake each other, so a late one can report more room than there is.
    const isSameLimit = this.remaining !== undefined && limit === this.limit;
    const isOutdated = period < this.#period || (period === this.#period && remaining > (this.remaining ?? 0));
    if (isSameLimit && isOutdated) return;
    this.limit = limit;
    this.remaining = remaining;
    this.#period = period;
    // `Retry-After` counts from now, so it holds even where a gateway's `Date` comes from another clock.
    const resetInMs = this.retryAfterMs(headers) ?? period * 1000 - this.clockSkewMs - Date.now();
    this.#resetAt = Date.now() + resetInMs;
  }

  /** Forgets how much room there was, once the wait for a reset is over. */
  forgetRemaining(): void {
    this.remaining = undefined;
  }

  get msUntilReset(): number {
    return withinReason(this.#resetAt - Date.now());
  }

  /** Reads `Retry-After`, which is either a number of seconds or a date. */
  retryAfterMs(headers: Headers): number | undefined {
    const seconds = numberIn(headers, "retry-after");
    if (seconds !== undefined) return withinReason(seconds * 1000);
    const date = Date.parse(headers["retry-after"] ?? "");
    return Number.isNaN(date) ? undefined : withinReason(date - this.clockSkewMs - Date.now());
  }

  /** How long to wait after a 429 with these headers. */
  waitAfterRefusal(headers: Headers): number {
    return this.retryAfterMs(headers) ?? (this.msUntilReset || UNTOLD_WAIT_MS);
  }
}

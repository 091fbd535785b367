import * as z from "zod";
import { option } from "../advice.js";
import { number } from "../arguments.js";
import { NetworkError } from "../errors.js";
import type { Notice } from "./notice.js";
import { isMarkedAsOutage, isTransient, RETRY_DELAYS_MS, sleep } from "./retry.js";

const DEFAULT_RETRY_FOR_MS = 15 * 60_000;
/** The waits during an outage, once the quick ones are used up. The last one repeats. */
const OUTAGE_DELAYS_MS = [10_000, 20_000, 30_000, 45_000];
const LONGEST_DELAY_MS = 60_000;
const GATEWAY_STATUSES = [502, 504];

export const RetryOptions = z.object({
  /**
   * The wait before each retry. Default: 0, 1000, 3000 and 5000, and then longer ones during an outage. If it is
   * given without `retryForMs`, these are the only retries.
   */
  retryDelaysMs: z.array(number, "a list of numbers").readonly().optional(),
  /** How long to keep retrying when a server that has answered this client goes away. Default: 15 minutes. */
  retryForMs: number.optional(),
});
export type RetryOptions = z.infer<typeof RetryOptions>;

/** The failures of one piece of work since it last made progress. */
interface Failures {
  /** Those that concern this request alone, such as a 500. */
  own: number;
  /** Those that were part of an outage. */
  inOutage: number;
  firstAt: number;
  waitedMs: number;
}

/** Failures that have had their retries, so that a retry around another does not multiply them. */
const givenUp = new WeakSet<NetworkError>();

/** Decides whether and when failed work is tried again, and waits for it. */
export class Retrier {
  readonly delaysMs: readonly number[];
  /** How long an outage is waited out. */
  readonly outageMs: number;
  /** How long a server's `Retry-After` may keep us waiting. */
  readonly #patienceMs: number;
  readonly #notify: (notice: Notice) => void;
  #goodAnswers = 0;
  #announcedUntil = 0;

  constructor({ retryDelaysMs, retryForMs }: RetryOptions, notify: (notice: Notice) => void) {
    this.delaysMs = retryDelaysMs ?? RETRY_DELAYS_MS;
    this.outageMs = retryForMs ?? (retryDelaysMs ? 0 : DEFAULT_RETRY_FOR_MS);
    this.#patienceMs = retryForMs ?? DEFAULT_RETRY_FOR_MS;
    this.#notify = notify;
  }

  /** Notes that the repository itself has answered, which shows that its address is right and that it is up. */
  noteGoodAnswer(): void {
    this.#goodAnswers += 1;
  }

  async run<T>(
    attempt: (lastFailure?: NetworkError) => Promise<T>,
    signal: AbortSignal | undefined,
    progress: () => number,
  ): Promise<T> {
    let failures: Failures | undefined;
    let lastFailure: NetworkError | undefined;
    let reached = progress();
    for (;;) {
      const answersBefore = this.#goodAnswers;
      try {
        return await attempt(lastFailure);
      } catch (error) {
        if (!isTransient(error) || givenUp.has(error)) throw error;
        if (!failures || progress() > reached) failures = { own: 0, inOutage: 0, firstAt: Date.now(), waitedMs: 0 };
        reached = progress();
        lastFailure = error;
        await this.#waitOrGiveUp(error, failures, this.#isOutage(error, answersBefore), signal);
      }
    }
  }

  /** Whether the server is away, as opposed to failing on this one request. */
  #isOutage(error: NetworkError, answersBefore: number): boolean {
    if (this.outageMs === 0) return false;
    if (isMarkedAsOutage(error)) return true;
    const hasEverAnswered = this.#goodAnswers > 0;
    if (!hasEverAnswered) return false;
    if (error.code === "unreachable" || error.status === 503) return true;
    const answeredOthersMeanwhile = this.#goodAnswers > answersBefore;
    if (answeredOthersMeanwhile) return false;
    const lineFailed = error.code === "connection_lost" || error.code === "stalled";
    const gotMaintenancePage = error.code === "bad_answer" && error.params?.fault === "not_json";
    return lineFailed || gotMaintenancePage || GATEWAY_STATUSES.includes(error.status ?? 0);
  }

  async #waitOrGiveUp(error: NetworkError, failures: Failures, inOutage: boolean, signal?: AbortSignal) {
    const spentMs = Math.max(Date.now() - failures.firstAt, failures.waitedMs);
    const leftMs = this.outageMs - spentMs;
    const ownDelayMs = inOutage ? this.#outageDelay(failures.inOutage++, leftMs) : this.delaysMs[failures.own++];
    const askedMs = Number(error.params?.retryAfterSeconds ?? 0) * 1000;
    const asksTooMuch = askedMs > 0 && spentMs + askedMs > this.#patienceMs;
    if (ownDelayMs === undefined || asksTooMuch) {
      const final = inOutage || asksTooMuch ? outlasted(error, spentMs) : error;
      givenUp.add(final);
      throw final;
    }
    const delayMs = Math.max(ownDelayMs, askedMs);
    const isLongOutage = inOutage && failures.inOutage > this.delaysMs.length;
    this.#announce(error, delayMs, isLongOutage ? leftMs : undefined);
    failures.waitedMs += delayMs;
    await sleep(delayMs, signal);
  }

  #outageDelay(earlierFailures: number, leftMs: number): number | undefined {
    const quickDelayMs = this.delaysMs[earlierFailures];
    if (quickDelayMs !== undefined) return quickDelayMs;
    if (leftMs <= 0) return undefined;
    return Math.min(OUTAGE_DELAYS_MS[earlierFailures - this.delaysMs.length] ?? LONGEST_DELAY_MS, leftMs);
  }

  #announce(error: NetworkError, delayMs: number, leftMs: number | undefined): void {
    const seconds = Math.ceil(delayMs / 1000);
    const retry = `${error.message} Trying again${seconds > 0 ? ` in ${seconds} s` : ""}`;
    if (leftMs === undefined) {
      this.#notify({ code: "retry", message: `${retry}.`, params: { seconds } });
      return;
    }
    // Every request that is under way meets the same outage, and one countdown serves them all.
    if (Date.now() < this.#announcedUntil) return;
    this.#announcedUntil = Date.now() + delayMs - 100;
    const minutesLeft = Math.ceil(leftMs / 60_000);
    const message = `${retry}, for up to ${minutesLeft} min more.`;
    this.#notify({ code: "retry", message, params: { seconds, minutesLeft, reason: error.message } });
  }
}

/** The last failure of an outage, with how long it was waited out. */
function outlasted(error: NetworkError, spentMs: number): NetworkError {
  const waitedSeconds = Math.round(spentMs / 1000);
  const asked = error.params?.retryAfterSeconds;
  const ending = asked ? `It asks for a wait of ${asked} s.` : `Gave up after ${waitedSeconds} s.`;
  return new NetworkError(error.code, `${error.message} ${ending}`, {
    status: error.status,
    params: { ...error.params, waitedSeconds },
    hint: `Run it again when the server is back, and it continues. A larger ${option("retryForMs")} waits longer.`,
  });
}

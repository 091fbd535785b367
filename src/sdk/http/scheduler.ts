import { AbortedError, throwIfAborted } from "../errors.js";
import type { Notice } from "./notice.js";
import { RateLimit } from "./rate-limit.js";
import { listenFreely, sleep } from "./retry.js";
import type { Incoming } from "./transport.js";

/** How many short requests may be under way before the server has told us anything about its limit. */
const FIRST_WIDTH = 12;
/** How many may be under way at the most. */
const FULL_WIDTH = 32;
/** After a 429 requests go one at a time. This many good answers in a row earn room for one more. */
const ANSWERS_TO_WIDEN = 25;
/** A server that says "retry after 0 seconds" has rounded down, so asking at once would be refused again. */
const SHORTEST_PAUSE_MS = 250;

export interface TurnRequest {
  /** The place in the queue, from `nextPlace`. A request that is sent again keeps its place. */
  place: number;
  /** Whether it may last long, as a file's content does. It then does not hold up the requests behind it. */
  lastsLong: boolean;
  signal: AbortSignal | undefined;
}

/** The right to send one request. */
export interface Turn {
  /** Reports the answer, or with no argument that none came. It must be called exactly once. */
  finish(answer?: Pick<Incoming, "status" | "headers">): void;
}

interface Waiter extends TurnRequest {
  start(turn: Turn): void;
}

/** The one queue for all requests to a server. They leave in order, and only while its rate limit has room. */
export class Scheduler {
  readonly rateLimit = new RateLimit();
  readonly #notify: (notice: Notice) => void;
  readonly #queue: Waiter[] = [];
  #placesGiven = 0;
  #unanswered = 0;
  #shortUnanswered = 0;
  #width = FIRST_WIDTH;
  #wasRefused = false;
  #goodAnswers = 0;
  /** Set from a reset until the first answer after it, which tells how much room the reset made. */
  #isProbing = false;
  /** The time until which a 429 has told everyone to wait. */
  #pausedUntil: number | undefined;
  #wait: AbortController | undefined;

  constructor(notify: (notice: Notice) => void) {
    this.#notify = notify;
  }

  nextPlace(): number {
    return this.#placesGiven++;
  }

  /** Resolves when the request may be sent. */
  async turn(request: TurnRequest): Promise<Turn> {
    const { signal, place } = request;
    throwIfAborted(signal);
    return new Promise((resolve, reject) => {
      const leave = () => {
        this.#queue.splice(this.#queue.indexOf(waiter), 1);
        // A timer that nobody waits for would keep the process alive.
        if (this.#queue.length === 0) this.#stopWaiting();
        reject(new AbortedError());
        this.#advance();
      };
      const waiter: Waiter = {
        ...request,
        start(turn) {
          signal?.removeEventListener("abort", leave);
          resolve(turn);
        },
      };
      listenFreely(signal)?.addEventListener("abort", leave, { once: true });
      this.#queue.splice(this.#queue.findLastIndex((other) => other.place < place) + 1, 0, waiter);
      this.#advance();
    });
  }

  /** Starts as many of the waiting requests as may go now. */
  #advance(): void {
    while (!this.#wait) {
      const [next] = this.#queue;
      if (!next) return;
      if (this.#pausedUntil !== undefined) {
        this.#waitFor(this.#pausedUntil - Date.now());
      } else if (!this.#isOverLimit()) {
        if (this.#shortUnanswered >= (this.#isProbing ? 1 : this.#width)) return;
        this.#queue.shift();
        next.start(this.#begin(next.lastsLong));
      } else if (this.#shortUnanswered > 0) {
        // The server may have counted those already, so their answers can still show some room.
        return;
      } else {
        this.#waitFor(this.rateLimit.msUntilReset);
      }
    }
  }

  #isOverLimit(): boolean {
    const { remaining } = this.rateLimit;
    return remaining !== undefined && remaining <= this.#unanswered;
  }

  #begin(lastsLong: boolean): Turn {
    const short = lastsLong ? 0 : 1;
    this.#unanswered += 1;
    this.#shortUnanswered += short;
    return {
      finish: (answer) => {
        this.#unanswered -= 1;
        this.#shortUnanswered -= short;
        if (answer) this.#learnFrom(answer);
        this.#advance();
      },
    };
  }

  #learnFrom({ status, headers }: Pick<Incoming, "status" | "headers">): void {
    this.rateLimit.observe(headers);
    this.#isProbing = false;
    if (status === 429) {
      const pauseMs = Math.max(this.rateLimit.waitAfterRefusal(headers), SHORTEST_PAUSE_MS);
      this.#pausedUntil = Math.max(this.#pausedUntil ?? 0, Date.now() + pauseMs);
      this.#wasRefused = true;
      this.#width = 1;
      this.#goodAnswers = 0;
      return;
    }
    // A server that reports its limit can be trusted to warn us. One that only ever refuses is approached slowly.
    const reportsLimit = this.rateLimit.remaining !== undefined;
    this.#goodAnswers += 1;
    const earnedRoom = this.#wasRefused ? this.#goodAnswers % ANSWERS_TO_WIDEN === 0 : reportsLimit;
    if (earnedRoom) this.#width = Math.min(this.#width + 1, FULL_WIDTH);
  }

  /** Holds the whole queue, and tells of it once. */
  #waitFor(ms: number): void {
    const until = Date.now() + ms;
    const resume = () => {
      // Another 429 may have come meanwhile, with a later end.
      if ((this.#pausedUntil ?? 0) <= until + SHORTEST_PAUSE_MS) this.#pausedUntil = undefined;
      this.rateLimit.forgetRemaining();
      this.#isProbing = true;
    };
    if (ms <= 0) {
      resume();
      return;
    }
    const wait = new AbortController();
    this.#wait = wait;
    const seconds = Math.ceil(ms / 1000);
    const message = `The server's rate limit is reached. Waiting ${seconds} s.`;
    sleep(ms, wait.signal).then(
      () => {
        if (wait.signal.aborted) return;
        this.#wait = undefined;
        resume();
        this.#advance();
      },
      () => {},
    );
    this.#notify({ code: "rate_limit", message, params: { seconds } });
  }

  #stopWaiting(): void {
    this.#wait?.abort();
    this.#wait = undefined;
  }
}

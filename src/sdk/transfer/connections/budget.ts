import pLimit from "p-limit";
import { RepoError } from "../../errors.js";
import type { Http } from "../../http/http.js";
import { sleep } from "../../http/retry.js";
import type { Session } from "../../session.js";
import { SAFE_ON_ANY_SERVER } from "./controller.js";
import { ConnectionPool } from "./pool.js";

/** Who carries a request's bytes: the repository's own server, or the file store behind a signed address. */
export type Carrier = "server" | "storage";

/** A body up to this size arrives at once even on a slow line, so it holds a slot only while the server works on it. */
const TINY_REQUEST = 32 * 1024;

const BOUNDS = {
  // The times of tiny requests vary so much that fewer would often look as good as more, so they never go below six.
  tiny: { start: 6, least: 6, most: 16 },
  server: { start: SAFE_ON_ANY_SERVER, most: 16 },
  storage: { start: 8, most: 24 },
};

/** No call can use more connections than this unless the user fixes their number. */
export const MOST_CONNECTIONS = BOUNDS.storage.most;

const PROMPT_ANSWER_MS = 1500;
const COMMITS_AT_ONCE = 6;
/** Lets a transfer catch up by this much after a timer has fired late. */
const CREDIT_MS = 50;

/** Whether the server has a slot free for one more small request. A refusal is an answer too. */
function answersPromptly(http: Http): Promise<boolean> {
  const question = { url: "/api/me", repeatable: false, signal: AbortSignal.timeout(PROMPT_ANSWER_MS) };
  return http.text(question).then(
    () => true,
    (error) => error instanceof RepoError && error.status !== undefined && error.status < 500,
  );
}

/** The connections and the rate limit that all transfers of one client share, however many calls are under way. */
export class Budget {
  /** A commit is short, so it does not wait for a connection. That lets the server hash one file while the next arrives. */
  readonly commitSlot = pLimit(COMMITS_AT_ONCE);
  readonly #pools = new Map<string, ConnectionPool>();
  /** For each rate limit in use, when it allows the next byte. */
  readonly #dueAt = new Map<number, number>();

  constructor(private readonly http: Http) {}

  /** The pool whose size is chosen by measuring. Under a rate limit it starts with a single connection. */
  measuredPool({ carrier, bytes }: { carrier: Carrier; bytes: number }, rateLimit: number | undefined): ConnectionPool {
    const isTiny = carrier === "server" && bytes <= TINY_REQUEST && !rateLimit;
    const kind = isTiny ? "tiny" : carrier;
    const bounds = rateLimit ? { ...BOUNDS[kind], start: 1, rateLimit } : BOUNDS[kind];
    const serverAnswers = kind === "server" ? () => answersPromptly(this.http) : undefined;
    return this.#pool(`${kind} ${rateLimit}`, () => new ConnectionPool(bounds, { serverAnswers }));
  }

  fixedPool(connections: number): ConnectionPool {
    const bounds = { start: connections, most: connections };
    return this.#pool(`fixed ${connections}`, () => new ConnectionPool(bounds, { fixed: true }));
  }

  /** Waits until the rate limit allows these bytes. */
  async waitForRate(rateLimit: number, bytes: number, signal: AbortSignal): Promise<void> {
    const freeAt = Math.max(this.#dueAt.get(rateLimit) ?? 0, performance.now() - CREDIT_MS);
    const dueAt = freeAt + (bytes / rateLimit) * 1000;
    this.#dueAt.set(rateLimit, dueAt);
    if (dueAt > performance.now()) await sleep(dueAt - performance.now(), signal);
  }

  #pool(name: string, create: () => ConnectionPool): ConnectionPool {
    const pool = this.#pools.get(name) ?? create();
    this.#pools.set(name, pool);
    return pool;
  }
}

const budgets = new WeakMap<object, Budget>();

/** Sessions that come from one client, such as one for a secret link, have the same state store and so one budget. */
export function budgetOf({ state, http }: Session): Budget {
  const budget = budgets.get(state) ?? new Budget(http);
  budgets.set(state, budget);
  return budget;
}

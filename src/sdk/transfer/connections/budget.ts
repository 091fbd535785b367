import pLimit from "p-limit";
import type { Http } from "../../http/http.js";
import { eitherSignal, sleep } from "../../http/retry.js";
import type { Session } from "../../session.js";
import { MiB } from "../size.js";
import { ConnectionPool } from "./pool.js";

/** Who carries a request's bytes: the repository's own server, or the file store behind a signed address. */
export type Carrier = "server" | "storage";

/** A body up to this size arrives at once even on a slow line, so it holds a slot only while the server works on it. */
const TINY_REQUEST = 32 * 1024;

export const CONNECTIONS: Record<Carrier, number> = { server: 12, storage: 16 };

/** No call can use more connections than this unless the user fixes their number. */
export const MAX_CONNECTIONS = CONNECTIONS.storage;

/** Under a rate limit, there is one connection for each of these many bytes a second. */
const LIMITED_RATE_PER_CONNECTION = 2 * MiB;
const PROMPT_ANSWER_MS = 1500;
const ASK_AFTER_MS = [0, 250, 500, 750];
const COMMITS_AT_ONCE = 6;
/** Lets a transfer catch up by this much after a timer has fired late. */
const CREDIT_MS = 50;

/** Each of a server's processes may have a queue of its own, so a question that is left waiting is put again. */
async function hasFreeSlot(http: Http): Promise<boolean> {
  const answered = new AbortController();
  const signal = eitherSignal(answered.signal, AbortSignal.timeout(PROMPT_ANSWER_MS));
  const ask = async (afterMs: number) => {
    await sleep(afterMs, signal);
    if (await http.answers(signal)) answered.abort();
  };
  await Promise.allSettled(ASK_AFTER_MS.map(ask));
  return answered.signal.aborted;
}

/** The connections and the rate limit that all transfers of one client share, however many calls are under way. */
export class Budget {
  /** A commit is short, so it does not wait for a connection. That lets the server hash one file while the next arrives. */
  readonly commitSlot = pLimit(COMMITS_AT_ONCE);
  readonly #pools = new Map<string, ConnectionPool>();
  /** For each rate limit in use, when it allows the next byte. */
  readonly #dueAt = new Map<number, number>();

  constructor(private readonly http: Http) {}

  /** The pool for a request where the user has not chosen the number of connections. */
  poolFor({ carrier, bytes }: { carrier: Carrier; bytes: number }, rateLimit: number | undefined): ConnectionPool {
    if (carrier === "server" && bytes <= TINY_REQUEST && !rateLimit) return this.fixedPool(CONNECTIONS.server);
    const most = Math.min(
      Math.ceil((rateLimit ?? Number.POSITIVE_INFINITY) / LIMITED_RATE_PER_CONNECTION),
      CONNECTIONS[carrier],
    );
    const serverAnswers = carrier === "server" ? () => hasFreeSlot(this.http) : undefined;
    return this.#pool(`${carrier} ${rateLimit}`, () => new ConnectionPool({ most, serverAnswers }));
  }

  fixedPool(connections: number): ConnectionPool {
    return this.#pool(`fixed ${connections}`, () => new ConnectionPool({ most: connections, fixed: true }));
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

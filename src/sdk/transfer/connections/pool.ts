import { AbortedError, throwIfAborted } from "../../errors.js";
import { eitherSignal, gotNoAnswer } from "../../http/retry.js";
import { MiB } from "../size.js";
import { RecentRate } from "./recent-rate.js";
import { SAFE_ON_ANY_SERVER, ServerRoom, type Trial } from "./server-room.js";

/** What a request tells the pool about itself. */
export interface Demand {
  /** How many bytes it will carry. */
  bytes: number;
  /** Whether it may be cut off after its first bytes, and be started again later, with no harm done. */
  restartable?: boolean;
  /** It has had a connection before, and so goes ahead of those that wait for their first. */
  isRetry?: boolean;
}

/** A request's use of one connection. */
export interface Lease {
  /** The request must use this signal. */
  signal: AbortSignal;
  moved(bytes: number): void;
  /** Where it is set, the request sends its first bytes and then waits for it. */
  trial?: Promise<void>;
}

export interface PoolOptions {
  /** The most connections. */
  most: number;
  /** Uses that many whatever the line and the server do. */
  fixed?: boolean;
  /** Sends a small request and tells whether it was answered promptly. Given where the requests load the server. */
  serverAnswers?(): Promise<boolean>;
}

/** The restartable requests under way hold at most this much, which is what a killed run has to send again. */
const MAX_BYTES_UNDER_WAY = 192 * MiB;
/** Parts that are too large for that limit still get this many connections. */
const CONNECTIONS_FOR_HUGE_PARTS = 8;
/** A line that gives each connection fewer bytes a second than this gets no more of them, so that parts still finish. */
const LEAST_RATE_PER_CONNECTION = 256 * 1024;
/** The longest that another user of the server should have to wait for our requests. */
const LONGEST_WAIT_MS = 2000;

interface Waiting extends Demand {
  start(trial: Trial | undefined): void;
}

/**
 * Hands out connections in order. It starts with three, and adds more while the line carries them and the server
 * answers other requests beside them. A request that breaks halves their number, and one that succeeds adds one.
 */
export class ConnectionPool {
  readonly #waiting: Waiting[] = [];
  readonly #rate = new RecentRate();
  readonly #room: ServerRoom | undefined;
  #allowed: number;
  #active = 0;
  #ended = 0;
  #bytesUnderWay = 0;

  constructor(private readonly options: PoolOptions) {
    const { most, serverAnswers } = options;
    this.#allowed = most;
    const pool = { underWay: () => this.#active, ended: () => this.#ended, onChange: () => this.#startWaiting() };
    this.#room = serverAnswers && new ServerRoom(serverAnswers, pool);
  }

  /** Runs `request` when a connection is free. A restartable one may be run more than once. */
  async run<T>(demand: Demand, request: (lease: Lease) => Promise<T>, signal: AbortSignal): Promise<T> {
    for (let place: "back" | "front" = demand.isRetry ? "front" : "back"; ; place = "front") {
      const trial = await this.#waitForConnection(demand, place, signal);
      try {
        const ownSignal = trial ? eitherSignal(trial.withdrawal.signal, signal) : signal;
        const result = await request({ signal: ownSignal, moved: this.#moved, trial: trial?.verdict });
        this.#allowed = Math.min(this.#allowed + 1, this.options.most);
        if (this.#waiting[0] && this.#mayStarveServer(this.#waiting[0])) this.#room?.checkAgain();
        return result;
      } catch (error) {
        if (gotNoAnswer(error) && !this.options.fixed) this.#allowed = Math.ceil(this.#allowed / 2);
        if (!trial?.withdrawal.signal.aborted) throw error;
      } finally {
        this.#ended++;
        this.#count(demand, -1);
        this.#startWaiting();
      }
    }
  }

  readonly #moved = (bytes: number): void => {
    this.#rate.add(bytes);
    this.#startWaiting();
  };

  #waitForConnection(demand: Demand, place: "back" | "front", signal: AbortSignal): Promise<Trial | undefined> {
    throwIfAborted(signal);
    return new Promise((resolve, reject) => {
      const leave = () => {
        this.#waiting.splice(this.#waiting.indexOf(waiting), 1);
        reject(new AbortedError());
        // Later, so that the other requests of the same call have left too.
        setImmediate(() => this.#startWaiting());
      };
      const start = (trial: Trial | undefined) => {
        signal.removeEventListener("abort", leave);
        resolve(trial);
      };
      const waiting = { ...demand, start };
      signal.addEventListener("abort", leave, { once: true });
      if (place === "back") this.#waiting.push(waiting);
      else this.#waiting.unshift(waiting);
      this.#startWaiting();
    });
  }

  #startWaiting(): void {
    for (let next = this.#waiting[0]; next && this.#lineHasRoomFor(next); next = this.#waiting[0]) {
      const needsTrial = this.#room?.isFull() && this.#mayStarveServer(next);
      const trial = needsTrial && next.restartable ? this.#room?.joinTrial() : undefined;
      if (needsTrial && !trial) return;
      this.#waiting.shift();
      this.#count(next, +1);
      next.start(trial);
    }
  }

  #count({ bytes, restartable }: Demand, change: 1 | -1): void {
    this.#active += change;
    if (restartable) this.#bytesUnderWay += change * bytes;
  }

  #lineHasRoomFor({ bytes, restartable }: Demand): boolean {
    if (this.#active >= this.#allowed) return false;
    if (this.options.fixed || this.#active < SAFE_ON_ANY_SERVER) return true;
    // A request that is smaller than that rate needs only its own size in a second.
    const neededRate = this.#active * Math.min(bytes, LEAST_RATE_PER_CONNECTION);
    if (this.#rate.perSecond() < neededRate) return false;
    const fitsLimit = this.#bytesUnderWay + bytes <= MAX_BYTES_UNDER_WAY;
    return !restartable || fitsLimit || this.#active < CONNECTIONS_FOR_HUGE_PARTS;
  }

  /** On a small server, another user's request waits until nearly all of ours are over. */
  #mayStarveServer({ bytes }: Demand): boolean {
    const bytesAhead = Math.max((this.#active + 1) * bytes, this.#bytesUnderWay + bytes);
    return (bytesAhead / this.#rate.perSecond()) * 1000 > LONGEST_WAIT_MS;
  }
}

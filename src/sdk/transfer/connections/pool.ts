import { AbortedError, throwIfAborted } from "../../errors.js";
import { eitherSignal } from "../../http/retry.js";
import { MiB } from "../size.js";
import {
  afterBusyServer,
  afterRound,
  type Bounds,
  type Choice,
  firstChoice,
  QUICK_MS,
  type Round,
  SAFE_ON_ANY_SERVER,
  STOCK_SLOTS,
} from "./controller.js";
import { Meter } from "./meter.js";

/** What a request tells the pool about itself. */
export interface Demand {
  /** How many bytes it will carry. */
  bytes: number;
  /** Whether it may be cut off after its first bytes, and be started again later, with no harm done. */
  restartable?: boolean;
}

/** One connection's turn. */
export interface Turn {
  /** The request must use this signal. */
  signal: AbortSignal;
  moved(bytes: number): void;
  /** Where it is set, the request sends its first bytes and then waits for it. */
  trial?: Promise<void>;
}

export interface PoolOptions {
  /** The user chose the number, so nothing is measured. */
  fixed?: boolean;
  /** Sends a small request and tells whether it was answered promptly. Given where the requests load the server. */
  serverAnswers?(): Promise<boolean>;
}

/** The restartable requests under way hold at most this much, which is what a killed run has to send again. */
const MOST_BYTES_UNDER_WAY = 192 * MiB;
/** Parts that are too large for that limit still get this many connections. */
const CONNECTIONS_FOR_HUGE_PARTS = 8;
/** The longest that another user of the server should have to wait for our requests. */
const LONGEST_WAIT_MS = 2500;
/** The time that requests on trial get to reach the server, before it is asked. */
const ARRIVAL_MS = 300;

/**
 * Slow requests that may take the server's last slot are on trial: they stop after their first bytes while the server
 * is asked something else. If it does not answer, they are withdrawn, which frees their slots at once.
 */
interface Trial {
  verdict: Promise<void>;
  withdrawal: AbortController;
  /** No request can join once the server has been asked. */
  asked: boolean;
}

interface Waiting extends Demand {
  start(trial: Trial | undefined): void;
}

/** Hands out connections in order, as many at a time as the controller chooses. */
export class ConnectionPool {
  #choice: Choice;
  readonly #meter: Meter;
  readonly #waiting: Waiting[] = [];
  #active = 0;
  #bytesUnderWay = 0;
  /** The most slow requests beside which the server was seen to answer others. */
  #knownRoom = SAFE_ON_ANY_SERVER;
  #trial: Trial | undefined;

  constructor(
    private readonly bounds: Bounds,
    private readonly options: PoolOptions = {},
  ) {
    this.#choice = firstChoice(bounds);
    this.#meter = new Meter(bounds.start, (round) => this.#afterRound(round));
  }

  /** Runs `request` when a connection is free. A restartable one may be run more than once. */
  async run<T>(demand: Demand, request: (turn: Turn) => Promise<T>, signal: AbortSignal): Promise<T> {
    for (let place: "back" | "front" = "back"; ; place = "front") {
      const trial = await this.#waitForTurn(demand, place, signal);
      const reading = this.#meter.begin();
      let succeeded = false;
      try {
        const ownSignal = trial ? eitherSignal(trial.withdrawal.signal, signal) : signal;
        const result = await request({ signal: ownSignal, moved: reading.moved, trial: trial?.verdict });
        // The wait for the verdict would count as a slow line.
        succeeded = !trial;
        return result;
      } catch (error) {
        if (!trial?.withdrawal.signal.aborted) throw error;
      } finally {
        reading.end(succeeded);
        this.#count(demand, -1);
        this.#startWaiting();
      }
    }
  }

  #waitForTurn(demand: Demand, place: "back" | "front", signal: AbortSignal): Promise<Trial | undefined> {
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
    for (let next = this.#waiting[0]; next && this.#hasRoomFor(next); next = this.#waiting[0]) {
      const needsTrial = this.#mayStarveServer(next);
      if (needsTrial && (!next.restartable || this.#trial?.asked)) return;
      this.#waiting.shift();
      this.#count(next, +1);
      if (needsTrial) this.#trial ??= this.#beginTrial();
      next.start(needsTrial ? this.#trial : undefined);
    }
  }

  #count({ bytes, restartable }: Demand, change: 1 | -1): void {
    this.#active += change;
    if (restartable) this.#bytesUnderWay += change * bytes;
  }

  #hasRoomFor({ bytes, restartable }: Demand): boolean {
    if (this.#active >= this.#choice.connections) return false;
    if (this.options.fixed || !restartable || this.#active < CONNECTIONS_FOR_HUGE_PARTS) return true;
    return this.#bytesUnderWay + bytes <= MOST_BYTES_UNDER_WAY;
  }

  #mayStarveServer({ bytes }: Demand): boolean {
    if (!this.options.serverAnswers || this.#active < this.#knownRoom) return false;
    // On a stock server, another user's request would wait until nearly all of ours have had their turn.
    const { rate, ratePerConnection } = this.#meter;
    const stockServerRate = Math.max(rate, ratePerConnection * STOCK_SLOTS);
    const bytesAhead = Math.max((this.#active + 1) * bytes, this.#bytesUnderWay + bytes);
    return (bytesAhead / stockServerRate) * 1000 > LONGEST_WAIT_MS;
  }

  #beginTrial(): Trial {
    const trial: Trial = { verdict: Promise.resolve(), withdrawal: new AbortController(), asked: false };
    const judge = async () => {
      await new Promise((resolve) => setTimeout(resolve, ARRIVAL_MS));
      trial.asked = true;
      const underWay = this.#active;
      const answered = underWay <= this.#knownRoom || (await this.options.serverAnswers?.());
      this.#trial = undefined;
      if (answered) {
        this.#knownRoom = Math.max(this.#knownRoom, underWay);
      } else {
        this.#stepBack(underWay);
        trial.withdrawal.abort();
      }
      this.#startWaiting();
    };
    trial.verdict = judge();
    return trial;
  }

  #afterRound(round: Round): void {
    if (this.options.fixed) return;
    // The server's other load can grow, so room that it once had is checked again.
    const holdsManySlots = round.requestMs >= QUICK_MS && this.#knownRoom > SAFE_ON_ANY_SERVER;
    if (holdsManySlots && this.#waiting.length > 0) {
      const underWay = this.#active;
      void this.options.serverAnswers?.().then((answered) => answered || this.#stepBack(underWay));
    }
    this.#choose(afterRound(this.#choice, round, this.bounds));
    // Later, so that the request which ended the round has given up its connection.
    queueMicrotask(() => this.#startWaiting());
  }

  /** The server did not answer beside this many requests. */
  #stepBack(underWay: number): void {
    this.#choose(afterBusyServer(this.#choice, underWay));
    this.#knownRoom = Math.max(Math.min(this.#knownRoom, this.#choice.connections), SAFE_ON_ANY_SERVER);
  }

  #choose(choice: Choice): void {
    this.#choice = choice;
    this.#meter.measure(choice.connections);
  }
}

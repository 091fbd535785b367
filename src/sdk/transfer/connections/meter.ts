import { MiB } from "../size.js";
import type { Round } from "./controller.js";

const SHORTEST_ROUND_MS = 250;
/** A long request is measured in stretches of this size, so that a round need not wait for its end. */
const STRETCH = 32 * MiB;
/** A request counts as this many bytes besides its own, so that tiny files are measured by how many get through. */
const REQUEST_WEIGHT = 64 * 1024;

/** The measuring of one request. */
export interface Reading {
  moved(bytes: number): void;
  /** Ends it. A request that failed says nothing about the rate. */
  end(succeeded: boolean): void;
}

/**
 * Measures the total rate, a round at a time. It times whole requests up to their answer, because a socket takes
 * megabytes at once on even the slowest line. Each request's own rate, multiplied by the number of requests that ran
 * beside it, estimates the total.
 */
export class Meter {
  /** Bytes a second on one connection, in the last round. */
  ratePerConnection = 0;
  /** Bytes a second over all connections, in the last round. */
  rate = 0;
  #connections: number;
  #active = 0;
  /** The time that all requests together have been running, as of `#updatedAt`. */
  #busyMs = 0;
  #updatedAt = 0;
  /** Counts the changes of `#connections`. A request that began before the last one is not measured. */
  #change = 0;
  #round: { startedAt?: number; requests: number; ms: number; busyMs: number; bytes: number; scaledBytes: number } =
    emptyRound();

  constructor(
    connections: number,
    private readonly onRound: (round: Round) => void,
    private readonly now: () => number = () => performance.now(),
  ) {
    this.#connections = connections;
  }

  /** Measures this number of connections from now on. */
  measure(connections: number): void {
    if (connections === this.#connections) return;
    this.#connections = connections;
    this.#change++;
    this.#round = emptyRound();
  }

  begin(): Reading {
    let start = this.#moment();
    let bytes = 0;
    this.#active++;
    const record = () => {
      const [from, to, carried] = [start, this.#moment(), bytes];
      bytes = 0;
      if (from.change === this.#change) this.#add(carried + REQUEST_WEIGHT, from.at, to.at, to.busyMs - from.busyMs);
      start = this.#moment();
    };
    return {
      moved: (count) => {
        bytes += count;
        if (bytes >= STRETCH) record();
      },
      end: (succeeded) => {
        if (succeeded && bytes > 0) record();
        this.#moment();
        this.#active--;
      },
    };
  }

  #moment() {
    const at = this.now();
    this.#busyMs += this.#active * (at - this.#updatedAt);
    this.#updatedAt = at;
    return { at, busyMs: this.#busyMs, change: this.#change };
  }

  #add(bytes: number, from: number, to: number, busyMs: number): void {
    if (to <= from) return;
    const round = this.#round;
    round.startedAt ??= from;
    round.requests++;
    round.ms += to - from;
    round.busyMs += busyMs;
    round.bytes += bytes;
    round.scaledBytes += (bytes * busyMs) / (to - from);
    // Among many connections, the first to finish may just have been first in the server's queue. At the start there
    // are too few for that, and every moment spent on so few is lost.
    const neededRequests = this.ratePerConnection === 0 ? 1 : this.#connections;
    if (round.requests < neededRequests || to - round.startedAt < SHORTEST_ROUND_MS) return;
    this.#round = emptyRound();
    this.ratePerConnection = (round.bytes / round.ms) * 1000;
    this.rate = (round.scaledBytes / round.ms) * 1000;
    // With too little work to fill the connections, the rate says nothing about their number.
    const wereFilled = round.busyMs / round.ms >= this.#connections * 0.6;
    if (!wereFilled) return;
    this.onRound({ rate: this.rate, requestMs: round.ms / round.requests });
  }
}

function emptyRound() {
  return { requests: 0, ms: 0, busyMs: 0, bytes: 0, scaledBytes: 0 };
}

/**
 * Chooses how many connections to use, from the rates that were measured. It holds no clock and makes no request.
 * Each decision follows a round, in which every connection has carried one request.
 */

export interface Bounds {
  start: number;
  /** Default: 1. */
  least?: number;
  most: number;
  /** The bytes a second that the user allows. Once they are reached, more connections cannot help. */
  rateLimit?: number;
}

/** What one round showed. */
export interface Round {
  /** Bytes a second, over all connections. */
  rate: number;
  /** How long a request took, on average. */
  requestMs: number;
}

interface Measured {
  connections: number;
  rate: number;
}

type Direction = "more" | "fewer";

export interface Choice {
  /** How many connections to use now. */
  connections: number;
  /** While a number is being tried, the number before it and the rate which that gave. */
  before?: Measured;
  /** How many rounds to stay at this number before another is tried. */
  restingRounds: number;
  nextTry: Direction;
  /** Steps are large while the line shows room to spare, and small after one that paid less. */
  steps: "large" | "small";
}

/** The requests that a server with the stock settings serves at once. */
export const STOCK_SLOTS = 4;
/** One slot must stay free for the server's other users. */
export const SAFE_ON_ANY_SERVER = STOCK_SLOTS - 1;

/** Requests that are all over within this time keep nobody waiting for long, even if they take the server's last slot. */
export const QUICK_MS = 2000;

/** Each new connection costs a handshake, which is lost if the step turns out not to pay. */
const MOST_ADDED = 8;
const ROUNDS_BETWEEN_TRIES = 4;
const ROUNDS_AFTER_BUSY_SERVER = 30;
/** An added connection must bring this share of what each earlier one carried, or it is not kept. */
const LEAST_GAIN = 0.2;
/** A gain of this share shows that the line has room to spare. */
const AMPLE_GAIN = 0.6;
/** Fewer connections are kept while they reach this share of the rate. */
const NEARLY_ALL = 0.95;

export function firstChoice({ start }: Bounds): Choice {
  return { connections: start, restingRounds: 0, nextTry: "more", steps: "large" };
}

/** The choice after a round at `choice.connections`. */
export function afterRound(choice: Choice, round: Round, bounds: Bounds): Choice {
  const { connections, before, restingRounds } = choice;
  if (restingRounds > 0) return { ...choice, restingRounds: restingRounds - 1 };
  const now = { connections, rate: round.rate };
  if (!before) return tryNext(choice, round, bounds);
  const gain = gainPerConnection(before, now);
  if (connections > before.connections) {
    if (gain < LEAST_GAIN) return rest(choice, stepBack(before, now));
    return tryNext({ ...choice, steps: gain >= AMPLE_GAIN ? "large" : "small" }, round, bounds);
  }
  if (now.rate >= before.rate * NEARLY_ALL) return tryNext(choice, round, bounds);
  // If the connections that were dropped had carried their full share, more may do so too, and no time is to be lost.
  const back = rest(choice, before.connections);
  return gain >= AMPLE_GAIN && before.connections < bounds.most ? { ...back, restingRounds: 0 } : back;
}

function tryNext(choice: Choice, round: Round, bounds: Bounds): Choice {
  const { connections } = choice;
  const next = choice.nextTry === "more" ? more(choice, round, bounds) : fewer(connections, bounds);
  if (next === connections) return rest(choice, connections);
  return { ...choice, connections: next, before: { connections, rate: round.rate } };
}

/** The choice after the server was slow to answer another request, while `underWay` of ours filled its slots. */
export function afterBusyServer(choice: Choice, underWay: number): Choice {
  const bearable = Math.max(Math.floor(underWay / 2), SAFE_ON_ANY_SERVER);
  const connections = Math.min(choice.connections, bearable);
  return { connections, restingRounds: ROUNDS_AFTER_BUSY_SERVER, nextTry: "more", steps: "small" };
}

/** What each connection that was added or dropped is worth, as a share of what each carried before. */
function gainPerConnection(before: Measured, now: Measured): number {
  const ratePerConnection = before.rate / before.connections;
  return (now.rate - before.rate) / (now.connections - before.connections) / ratePerConnection;
}

/** Where to go after a step that did not pay. A large one may have shown that a few more connections would do. */
function stepBack(before: Measured, now: Measured): number {
  const fillingTheLine = Math.ceil((before.connections * now.rate) / before.rate);
  return Math.max(before.connections, Math.min(fillingTheLine, now.connections - 1));
}

/** Stays at this number for a while. The line may change, so the other direction is tried afterwards. */
function rest({ nextTry }: Choice, connections: number): Choice {
  const opposite = nextTry === "more" ? "fewer" : "more";
  return { connections, restingRounds: ROUNDS_BETWEEN_TRIES, nextTry: opposite, steps: "small" };
}

/** How many requests a stock server would get through within `QUICK_MS`, if that is clearly more than are under way. */
function quickCount(connections: number, { requestMs }: Round): number | undefined {
  const count = Math.floor((Math.max(connections, STOCK_SLOTS) * QUICK_MS) / requestMs);
  return requestMs < QUICK_MS * 0.75 ? count : undefined;
}

function more({ connections, steps }: Choice, round: Round, { most, rateLimit }: Bounds): number {
  const { rate } = round;
  const largeStep = Math.min(quickCount(connections, round) ?? connections * 2, connections + MOST_ADDED);
  const stepped = steps === "large" ? largeStep : Math.ceil(connections * 1.25);
  const enoughForLimit = rateLimit ? Math.ceil((connections * rateLimit * NEARLY_ALL) / rate) : most;
  return Math.max(connections, Math.min(stepped, enoughForLimit, most));
}

function fewer(connections: number, { least = 1 }: Bounds): number {
  return Math.max(Math.floor(connections * 0.8), least);
}

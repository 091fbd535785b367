/**
 * Chooses how many connections to use, from the rates that were measured. It holds no clock and makes no request.
 * Each decision follows a round, in which every connection has carried one request.
 */

export interface Bounds {
  start: number;
  most: number;
  /** The bytes a second that the user allows. Once they are reached, more connections cannot help. */
  rateLimit?: number;
}

/** What one round showed. */
export interface Round {
  /** Bytes a second, over all connections. */
  rate: number;
  /** Whether the requests were over so soon that trying too many connections costs next to nothing. */
  quick: boolean;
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
  /** Steps are large until the first one that does not pay, and small from then on. */
  steps: "large" | "small";
}

/** The requests that a server with the stock settings serves at once. */
export const STOCK_SLOTS = 4;
/** One slot must stay free for the server's other users. */
export const SAFE_ON_ANY_SERVER = STOCK_SLOTS - 1;

const ROUNDS_BETWEEN_TRIES = 4;
const ROUNDS_AFTER_BUSY_SERVER = 30;
/** An added connection must bring this share of what each earlier one carried, or it is not kept. */
const LEAST_GAIN = 0.25;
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
  if (before && !paidOff(before, now)) return rest(choice, stepBack(before, now));
  const next = choice.nextTry === "more" ? more(choice, round, bounds) : fewer(connections);
  if (next === connections) return rest(choice, connections);
  return { ...choice, connections: next, before: now };
}

/** The choice after the server was slow to answer another request, which means that ours fill its slots. */
export function afterBusyServer({ connections }: Choice): Choice {
  const halved = Math.max(Math.floor(connections / 2), Math.min(connections, SAFE_ON_ANY_SERVER));
  return { connections: halved, restingRounds: ROUNDS_AFTER_BUSY_SERVER, nextTry: "more", steps: "small" };
}

function paidOff(before: Measured, now: Measured): boolean {
  const added = now.connections - before.connections;
  if (added < 0) return now.rate >= before.rate * NEARLY_ALL;
  const ratePerConnection = before.rate / before.connections;
  return now.rate - before.rate >= added * ratePerConnection * LEAST_GAIN;
}

/** Where to go after a step that did not pay. A large one may have shown that a few more connections would do. */
function stepBack(before: Measured, now: Measured): number {
  const fillingTheLine = Math.round((before.connections * now.rate) / before.rate);
  return Math.max(before.connections, Math.min(fillingTheLine, now.connections - 1));
}

/** Stays at this number for a while. The line may change, so the other direction is tried afterwards. */
function rest({ nextTry }: Choice, connections: number): Choice {
  const opposite = nextTry === "more" ? "fewer" : "more";
  return { connections, restingRounds: ROUNDS_BETWEEN_TRIES, nextTry: opposite, steps: "small" };
}

function more({ connections, steps }: Choice, { rate, quick }: Round, { most, rateLimit }: Bounds): number {
  const largeFactor = quick ? 6 : 2;
  const stepped = Math.ceil(connections * (steps === "large" ? largeFactor : 1.25));
  const enoughForLimit = rateLimit ? Math.ceil((connections * rateLimit * NEARLY_ALL) / rate) : most;
  return Math.max(connections, Math.min(stepped, enoughForLimit, most));
}

function fewer(connections: number): number {
  return Math.max(Math.floor(connections * 0.8), 1);
}

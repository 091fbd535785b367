// What the line does to each request. A schedule is a function from a request to the proxy's action.
import { createHash } from "node:crypto";
import { gatewayError, tooManyRequests } from "../support/proxy.js";

/** Numbers in [0, 1) that depend on `words` alone. */
export function dice(...words) {
  let count = 0;
  return () =>
    createHash("sha256")
      .update(`${words.join(" ")} ${count++}`)
      .digest()
      .readUInt32BE() /
    2 ** 32;
}

/** A request without what differs from run to run, such as `PUT /api/records/ID/draft/files/a.txt/content`. */
export function stepOf({ method, path, url, store }) {
  if (store) return `${method} store ${/partNumber=(\d+)/.exec(url)?.[1] ?? ""}`.trim();
  return `${method} ${path.replace(/\/(records|requests|communities)\/[\w-]+/, "/$1/ID")}`;
}

export const pick = (roll, choices) => choices[Math.floor(roll() * choices.length)];
const within = (roll, { length }) => Math.floor(roll() * length);
const carriesFile = ({ store, path }) => store || /\/content(\/\d+)?$/.test(path);
const gateway = (roll) => gatewayError(pick(roll, [500, 502, 503, 504]));

export const FAULTS = {
  cut: (roll, request) => ({ cut: within(roll, request) }),
  stall: (roll, request) => ({ stall: within(roll, request) }),
  // A file's bytes are damaged anywhere. JSON is made unreadable: changing one value unnoticed takes more than a bad line.
  corrupt: (roll, request) =>
    request.length > 0 ? { corrupt: within(roll, request) } : { corruptAnswer: carriesFile(request) ? 3 : 0 },
  delay: (roll) => ({ delay: 5 + roll() * 100 }),
  lose: () => ({ lose: true }),
  loseBehindGateway: (roll) => ({ lose: gateway(roll) }),
  loseInSilence: () => ({ lose: "stall" }),
  cutAnswer: (roll) => ({ cutAnswer: Math.floor(roll() * 40) }),
  tooMany: () => ({ answer: tooManyRequests(0) }),
  gateway: (roll) => ({ answer: gateway(roll) }),
};

export const isStall = (fault) => fault === "stall" || fault === "loseInSilence";

/** Stalls cost real time, so they come less often. */
const WEIGHTED = Object.keys(FAULTS).flatMap((name) => (isStall(name) ? [name] : [name, name, name]));

/**
 * Hits about a third of the requests. Now and then the line stays down for the rest of a run, or the run is
 * interrupted. A request's fate depends on the seed, its step and how often that step has come, so the order in which
 * parallel requests arrive does not matter.
 */
export function seeded(seed) {
  const counts = new Map();
  return (request, run) => {
    const step = stepOf(request);
    counts.set(step, (counts.get(step) ?? 0) + 1);
    const roll = dice(seed, step, counts.get(step));
    if (roll() > (request.method === "GET" ? 0.2 : 0.45)) return undefined;
    const action = FAULTS[pick(roll, WEIGHTED)](roll, request);
    const luck = roll();
    if (luck < 0.12) run.takeLineDown();
    else if (luck < 0.18) run.interrupt();
    return action;
  };
}

/** Strikes the `nth` request of one step in the first run. With `fatal`, nothing gets through after it. */
export function single(step, nth, fault, { fatal }) {
  let count = 0;
  return (request, run) => {
    if (run.number > 1 || stepOf(request) !== step || ++count !== nth) return undefined;
    if (fatal) run.takeLineDown();
    return FAULTS[fault](dice(step, nth), request);
  };
}

import pLimit from "p-limit";
import { describe, expect, test } from "vitest";
import { practiceServer } from "../support/servers.js";
import { ordeal } from "./ordeal.js";
import { FAULTS, isStall, single, stepOf } from "./schedule.js";
import { STORIES } from "./stories.js";

/** `FAULT_STEPS=all` strikes every request of every story with every fault, which takes many minutes. */
const ALL = process.env.FAULT_STEPS === "all";

/** The requests of a deposit on a good line, each as its step and which of that step's it is. */
async function stepsOf(server, story) {
  const requests = await ordeal(server, story, () => undefined, { timeoutMs: 60_000 });
  const steps = requests.map(stepOf);
  return steps.map((step, index) => [step, steps.slice(0, index + 1).filter((other) => other === step).length]);
}

describe.for(ALL ? Object.keys(STORIES) : ["publish", "version"])("%s, struck at each step", (name) => {
  const server = practiceServer();
  const story = STORIES[name];
  const cases = (ALL ? Object.keys(FAULTS) : ["lose"]).flatMap((fault) => [
    [fault, "the run goes on", { fatal: false }],
    [fault, "the line stays down", { fatal: true }],
    [fault, "the line stays down and local state is lost", { fatal: true, wipe: true }],
  ]);

  test.for(cases)("%s, then %s", { timeout: ALL ? 900_000 : 240_000 }, async ([fault, , { fatal, wipe }]) => {
    const writes = (await stepsOf(server, story)).filter(([step]) => ALL || !step.startsWith("GET"));
    expect(writes.length).toBeGreaterThan(2);
    // Only a stall needs a short timeout, which on a busy machine can end a run before its step has come.
    const timeoutMs = isStall(fault) ? 1000 : 60_000;
    const strike = async ([step, nth]) => {
      const requests = await ordeal(server, story, single(step, nth, fault, { fatal }), { wipe, timeoutMs });
      // How often a read is repeated depends on the server's pace, so only a write is sure to be struck.
      if (!step.startsWith("GET")) expect(requests.filter(({ action }) => action).map(stepOf)).toContain(step);
    };
    await pLimit(4).map(writes, strike);
  });
});

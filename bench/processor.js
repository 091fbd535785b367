// How the machine's processor time is spent, from Linux's own accounts.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const TICKS_A_SECOND = 100;

/** Seconds so far: of the programs that this process ran, of this process, of everything else, and of nothing. */
export function processorTimes() {
  const [, ...machine] = readFileSync("/proc/stat", "utf8").split("\n")[0].split(/ +/).map(Number);
  const [user, nice, system, idle, waitingForDisk, interrupts, softInterrupts] = machine;
  const own = readFileSync("/proc/self/stat", "utf8").split(") ")[1].split(" ").map(Number);
  const [ownUser, ownSystem, childrenUser, childrenSystem] = own.slice(11);
  const ticks = { tool: childrenUser + childrenSystem, proxy: ownUser + ownSystem, idle: idle + waitingForDisk };
  ticks.server = user + nice + system + interrupts + softInterrupts - ticks.tool - ticks.proxy;
  return Object.fromEntries(Object.entries(ticks).map(([name, count]) => [name, count / TICKS_A_SECOND]));
}

export function spentSince(before) {
  return Object.fromEntries(Object.entries(processorTimes()).map(([name, seconds]) => [name, seconds - before[name]]));
}

/** Waits for the server's background jobs to end, so that no tool pays for the one before it. */
export async function untilQuiet(signal) {
  const giveUpAt = Date.now() + 300_000;
  while (Date.now() < giveUpAt) {
    const before = processorTimes();
    await sleep(400, undefined, { signal });
    if (spentSince(before).server < 0.08) return;
  }
  throw new Error("The machine has been busy with other work for five minutes, so no time can be trusted.");
}

export function describeSpent({ tool, proxy, server, idle }) {
  const parts = Object.entries({ tool, proxy, server, idle }).map(([name, seconds]) => `${name} ${seconds.toFixed(1)}`);
  return `processor seconds: ${parts.join(", ")}`;
}

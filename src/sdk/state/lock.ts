import { createHash, randomUUID } from "node:crypto";
import { readFileSync, readlinkSync } from "node:fs";
import { mkdir, open, readdir, rm, rmdir, writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import path from "node:path";
import { StateError, systemCode } from "../errors.js";
import type { Notice } from "../http/notice.js";
import { eitherSignal, sleep } from "../http/retry.js";
import type { StateView } from "./store.js";

// A lock is a folder. Each run that wants it puts a claim there, MACHINE.PID.RANDOM, and holds the lock if it then
// sees no other live claim. A dead run's claim is removed by its name, so taking over cannot hit a live one.

/** The part of a session that a lock needs. */
interface Session {
  state: StateView;
  notify(notice: Notice): void;
}

export interface LockOptions {
  signal?: AbortSignal;
  /** How long to wait for a live run to finish, before failing with "locked". Default: not at all. */
  waitMs?: number;
  /** Goes on without a lock where the state folder cannot be written, for work that needs no state. */
  optional?: boolean;
  /** How long a claim may go unrenewed before its run counts as dead. Default: 30,000. */
  staleMs?: number;
}

const STALE_MS = 30_000;
const RENEWALS_PER_STALE = 15;
const CONTENT = '{"format":1}';

/** Names the space in which a process id means something: containers can share a host name. */
function machineId(): string {
  const traits = [hostname()];
  try {
    traits.push(readFileSync("/proc/sys/kernel/random/boot_id", "utf8"), readlinkSync("/proc/self/ns/pid"));
  } catch {}
  return createHash("sha256").update(traits.join()).digest("hex").slice(0, 16);
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return systemCode(error) === "EPERM";
  }
}

/** Opens the file, since a network disk answers a bare `stat` from its cache. */
async function renewedAt(claim: string): Promise<number | undefined> {
  const handle = await open(claim).catch((error) => {
    if (systemCode(error) !== "ENOENT") throw error;
  });
  try {
    return (await handle?.stat())?.mtimeMs;
  } finally {
    await handle?.close();
  }
}

/** The other claims that may be live. Ages go by the disk's clock, which all machines on it share. */
async function rivalsOf(own: string, machine: string, staleMs: number) {
  const dir = path.dirname(own);
  const now = (await renewedAt(own)) ?? Date.now();
  const rivals: { name: string; pid: number; local: boolean; at: number }[] = [];
  for (const name of await readdir(dir)) {
    const [, itsMachine, pid] = /^(\w+)\.(\d+)\./.exec(name) ?? [];
    const claim = path.join(dir, name);
    const at = claim === own || !pid ? undefined : await renewedAt(claim);
    if (at === undefined) continue;
    const local = itsMachine === machine;
    // A live run renews its claim by this same clock, so one that is dated in the future is dead too.
    const isStale = Math.abs(now - at) > staleMs;
    const hasExited = local && !isRunning(Number(pid));
    if (isStale || hasExited) await rm(claim, { force: true });
    else rivals.push({ name, pid: Number(pid), local, at });
  }
  return rivals;
}

/** The run that releases a lock removes its empty folder, which can happen between making it and writing there. */
async function writeClaim(claim: string): Promise<void> {
  for (let triesLeft = 20; ; triesLeft--) {
    try {
      await mkdir(path.dirname(claim), { recursive: true, mode: 0o700 });
      return await writeFile(claim, CONTENT, { mode: 0o600 });
    } catch (error) {
      if (systemCode(error) !== "ENOENT" || triesLeft === 0) throw error;
    }
  }
}

interface ClaimOptions extends Omit<LockOptions, "optional"> {
  notify?(notice: Notice): void;
}

async function claimLock(dir: string, options: ClaimOptions): Promise<string> {
  const { signal, notify, staleMs = STALE_MS, waitMs = 0 } = options;
  const giveUpAt = performance.now() + waitMs;
  const machine = machineId();
  const firstSeen = new Map<string, number>();
  for (let round = 0; ; round++) {
    const own = path.join(dir, `${machine}.${process.pid}.${randomUUID()}`);
    await writeClaim(own);
    const rivals = await rivalsOf(own, machine, staleMs);
    if (rivals.length === 0) return own;
    await rm(own, { force: true });
    // A rival that only wanted the lock has withdrawn by the next round. One elsewhere is live once it renews.
    const holder = rivals.find(({ name, local, at }) => firstSeen.has(name) && (local || firstSeen.get(name) !== at));
    if (holder && performance.now() >= giveUpAt) {
      const who = holder.local ? `process ${holder.pid}` : "on another machine";
      throw new StateError("locked", `Another run (${who}) is working on this.`, {
        hint: "Let it finish or stop it, then run this again. A dead run's lock frees itself.",
      });
    }
    for (const { name, at } of rivals) firstSeen.set(name, at);
    if (round === 3 && !holder) {
      const message = `A run on another machine held this. Waiting up to ${staleMs / 1000} s to see if it still does.`;
      notify?.({ code: "lock_wait", message });
    }
    // The wait is random, so that two runs that withdrew together do not claim together again.
    const usualWaitMs = round < 3 || holder ? 40 : staleMs / 60;
    await sleep((0.5 + Math.random()) * usualWaitMs, signal);
  }
}

export interface Lock {
  /** Aborted, with the error as its reason, if another run took over while this one was suspended. */
  lost: AbortSignal;
  release(): Promise<void>;
}

/** Takes the lock that `key` names in the state folder. */
export async function takeLock(session: Session, key: readonly string[], options: LockOptions = {}): Promise<Lock> {
  try {
    return await lockFolder(session.state.pathOf("locks", key), { ...options, notify: session.notify });
  } catch (error) {
    const isFileError = systemCode(error)?.startsWith("E");
    if (!isFileError) throw error;
    if (!options.optional) throw session.state.unusable(error);
    return { lost: new AbortController().signal, release: async () => {} };
  }
}

/** Takes the lock whose claims are kept in `dir`. */
export async function lockFolder(dir: string, options: ClaimOptions = {}): Promise<Lock> {
  const { staleMs = STALE_MS } = options;
  const own = await claimLock(dir, options);
  const lost = new AbortController();
  const renew = () =>
    writeFile(own, CONTENT, { flag: "r+" }).catch((error) => {
      if (systemCode(error) !== "ENOENT") return;
      const hint = "Run it again once the other has finished.";
      lost.abort(new StateError("lock_lost", "Another run took this over while this one was suspended.", { hint }));
    });
  const timer = setInterval(renew, staleMs / RENEWALS_PER_STALE).unref();
  return {
    lost: lost.signal,
    async release() {
      clearInterval(timer);
      await rm(own, { force: true }).catch(() => {});
      // This fails, as it should, while another run has a claim there.
      await rmdir(dir).catch(() => {});
    },
  };
}

/** Runs `work` with a signal that also ends it if the lock is lost. */
export async function whileHeld<T>(lock: Lock, work: (signal: AbortSignal) => Promise<T>, signal?: AbortSignal) {
  try {
    return await work(eitherSignal(lock.lost, signal));
  } catch (error) {
    throw lock.lost.aborted ? lock.lost.reason : error;
  }
}

/** Runs `work` as the only run that holds `key`; throws a `StateError` "locked" while a live one does. */
export async function withLock<T>(
  session: Session,
  key: readonly string[],
  work: (signal: AbortSignal) => Promise<T>,
  options: LockOptions = {},
): Promise<T> {
  const lock = await takeLock(session, key, options);
  try {
    return await whileHeld(lock, work, options.signal);
  } finally {
    await lock.release();
  }
}

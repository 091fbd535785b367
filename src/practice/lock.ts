import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** A change holds the lock for a few milliseconds. One this old was left by a process whose id has been reused. */
const ABANDONED_MS = 15_000;

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

/** A name that says which process made a temporary file. */
export function ownName(): string {
  return `${process.pid}-${randomUUID()}`;
}

/** Whether the process that made `ownName()` has gone. */
export function isOrphan(name: string): boolean {
  try {
    process.kill(Number.parseInt(name, 10), 0);
    return false;
  } catch (error) {
    return errorCode(error) === "ESRCH";
  }
}

function release(lock: string, holder: string | undefined): void {
  try {
    if (holder) fs.rmSync(path.join(lock, holder), { force: true });
    fs.rmdirSync(lock);
  } catch {
    // Someone else has taken it already.
  }
}

function freeIfAbandoned(lock: string): void {
  try {
    const [holder] = fs.readdirSync(lock);
    if (!holder || isOrphan(holder) || Date.now() - fs.statSync(path.join(lock, holder)).mtimeMs > ABANDONED_MS) {
      release(lock, holder);
    }
  } catch (error) {
    if (errorCode(error) !== "ENOENT") throw error;
  }
}

/**
 * Runs `work` while no other process does. The lock is a folder that holds one file, named after its holder. A rename
 * takes it only while it is empty, and a dead holder is removed by name, so two waiters cannot both win.
 */
export async function locked<T>(lock: string, scratch: string, work: () => T): Promise<T> {
  const holder = ownName();
  const claim = path.join(scratch, holder);
  fs.mkdirSync(claim, { recursive: true });
  for (;;) {
    fs.writeFileSync(path.join(claim, holder), "");
    try {
      fs.renameSync(claim, lock);
      break;
    } catch (error) {
      const taken = ["ENOTEMPTY", "EEXIST", ...(process.platform === "win32" ? ["EPERM"] : [])];
      if (!taken.includes(errorCode(error) ?? "")) throw error;
    }
    freeIfAbandoned(lock);
    await sleep(1 + Math.random() * 4);
  }
  try {
    return work();
  } finally {
    release(lock, holder);
  }
}

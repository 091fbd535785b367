import { rename } from "node:fs/promises";
import { systemCode } from "../errors.js";
import { sleep } from "../http/retry.js";

const BLOCKED_CODES = ["EPERM", "EACCES", "EBUSY"];
const WAITS_MS = [20, 50, 100, 250, 500, 1000, 2000, 4000];

/** On Windows a virus scanner holds a new file open for a moment, so there a refusal is tried again. */
async function onceUnblocked(work: () => Promise<void>, platform: string): Promise<void> {
  for (const waitMs of platform === "win32" ? WAITS_MS : []) {
    try {
      return await work();
    } catch (error) {
      if (!BLOCKED_CODES.includes(systemCode(error) ?? "")) throw error;
      await sleep(waitMs);
    }
  }
  return work();
}

export function renameFile(from: string, to: string, platform: string = process.platform): Promise<void> {
  return onceUnblocked(() => rename(from, to), platform);
}

/** Writes a file in one step, so that a failure leaves the old one. A link is followed, and the mode is kept. */
export async function writeWhole(file: string, text: string, options: { mode?: number } = {}): Promise<void> {
  const { default: writeFileAtomic } = await import("write-file-atomic");
  return onceUnblocked(() => writeFileAtomic(file, text, options), process.platform);
}

import { rename } from "node:fs/promises";
import { systemCode } from "../errors.js";
import { sleep } from "../http/retry.js";

const BLOCKED_CODES = ["EPERM", "EACCES", "EBUSY"];
const WAITS_MS = [20, 50, 100, 250, 500, 1000, 2000, 4000];

/** Renames a file. On Windows a virus scanner holds a new file open for a moment, so there it is tried again. */
export async function renameFile(from: string, to: string, platform: string = process.platform): Promise<void> {
  for (let failures = 0; ; failures++) {
    try {
      return await rename(from, to);
    } catch (error) {
      const mayPass = platform === "win32" && BLOCKED_CODES.includes(systemCode(error) ?? "");
      const waitMs = WAITS_MS[failures];
      if (!mayPass || waitMs === undefined) throw error;
      await sleep(waitMs);
    }
  }
}

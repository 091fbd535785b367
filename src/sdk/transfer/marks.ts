import { createHash } from "node:crypto";
import { mkdir, open, readdir, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { systemCode } from "../errors.js";
import type { StateStore } from "../state/store.js";
import { normalKey } from "./keys.js";

const nameOf = (key: string) => createHash("sha256").update(normalKey(key)).digest("hex").slice(0, 32);

/**
 * Which files of a draft were begun here and not yet found whole on the server. Each mark is a file of its own, so
 * no run can overwrite another's, and none can be damaged into meaning "verified".
 */
export class UnverifiedMarks {
  readonly #dir: string;

  constructor(
    private readonly state: StateStore,
    draftId: string,
  ) {
    this.#dir = state.pathOf("unverified", [draftId]);
  }

  async add(keys: readonly string[]): Promise<void> {
    try {
      await mkdir(this.#dir, { recursive: true, mode: 0o700 });
      for (const key of keys) await writeFile(path.join(this.#dir, nameOf(key)), '{"format":1}', { mode: 0o600 });
    } catch (error) {
      throw this.state.unusable(error);
    }
    // Against a power cut. Windows cannot sync a folder.
    const folder = await open(this.#dir).catch(() => undefined);
    await folder?.sync().catch(() => {});
    await folder?.close();
  }

  async clear(key: string): Promise<void> {
    await rm(path.join(this.#dir, nameOf(key)), { force: true }).catch((error) => {
      throw this.state.unusable(error);
    });
  }

  /** Returns the test for whether a key is marked now. */
  async read(): Promise<(key: string) => boolean> {
    const names = await readdir(this.#dir).catch((error) => {
      if (systemCode(error) === "ENOENT") return [];
      throw this.state.unusable(error);
    });
    const marked = new Set<string>(names);
    return (key) => marked.size > 0 && marked.has(nameOf(key));
  }
}

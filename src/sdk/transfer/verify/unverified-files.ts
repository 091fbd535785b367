import { createHash } from "node:crypto";
import { mkdir, open, readdir, readFile, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { z } from "zod";
import { systemCode } from "../../errors.js";
import type { StateStore } from "../../state/store.js";
import { normalKey } from "../../wire/file-keys.js";

const Mark = z.object({ key: z.string() });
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
      for (const key of keys) {
        await writeFile(path.join(this.#dir, nameOf(key)), JSON.stringify({ format: 1, key }), { mode: 0o600 });
      }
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
    const marked = new Set(await this.#names());
    return (key) => marked.size > 0 && marked.has(nameOf(key));
  }

  /** The marked keys that are not among `files`. The server drops the entry of a stream that breaks off. */
  async besides(files: readonly { key: string }[]): Promise<string[]> {
    const names = new Set(await this.#names());
    for (const { key } of names.size > 0 ? files : []) names.delete(nameOf(key));
    const keys: string[] = [];
    for (const name of names) {
      try {
        keys.push(Mark.parse(JSON.parse(await readFile(path.join(this.#dir, name), "utf8"))).key);
      } catch {
        // Cleared just now, or cut short before its upload began.
      }
    }
    return keys.sort();
  }

  #names(): Promise<string[]> {
    return readdir(this.#dir).catch((error) => {
      if (systemCode(error) === "ENOENT") return [];
      throw this.state.unusable(error);
    });
  }
}

import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { open, readdir, readFile, rm } from "node:fs/promises";
import path from "node:path";
import { z } from "zod";
import { systemCode } from "../../errors.js";
import type { StateStore } from "../../state/store.js";
import { normalKey } from "../../wire/file-keys.js";

/** `md5` is there where the content was sent whole, and its commit was left to another call. */
const Note = z.object({ key: z.string(), md5: z.string().optional() });

const noteName = (key: string) => createHash("sha256").update(normalKey(key)).digest("hex").slice(0, 32);

/**
 * The files of a draft whose upload began on this machine, and that were not yet found whole on the server. Each is
 * noted in a file of its own, so that no run can overwrite another's notes and no damage can mean "verified".
 */
export class UnverifiedFiles {
  readonly #dir: string;

  constructor(
    private readonly state: StateStore,
    draftId: string,
  ) {
    this.#dir = state.pathOf("unverified", [draftId]);
  }

  async add(keys: readonly string[], md5?: string): Promise<void> {
    try {
      mkdirSync(this.#dir, { recursive: true, mode: 0o700 });
      for (const key of keys) {
        writeFileSync(path.join(this.#dir, noteName(key)), JSON.stringify({ format: 1, key, md5 }), { mode: 0o600 });
      }
    } catch (error) {
      throw this.state.unusable(error);
    }
    // Syncing keeps the notes through a power cut. Windows cannot sync a folder.
    const folder = await open(this.#dir).catch(() => undefined);
    await folder?.sync().catch(() => {});
    await folder?.close();
  }

  async clear(key: string): Promise<void> {
    await rm(path.join(this.#dir, noteName(key)), { force: true }).catch((error) => {
      throw this.state.unusable(error);
    });
  }

  /** Returns a function that tells whether a key is unverified now. */
  async read(): Promise<(key: string) => boolean> {
    const names = new Set(await this.#names());
    return (key) => names.size > 0 && names.has(noteName(key));
  }

  /** The checksum of what was sent under this key, if it was noted. */
  async sentChecksum(key: string): Promise<string | undefined> {
    return (await this.#readNote(noteName(key)))?.md5;
  }

  /** The unverified keys that are not among `files`. A stream that breaks off can leave no entry on the server. */
  async besides(files: readonly { key: string }[]): Promise<string[]> {
    const names = new Set(await this.#names());
    if (names.size === 0) return [];
    for (const { key } of files) names.delete(noteName(key));
    const notes = await Promise.all([...names].map((name) => this.#readNote(name)));
    return notes.flatMap((note) => note?.key ?? []).sort();
  }

  /** A note cannot be read if it was cleared just now, or was cut short before its upload began. */
  async #readNote(name: string): Promise<z.infer<typeof Note> | undefined> {
    try {
      return Note.parse(JSON.parse(await readFile(path.join(this.#dir, name), "utf8")));
    } catch {
      return undefined;
    }
  }

  #names(): Promise<string[]> {
    return readdir(this.#dir).catch((error) => {
      if (systemCode(error) === "ENOENT") return [];
      throw this.state.unusable(error);
    });
  }
}

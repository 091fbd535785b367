// What this machine knows about the files that it has put into a draft. Each fact is a file of its own, so that no run
// can overwrite another's notes, and so that a damaged note can never mean "verified".
import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { open, readdir, readFile, rename, rm, stat } from "node:fs/promises";
import path from "node:path";
import * as z from "zod";
import { systemCode } from "../../errors.js";
import type { StateStore, StateView } from "../../state/store.js";
import { normalKey } from "../../wire/file-keys.js";

/** `md5` is there where the content was sent whole, and its commit was left to another call. */
const Note = z.object({ key: z.string(), md5: z.string().optional() });

/** The note that an upload began, and that the server's copy was not yet found to be whole. */
const unverifiedNote = (key: string) => createHash("sha256").update(normalKey(key)).digest("hex").slice(0, 32);

/** The note that the draft has held a whole file under this key, and is still meant to. */
const heldNote = (key: string) => `${unverifiedNote(key)}.held`;

/** The note that a request which can delete a file got no answer. Its modification time tells when. */
const UNANSWERED_NOTE = "unanswered";

interface StoredFile {
  key: string;
  checksum?: string | null;
}

/** The keys that a draft is meant to have, and has not. */
export interface MissingFiles {
  /** Uploads that broke off, and left no entry on the server. */
  unfinished: string[];
  /** Files that the draft once held. */
  lost: string[];
}

/** Reads the notes of one draft. */
export class UploadNotes {
  protected readonly dir: string;

  constructor(
    protected readonly state: StateView,
    draftId: string,
  ) {
    this.dir = state.pathOf("unverified", [draftId]);
  }

  /** Those of the files that are not known to be whole. One that has the checksum of what was sent is whole. */
  async unverifiedAmong<File extends StoredFile>(files: readonly File[]): Promise<File[]> {
    const names = await this.#names();
    const unverified: File[] = [];
    for (const file of names.size > 0 ? files : []) {
      if (!names.has(unverifiedNote(file.key))) continue;
      const isAsSent = file.checksum && file.checksum === (await this.sentChecksum(file.key));
      if (!isAsSent) unverified.push(file);
    }
    return unverified;
  }

  /** The checksum of what was sent under this key, if it was noted. */
  async sentChecksum(key: string): Promise<string | undefined> {
    return (await this.#read(unverifiedNote(key)))?.md5;
  }

  /** The noted keys that are not among `files`. */
  async missingFrom(files: readonly StoredFile[]): Promise<MissingFiles> {
    const names = await this.#names();
    for (const { key } of names.size > 0 ? files : []) {
      names.delete(unverifiedNote(key));
      names.delete(heldNote(key));
    }
    const notes = await Promise.all([...names].map((name) => this.#read(name)));
    const keys = [...new Set(notes.flatMap((note) => note?.key || []))].sort();
    const wasHeld = (key: string) => names.has(heldNote(key));
    return { unfinished: keys.filter((key) => !wasHeld(key)), lost: keys.filter(wasHeld) };
  }

  /** When a request that can delete a file last ended without an answer. */
  async unansweredAt(): Promise<number | undefined> {
    return (await stat(path.join(this.dir, UNANSWERED_NOTE)).catch(() => undefined))?.mtimeMs;
  }

  /** A note cannot be read if it was removed just now, or was cut short before its upload began. */
  async #read(name: string): Promise<z.infer<typeof Note> | undefined> {
    try {
      return Note.parse(JSON.parse(await readFile(path.join(this.dir, name), "utf8")));
    } catch {
      return undefined;
    }
  }

  async #names(): Promise<Set<string>> {
    return new Set(await readdir(this.dir).catch((error) => this.unlessAbsent(error)));
  }

  protected unlessAbsent(error: unknown): undefined {
    if (systemCode(error) === "ENOENT") return undefined;
    throw this.state.unusable(error);
  }
}

/** Reads and changes the notes of one draft. */
export class UploadNoteKeeper extends UploadNotes {
  /** Unlike a reader, it asks for the state that may be written. */
  constructor(state: StateStore, draftId: string) {
    super(state, draftId);
  }

  noteBegun(keys: readonly string[], md5?: string): Promise<void> {
    return this.#write(keys, unverifiedNote, md5);
  }

  /** For files that were linked from the last version, and for a file that is about to be replaced. */
  noteHeld(keys: readonly string[]): Promise<void> {
    return this.#write(keys, heldNote);
  }

  readonly noteUnanswered = (): Promise<void> => this.#write([""], () => UNANSWERED_NOTE);

  /** Turns the note of an upload into that of a whole file. It does nothing for a file that did not come from here. */
  async noteVerified(key: string): Promise<void> {
    const [from, to] = [path.join(this.dir, unverifiedNote(key)), path.join(this.dir, heldNote(key))];
    await rename(from, to).catch((error) => this.unlessAbsent(error));
  }

  /** Gives up an upload. If it was to replace a file, the draft is still meant to hold that key. */
  forgetUpload(key: string): Promise<void> {
    return this.#remove(unverifiedNote(key));
  }

  /** Notes that the draft is no longer meant to hold this key. */
  async forgetFile(key: string): Promise<void> {
    await Promise.all([this.#remove(unverifiedNote(key)), this.#remove(heldNote(key))]);
  }

  /** For a draft that was published or deleted. */
  forgetAll(): Promise<void> {
    return this.#remove(".");
  }

  async #write(keys: readonly string[], nameOf: (key: string) => string, md5?: string): Promise<void> {
    try {
      mkdirSync(this.dir, { recursive: true, mode: 0o700 });
      for (const key of keys) {
        writeFileSync(path.join(this.dir, nameOf(key)), JSON.stringify({ format: 1, key, md5 }), { mode: 0o600 });
      }
    } catch (error) {
      throw this.state.unusable(error);
    }
    // Syncing keeps the notes through a power cut. Windows cannot sync a folder.
    const folder = await open(this.dir).catch(() => undefined);
    await folder?.sync().catch(() => {});
    await folder?.close();
  }

  async #remove(name: string): Promise<void> {
    await rm(path.join(this.dir, name), { recursive: true }).catch((error) => this.unlessAbsent(error));
  }
}

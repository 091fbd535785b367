import { randomUUID } from "node:crypto";
import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { hostname, uptime } from "node:os";
import path from "node:path";
import * as z from "zod";
import { systemCode } from "../../../sdk/errors.js";
import type { StateStore } from "../../../sdk/state/store.js";
import { uploadSource } from "./hidden-files.js";
import { isObject } from "./paths.js";
import { type EditorState, isDirty } from "./state.js";
import type { Work } from "./work.js";

// Each editor keeps its unsaved work in a slot of its own, so that two editors never overwrite each other's. A folder
// for each record, file or new draft holds an empty file for each slot, by which the next editor finds them.

const KIND = "unsaved";
const PAUSE_MS = 250;

const WorkSchema = z.custom<Work>((value) => isObject(value) && isObject(value.metadata));
const OpenDialogSchema = z.object({
  kind: z.enum(["embargo", "doi", "customField"]),
  /** The name of the custom field that was being changed. */
  field: z.string().optional(),
  values: z.record(z.string(), z.union([z.string(), z.boolean()])),
});
const UnsavedSchema = z.object({
  at: z.string(),
  base: WorkSchema,
  work: WorkSchema,
  names: z.record(z.string(), z.string()),
  uploads: z.array(
    z.object({ key: z.string(), path: z.string(), zip: z.boolean(), skipHidden: z.boolean().optional() }),
  ),
  dialog: OpenDialogSchema.optional(),
  /** The editor that is still working on it. One that closes in good order takes this off. */
  editor: z.object({ host: z.string(), pid: z.number() }).optional(),
});

export type OpenDialog = z.infer<typeof OpenDialogSchema>;

/** What an earlier run left unsaved, with what it started from, so that it can be merged with what came since. */
export type Unsaved = z.infer<typeof UnsavedSchema>;

/** Names a record, a record file, or the drafts that were never saved. */
export type Subject = readonly string[];

export interface LeftOver {
  unsaved: Unsaved;
  /** Whether the editor that wrote it is still running. */
  inUse: boolean;
  discard(): Promise<void>;
}

export function unsavedOf(
  state: EditorState,
  names: ReadonlyMap<string, string>,
  dialog?: OpenDialog,
): Unsaved | undefined {
  const uploads = state.files.flatMap(({ local }) => (local ? [uploadSource(local)] : []));
  if (!isDirty(state) && uploads.length === 0 && !dialog) return undefined;
  const { base, work } = state;
  return { at: new Date().toISOString(), base, work, names: Object.fromEntries(names), uploads, dialog };
}

/** Only a process on this machine can be asked. Its id may have been given out again since the machine started. */
function isInUse({ editor, at }: Unsaved): boolean {
  const machineStartedAt = Date.now() - uptime() * 1000;
  if (editor?.host !== hostname() || Date.parse(at) < machineStartedAt) return false;
  try {
    return process.kill(editor.pid, 0);
  } catch {
    return false;
  }
}

/** Keeps unsaved work on disk as it is made, since a dropped line or a killed process gives no time to do it then. */
export class Recovery {
  readonly #slot = randomUUID();
  #snapshot: (() => { subject: Subject; unsaved?: Unsaved }) | undefined;
  #timer: NodeJS.Timeout | undefined;
  #writing = Promise.resolve(true);
  #closed = false;

  constructor(
    private readonly store: StateStore,
    private subject: Subject,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  /** What other editors have kept for the same subject, the newest first. */
  async leftOvers(): Promise<LeftOver[]> {
    const { subject } = this;
    const slots = await readdir(this.#slotFolder(subject)).catch((error) => {
      if (systemCode(error) === "ENOENT") return [];
      throw this.store.unusable(error);
    });
    const found: LeftOver[] = [];
    // The first release kept one document for each subject, with no slot.
    for (const slot of [undefined, ...slots.filter((name) => name !== this.#slot)]) {
      const unsaved = await this.store.read(KIND, slot ? [...subject, slot] : subject, UnsavedSchema);
      if (unsaved) found.push({ unsaved, inUse: isInUse(unsaved), discard: () => this.#remove(subject, slot) });
    }
    return found.sort((a, b) => b.unsaved.at.localeCompare(a.unsaved.at));
  }

  /** Writes soon. The subject changes when a new draft gets its id. */
  keep(snapshot: () => { subject: Subject; unsaved?: Unsaved }): void {
    this.#closed = false;
    this.#snapshot = snapshot;
    this.#timer ??= setTimeout(() => this.flush(), PAUSE_MS);
  }

  discard(): Promise<boolean> {
    this.#snapshot = () => ({ subject: this.subject });
    return this.flush();
  }

  /** Writes now, and leaves the work to the next editor unless more is kept afterwards. */
  close(): Promise<boolean> {
    this.#closed = true;
    return this.flush();
  }

  /** Writes now, and tells whether that worked. */
  flush(): Promise<boolean> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const { subject = this.subject, unsaved } = this.#snapshot?.() ?? {};
    const earlierSubject = this.subject;
    this.subject = subject;
    this.#writing = this.#writing.then(async () => {
      try {
        await (unsaved ? this.#store(subject, unsaved) : this.#remove(subject, this.#slot));
        if (earlierSubject.join() !== subject.join()) await this.#remove(earlierSubject, this.#slot);
        return true;
      } catch (error) {
        this.onFailure(error);
        return false;
      }
    });
    return this.#writing;
  }

  #slotFolder(subject: Subject): string {
    return this.store.pathOf("unsaved-slots", subject);
  }

  async #store(subject: Subject, unsaved: Unsaved): Promise<void> {
    const folder = this.#slotFolder(subject);
    try {
      await mkdir(folder, { recursive: true, mode: 0o700 });
      await writeFile(path.join(folder, this.#slot), "");
    } catch (error) {
      throw this.store.unusable(error);
    }
    const editor = this.#closed ? undefined : { host: hostname(), pid: process.pid };
    await this.store.write(KIND, [...subject, this.#slot], { ...unsaved, editor });
  }

  async #remove(subject: Subject, slot: string | undefined): Promise<void> {
    await this.store.remove(KIND, slot ? [...subject, slot] : subject);
    if (slot) await rm(path.join(this.#slotFolder(subject), slot), { force: true });
  }
}

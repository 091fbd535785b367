import { type FileEntry, listEntries, rereadEntry } from "../../endpoints/file-entries.js";
import type { Session } from "../../session.js";
import { byKey } from "../../wire/file-keys.js";
import type { RepoRecord } from "../../wire/record.js";

/**
 * While other files are still being sent, a committed one waits this long for them to share its request. Listing a
 * draft of many files costs the server as much as several small uploads.
 */
const GATHERING_MS = 10_000;

interface Watcher {
  entry: FileEntry;
  resolve(fresh: FileEntry | undefined): void;
  reject(error: unknown): void;
}

/** Rereads the entries of files that wait for the server's checksum, with one request for all that wait together. */
export class EntryWatch {
  #watchers: Watcher[] = [];
  #timer: NodeJS.Timeout | undefined;

  /** `unfinished` is the number of files that may come to ask. */
  constructor(
    private readonly run: { session: Session; draft: RepoRecord; signal: AbortSignal },
    private unfinished: number,
  ) {}

  readonly reread = (entry: FileEntry): Promise<FileEntry | undefined> =>
    new Promise((resolve, reject) => {
      this.#watchers.push({ entry, resolve, reject });
      this.#timer ??= setTimeout(() => this.#ask(), GATHERING_MS);
      this.#askIfAllWait();
    });

  /** Notes that a file is verified or has failed, so that no other waits for it. */
  noteFinished(): void {
    this.unfinished--;
    this.#askIfAllWait();
  }

  #askIfAllWait(): void {
    if (this.#watchers.length > 0 && this.#watchers.length >= this.unfinished) this.#ask();
  }

  #ask(): void {
    const watchers = this.#watchers.splice(0);
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const found = this.#read(watchers.map(({ entry }) => entry)).then(byKey);
    for (const { entry, resolve, reject } of watchers) found.then((find) => resolve(find(entry.key)), reject);
  }

  async #read([entry, ...others]: FileEntry[]): Promise<FileEntry[]> {
    const { session, draft, signal } = this.run;
    if (!entry || others.length > 0) return listEntries(session, draft, { signal });
    const fresh = await rereadEntry(session, draft, entry, { signal });
    return fresh ? [fresh] : [];
  }
}

import pLimit from "p-limit";
import type { RepoClient } from "../../../sdk/client.js";
import { AbortedError } from "../../../sdk/errors.js";
import type { LocalFile } from "../../../sdk/transfer/sources/types.js";
import type { TransferEvent } from "../../../sdk/transfer/types.js";
import type { RepoRecord } from "../../../sdk/wire/record.js";
import type { EditorEvent, FileRow } from "./state.js";

const AT_ONCE = 3;
const REDRAW_MS = 250;

/** A draft's files. Each upload runs by itself, behind the editing, so that one can be cancelled or tried again. */
export class Uploads {
  readonly #limit = pLimit(AT_ONCE);
  readonly #running = new Map<string, { controller: AbortController; ended: Promise<void> }>();

  constructor(
    private readonly client: RepoClient,
    private readonly dispatch: (event: EditorEvent) => void,
    private readonly onFailure: (key: string, error: unknown) => void,
  ) {}

  async list(record: RepoRecord | undefined, signal: AbortSignal): Promise<void> {
    const entries = record ? await this.client.files.list(record, { signal }) : [];
    const files = entries.map(
      (entry): FileRow => ({
        key: entry.key,
        size: entry.size ?? 0,
        status: entry.status === "completed" && !entry.unverified ? "done" : "pending",
        checksum: entry.checksum ?? undefined,
      }),
    );
    this.dispatch({ type: "filesListed", files });
  }

  start(draft: RepoRecord, files: LocalFile[]): void {
    this.dispatch({ type: "filesQueued", files });
    for (const file of files) {
      const controller = new AbortController();
      const entry = { controller, ended: Promise.resolve() };
      this.#running.set(file.key, entry);
      void this.#limit(() => {
        if (!controller.signal.aborted) entry.ended = this.#send(draft, file, controller.signal);
        return entry.ended;
      });
    }
  }

  /** Stops the upload, if there is one, and takes what arrived off the server. */
  async remove(draft: RepoRecord, key: string, signal: AbortSignal): Promise<void> {
    const running = this.#running.get(key);
    running?.controller.abort();
    await running?.ended;
    if (running) this.dispatch({ type: "fileChanged", key, change: { status: "failed", error: new AbortedError() } });
    await this.client.files.discard(draft, [key], { signal });
    this.dispatch({ type: "fileGone", key });
  }

  /** What has arrived stays on the server, for a later run to go on from. */
  stop(): void {
    for (const { controller } of this.#running.values()) controller.abort();
  }

  async #send(draft: RepoRecord, file: LocalFile, signal: AbortSignal): Promise<void> {
    const change = (change: Partial<FileRow>) => this.dispatch({ type: "fileChanged", key: file.key, change });
    let drawnAt = 0;
    const onProgress = (event: TransferEvent) => {
      // A large file waits until the one before it is through, and only then starts.
      if (event.type === "started") change({ status: "uploading", bytes: 0 });
      if (event.type === "verifying") change({ status: "verifying" });
      if (event.type !== "progress" || Date.now() - drawnAt < REDRAW_MS) return;
      drawnAt = Date.now();
      change({ status: "uploading", bytes: event.bytes });
    };
    try {
      const [sent] = await this.client.files.uploadScanned(draft, [file], { onProgress, signal });
      change({ status: "done", checksum: sent?.checksum, local: undefined });
    } catch (error) {
      if (signal.aborted) return;
      change({ status: "failed", error });
      this.onFailure(file.key, error);
    } finally {
      this.#running.delete(file.key);
    }
  }
}

import { mkdir, rm } from "node:fs/promises";
import { z } from "zod";
import { deposit } from "../deposit/deposit.js";
import type { DepositFile, DepositOptions, DepositPreview, DepositResult } from "../deposit/types.js";
import { isCompleted, listEntries } from "../endpoints/file-entries.js";
import { locate, type RecordRef, sessionFor } from "../endpoints/locate.js";
import { InputError, NotFoundError } from "../errors.js";
import { enforce } from "../rules/refusal.js";
import type { Session } from "../session.js";
import { withLock } from "../state/lock.js";
import { downloadSelection } from "../transfer/download/download.js";
import { recordToRead, type Selection, selectFiles, type Target } from "../transfer/download/select.js";
import { quotaRefusalFor, type TransferOptions, totalSize } from "../transfer/index.js";
import { assertSendable } from "../transfer/sources/keys.js";
import { byKey } from "../wire/file-keys.js";
import type { RepoRecord } from "../wire/record.js";
import { portableBody } from "./mirror/portable.js";
import { RecordFolder } from "./mirror/record-folder.js";

export type PassedOn = "set" | "record" | "new" | "overwrite" | "adopt" | "dryRun" | "onPlan" | "onEvent";

/** `record`, `new` and the others that a deposit has too are about the copy, on the second server. */
export interface CopyOptions extends TransferOptions, Pick<DepositOptions, PassedOn> {
  /** Copy this version of the record: its name, such as `1.2`, or `latest`. */
  version?: string;
}

const EarlierCopy = z.object({ id: z.string() });

/** Copies one record. Each session talks to its own server only, so neither token can reach the other. */
class Copy {
  readonly #stateKey: string[];

  constructor(
    private readonly source: Selection,
    private readonly target: Session,
    private readonly options: CopyOptions,
  ) {
    this.#stateKey = [source.session.http.url, source.record.id, source.record.created];
  }

  async run(): Promise<DepositResult | DepositPreview> {
    const { options, target } = this;
    const existing = await this.#existingCopy();
    const missing = await this.#filesMissingFrom(existing);
    // All that the second server would refuse is found before a byte is downloaded.
    assertSendable(target, missing);
    enforce(await quotaRefusalFor(target, existing, this.source.targets, options));
    const preview = await this.#preview(existing, missing);
    if (options.dryRun) return preview;
    if (missing.length === 0) return { ...(await this.#deposit(existing, {})), files: preview.files };
    const work = (signal: AbortSignal) => this.#copyThroughDisk(existing, signal);
    return withLock(target, ["copy", ...this.#stateKey], work, { signal: options.signal });
  }

  /** The record that was named, or the one that an earlier copy made if it is still there. */
  async #existingCopy(): Promise<RepoRecord | undefined> {
    const { options, target } = this;
    const read = (ref: string) => locate(target, ref, ["draft", "published"], options);
    if (options.record !== undefined) return read(options.record);
    const earlier = options.new ? undefined : await target.state.read("copies", this.#stateKey, EarlierCopy);
    if (!earlier) return undefined;
    return read(earlier.id).catch((error) => {
      if (error instanceof NotFoundError) return undefined;
      throw error;
    });
  }

  async #filesMissingFrom(copy: RepoRecord | undefined) {
    const copied = byKey(copy ? (await listEntries(this.target, copy, this.options)).filter(isCompleted) : []);
    return this.source.targets.filter(({ key, entries: [entry] }) => {
      const isCopied = entry?.checksum?.startsWith("md5:") && copied(key)?.checksum === entry.checksum;
      return !isCopied;
    });
  }

  /** The files wait in the state folder, so that a copy that was interrupted goes on in either direction. */
  async #copyThroughDisk(existing: RepoRecord | undefined, signal: AbortSignal) {
    const { source, target } = this;
    const { concurrency, connections, limitRate, onProgress } = this.options;
    const folder = new RecordFolder(target.state.pathOf("copy-files", this.#stateKey), source.session.http.url);
    const keys = source.targets.map(({ key }) => key);
    const hasStaleFiles = (await folder.knownKeys()).some((key) => !keys.includes(key));
    if (hasStaleFiles) await rm(folder.dir, { recursive: true, force: true });
    await mkdir(folder.dir, { recursive: true, mode: 0o700 });
    await folder.saveKeys(keys);
    await downloadSelection(source, folder.files, {
      concurrency,
      connections,
      limitRate,
      onProgress,
      signal,
      overwrite: true,
    });
    const result = await this.#deposit(existing, { paths: [folder.files], signal });
    await rm(folder.dir, { recursive: true, force: true });
    return result;
  }

  async #deposit(existing: RepoRecord | undefined, overrides: DepositOptions) {
    const { set, overwrite, adopt, signal, onPlan, onEvent, onProgress } = this.options;
    const { concurrency, connections, limitRate, transfer } = this.options;
    const meta = portableBody(this.source.record);
    let id: string | undefined;
    try {
      return await deposit(this.target, {
        ...{ meta: { ...meta }, set, overwrite, adopt, keep: true, record: existing?.id, new: this.options.new },
        ...{ concurrency, connections, limitRate, transfer, signal, onPlan, onProgress },
        onEvent(event) {
          if (event.type === "record") id = event.id;
          onEvent?.(event);
        },
        ...overrides,
      });
    } finally {
      if (id !== undefined) await this.target.state.write("copies", this.#stateKey, { id });
    }
  }

  /** A dry run of the deposit. One byte stands in for each file, and the real sizes are then put into its answer. */
  async #preview(existing: RepoRecord | undefined, missing: Target[]): Promise<DepositPreview> {
    const { dryRun, onPlan } = this.options;
    const paths = missing.map(({ key }) => ({ key, data: Uint8Array.of(0) }));
    const overrides = { paths, dryRun: true, onPlan: dryRun ? onPlan : undefined, onProgress: undefined };
    const preview = (await this.#deposit(existing, overrides)) as DepositPreview;
    const files = this.source.targets.map((file): DepositFile => {
      const action = missing.includes(file) ? "uploaded" : "kept";
      return { key: file.key, size: file.size, checksum: file.entries[0]?.checksum ?? null, action };
    });
    const plan = preview.plan.map((step) => (step.type === "upload" ? { ...step, bytes: totalSize(missing) } : step));
    return { ...preview, files, plan };
  }
}

/** Makes a draft on the target's server with a record's metadata and files. It never publishes. */
export async function copyRecord(
  sourceSession: Session,
  ref: RecordRef,
  target: Session,
  options: CopyOptions = {},
): Promise<DepositResult | DepositPreview> {
  if (sourceSession.http.url === target.http.url) {
    throw new InputError("same_server", `The record is on ${target.http.url} already.`, {
      hint: "To start a second record from it there, mirror it and deposit that folder as a new record.",
    });
  }
  if (options.new && options.record !== undefined) {
    throw new InputError("usage", "A copy goes either into a new record or into a named one, and not both.");
  }
  const { signal, version } = options;
  const session = sessionFor(sourceSession, ref);
  const record = await recordToRead(session, ref, { signal, version });
  return new Copy(await selectFiles(session, record, { signal, join: false }), target, options).run();
}

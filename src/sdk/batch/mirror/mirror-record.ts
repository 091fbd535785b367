import path from "node:path";
import { locate } from "../../endpoints/locate.js";
import { AuthError, RepoError } from "../../errors.js";
import type { Session } from "../../session.js";
import { listSome } from "../../text.js";
import { downloadSelection } from "../../transfer/download/download.js";
import { folderOf } from "../../transfer/download/paths.js";
import { type Selection, selectFiles } from "../../transfer/download/select.js";
import type { DownloadedFile, TransferEvent } from "../../transfer/index.js";
import { FILES_FOLDER } from "../../transfer/sources/mirrored.js";
import type { RepoRecord } from "../../wire/record.js";
import type { Listed } from "./find.js";
import { RecordFolder } from "./record-folder.js";
import type { MirroredRecord, MirrorOptions } from "./types.js";

/** Many records have a file of the same name, so each key in a progress event starts with the record's id. */
function underId(id: string, event: TransferEvent): TransferEvent {
  if (event.type !== "planned") return { ...event, key: `${id}/${event.key}` };
  return { ...event, files: event.files.map(({ key, size }) => ({ key: `${id}/${key}`, size })) };
}

/** The files as a published record itself lists them. They have no addresses, so they serve only for comparing. */
function listedFiles(session: Session, record: RepoRecord): Selection | undefined {
  const { entries } = record.files;
  const files = Object.values(entries ?? {});
  if (record.is_draft || !entries || !files.every(({ checksum }) => checksum?.startsWith("md5:"))) {
    return undefined;
  }
  const targets = files.map(({ key, size, checksum }) => {
    return { key, size: size ?? 0, entries: [{ key, size, checksum, status: "completed", links: {} }] };
  });
  return { session, record, targets };
}

/** Brings one record's folder up to date. */
export class RecordMirror {
  readonly #folder: RecordFolder;
  readonly #session: Session;

  constructor(
    private readonly listed: Listed,
    root: string,
    private readonly options: MirrorOptions,
  ) {
    this.#session = listed.session;
    this.#folder = new RecordFolder(folderOf(listed.id, root), listed.session.http.url);
  }

  async run(): Promise<MirroredRecord> {
    const folder = this.#folder;
    const { dryRun, metadataOnly } = this.options;
    const knownKeys = await folder.knownKeys();
    const saved = await folder.savedRecord();
    const isListedAsSaved = saved && !saved.is_draft && saved.revision_id === this.listed.revision;
    const record = isListedAsSaved ? saved : await this.#read();
    const isSameRevision = saved?.revision_id === record.revision_id && saved.is_draft === record.is_draft;
    const metadataChanged = !isSameRevision || !(await folder.hasRecordFile());
    if (metadataChanged && !dryRun) {
      await folder.saveKeys(knownKeys);
      await folder.saveMetadata(record);
    }

    const files = metadataOnly ? [] : await this.#mirrorFiles(record, knownKeys);
    const changed = metadataChanged || files?.some(({ action }) => action === "downloaded");
    return {
      id: record.id,
      title: record.metadata.title ?? "",
      path: folder.dir,
      outcome: saved ? (changed ? "updated" : "unchanged") : "new",
      files: files ?? [],
      restricted: files === undefined,
    };
  }

  #read(): Promise<RepoRecord> {
    const sides = this.listed.isPublished ? (["published"] as const) : (["draft", "published"] as const);
    return locate(this.#session, this.listed.id, sides, this.options);
  }

  /** It is `undefined` if the files are restricted. */
  async #mirrorFiles(record: RepoRecord, knownKeys: string[]): Promise<DownloadedFile[] | undefined> {
    const unchanged = await this.#filesIfUnchanged(record, knownKeys);
    if (unchanged) return unchanged;
    const { signal, dryRun, concurrency, connections, limitRate, onProgress } = this.options;
    const selection = await selectFiles(this.#session, record, { join: false, signal }).catch((error) => {
      const isRestricted = error instanceof AuthError && error.code !== "bad_token" && record.access.files !== "public";
      if (!isRestricted) throw error;
    });
    if (!selection) return undefined;

    const keys = selection.targets.map(({ key }) => key);
    if (!dryRun) await this.#folder.saveKeys(keys);
    this.#tellOfRemoved(record, knownKeys, keys);
    return downloadSelection(selection, this.#folder.files, {
      ...{ signal, dryRun, concurrency, connections, limitRate },
      overwrite: true,
      beforeReplace: (key) => this.#folder.setAside(path.join(FILES_FOLDER, key)),
      onProgress: (event) => onProgress?.(underId(record.id, event)),
    });
  }

  /** Compares the disk with the checksums in the record itself, which takes no request. */
  async #filesIfUnchanged(record: RepoRecord, knownKeys: string[]): Promise<DownloadedFile[] | undefined> {
    const selection = listedFiles(this.#session, record);
    const isKnown =
      selection?.targets.length === knownKeys.length && selection.targets.every(({ key }) => knownKeys.includes(key));
    if (!selection || !isKnown) return undefined;
    const options = { signal: this.options.signal, dryRun: true, overwrite: true };
    // A file that cannot be compared fails again in the download, which reports it.
    const files = await downloadSelection(selection, this.#folder.files, options).catch((error) => {
      if (!(error instanceof RepoError)) throw error;
    });
    return files?.every(({ action }) => action === "kept") ? files : undefined;
  }

  #tellOfRemoved(record: RepoRecord, knownKeys: string[], keys: string[]): void {
    const names = listSome(knownKeys.filter((key) => !keys.includes(key)));
    if (!names) return;
    const message = `${record.id} no longer has ${names}. What was mirrored of that stays in ${this.#folder.files}.`;
    this.#session.notify({ code: "removed_on_server", message, params: { id: record.id, names } });
  }
}

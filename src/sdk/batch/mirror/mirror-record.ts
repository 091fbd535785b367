import { chmod, stat } from "node:fs/promises";
import path from "node:path";
import { isCompleted, listEntries } from "../../endpoints/file-entries.js";
import { locate } from "../../endpoints/locate.js";
import { AuthError, RepoError } from "../../errors.js";
import type { Session } from "../../session.js";
import { listSome } from "../../text.js";
import type { DownloadedFile } from "../../transfer/download/download.js";
import { downloadSelection } from "../../transfer/download/download.js";
import { folderOf } from "../../transfer/download/paths.js";
import { type Selection, selectFiles } from "../../transfer/download/select.js";
import { FILES_FOLDER } from "../../transfer/sources/mirrored.js";
import type { TransferEvent } from "../../transfer/types.js";
import { link, type RepoRecord } from "../../wire/record.js";
import { type Details, mediaFileCount, readDetails } from "./details.js";
import type { Listed } from "./find.js";
import { RecordFolder } from "./record-folder.js";
import type { MirroredRecord, MirrorOptions } from "./types.js";

const MEDIA_FOLDER = "media-files";

/** Many records have a file of the same name, so each key in a progress event starts with the record's id. */
function underId(id: string, event: TransferEvent): TransferEvent {
  if (event.type !== "planned") return { ...event, key: `${id}/${event.key}` };
  return { ...event, files: event.files.map(({ key, size }) => ({ key: `${id}/${key}`, size })) };
}

/** All that a backup has to follow. A change of communities or shares, or a lost file, does not raise the revision. */
function stateOf({ revision_id, is_draft, status, parent, files, media_files }: RepoRecord): string {
  const { links: _links, ...access } = parent.access ?? {};
  const stored = Object.values(files.entries ?? {}).map(({ key, size, checksum }) => [key, size, checksum]);
  return JSON.stringify([
    revision_id,
    is_draft,
    status,
    parent.communities?.ids,
    parent.communities?.default,
    access,
    stored.sort(),
    mediaFileCount({ media_files }),
  ]);
}

/** Brings one record's folder up to date. */
export class RecordMirror {
  readonly #folder: RecordFolder;
  readonly #session: Session;
  #hasMovedFiles = false;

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
    const [manifest, saved, savedDetails] = [
      await folder.manifest(),
      await folder.savedRecord(),
      await folder.savedDetails(),
    ];
    const sides = this.listed.isPublished ? (["published"] as const) : (["draft", "published"] as const);
    const record = await locate(this.#session, this.listed.id, sides, this.options);
    const isAsSaved = saved !== undefined && stateOf(saved) === stateOf(record) && (await folder.hasRecordFile());
    // A draft's files can be described anew without any sign of it in the draft itself.
    const knownDetails = isAsSaved && !record.is_draft ? savedDetails : undefined;
    const keptFiles = manifest && !manifest.incomplete ? await this.#filesIfInPlace(record, knownDetails) : undefined;
    const selection = keptFiles ? undefined : await this.#select(record);
    const entries = selection?.targets.flatMap((target) => target.entries);
    const details = (keptFiles && knownDetails) || (await readDetails(this.#session, record, entries, this.options));
    const keys = details.files?.map(({ key }) => key) ?? manifest?.keys ?? [];

    const metadataChanged = !isAsSaved || JSON.stringify(details) !== JSON.stringify(savedDetails);
    const isPrivate = record.is_draft || record.access.files !== "public";
    if (!dryRun) await folder.create({ isPrivate });
    if (!dryRun && (metadataChanged || (selection && !metadataOnly))) {
      const hasSameFiles = JSON.stringify(details.files) === JSON.stringify(savedDetails?.files ?? details.files);
      const staysComplete = manifest && !manifest.incomplete && hasSameFiles && (metadataOnly || !selection);
      await folder.saveKeys(keys, { complete: Boolean(staysComplete) || !record.files.enabled });
      if (metadataChanged) await folder.saveMetadata(record, details);
    }
    const files = metadataOnly ? [] : (keptFiles ?? (selection && (await this.#download(selection, FILES_FOLDER))));
    const media = !metadataOnly && files ? await this.#mirrorMediaFiles(record) : [];
    if (!dryRun && !metadataOnly && selection) await folder.saveKeys(keys, { complete: true });
    if (!dryRun && isPrivate) for (const file of [...(files ?? []), ...media]) await closeToOthers(file.path);

    const hasFetched = [...(files ?? []), ...media].some(({ action }) => action === "downloaded");
    return {
      id: record.id,
      title: record.metadata.title ?? "",
      path: folder.dir,
      outcome: saved ? (metadataChanged || hasFetched || this.#hasMovedFiles ? "updated" : "unchanged") : "new",
      files: files ?? [],
      restricted: files === undefined,
    };
  }

  /** It is `undefined` if the files are restricted. */
  #select(record: RepoRecord): Promise<Selection | undefined> {
    return selectFiles(this.#session, record, { join: false, signal: this.options.signal }).catch((error) => {
      const isRestricted = error instanceof AuthError && error.code !== "bad_token" && record.access.files !== "public";
      if (!isRestricted) throw error;
      return undefined;
    });
  }

  /** Makes one of the record's folders hold exactly these files. */
  async #download(selection: Selection, name: string): Promise<DownloadedFile[]> {
    const { signal, dryRun, concurrency, connections, limitRate, onProgress } = this.options;
    const { id } = selection.record;
    const withdrawn = await this.#folder.filesBesides(
      name,
      selection.targets.map(({ key }) => key),
    );
    if (withdrawn.length > 0) {
      this.#hasMovedFiles = true;
      if (!dryRun) for (const key of withdrawn) await this.#folder.setAside(path.join(name, key));
      const names = listSome(withdrawn);
      const message = `${id} does not have ${names} any more, so the mirror keeps that under earlier/.`;
      this.#session.notify({ code: "removed_on_server", message, params: { id, names } });
    }
    return downloadSelection(selection, path.join(this.#folder.dir, name), {
      ...{ signal, dryRun, concurrency, connections, limitRate },
      overwrite: true,
      beforeReplace: (key) => this.#folder.setAside(path.join(name, key)),
      onProgress: (event) => onProgress?.(underId(id, event)),
    });
  }

  /** The server serves media files as it does a record's own, under another address. */
  async #mirrorMediaFiles(record: RepoRecord): Promise<DownloadedFile[]> {
    if (mediaFileCount(record) === 0) return [];
    const holder = {
      ...record,
      files: { enabled: true },
      links: { ...record.links, files: link(record, "media_files") },
    };
    const entries = (await listEntries(this.#session, holder, this.options)).filter(isCompleted);
    const targets = entries.map((entry) => ({ key: entry.key, size: entry.size ?? 0, entries: [entry] }));
    return this.#download({ session: this.#session, record: holder, targets }, MEDIA_FOLDER);
  }

  /** Compares the disk with the checksums that the last run saved, which takes no request. */
  async #filesIfInPlace(record: RepoRecord, details: Details | undefined): Promise<DownloadedFile[] | undefined> {
    const listed = details?.files;
    if (!listed?.every(({ checksum }) => checksum?.startsWith("md5:"))) return undefined;
    if (
      (
        await this.#folder.filesBesides(
          FILES_FOLDER,
          listed.map(({ key }) => key),
        )
      ).length > 0
    )
      return undefined;
    const targets = listed.map(({ key, size, checksum }) => ({
      key,
      size,
      entries: [{ key, size, checksum, status: "completed", links: {} }],
    }));
    const options = { signal: this.options.signal, dryRun: true, overwrite: true };
    // A file that cannot be compared fails again in the download, which reports it.
    const files = await downloadSelection(
      { session: this.#session, record, targets },
      this.#folder.files,
      options,
    ).catch((error) => {
      if (!(error instanceof RepoError)) throw error;
    });
    return files?.every(({ action }) => action === "kept") ? files : undefined;
  }
}

/** The mode is left alone if it is right, because any change to it makes the next run read the whole file again. */
async function closeToOthers(file: string): Promise<void> {
  const { mode } = await stat(file);
  if (mode & 0o077) await chmod(file, mode & 0o700);
}

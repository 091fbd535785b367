// What is copied comes from a server or from a mirror's folder. From here on, the two look alike.

import { mkdir, readdir, rm, stat } from "node:fs/promises";
import path from "node:path";
import { method } from "../advice.js";
import { type Details, type ListedFile, readDetails } from "../batch/mirror/details.js";
import { RecordFolder } from "../batch/mirror/record-folder.js";
import { digest } from "../deposit/memory.js";
import { fileDetailsOf } from "../endpoints/file-entries.js";
import { ChecksumError, InputError } from "../errors.js";
import type { Session } from "../session.js";
import { listSome } from "../text.js";
import { downloadSelection } from "../transfer/download/download.js";
import { pathFault } from "../transfer/download/paths.js";
import { selectFiles } from "../transfer/download/select.js";
import { FileTable } from "../transfer/sources/file-table.js";
import { incompleteMirror, readManifest } from "../transfer/sources/mirrored.js";
import { plainFile } from "../transfer/sources/source.js";
import type { LocalFile } from "../transfer/sources/types.js";
import type { TransferOptions } from "../transfer/types.js";
import { digestsOf } from "../transfer/verify/digests.js";
import type { RepoRecord } from "../wire/record.js";

/** One version of a record, as it is to be copied. */
export interface Original {
  server: string;
  record: RepoRecord;
  /** Reads what the record itself does not show. It throws unless all of the files can be had. */
  details(): Promise<Details & { files: ListedFile[] }>;
  /** Gets these files, verified. Call `release` once they have been uploaded. */
  fetch(keys: readonly string[], options: TransferOptions): Promise<{ files: LocalFile[]; release(): Promise<void> }>;
}

/** Names an original in the target's local state. A practice server can give an id out again, but not at the same time. */
export function stateKeyOf({ server, record }: Original): string[] {
  return [server, record.id, record.created];
}

async function fileOnDisk(key: string, file: string): Promise<LocalFile> {
  return plainFile(new FileTable().add(key, file, await stat(file)));
}

/** Each session talks to its own server only, so neither token can reach the other. */
export function originalOnServer(
  session: Session,
  record: RepoRecord,
  target: Session,
  { signal }: TransferOptions,
): Original {
  let selecting: ReturnType<typeof selectFiles> | undefined;
  const select = () => (selecting ??= selectFiles(session, record, { signal, join: false }));
  const original: Original = {
    server: session.http.url,
    record,
    async details() {
      const entries = (await select()).targets.flatMap((each) => each.entries);
      const details = await readDetails(session, record, entries, { signal });
      return { ...details, files: details.files ?? [] };
    },
    async fetch(keys, options) {
      // The files wait in the state folder, so that a copy that was interrupted goes on in either direction.
      const dir = target.state.pathOf("copy-files", stateKeyOf(original));
      await mkdir(dir, { recursive: true, mode: 0o700 });
      const selection = await select();
      const targets = selection.targets.filter(({ key }) => keys.includes(key));
      // A key need not be a name that this disk takes.
      const fetched = await downloadSelection({ ...selection, targets }, dir, {
        ...options,
        overwrite: true,
        nameOnDisk: digest,
      });
      const files = await Promise.all(fetched.map((file) => fileOnDisk(file.key, file.path)));
      return { files, release: () => rm(dir, { recursive: true, force: true }) };
    },
  };
  return original;
}

/** A mirror of format 1 may have no details. Its record then tells most of them. */
function detailsIn({ files }: RepoRecord): Details {
  const listed = Object.values(files.entries ?? {}).map((entry) => ({
    key: entry.key,
    size: entry.size ?? 0,
    checksum: entry.checksum ?? undefined,
    ...fileDetailsOf(entry),
  }));
  return { format: 1, files: files.entries && listed, share: { people: {}, groups: {} }, links: 0 };
}

async function originalInFolder(session: Session, dir: string): Promise<Original | undefined> {
  const manifest = await readManifest(dir);
  if (!manifest) return undefined;
  const folder = new RecordFolder(dir, manifest.server);
  const record = await folder.savedRecord();
  if (!record) throw incompleteMirror(dir, "record.json");
  const details = (await folder.savedDetails()) ?? detailsIn(record);
  const { files = [] } = details;
  const onDisk = async ({ key }: ListedFile) =>
    pathFault(key) ? undefined : fileOnDisk(key, path.join(folder.files, key)).catch(() => undefined);
  return {
    server: manifest.server,
    record,
    async details() {
      const missing: string[] = [];
      for (const file of files) if ((await onDisk(file))?.size !== file.size) missing.push(file.key);
      const lacksAll = !details.files && record.files.enabled;
      if (missing.length > 0 || lacksAll || manifest.incomplete)
        throw incompleteMirror(dir, listSome(missing) || "some of its files");
      return { ...details, files };
    },
    async fetch(keys, options) {
      const found: LocalFile[] = [];
      for (const listed of files.filter(({ key }) => keys.includes(key))) {
        const file = await fileOnDisk(listed.key, path.join(folder.files, listed.key));
        const { md5 } = await digestsOf(session, file, "", { ...options, rehash: true });
        if (listed.checksum?.startsWith("md5:") && md5 !== listed.checksum) {
          throw new ChecksumError("mirror_damaged", `${file.path} is not what was mirrored.`, {
            hint: "Mirror the record again, or take the file from another backup.",
          });
        }
        found.push(file);
      }
      return { files: found, release: async () => {} };
    },
  };
}

/** The record that a folder holds, or else those of the folders in it. */
export async function originalsInMirror(session: Session, dir: string): Promise<Original[]> {
  const own = await originalInFolder(session, dir);
  if (own) return [own];
  const originals: Original[] = [];
  for (const name of (await readdir(dir).catch(() => [])).sort()) {
    originals.push(...[(await originalInFolder(session, path.join(dir, name))) ?? []].flat());
  }
  if (originals.length > 0) return originals;
  throw new InputError("no_such_path", `${dir} holds no mirrored record.`, {
    hint: `Name the folder that ${method("mirror")} wrote to.`,
  });
}

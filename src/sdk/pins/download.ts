// Brings a record's files into the cache. This is the only part of a fetch that sends requests.

import { rmdir } from "node:fs/promises";
import { option } from "../advice.js";
import { createClient } from "../client.js";
import { sessionFor } from "../endpoints/locate.js";
import type { RecordRef } from "../endpoints/record-ref.js";
import { ChecksumError, InputError } from "../errors.js";
import type { Session } from "../session.js";
import { whileHeld } from "../state/lock.js";
import { listSome } from "../text.js";
import { downloadSelection } from "../transfer/download/download.js";
import { recordToRead, type Selection, selectFiles, type Target, takenVersion } from "../transfer/download/select.js";
import { totalSize } from "../transfer/size.js";
import { type Cache, nameFor } from "./cache.js";
import { assertSafePaths, type Pin, type PinnedFile, pathOf } from "./lock-file.js";
import { assertFreeSpace, type Project } from "./project.js";
import type { FetchOptions, PathOptions, PinOptions } from "./types.js";

/** A lock can name any server, so a token goes only to the one that it was given for. */
export async function sessionOf(server: string, { client, connect }: PathOptions): Promise<Session> {
  if (client?.url === server) return client.session;
  return ((await connect?.(server)) ?? createClient({ url: server })).session;
}

const checksumOf = ({ entries }: Target) => entries.map(({ checksum }) => checksum ?? "").join(" ");

/** Downloads the targets that are `stillNeeded` once it is this process's turn. Another may just have done it. */
async function intoCache(
  cache: Cache,
  selection: Selection,
  options: PathOptions,
  stillNeeded: (target: Target) => Promise<boolean>,
) {
  const name = nameFor(`${selection.session.http.url} ${selection.record.id}`);
  const lock = await cache.lock(name, options.signal);
  const download = async (signal: AbortSignal) => {
    const targets: Target[] = [];
    for (const target of selection.targets) if (await stillNeeded(target)) targets.push(target);
    const incoming = await cache.folder("incoming", name);
    await assertFreeSpace(incoming, totalSize(targets));
    const settings = { ...options, signal, overwrite: true, nameOnDisk: nameFor };
    const files: PinnedFile[] = [];
    for (const { key, size, checksum, path } of await downloadSelection(
      { ...selection, targets },
      incoming,
      settings,
    )) {
      files.push({ name: key, size, checksum, sha256: await cache.take(path, signal) });
    }
    await rmdir(incoming).catch(() => {});
    return files;
  };
  return whileHeld(lock, download, options.signal).finally(lock.release);
}

function differsFromLock(pin: Pin, files: PinnedFile[]): ChecksumError {
  const names = listSome(files.map(({ name }) => name));
  return new ChecksumError("pin_differs", `${pin.doi ?? pin.id} no longer has what was pinned as ${names}.`, {
    hint: `Its owner may have changed the files under the same DOI. To take what it has now, use ${option("update")}.`,
  });
}

/** Downloads these files of a pin, and throws unless they are exactly what was pinned. */
export async function downloadPinned(
  cache: Cache,
  pin: Pin,
  files: PinnedFile[],
  session: Session,
  options: PathOptions,
) {
  const selection = await selectFiles({ ...session, idsSuffice: true }, pin.id, {
    join: pin.join,
    signal: options.signal,
  });
  const wanted = new Map(files.map((file) => [file.name, file]));
  const targets = selection.targets.filter(({ key, size }) => wanted.get(key)?.size === size);
  const isMissing = async ({ key }: Target) => !(await cache.has(wanted.get(key)?.sha256 ?? ""));
  await intoCache(cache, { ...selection, targets }, options, isMissing);
  const differing: PinnedFile[] = [];
  for (const file of files) if (!(await cache.has(file.sha256))) differing.push(file);
  if (differing.length > 0) throw differsFromLock(pin, differing);
}

/** What the user chose about a pin. */
export type PinChoices = Pick<Pin, "folder" | "include" | "exclude" | "join" | "extract">;

/** A published version, and the session that may read it. */
type Version = Pick<Selection, "session" | "record">;

/** The version that `ref` and the options name, or else the one that is `pinned`. */
export async function versionToPin(
  base: Session,
  ref: RecordRef,
  pinned: Pin | undefined,
  options: PinOptions,
): Promise<Version> {
  const session = sessionFor(base, ref);
  const { signal, version = options.update ? "latest" : undefined } = options;
  return {
    session,
    record: await recordToRead(session, pinned?.id ?? ref, { signal, version: pinned ? undefined : version }),
  };
}

export async function newestVersion(pin: Pin, options: PathOptions): Promise<Version> {
  const session = await sessionOf(pin.server, options);
  return { session, record: await recordToRead(session, pin.conceptId, { signal: options.signal }) };
}

/** The pin for some files of a version. Those that an `earlier` pin has too are not downloaded again. */
export async function pinOf(
  project: Project,
  { session, record }: Version,
  choices: PinChoices,
  earlier: Pin | undefined,
  options: FetchOptions,
): Promise<Pin> {
  if (record.is_draft) {
    throw new InputError("usage", `${record.id} is a draft, whose files can still change.`, {
      hint: "Pin it once it is published.",
    });
  }
  const { folder, include, exclude, join, extract } = choices;
  const selection = await selectFiles(session, record, { include, exclude, join, signal: options.signal });
  const { targets } = selection;
  const byName = new Map(earlier?.files.map((file) => [file.name, file]));
  const unchanged = (target: Target) => {
    const file = byName.get(target.key);
    return file?.size === target.size && file.checksum === checksumOf(target) ? [file] : [];
  };
  const { name: version, doi, conceptDoi } = takenVersion(record);
  const identity = {
    title: record.metadata.title,
    version,
    doi,
    conceptDoi,
    id: record.id,
    conceptId: record.parent.id,
  };
  const pin = { folder, include, exclude, join, extract, ...identity, server: session.http.url };
  assertSafePaths(
    targets.map(({ key }) => pathOf(pin, key)),
    project.lockFile,
  );
  const fresh = targets.filter((target) => unchanged(target).length === 0);
  project.assertWithinLimit(totalSize(fresh));
  const downloaded = await intoCache(project.cache, { ...selection, targets: fresh }, options, async () => true);
  for (const { sha256 } of downloaded) project.downloaded.add(sha256);
  // Only an update may accept other content under the same DOI.
  const replaced = downloaded.filter(({ name, sha256 }) => byName.has(name) && byName.get(name)?.sha256 !== sha256);
  if (earlier?.id === record.id && !options.update && replaced.length > 0) throw differsFromLock(earlier, replaced);
  return { ...pin, files: [...targets.flatMap(unchanged), ...downloaded] };
}

// A copy is an input for the engine, whose metadata and files come from another server. Each session talks to its own
// server only, so neither token can reach the other.
import { mkdir, rm } from "node:fs/promises";
import { z } from "zod";
import { depositInput } from "../deposit/attempt.js";
import { type Intent, inspect } from "../deposit/inspect/intent.js";
import type { DepositOptions, DepositPreview, DepositResult } from "../deposit/types.js";
import { type RecordRef, sessionFor } from "../endpoints/locate.js";
import { whoAmI } from "../endpoints/me.js";
import { InputError } from "../errors.js";
import type { Session, WritingSession } from "../session.js";
import { withLock } from "../state/lock.js";
import { downloadSelection } from "../transfer/download/download.js";
import { recordToRead, type Selection, selectFiles } from "../transfer/download/select.js";
import type { LocalFile, TransferOptions } from "../transfer/index.js";
import { assertSendable } from "../transfer/sources/keys.js";
import { rememberDigests } from "../transfer/verify/digests.js";
import { portableBody } from "./mirror/portable.js";
import { RecordFolder } from "./mirror/record-folder.js";

export type PassedOn = "set" | "record" | "new" | "overwrite" | "adopt" | "dryRun" | "onPlan" | "onEvent";

/** `record`, `new` and the others that a deposit has too are about the copy, on the second server. */
export interface CopyOptions extends TransferOptions, Pick<DepositOptions, PassedOn> {
  /** Copy this version of the record: its name, such as `1.2`, or `latest`. */
  version?: string;
}

const EarlierCopy = z.object({ id: z.string() });

/** Makes a draft on the target's server with a record's metadata and files. It never publishes. */
export async function copyRecord(
  sourceSession: Session,
  ref: RecordRef,
  target: WritingSession,
  options: CopyOptions = {},
): Promise<DepositResult | DepositPreview> {
  if (sourceSession.http.url === target.http.url) {
    throw new InputError("same_server", `The record is on ${target.http.url} already.`, {
      hint: "To start a second record from it there, mirror it and deposit that folder as a new record.",
    });
  }
  const { signal, version, dryRun, onPlan } = options;
  const session = sessionFor(sourceSession, ref);
  const source = await selectFiles(session, await recordToRead(session, ref, { signal, version }), {
    signal,
    join: false,
  });
  const stateKey = [session.http.url, source.record.id, source.record.created];
  const choices = { ...options, meta: { ...portableBody(source.record) }, keep: true, thisVersion: true };
  const described = { ...(await inspect(target, choices)), files: await describeFiles(target, source) };
  const { id: user } = await whoAmI(target, options);
  const deposit = async (intent: Intent, more: DepositOptions) => {
    const earlier = await target.state.read("copies", stateKey, EarlierCopy);
    const places = { data: [], meta: [] };
    const input = {
      intent: { ...intent, places, origin: stateKey.join(" ") },
      leads: earlier && [{ ...earlier, by: "copy" as const }],
    };
    const onRecord = ({ id }: { id: string }) => target.state.write("copies", stateKey, { id });
    return depositInput(target, input, { ...options, ...more, user, onRecord });
  };

  // All that the second server would refuse is found before a byte is downloaded.
  const preview = await deposit(described, { dryRun: true, onPlan: dryRun ? onPlan : undefined });
  if (dryRun) return preview;
  if (!preview.files.some(({ action }) => action === "uploaded")) return deposit(described, {});
  const copyThroughDisk = async (signal: AbortSignal) => {
    // The files wait in the state folder, so that a copy that was interrupted goes on in either direction.
    const folder = new RecordFolder(target.state.pathOf("copy-files", stateKey), session.http.url);
    await download(source, folder, { ...options, signal });
    const result = await deposit(await inspect(target, { ...choices, paths: folder.files, signal }), { signal });
    await rm(folder.dir, { recursive: true, force: true });
    return result;
  };
  return withLock(target, ["copy", ...stateKey], copyThroughDisk, { signal });
}

/** The source's files by their sizes and checksums alone. One that only its content can be compared by counts as changed. */
async function describeFiles(target: Session, { targets }: Selection): Promise<LocalFile[]> {
  const files: LocalFile[] = [];
  for (const { key, size, entries } of targets) {
    const file: LocalFile = {
      key,
      size,
      kind: "url",
      path: key,
      stamp: "",
      sources: [],
      remote: true,
      async *read() {},
    };
    await rememberDigests(target, file, { md5: entries[0]?.checksum ?? "" }, Date.now());
    files.push(file);
  }
  assertSendable(target, files);
  return files;
}

async function download(source: Selection, folder: RecordFolder, options: TransferOptions): Promise<void> {
  const { concurrency, connections, limitRate, onProgress, signal } = options;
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
}

/** The server's three steps of an upload, each by itself, for programs that want to take them one at a time. */
import {
  commitEntry,
  type FileEntry,
  initEntries,
  isCompleted,
  listEntries,
  putBytes,
} from "../../endpoints/file-entries.js";
import type { RecordRef } from "../../endpoints/record-ref.js";
import { ChecksumError, StateError } from "../../errors.js";
import { gotNoAnswer } from "../../http/retry.js";
import type { CallOptions, WritingSession } from "../../session.js";
import { byKey } from "../../wire/file-keys.js";
import { link } from "../../wire/record.js";
import { assertSendable } from "../sources/keys.js";
import { Hasher } from "../verify/digests.js";
import { UploadNoteKeeper } from "../verify/upload-notes.js";
import { readChangeableDraft } from "./draft-lock.js";
import { pickEntries, readEntry } from "./pick-entries.js";
import { inStreamTurn } from "./stream-queue.js";

export async function initFiles(
  clientSession: WritingSession,
  ref: RecordRef,
  files: readonly { key: string; size: number }[],
  options: CallOptions,
): Promise<FileEntry[]> {
  assertSendable(clientSession, files);
  const { session, draft } = await readChangeableDraft(clientSession, ref, options);
  const keys = files.map(({ key }) => key);
  const entries = await session.http.once(
    () => initEntries(session, draft, files, options),
    () => listEntries(session, draft, options).then((all) => (keys.every(byKey(all)) ? all : undefined)),
    options.signal,
  );
  return pickEntries(entries, keys, draft);
}

export async function sendContent(
  clientSession: WritingSession,
  ref: RecordRef,
  key: string,
  data: string | Uint8Array,
  options: CallOptions,
): Promise<void> {
  const { signal = new AbortController().signal } = options;
  const bytes = typeof data === "string" ? Buffer.from(data) : data;
  const size = bytes.length;
  const hasher = new Hasher(size);
  hasher.update(bytes);
  async function* body() {
    yield bytes;
  }
  const { session, draft } = await readChangeableDraft(clientSession, ref, options);
  const attempt = async () => {
    const entry = await readEntry(session, draft, key, options);
    // The server would answer 200 and delete the file.
    if (isCompleted(entry)) {
      throw new StateError("file_exists", `${key} is committed already.`, { hint: "Delete it first." });
    }
    // With the digest in the note, the file can be verified whoever commits it.
    const notes = new UploadNoteKeeper(session.state, draft.id);
    await notes.noteBegun([key], hasher.digests().md5);
    await putBytes(session, key, size, { url: link(entry, "content"), body, signal }).catch(async (error) => {
      if (gotNoAnswer(error)) await notes.noteUnanswered();
      throw error;
    });
  };
  await session.http.retry(() => inStreamTurn(session, draft.id, { size, signal }, attempt), signal);
}

export async function commitFile(
  clientSession: WritingSession,
  ref: RecordRef,
  key: string,
  options: CallOptions,
): Promise<FileEntry> {
  const { session, draft } = await readChangeableDraft(clientSession, ref, options);
  const entry = await commitEntry(session, await readEntry(session, draft, key, options), { signal: options.signal });
  const notes = new UploadNoteKeeper(session.state, draft.id);
  const sent = await notes.sentChecksum(key);
  if (sent === undefined) return entry;
  if (sent !== entry.checksum) {
    throw new ChecksumError("checksum_mismatch", `The server's copy of ${key} is ${entry.checksum}, not ${sent}.`, {
      hint: "Delete it and send it again.",
    });
  }
  await notes.noteVerified(key);
  return entry;
}

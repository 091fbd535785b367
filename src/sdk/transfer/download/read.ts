import { Readable } from "node:stream";
import type { RecordRef } from "../../endpoints/record-ref.js";
import { fileInAddress } from "../../endpoints/record-ref.js";
import type { ZipListing } from "../../endpoints/zip-members.js";
import { eitherSignal } from "../../http/retry.js";
import type { Session } from "../../session.js";
import { TransferRun } from "../transfer-run.js";
import type { SelectOptions, TransferOptions } from "../types.js";
import { Hasher } from "../verify/digests.js";
import { serverChecksum } from "../verify/server-digest.js";
import { damagedDownload, EntryContent, isServerCopy, resumingChunks } from "./content.js";
import { onlyTarget, type Selection, selectFiles, type Target } from "./select.js";

export interface FileReadOptions extends SelectOptions, Pick<TransferOptions, "limitRate" | "onProgress"> {
  /** Read this member of the zip, in place of the zip itself. */
  member?: string | undefined;
}

/** The last chunk of each entry is held back until it is verified, so that damaged content never arrives whole. */
async function* fileChunks(run: TransferRun, { session, record }: Selection, target: Target) {
  for (const entry of target.entries) {
    const checksum = await serverChecksum(session, record, entry, run);
    const content = new EntryContent(session, entry);
    const hasher = new Hasher(content.size, checksum);
    let bytes = 0;
    for await (const chunk of resumingChunks(run, content)) {
      hasher.update(chunk);
      bytes += chunk.length;
      const digests = bytes === content.size ? hasher.digests() : undefined;
      if (digests && !(await isServerCopy(session, entry, checksum, digests, run))) {
        throw damagedDownload(entry.key, digests.md5, checksum, "Discard what was read, and read it again.");
      }
      yield chunk;
    }
  }
}

async function* reported(run: TransferRun, file: { key: string; size: number; chunks: AsyncIterable<Uint8Array> }) {
  const { key, size } = file;
  let bytes = 0;
  run.emit({ type: "started", key, size });
  for await (const chunk of file.chunks) {
    bytes += chunk.length;
    run.emit({ type: "progress", key, size, bytes, resumed: 0 });
    yield chunk;
  }
}

/** One file's content as a stream, which ends in a `ChecksumError` if the bytes are not the server's. */
export async function readFile(
  session: Session,
  ref: RecordRef,
  key: string | undefined,
  options: FileReadOptions = {},
): Promise<Readable> {
  const selection = await selectFiles(session, ref, options, key);
  const target = onlyTarget(selection);
  const closed = new AbortController();
  const run = new TransferRun(selection.session, { ...options, signal: eitherSignal(closed.signal, options.signal) });
  const member = options.member ?? fileInAddress(ref)?.member;
  const file =
    member === undefined
      ? { key: target.key, size: target.size, chunks: fileChunks(run, selection, target) }
      : await (await import("./remote-zip.js")).openMember(run, target, member);
  const chunks = reported(run, file);
  // Unlike `Readable.from`, this ends at once when it is destroyed, even while the server is silent.
  return new Readable({
    read() {
      chunks.next().then(
        ({ done, value }) => this.push(done ? null : value),
        (error) => this.destroy(error),
      );
    },
    destroy(error, done) {
      closed.abort();
      chunks
        .return()
        .finally(() => done(error))
        .catch(() => {});
    },
  });
}

export async function listZip(
  session: Session,
  ref: RecordRef,
  key: string | undefined,
  options: SelectOptions = {},
): Promise<ZipListing> {
  const selection = await selectFiles(session, ref, options, key);
  const { openRemoteZip } = await import("./remote-zip.js");
  const { members, truncated } = await openRemoteZip(
    new TransferRun(selection.session, options),
    onlyTarget(selection),
  );
  return { members: members.map(({ key, size, crc }) => ({ key, size, crc })), truncated };
}

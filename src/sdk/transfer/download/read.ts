import { Readable } from "node:stream";
import { crc32 } from "node:zlib";
import { method } from "../../advice.js";
import type { RecordRef } from "../../endpoints/record-ref.js";
import { fileInAddress } from "../../endpoints/record-ref.js";
import { listZipMembers, memberAsEntry, type ZipListing } from "../../endpoints/zip-members.js";
import { NotFoundError, StateError } from "../../errors.js";
import { eitherSignal } from "../../http/retry.js";
import type { Session } from "../../session.js";
import { byKey } from "../../wire/file-keys.js";
import { TransferRun } from "../transfer-run.js";
import type { TransferOptions } from "../types.js";
import { Hasher } from "../verify/digests.js";
import { serverChecksum } from "../verify/server-digest.js";
import { damagedDownload, EntryContent, isServerCopy } from "./content.js";
import { onlyTarget, type Selection, type SelectOptions, selectFiles, type Target } from "./select.js";

export interface FileReadOptions extends SelectOptions, Pick<TransferOptions, "limitRate" | "onProgress"> {
  /** Read this member of the zip, in place of the zip itself. */
  member?: string | undefined;
}

const DISCARD_HINT = "Discard what was read, and read it again.";

/** The content in order. After a break it goes on from the byte that it had reached. */
async function* resumingChunks(run: TransferRun, content: EntryContent): AsyncGenerator<Uint8Array> {
  async function* chunksFrom(start: number) {
    const answer = await content.open({ start }, run.signal);
    try {
      yield* run.paced(content.slice(answer, start, content.size), () => {});
    } finally {
      answer.close();
    }
  }
  let chunks: AsyncGenerator<Uint8Array> | undefined;
  let position = 0;
  try {
    while (position < content.size) {
      const next = await run.retry((lastFailure) => {
        if (lastFailure || !chunks) chunks = chunksFrom(position);
        return chunks.next();
      });
      if (next.done) return;
      position += next.value.length;
      yield next.value;
    }
  } finally {
    await chunks?.return(undefined);
  }
}

interface Check {
  update(chunk: Uint8Array): void;
  /** Throws if the bytes were not the expected ones. */
  conclude(): Promise<void>;
}

/** The last chunk is held back until the check has passed, so that damaged content never arrives whole. */
async function* checkedChunks(run: TransferRun, content: EntryContent, check: Check): AsyncGenerator<Uint8Array> {
  let bytes = 0;
  for await (const chunk of resumingChunks(run, content)) {
    check.update(chunk);
    bytes += chunk.length;
    if (bytes === content.size) await check.conclude();
    yield chunk;
  }
}

async function* fileChunks(run: TransferRun, { session, record }: Selection, target: Target) {
  for (const entry of target.entries) {
    const checksum = await serverChecksum(session, record, entry, run);
    const content = new EntryContent(session, entry);
    const hasher = new Hasher(content.size, checksum);
    yield* checkedChunks(run, content, {
      update: (chunk) => hasher.update(chunk),
      async conclude() {
        const digests = hasher.digests();
        if (await isServerCopy(session, entry, checksum, digests, run)) return;
        throw damagedDownload(entry.key, digests.md5, checksum, DISCARD_HINT);
      },
    });
  }
}

function zipEntryOf({ key, entries: [entry, ...otherPieces] }: Target) {
  if (entry && otherPieces.length === 0) return entry;
  throw new StateError("zip_unreadable", `${key} is stored in pieces, so the server cannot look into it.`, {
    hint: "Download the whole of it.",
  });
}

/** A zip has no MD5s of its members, so a member is checked against its CRC. */
async function openMember(run: TransferRun, target: Target, name: string) {
  const { session } = run;
  const zip = zipEntryOf(target);
  const { members, truncated } = await listZipMembers(session, zip, run);
  const member = byKey(members)(name.replace(/^\.?\//, ""));
  if (!member && truncated) {
    const message = `The server lists only ${members.length} members of ${zip.key}, and ${name} is not among them.`;
    throw new StateError("zip_unreadable", message, { hint: "It could not be verified. Download the whole zip." });
  }
  if (!member) {
    throw new NotFoundError("no_such_member", `${zip.key} has no member ${name}.`, {
      hint: `${method("files.listZip")} shows what it has.`,
    });
  }
  let crc = 0;
  const chunks = checkedChunks(run, new EntryContent(session, memberAsEntry(zip, member)), {
    update(chunk) {
      crc = crc32(chunk, crc);
    },
    async conclude() {
      if (crc !== member.crc) throw damagedDownload(member.key, `CRC ${crc}`, `CRC ${member.crc}`, DISCARD_HINT);
    },
  });
  return { key: member.key, size: member.size, chunks };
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
      : await openMember(run, target, member);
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
  return listZipMembers(selection.session, zipEntryOf(onlyTarget(selection)), options);
}

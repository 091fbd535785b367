// Looks into a zip on a server without downloading it: by ranges where they are honoured, and else by asking the server.
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { fromRandomAccessReaderPromise, RandomAccessReader } from "yauzl";
import { method } from "../../advice.js";
import type { FileEntry } from "../../endpoints/file-entries.js";
import { listZipMembers, memberAsEntry } from "../../endpoints/zip-members.js";
import { InputError, NotFoundError, StateError } from "../../errors.js";
import { byKey } from "../../wire/file-keys.js";
import { MiB } from "../size.js";
import type { TransferRun } from "../transfer-run.js";
import { membersOf, type ReadableMember, unreadableZip, withCheckedCrc, ZIP_OPTIONS } from "../zip-reader.js";
import { EntryContent, resumingChunks } from "./content.js";
import type { Target } from "./select.js";

/** The library reads a zip's directory in tiny steps, so each request fetches this much ahead. */
const BLOCK_SIZE = MiB;

interface Block {
  start: number;
  bytes: Buffer;
}

class RangeReader extends RandomAccessReader {
  /** The end of the zip, where its directory is, and the block that was fetched last. */
  readonly #blocks: Block[];

  constructor(
    private readonly run: TransferRun,
    private readonly content: EntryContent,
    tail: Block,
  ) {
    super();
    this.#blocks = [tail];
  }

  #held(start: number, end: number): Buffer | undefined {
    const block = this.#blocks.find((one) => one.start <= start && end <= one.start + one.bytes.length);
    return block?.bytes.subarray(start - block.start, end - block.start);
  }

  async *#chunks(start: number, end: number): AsyncGenerator<Uint8Array> {
    if (!this.#held(start, end) && end - start < BLOCK_SIZE) {
      const blockEnd = Math.min(start + BLOCK_SIZE, this.content.size);
      this.#blocks[1] = { start, bytes: await buffer(resumingChunks(this.run, this.content, start, blockEnd)) };
    }
    const held = this.#held(start, end);
    yield* held ? [held] : resumingChunks(this.run, this.content, start, Math.min(end, this.content.size));
  }

  override _readStreamForRange(start: number, end: number): Readable {
    return Readable.from(this.#chunks(start, end), { objectMode: false });
  }

  /** The library's own way goes through several streams, which is slow for a directory of many members. */
  override read(
    into: Buffer,
    offset: number,
    length: number,
    start: number,
    done: (error: Error | null, bytes?: number) => void,
  ) {
    const held = this.#held(start, start + length);
    const bytes = held ? Promise.resolve(held) : buffer(this.#chunks(start, start + length));
    bytes.then((found) => done(null, found.copy(into, offset)), done);
  }
}

/** The last block of a file, or `undefined` where the server would send all that comes before it too. */
function tailOf(run: TransferRun, content: EntryContent): Promise<Block | undefined> {
  const start = Math.max(content.size - BLOCK_SIZE, 0);
  return run.retry(async () => {
    const answer = await content.open({ start }, run.signal);
    try {
      return answer.start === start
        ? { start, bytes: await buffer(content.slice(answer, start, content.size)) }
        : undefined;
    } finally {
      answer.close();
    }
  });
}

function zipEntryOf({ key, entries: [entry, ...otherPieces] }: Target): FileEntry {
  if (!/\.zip$/i.test(key)) throw new InputError("not_a_zip", `${key} is not a zip, so it has no members.`);
  if (entry && otherPieces.length === 0) return entry;
  throw new StateError("zip_unreadable", `${key} is stored in pieces, so it cannot be looked into.`, {
    hint: "Download the whole of it.",
  });
}

export async function openRemoteZip(
  run: TransferRun,
  target: Target,
): Promise<{ members: ReadableMember[]; truncated: boolean }> {
  const { session } = run;
  const entry = zipEntryOf(target);
  const content = new EntryContent(session, entry);
  const tail = await tailOf(run, content);
  if (tail) {
    const zip = await fromRandomAccessReaderPromise(
      new RangeReader(run, content, tail),
      content.size,
      ZIP_OPTIONS,
    ).catch((error) => {
      throw unreadableZip(entry.key, error);
    });
    return { members: await membersOf(zip, entry.key), truncated: false };
  }
  const { members, truncated } = await listZipMembers(session, entry, run);
  const readable = members.map((member) => ({
    ...member,
    isLink: false,
    chunks: () => resumingChunks(run, new EntryContent(session, memberAsEntry(entry, member))),
  }));
  return { members: readable, truncated };
}

export async function openMember(run: TransferRun, target: Target, name: string) {
  const { members, truncated } = await openRemoteZip(run, target);
  const member = byKey(members)(name) ?? byKey(members)(name.replace(/^\.?\//, ""));
  if (member) return { key: member.key, size: member.size, chunks: withCheckedCrc(member, member.chunks()) };
  if (truncated) {
    const message = `The server lists only ${members.length} members of ${target.key}, and ${name} is not among them.`;
    throw new StateError("zip_unreadable", message, { hint: "It could not be verified. Download the whole zip." });
  }
  throw new NotFoundError("no_such_member", `${target.key} has no member ${name}.`, {
    hint: `${method("files.listZip")} shows what it has.`,
  });
}

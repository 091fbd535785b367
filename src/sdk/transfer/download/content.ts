import { type ByteRange, type OpenedBytes, openBytes } from "../../endpoints/byte-ranges.js";
import type { FileEntry } from "../../endpoints/file-entries.js";
import { ChecksumError, NetworkError } from "../../errors.js";
import { isSigned } from "../../http/address.js";
import type { CallOptions, Session } from "../../session.js";
import { link } from "../../wire/record.js";
import type { TransferRun } from "../transfer-run.js";
import { type Digests, matches, partSizeIn } from "../verify/digests.js";
import { readBack } from "../verify/server-digest.js";

/** The content of one of the server's entries, which may be asked for many times. */
export class EntryContent {
  readonly size: number;
  /** Where the server has redirected to, if its files are in a store. Going there directly spares the server. */
  #signedAddress: string | undefined;

  constructor(
    private readonly session: Session,
    readonly entry: FileEntry,
  ) {
    this.size = entry.size ?? 0;
  }

  get isInStore(): boolean {
    return this.#signedAddress !== undefined;
  }

  /** Asks for a range. Most servers that keep files on their own disk ignore that, and send the whole file. */
  async open({ start, end = this.size }: ByteRange, signal: AbortSignal): Promise<OpenedBytes> {
    const { http } = this.session;
    const isWhole = start === 0 && end === this.size;
    const range = isWhole ? undefined : { start, end: end === this.size ? undefined : end };
    const known = this.#signedAddress;
    if (known !== undefined) {
      try {
        return await openBytes(http, { url: known, signal }, range);
      } catch (error) {
        if (this.#signedAddress === known) this.#signedAddress = undefined;
        // A signed address lasts for about a minute, so its end is no failure.
        if (!(error instanceof NetworkError && error.code === "link_expired")) throw error;
      }
    }
    const answer = await openBytes(http, { url: link(this.entry, "content"), signal }, range);
    if (isSigned(new URL(answer.url))) this.#signedAddress = answer.url;
    return answer;
  }

  /** The bytes from `start` up to `end` among those of an answer, which may begin earlier and go on further. */
  async *slice(answer: OpenedBytes, start: number, end: number): AsyncGenerator<Uint8Array> {
    const { key } = this.entry;
    const hasOtherSize =
      answer.total !== undefined && answer.total !== this.size && !answer.headers["content-encoding"];
    if (hasOtherSize || !(answer.start <= start)) {
      throw new NetworkError("bad_answer", `The server sent other bytes of ${key} than were asked for.`);
    }
    let position = answer.start;
    for await (const chunk of answer.body) {
      const wanted = chunk.subarray(Math.max(start - position, 0), Math.max(end - position, 0));
      position += chunk.length;
      if (wanted.length > 0) yield wanted;
      if (position > end) return;
    }
    if (position < end) throw new NetworkError("connection_lost", `${key} ended before its size.`);
  }
}

/** The content from `start` up to `end`, in order. After a break it goes on from the byte that it had reached. */
export async function* resumingChunks(
  run: TransferRun,
  content: EntryContent,
  start = 0,
  end = content.size,
): AsyncGenerator<Uint8Array> {
  async function* chunksFrom(from: number) {
    const answer = await content.open({ start: from, end }, run.signal);
    try {
      yield* run.paced(content.slice(answer, from, end), () => {});
    } finally {
      answer.close();
    }
  }
  let chunks: AsyncGenerator<Uint8Array> | undefined;
  let position = start;
  try {
    while (position < end) {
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

/** Whether bytes with these digests are the server's copy of an entry whose checksum is `checksum`. */
export async function isServerCopy(
  session: Session,
  entry: FileEntry,
  checksum: string,
  digests: Digests,
  options: CallOptions,
): Promise<boolean> {
  if (matches(digests, checksum)) return true;
  // A store that encrypts makes its `multipart:` checksum from tags that are no MD5s. Only a second read can confirm.
  return partSizeIn(checksum) !== undefined && digests.md5 === (await readBack(session, entry, options));
}

export function damagedDownload(key: string, arrived: string, expected: string, hint: string): ChecksumError {
  const message = `What arrived of ${key} is ${arrived}, and the server says ${expected}.`;
  return new ChecksumError("checksum_mismatch", message, {
    hint: `${hint} If this persists, tell the repository that its copy is damaged.`,
  });
}

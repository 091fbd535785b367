import { createHash, type Hash } from "node:crypto";
import * as z from "zod";
import { throwIfAborted } from "../../errors.js";
import type { Session } from "../../session.js";
import { noteContent } from "../sources/source.js";
import type { LocalFile, SourceFile } from "../sources/types.js";
import type { ProgressOptions } from "../types.js";

const DigestsSchema = z.object({ md5: z.string(), multipart: z.string().optional(), sha: z.string().optional() });

/** Some bytes' checksums as the server writes them: `md5:HEX`, S3's `multipart:HEX-PARTS-PARTSIZE`, or `sha256:HEX`. */
export type Digests = z.infer<typeof DigestsSchema>;

/** S3's checksum of a file whose parts have these MD5s, in hex. */
export function multipartDigest(parts: readonly string[], partSize: number): string {
  const ofParts = createHash("md5").update(parts.join(""), "hex").digest("hex");
  return `multipart:${ofParts}-${parts.length}-${partSize}`;
}

/** Takes a file's bytes in order, and works out each part's digest. */
class PartHasher {
  /** The MD5 of each part so far, in hex. */
  private readonly parts: string[] = [];
  #part = createHash("md5");
  #bytes = 0;

  constructor(
    private readonly size: number,
    private readonly partSize: number,
  ) {}

  update(chunk: Uint8Array): void {
    for (let rest = chunk; rest.length > 0; ) {
      const taken = rest.subarray(0, this.partSize - (this.#bytes % this.partSize));
      this.#part.update(taken);
      this.#bytes += taken.length;
      rest = rest.subarray(taken.length);
      if (this.#bytes % this.partSize === 0 || this.#bytes === this.size) {
        this.parts.push(this.#part.digest("hex"));
        this.#part = createHash("md5");
      }
    }
  }

  digest(): string {
    return multipartDigest(this.parts, this.partSize);
  }
}

/** Takes a file's bytes in order. It gives their MD5, and also a digest of the same kind as `checksum`. */
export class Hasher {
  readonly #whole = createHash("md5");
  readonly #parts: PartHasher | undefined;
  readonly #sha: { algorithm: string; hash: Hash } | undefined;
  bytes = 0;

  constructor(size: number, checksum?: string) {
    const [partSize, algorithm] = [partSizeIn(checksum), shaIn(checksum)];
    this.#parts = partSize ? new PartHasher(size, partSize) : undefined;
    this.#sha = algorithm ? { algorithm, hash: createHash(algorithm) } : undefined;
  }

  update(chunk: Uint8Array): void {
    this.#whole.update(chunk);
    this.#parts?.update(chunk);
    this.#sha?.hash.update(chunk);
    this.bytes += chunk.length;
  }

  digests(): Digests {
    return {
      md5: `md5:${this.#whole.copy().digest("hex")}`,
      ...(this.#parts && { multipart: this.#parts.digest() }),
      ...(this.#sha && { sha: `${this.#sha.algorithm}:${this.#sha.hash.copy().digest("hex")}` }),
    };
  }
}

function shaIn(checksum: string | null | undefined): string | undefined {
  return /^(sha(?:1|224|256|384|512)):[0-9a-f]{40,}$/.exec(checksum ?? "")?.[1];
}

/** The part size that a `multipart:` checksum was made with. */
export function partSizeIn(checksum: string | null | undefined): number | undefined {
  return Number(/^multipart:[0-9a-f]{32}-\d+-(\d+)$/.exec(checksum ?? "")?.[1]) || undefined;
}

/** Whether we can work out a checksum of this kind ourselves. */
export function isComparable(checksum: string | null | undefined): checksum is string {
  return /^md5:[0-9a-f]{32}$/.test(checksum ?? "") || Boolean(partSizeIn(checksum) ?? shaIn(checksum));
}

export function matches(digests: Digests, checksum: string | undefined): boolean {
  return checksum !== undefined && [digests.md5, digests.multipart, digests.sha].includes(checksum);
}

/** Whether these digests include one of the same kind as `checksum`. */
export function canJudge(digests: Digests, checksum: string): boolean {
  const [partSize, algorithm] = [partSizeIn(checksum), shaIn(checksum)];
  if (partSize) return partSizeIn(digests.multipart) === partSize;
  return !algorithm || shaIn(digests.sha) === algorithm;
}

const Cached = DigestsSchema.extend({ stamp: z.string() });
const cacheKey = ({ path, offset, size }: LocalFile) => [path, offset === undefined ? "" : `${offset}+${size}`];

/**
 * A second write within one tick of the disk's clock leaves a file's stamp as it was. So the stamp vouches for what was
 * read only if the last change is at least a tick older. A time that looks rounded may come from a clock of 2 s.
 */
function stampVouchesFor({ changedAt }: SourceFile, readAt: number): boolean {
  const tickMs = changedAt % 10 === 0 ? 2000 : 10;
  return readAt - changedAt > tickMs;
}

/** The digests of content that is not on disk. Nothing vouches for them beyond this run. */
const digestsInMemory = new WeakMap<LocalFile, Digests>();

/** Keeps the digests of a file that was read from `readAt` on, so that it need not be read again. */
export async function rememberDigests(session: Session, file: LocalFile, digests: Digests, readAt: number) {
  noteContent(file, digests.md5);
  const isOnDisk = file.sources.length > 0;
  if (!isOnDisk) digestsInMemory.set(file, digests);
  if (!isOnDisk || !file.sources.every((source) => stampVouchesFor(source, readAt))) return;
  // It is only a cache, so a state folder that cannot be written must not fail a comparison.
  await session.state.writeCache("digests", cacheKey(file), { ...digests, stamp: file.stamp }).catch(() => {});
}

/** The remembered digests of a file that has not changed, if they can be compared with `checksum`. */
async function recallDigests(session: Session, file: LocalFile, checksum: string) {
  const isOnDisk = file.sources.length > 0;
  const cached = isOnDisk ? await session.state.read("digests", cacheKey(file), Cached).catch(() => {}) : undefined;
  const known = cached?.stamp === file.stamp ? cached : digestsInMemory.get(file);
  return known && canJudge(known, checksum) ? known : undefined;
}

export interface DigestOptions extends ProgressOptions {
  /** Read every file, even one whose digest is remembered. */
  rehash?: boolean;
}

/** A file's digests, fit to compare with `checksum`. It is read only if they are not remembered. */
export async function digestsOf(
  session: Session,
  file: LocalFile,
  checksum: string,
  { signal, onProgress, rehash }: DigestOptions,
): Promise<Digests> {
  const { key, size } = file;
  const cached = rehash ? undefined : await recallDigests(session, file, checksum);
  if (cached) {
    noteContent(file, cached.md5);
    return cached;
  }
  const readAt = Date.now();
  const hasher = new Hasher(size, checksum);
  for await (const chunk of size > 0 ? file.read(0, size) : []) {
    throwIfAborted(signal);
    hasher.update(chunk);
    onProgress?.({ type: "hashing", key, size, bytes: hasher.bytes });
  }
  const digests = hasher.digests();
  await rememberDigests(session, file, digests, readAt);
  return digests;
}

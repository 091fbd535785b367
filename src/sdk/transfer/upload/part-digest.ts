import { createHash, type Hash } from "node:crypto";
import { crc32 } from "node:zlib";

/** The digest of one part, as the journal notes it. A CRC costs a fifth of an MD5, and is enough to notice a change. */
export class PartDigest {
  readonly #md5: Hash | undefined;
  #crc = 0;

  constructor(kind: "md5" | "crc") {
    this.#md5 = kind === "md5" ? createHash("md5") : undefined;
  }

  /** One that can be compared with a digest from the journal. */
  static like(noted: string | undefined): PartDigest {
    return new PartDigest(noted?.length === 32 ? "md5" : "crc");
  }

  /** Takes the part's bytes in as they go by. */
  async *passing(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    for await (const chunk of chunks) {
      if (this.#md5) this.#md5.update(chunk);
      else this.#crc = crc32(chunk, this.#crc);
      yield chunk;
    }
  }

  hex(): string {
    return this.#md5?.digest("hex") ?? this.#crc.toString(16).padStart(8, "0");
  }
}

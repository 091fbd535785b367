// Reads a zip that someone else made, from a disk or by ranges from a server.
import { isUtf8 } from "node:buffer";
import { crc32 } from "node:zlib";
import { type Entry, getFileNameLowLevel, type ZipFile } from "yauzl";
import type { ZipMember } from "../endpoints/zip-members.js";
import { ChecksumError, RepoError, StateError } from "../errors.js";

/** With these, the library leaves the names to us. It would refuse a whole zip for one name such as `../x`. */
export const ZIP_OPTIONS = { decodeStrings: false, autoClose: false };

/** A list of more members would not fit into a modest memory. */
const MAX_MEMBERS = 500_000;
const FILE_TYPE_BITS = 0o170000;
const SYMBOLIC_LINK = 0o120000;

export interface ReadableMember extends ZipMember {
  isLink: boolean;
  /** The unpacked bytes. They are never more than `size`, and their CRC is left to the caller. */
  chunks(): AsyncGenerator<Uint8Array>;
}

export function unreadableZip(name: string, error: unknown): unknown {
  if (error instanceof RepoError || !(error instanceof Error) || "syscall" in error) return error;
  return new StateError("zip_unreadable", `${name} cannot be read as a zip: ${error.message}.`, {
    hint: "Download the whole of it, and open it with another program.",
  });
}

function nameOf({ fileNameRaw, generalPurposeBitFlag, extraFields }: Entry): string {
  // macOS writes UTF-8 without the flag that says so.
  if (isUtf8(fileNameRaw)) return fileNameRaw.toString().replaceAll("\\", "/");
  return getFileNameLowLevel(generalPurposeBitFlag, fileNameRaw, extraFields, false);
}

async function* chunksOf(zip: ZipFile, entry: Entry, name: string): AsyncGenerator<Uint8Array> {
  try {
    yield* await zip.openReadStreamPromise(entry);
  } catch (error) {
    throw unreadableZip(name, error);
  }
}

/** The files in a zip, without its folders. */
export async function membersOf(zip: ZipFile, name: string): Promise<ReadableMember[]> {
  const members: ReadableMember[] = [];
  try {
    if (zip.entryCount > MAX_MEMBERS) throw new Error(`it has more than ${MAX_MEMBERS.toLocaleString("en")} members`);
    for await (const entry of zip.eachEntry()) {
      const key = nameOf(entry);
      if (key.endsWith("/")) continue;
      const isLink = ((entry.externalFileAttributes >>> 16) & FILE_TYPE_BITS) === SYMBOLIC_LINK;
      members.push({
        key,
        size: entry.uncompressedSize,
        crc: entry.crc32,
        isLink,
        chunks: () => chunksOf(zip, entry, name),
      });
    }
  } catch (error) {
    throw unreadableZip(name, error);
  }
  return members;
}

/** A zip has no MD5s of its members, so a member is checked against its CRC. Its last chunk waits for that. */
export async function* withCheckedCrc(
  member: ZipMember,
  chunks: AsyncIterable<Uint8Array>,
): AsyncGenerator<Uint8Array> {
  let [crc, bytes] = [0, 0];
  for await (const chunk of chunks) {
    crc = crc32(chunk, crc);
    bytes += chunk.length;
    if (bytes >= member.size && crc !== member.crc) {
      throw new ChecksumError(
        "checksum_mismatch",
        `${member.key} has the CRC ${crc}, and its zip says ${member.crc}.`,
        {
          hint: "Discard what was read, and read it again. If this persists, the zip itself is damaged.",
        },
      );
    }
    yield chunk;
  }
}

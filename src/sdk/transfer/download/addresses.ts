import type { RecordRef } from "../../endpoints/record-ref.js";
import type { Session } from "../../session.js";
import { link } from "../../wire/record.js";
import type { SelectOptions } from "../types.js";
import { knownChecksum } from "../verify/server-digest.js";
import { selectFiles } from "./select.js";

export interface FileAddress {
  /** The id of the record that has it. */
  record: string;
  key: string;
  size: number;
  /** Where its content is. The address does not expire, and holds no token. */
  url: string;
  /** Usually `md5:` and the digest. It is `null` while the server has none. */
  checksum: string | null;
  /** Whether fetching it takes a token or a secret link. */
  restricted: boolean;
}

/** The selected files as the server stores them, so a split file is listed as its pieces. */
export async function listAddresses(
  clientSession: Session,
  ref: RecordRef,
  options: SelectOptions = {},
): Promise<FileAddress[]> {
  const { session, record, targets } = await selectFiles(clientSession, ref, options);
  const restricted = record.is_draft || record.access.files !== "public";
  const addresses: FileAddress[] = [];
  for (const entry of targets.flatMap(({ entries }) => entries)) {
    const checksum = (await knownChecksum(session, entry)) ?? null;
    const url = link(entry, "content");
    addresses.push({ record: record.id, key: entry.key, size: entry.size ?? 0, url, checksum, restricted });
  }
  return addresses;
}

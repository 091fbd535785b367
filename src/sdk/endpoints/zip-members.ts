import * as z from "zod";
import { NotFoundError, RepoError, StateError } from "../errors.js";
import type { CallOptions, Session } from "../session.js";
import { link, optionalLink } from "../wire/record.js";
import type { FileEntry } from "./file-entries.js";

export interface ZipMember {
  /** Its path inside the zip. */
  key: string;
  /** Its size when it is unpacked. */
  size: number;
  crc: number;
}

export interface ZipListing {
  members: ZipMember[];
  /** Whether the zip has more members than the server will list. A stock server lists 1,000. */
  truncated: boolean;
}

const ListingSchema = z.object({
  entries: z.array(z.object({ key: z.string(), size: z.number(), crc: z.number() })),
  truncated: z.boolean().default(false),
});

/** A server that lacks the link gets the request all the same, and its answer says what is wrong. */
function containerAddress(zip: FileEntry): string {
  return optionalLink(zip, "container") ?? `${link(zip, "self")}/container`;
}

/** The files inside a zip, as the server reads them from it. */
export async function listZipMembers(session: Session, zip: FileEntry, { signal }: CallOptions): Promise<ZipListing> {
  try {
    const { entries, truncated } = await session.http.json({ url: containerAddress(zip), signal }, ListingSchema);
    return { members: entries, truncated };
  } catch (error) {
    const hint = "Download the whole zip instead.";
    if (error instanceof NotFoundError) {
      throw new StateError(
        "unsupported",
        "This server sends no ranges, and looks into a zip only from InvenioRDM 14 on.",
        {
          hint,
        },
      );
    }
    const isRefusal =
      error instanceof RepoError && error.status !== undefined && [400, 422, 500].includes(error.status);
    if (!isRefusal) throw error;
    throw new StateError("zip_unreadable", `The server cannot look into ${zip.key}. ${error.message}`, { hint });
  }
}

/** A member in the shape of a file. The server's own link for it leads to the published record even from a draft. */
export function memberAsEntry(zip: FileEntry, { key, size }: ZipMember): FileEntry {
  const content = `${containerAddress(zip)}/${key.split("/").map(encodeURIComponent).join("/")}`;
  return { key, size, status: "completed", links: { content } };
}

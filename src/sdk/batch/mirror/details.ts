// What belongs to a record beside its fields and its files' content, and what its own JSON does not show.
import * as z from "zod";
import { type FileEntry, fileDetailsOf } from "../../endpoints/file-entries.js";
import { granteeName, listGrants } from "../../endpoints/grants.js";
import type { CallOptions, Session } from "../../session.js";
import { PERMISSIONS } from "../../wire/permissions.js";
import type { RepoRecord } from "../../wire/record.js";

const Levels = z.record(z.string(), z.enum(PERMISSIONS));
const ListedFile = z.object({
  key: z.string(),
  size: z.number(),
  checksum: z.string().optional(),
  metadata: z.record(z.string(), z.unknown()).default({}),
  hidden: z.boolean().default(false),
});

export const DetailsSchema = z.object({
  format: z.literal(1),
  /** It is missing if the files are restricted and were not shared with whoever asked. */
  files: z.array(ListedFile).optional(),
  /** People by their user names, since their ids mean nothing on another server. */
  share: z.object({ people: Levels, groups: Levels }),
  /** How many secret links there are. Their tokens are never saved. */
  links: z.number(),
});

export type Details = z.infer<typeof DetailsSchema>;
export type ListedFile = z.infer<typeof ListedFile>;

export async function readDetails(
  session: Session,
  record: RepoRecord,
  entries: FileEntry[] | undefined,
  options: CallOptions,
): Promise<Details> {
  const { grants = [], links = [] } = record.parent.access ?? {};
  const listed = grants.length > 0 ? await listGrants(session, record, options) : [];
  const levelsOf = (type: string) =>
    Object.fromEntries(
      listed.filter((grant) => grant.type === type).map((grant) => [granteeName(grant), grant.permission]),
    );
  const files = entries?.map((entry) => ({
    key: entry.key,
    size: entry.size ?? 0,
    checksum: entry.checksum ?? undefined,
    ...fileDetailsOf(entry),
  }));
  return { format: 1, files, share: { people: levelsOf("person"), groups: levelsOf("group") }, links: links.length };
}

const MediaFiles = z.object({ count: z.number() });

/** Media files are those that a server derives from a record's own, or shows on its page. */
export function mediaFileCount(record: Record<string, unknown>): number {
  return MediaFiles.safeParse(record.media_files).data?.count ?? 0;
}

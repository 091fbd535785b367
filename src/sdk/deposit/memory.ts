import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { toBody } from "../metadata/body.js";
import { earlierFieldValues, fieldValues } from "../metadata/compare.js";
import type { Session, WritingSession } from "../session.js";
import type { RecordBody } from "../wire/metadata.js";
import type { RepoRecord } from "../wire/record.js";

export function digest(text: string): string {
  return createHash("sha256").update(text).digest("base64url").slice(0, 22);
}

/** Each field's value as a digest, which tells a change without keeping restricted metadata on disk. */
export function fieldDigests(body: RecordBody): Record<string, string> {
  return Object.fromEntries(Object.entries(fieldValues(body)).map(([field, value]) => [field, digest(value)]));
}

const Digests = z.record(z.string(), z.string());
const LastSeen = z.object({
  id: z.string(),
  /** Whether that was a draft. It may have been published or discarded since, by other means. */
  draft: z.boolean(),
  fields: Digests,
  /** The newest published version's fields. They differ from `fields` if the work was on a draft or an earlier version. */
  published: Digests.optional(),
  /** Missing in the state of version 0.1.0, whose digests left out the attributes of HTML. */
  withAttributes: z.boolean().optional(),
});

/** The values of a record that a file or table has taken account of. A deposit overwrites these, and stops at others. */
export type LastSeen = z.infer<typeof LastSeen>;

/** The outer fields are what the last deposit saw. They stand in for a file that has no entry of its own yet. */
const Applied = LastSeen.partial().extend({
  /** What each record file or table has seen, by the digest of its path. */
  byOrigin: z.record(z.string(), LastSeen).optional(),
  /** The fields that the server dropped from the last deposit's save. */
  dropped: z.array(z.string()),
  /** The names of the links that were made, so that one that expired or was revoked is not made again. */
  links: z.array(z.string()),
  /** The paths that the record was last filled from, and a digest of the names and sizes of their files. */
  filledFrom: z.object({ paths: z.array(z.string()), files: z.string() }).optional(),
  /** Set if the user asked for a new record, so that it counts as no duplicate of one with the same title. */
  separate: z.boolean().optional(),
});

/** What this machine remembers of a record, over all its versions. */
export type Applied = z.infer<typeof Applied>;

export function readApplied(session: Session, conceptId: string): Promise<Applied | undefined> {
  return session.state.read("applied", [conceptId], Applied);
}

/** Lays what `change` returns over the memory of a record. */
export async function changeApplied(
  session: WritingSession,
  { parent }: RepoRecord,
  change: (earlier: Applied) => Partial<Applied>,
): Promise<void> {
  const earlier = (await readApplied(session, parent.id)) ?? { dropped: [], links: [] };
  const applied = { ...earlier, ...change(earlier) };
  if (!isDeepStrictEqual(applied, earlier)) await session.state.write("applied", [parent.id], applied);
}

export function seenBy(applied: Applied | undefined, origin: string): LastSeen | undefined {
  return applied?.byOrigin?.[digest(origin)];
}

export function withSeenBy({ byOrigin }: Applied, origin: string, seen: LastSeen): Partial<Applied> {
  return { byOrigin: { ...byOrigin, [digest(origin)]: seen } };
}

/** What the last deposit saw. The digests of version 0.1.0 are translated, for the values that `records` still hold. */
export function seenByLastDeposit(applied: Applied | undefined, records: readonly RepoRecord[]): LastSeen | undefined {
  const { data: seen } = LastSeen.safeParse(applied);
  if (!seen || seen.withAttributes) return seen;
  const translations = new Map<string, string | undefined>();
  for (const body of records.map(toBody)) {
    const today = fieldDigests(body);
    for (const [field, value] of Object.entries(earlierFieldValues(body)))
      translations.set(`${field} ${digest(value)}`, today[field]);
  }
  const translate = (digests: Record<string, string>) =>
    Object.fromEntries(
      Object.entries(digests).map(([field, old]) => [field, translations.get(`${field} ${old}`) ?? old]),
    );
  return { ...seen, fields: translate(seen.fields), published: seen.published && translate(seen.published) };
}

/** All of a record's fields, as seen now. `published` are those of its newest published version, as last known. */
export function seenNow(record: RepoRecord, published: LastSeen["published"]): LastSeen {
  const fields = fieldDigests(toBody(record));
  const newest = !record.is_draft && record.versions.is_latest ? fields : published;
  return { id: record.id, draft: record.is_draft, fields, ...(newest && { published: newest }), withAttributes: true };
}

/** Notes that the file at `origin` has taken in the record's fields. With no origin, that holds for every file. */
export function markSeen(session: WritingSession, record: RepoRecord, origin?: string): Promise<void> {
  return changeApplied(session, record, (applied) =>
    origin === undefined
      ? { ...seenNow(record, applied.published), byOrigin: {} }
      : withSeenBy(applied, origin, seenNow(record, (seenBy(applied, origin) ?? applied).published)),
  );
}

import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { earlierFieldValues, fieldValues, toBody } from "../metadata/index.js";
import type { Session } from "../session.js";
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
const Applied = z.object({
  id: z.string(),
  /** Whether that was a draft. It may have been published or discarded since, by other means. */
  draft: z.boolean(),
  fields: Digests,
  /** The newest published version's fields. They differ from `fields` if the work was on a draft or an earlier version. */
  published: Digests.optional(),
  /** The fields that the server dropped from our last save. */
  dropped: z.array(z.string()),
  /** The names of the links that were made, so that one that expired or was revoked is not made again. */
  links: z.array(z.string()),
  /** The paths that the record was last filled from, and a digest of the names and sizes of their files. */
  filledFrom: z.object({ paths: z.array(z.string()), files: z.string() }).optional(),
  /** Set if the user asked for a new record, so that it counts as no duplicate of one with the same title. */
  separate: z.boolean().optional(),
  /** Missing in the state of version 0.1.0, whose digests left out the attributes of HTML. */
  withAttributes: z.boolean().optional(),
});

/** What a record held, over all its versions, when this machine last worked on it. */
export type Applied = z.infer<typeof Applied>;

export function readApplied(session: Session, conceptId: string): Promise<Applied | undefined> {
  return session.state.read("applied", [conceptId], Applied);
}

/** Translates the digests of version 0.1.0, for the values that these records still hold. */
export function inTodaysDigests(applied: Applied, records: readonly RepoRecord[]): Applied {
  if (applied.withAttributes) return applied;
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
  return {
    ...applied,
    fields: translate(applied.fields),
    published: applied.published && translate(applied.published),
  };
}

type Remembered = Partial<Omit<Applied, "id" | "draft" | "fields">> & { body?: RecordBody };

/** Takes the record's fields as seen: a later deposit overwrites these values, and stops at any others. */
export async function rememberFields(
  session: Session,
  record: RepoRecord,
  { body = toBody(record), ...more }: Remembered = {},
): Promise<void> {
  const earlier = await readApplied(session, record.parent.id);
  const fields = fieldDigests(body);
  const applied: Applied = {
    dropped: [],
    links: [],
    ...earlier,
    ...more,
    id: record.id,
    draft: record.is_draft,
    fields,
    withAttributes: true,
  };
  if (!record.is_draft && record.versions.is_latest) applied.published = fields;
  if (!isDeepStrictEqual(applied, earlier)) await session.state.write("applied", [record.parent.id], applied);
}

import { createHash } from "node:crypto";
import { z } from "zod";
import { fieldValues, toBody } from "../metadata/index.js";
import type { Session } from "../session.js";
import type { RecordBody } from "../wire/metadata.js";
import type { RepoRecord } from "../wire/record.js";
import type { Intent } from "./intent.js";

export function digest(text: string): string {
  return createHash("sha256").update(text).digest("base64url").slice(0, 22);
}

/** Each field's value as a digest, which tells a change without keeping restricted metadata on disk. */
export function fieldDigests(body: RecordBody): Record<string, string> {
  return Object.fromEntries(Object.entries(fieldValues(body)).map(([field, value]) => [field, digest(value)]));
}

const Bookmark = z.object({
  /** Missing while the draft is being created. */
  id: z.string().optional(),
  conceptId: z.string().optional(),
  at: z.number(),
  title: z.string(),
  files: z.string(),
});

/** Which record some paths went to, with digests of the title and the file list that they had. */
export type Bookmark = z.infer<typeof Bookmark>;

export function fingerprint({ input, files }: Intent): Pick<Bookmark, "title" | "files"> {
  const list = files.map(({ key, size }) => `${key}\0${size}`).sort();
  return { title: digest(input.patch.metadata?.title ?? ""), files: digest(list.join("\0")) };
}

/** The data's paths come first. The record files' serve a run that has no data yet, as `--reserve-doi` is. */
export function bookmarkKeys(user: string, { places }: Intent): string[][] {
  return Object.entries(places).flatMap(([kind, paths]) => (paths.length > 0 ? [[user, kind, ...paths]] : []));
}

export async function readBookmark(session: Session, user: string, intent: Intent): Promise<Bookmark | undefined> {
  for (const key of bookmarkKeys(user, intent)) {
    const bookmark = await session.state.read("deposits", key, Bookmark);
    if (bookmark) return bookmark;
  }
  return undefined;
}

export async function writeBookmark(
  session: Session,
  user: string,
  intent: Intent,
  record?: RepoRecord,
): Promise<void> {
  const [key, provisional] = bookmarkKeys(user, intent);
  if (!key) return;
  const bookmark: Bookmark = { id: record?.id, conceptId: record?.parent.id, at: Date.now(), ...fingerprint(intent) };
  await session.state.write("deposits", key, bookmark);
  if (!provisional || !record) return;
  const earlier = await session.state.read("deposits", provisional, Bookmark);
  if (earlier?.conceptId === record.parent.id) await session.state.remove("deposits", provisional);
}

const Digests = z.record(z.string(), z.string());
const Applied = z.object({
  id: z.string(),
  /** Whether that was a draft. It may have been published or discarded since, by other means. */
  draft: z.boolean(),
  fields: Digests,
  /** The newest published version's fields. They are others where the work was on a draft or an earlier version. */
  published: Digests.optional(),
  /** The fields that the server dropped from our last save. */
  dropped: z.array(z.string()),
  /** The names of the links that were made, so that one that expired or was revoked is not made again. */
  links: z.array(z.string()),
});

/** What a chain of versions held when this machine last worked on it. */
export type Applied = z.infer<typeof Applied>;

export function readApplied(session: Session, conceptId: string): Promise<Applied | undefined> {
  return session.state.read("applied", [conceptId], Applied);
}

type Remembered = Partial<Pick<Applied, "dropped" | "links" | "published">> & { body?: RecordBody };

/** Takes the record's fields as seen: a later deposit overwrites these values, and stops at any others. */
export async function rememberFields(
  session: Session,
  record: RepoRecord,
  { body = toBody(record), ...more }: Remembered = {},
): Promise<void> {
  const { dropped = [], links = [], published } = { ...(await readApplied(session, record.parent.id)), ...more };
  const fields = fieldDigests(body);
  const applied: Applied = { id: record.id, draft: record.is_draft, fields, dropped, links };
  applied.published = !record.is_draft && record.versions.is_latest ? fields : published;
  await session.state.write("applied", [record.parent.id], applied);
}

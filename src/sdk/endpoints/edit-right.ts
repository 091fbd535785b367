import { AuthError, InputError, NotFoundError } from "../errors.js";
import { canManage } from "../rules/status.js";
import type { CallOptions, Session } from "../session.js";
import { pageOf, phrase, RecordSchema, type RepoRecord } from "../wire/record.js";
import { whoAmI } from "./me.js";

/** The server lists a draft's media files to exactly those who may change the draft. */
async function readDraftAsEditor(session: Session, draft: RepoRecord, { signal }: CallOptions): Promise<boolean> {
  await session.http.text({ url: `/api/records/${encodeURIComponent(draft.id)}/draft/media-files`, signal });
  return true;
}

/** The search index holds each grant as its kind, its subject and its level, each in URL-safe base64. */
const encoded = (part: string) => Buffer.from(part).toString("base64").replaceAll("+", "-").replaceAll("/", "_");

/** The server does not tell users their groups, so any group's grant counts if the record is shared with the user. */
async function hasEditGrant(session: Session, record: RepoRecord, { signal }: CallOptions): Promise<boolean> {
  const me = await whoAmI(session, { signal });
  const ownGrant = phrase(["user", me.id, "edit"].map(encoded).join("."));
  const groupGrant = `/${encoded("role")}[.].*[.]${encoded("edit")}/`;
  const q = `id:${phrase(record.id)} AND parent.access.grant_tokens:(${ownGrant} OR ${groupGrant})`;
  const query = { q, shared_with_me: true, allversions: true, size: 1 };
  const { hits } = await session.http.json({ url: "/api/user/records", query, signal }, pageOf(RecordSchema));
  return hits.hits.length > 0;
}

/**
 * Whether this user may change the record. No answer of the server says so outright, so it is found out by reading.
 * For a published record with no draft, the answer comes from the search index, which can lag minutes behind a grant.
 * Where the server cannot be asked in that way, the answer is `true`, and the server decides on the first save.
 */
export async function mayEditRecord(session: Session, record: RepoRecord, options: CallOptions = {}): Promise<boolean> {
  if (canManage(record)) return true;
  if (!session.http.hasToken) return false;
  try {
    return await (record.is_draft ? readDraftAsEditor : hasEditGrant)(session, record, options);
  } catch (error) {
    if (error instanceof AuthError) return false;
    if (error instanceof NotFoundError || error instanceof InputError) return true;
    throw error;
  }
}

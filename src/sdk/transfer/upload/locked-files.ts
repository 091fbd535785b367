import * as z from "zod";
import { method } from "../../advice.js";
import { readSide } from "../../endpoints/locate.js";
import { refuse } from "../../rules/reasons.js";
import { enforce, type Refusal } from "../../rules/refusal.js";
import type { CallOptions, Session, WritingSession } from "../../session.js";
import type { RepoRecord } from "../../wire/record.js";

/** Publishing locks the files again and changes the revision, so a note with an older revision no longer counts. */
const UnlockNote = z.object({ publishedRevision: z.number() });

/**
 * Refuses to change the files of a published record. The server would let an upload begin on its draft, and only then
 * refuse the content. This rule cannot see that the files were unlocked; `lockedFilesRefusal` can.
 */
export function fileChangeRefusal(record: RepoRecord): Refusal | undefined {
  if (!record.is_published) return undefined;
  const hint = `Make a new version with ${method("versions.create", record.id)}. On Zenodo, ${method("files.unlock", record.id)} works for 30 days after publishing.`;
  return { ...refuse("files_locked"), hint, params: { id: record.id } };
}

/** The key and checksum of each committed file, as text that can be compared. */
function committedFiles({ files }: RepoRecord): string {
  const committed = Object.values(files.entries ?? {}).filter(({ checksum }) => checksum);
  return JSON.stringify(committed.map(({ key, checksum }) => [key, checksum]).sort());
}

/**
 * Whether this is a correction's draft whose files were unlocked. No answer says so. It is known if they were unlocked
 * from this machine, or if they already differ from the published files. `published` is read unless it is given.
 */
export async function filesUnlocked(
  session: Session,
  draft: RepoRecord,
  options: CallOptions & { published?: RepoRecord } = {},
): Promise<boolean> {
  if (!draft.is_published || !draft.is_draft) return false;
  const published = options.published ?? (await readSide(session, draft.id, "published", options));
  const note = await session.state.read("unlocked", [draft.id], UnlockNote);
  return note?.publishedRevision === published.revision_id || committedFiles(draft) !== committedFiles(published);
}

export function noteUnlocked(session: WritingSession, published: RepoRecord): Promise<void> {
  return session.state.write("unlocked", [published.id], { publishedRevision: published.revision_id });
}

/** For when the draft is discarded, or the server turns out to have locked the files again. */
export function forgetUnlocked(session: WritingSession, id: string): Promise<void> {
  return session.state.remove("unlocked", [id]);
}

/** `fileChangeRefusal`, except where the files were unlocked. */
export async function lockedFilesRefusal(
  session: Session,
  draft: RepoRecord,
  options: CallOptions = {},
): Promise<Refusal | undefined> {
  return (await filesUnlocked(session, draft, options)) ? undefined : fileChangeRefusal(draft);
}

/** Throws unless the draft's files can change. Call it right before changing them. */
export async function beginFileChange(session: WritingSession, draft: RepoRecord, options: CallOptions): Promise<void> {
  if (!draft.is_published) return;
  const published = draft.is_draft ? await readSide(session, draft.id, "published", options) : draft;
  if (!(await filesUnlocked(session, draft, { ...options, published }))) enforce(fileChangeRefusal(draft));
  // The change may make the files equal to the published ones again, and then nothing else shows that they are unlocked.
  await noteUnlocked(session, published);
}

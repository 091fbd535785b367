import * as z from "zod";
import { text } from "../../arguments.js";
import { deleteDraft, editRecord } from "../../endpoints/drafts.js";
import { requestUnlock } from "../../endpoints/file-requests.js";
import { locate, readSide, sessionFor } from "../../endpoints/locate.js";
import type { RecordRef } from "../../endpoints/record-ref.js";
import { AuthError, InputError, ifFound, StateError } from "../../errors.js";
import { CallOptions, type WritingSession } from "../../session.js";
import type { RepoRecord } from "../../wire/record.js";
import { noteUnlocked } from "./locked-files.js";

export const UnlockOptions = z.object({
  ...CallOptions.shape,
  /** Why the files have to change, in 25 characters or more. It is kept with the request on the server. */
  comment: text.optional(),
});
export type UnlockOptions = z.infer<typeof UnlockOptions>;

const SHORTEST_COMMENT = 25;

/** Opens a published record's draft with its files unlocked, and returns that draft. */
export async function unlockFiles(
  clientSession: WritingSession,
  ref: RecordRef,
  options: UnlockOptions,
): Promise<RepoRecord> {
  const comment = options.comment?.trim();
  if (comment !== undefined && [...comment].length < SHORTEST_COMMENT) {
    throw new InputError("usage", `The comment needs at least ${SHORTEST_COMMENT} characters, or none at all.`);
  }
  const session = sessionFor(clientSession, ref);
  const published = await locate(session, ref, ["published"], options);
  const earlierDraft = await ifFound(readSide(session, published.id, "draft", options));
  // The server unlocks a draft's files, so the draft has to exist first.
  const draft = earlierDraft ?? (await editRecord(session, published, options));
  try {
    await requestUnlock(session, published, { ...options, comment });
  } catch (error) {
    const refused = error instanceof AuthError || (error instanceof StateError && error.code === "not_offered");
    if (refused && !earlierDraft) await deleteDraft(session, draft, options);
    throw error;
  }
  await noteUnlocked(session, published);
  return draft;
}

import { type RecordRef, readSide } from "../endpoints/locate.js";
import { ifFound, NotFoundError } from "../errors.js";
import { enforce, publishRefusal } from "../rules/index.js";
import type { CallOptions, Session } from "../session.js";
import { link, RecordSchema, type RepoRecord } from "../wire/record.js";
import { passGate } from "./gate.js";

export async function publishDraft(session: Session, ref: RecordRef, options: CallOptions = {}): Promise<RepoRecord> {
  return publishChecked(session, await passGate(session, ref, options), options);
}

/** Publishes a draft that has just come through the gate. */
export async function publishChecked(
  session: Session,
  draft: RepoRecord,
  { signal }: CallOptions,
): Promise<RepoRecord> {
  enforce(publishRefusal(draft));
  const { http } = session;
  // A corrected record was published before too, so only the draft's absence shows that this publish went through.
  const look = async () =>
    (await ifFound(readSide(session, draft.id, "draft", { signal })))
      ? undefined
      : ifFound(readSide(session, draft.id, "published", { signal }));
  const act = () =>
    http.json({ method: "POST", url: link(draft, "publish"), query: { expand: 1 }, signal }, RecordSchema);
  try {
    return await http.once(act, look, signal);
  } catch (error) {
    // A second publish is a 404, and the first may have ended between our look and our repeat.
    const published = error instanceof NotFoundError ? await look() : undefined;
    if (published) return published;
    throw error;
  }
}

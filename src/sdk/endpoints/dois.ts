import { hasMintedDoi, reserveDoiRefusal } from "../rules/doi.js";
import { refuse } from "../rules/reasons.js";
import { enforce } from "../rules/refusal.js";
import type { CallOptions, Session } from "../session.js";
import { link, RecordSchema, type RepoRecord } from "../wire/record.js";
import { locate, readSide } from "./locate.js";
import type { RecordRef } from "./record-ref.js";

/** Reserves the DOI that the draft will get when published, and returns the draft. A reserved one is kept. */
export async function reserveDoiOf(session: Session, ref: RecordRef, options: CallOptions = {}): Promise<RepoRecord> {
  return reserveDoi(session, await locate(session, ref, ["draft", "published"], options), options);
}

/** Gives up a draft's reserved DOI, if it has one, and returns the draft. */
export async function discardDoi(session: Session, ref: RecordRef, options: CallOptions = {}): Promise<RepoRecord> {
  const draft = await locate(session, ref, ["draft", "published"], options);
  if (draft.is_published) enforce(refuse("doi_registered"));
  return draft.pids.doi?.identifier ? changeDoi(session, draft, "DELETE", options) : draft;
}

export async function reserveDoi(session: Session, draft: RepoRecord, options: CallOptions): Promise<RepoRecord> {
  if (hasMintedDoi(draft)) return draft;
  enforce(reserveDoiRefusal(draft, session.profile));
  return changeDoi(session, draft, "POST", options);
}

function changeDoi(session: Session, draft: RepoRecord, method: "POST" | "DELETE", { signal }: CallOptions) {
  const { http } = session;
  const look = async () => {
    const current = await readSide(session, draft.id, "draft", { signal });
    return Boolean(current.pids.doi?.identifier) === (method === "POST") ? current : undefined;
  };
  const request = { method, url: link(draft, "reserve_doi"), query: { expand: 1 }, signal };
  return http.once(() => http.json(request, RecordSchema), look, signal);
}

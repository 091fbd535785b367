import { enforce, hasMintedDoi, refuse, reserveDoiRefusal } from "../rules/index.js";
import type { CallOptions, Session } from "../session.js";
import { link, RecordSchema, type RepoRecord } from "../wire/record.js";
import { locate, type RecordRef, readSide } from "./locate.js";

export class Dois {
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
  }

  /** Reserves the DOI that the draft will get when published, and returns the draft. A reserved one is kept. */
  async reserve(ref: RecordRef, options: CallOptions = {}): Promise<RepoRecord> {
    return reserveDoi(this.#session, await locate(this.#session, ref, ["draft", "published"], options), options);
  }

  /** Gives up a draft's reserved DOI, if it has one, and returns the draft. */
  async discard(ref: RecordRef, options: CallOptions = {}): Promise<RepoRecord> {
    const draft = await locate(this.#session, ref, ["draft", "published"], options);
    if (draft.is_published) enforce(refuse("doi_registered"));
    return draft.pids.doi?.identifier ? changeDoi(this.#session, draft, "DELETE", options) : draft;
  }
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

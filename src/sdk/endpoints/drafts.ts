import { passGate } from "../deposit/gate.js";
import { assertValid, newProblems } from "../deposit/validity.js";
import { ifFound, NotFoundError } from "../errors.js";
import {
  applyPatch,
  checkVocabularies,
  namedFields,
  type RecordBody,
  type RecordSource,
  readRecord,
  toBody,
  withDefaults,
} from "../metadata/index.js";
import {
  accessRefusal,
  deleteDraftRefusal,
  enforce,
  isRestrictedCommunity,
  opensAccess,
  publishRefusal,
  refuse,
} from "../rules/index.js";
import { communityOf } from "../rules/record-details.js";
import type { CallOptions, Session } from "../session.js";
import { noteDropped } from "../state/dropped.js";
import { link, RecordSchema, type RepoRecord } from "../wire/record.js";
import { asRecord, locate, publishedSide, type RecordRef, readSide } from "./locate.js";
import { droppedError, type SaveResult, saveDraft } from "./save.js";

export interface DraftOptions extends CallOptions {
  /** Overrides such as `version=2.1`, applied last. */
  set?: string[];
}

export interface UpdateOptions extends DraftOptions {
  /** Allows a change that opens what is restricted on a published record. */
  openAccess?: boolean;
}

export class Drafts {
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
  }

  /** Makes a draft from a record file or an object. What is given is checked first; required fields may come later. */
  create(data: RecordSource | RecordSource[], options: DraftOptions = {}): Promise<RepoRecord> {
    return this.#write(undefined, data, options);
  }

  get(ref: RecordRef, options: CallOptions = {}): Promise<RepoRecord> {
    return locate(this.#session, ref, ["draft"], options);
  }

  /** Changes the fields that `data` names and keeps the others. A published record gets a draft of the correction. */
  async update(ref: RecordRef, data: RecordSource | RecordSource[], options: UpdateOptions = {}): Promise<RepoRecord> {
    return this.#write(await locate(this.#session, ref, ["draft", "published"], options), data, options);
  }

  /**
   * Replaces a draft's whole body, unchecked, or makes a draft of it. Throws `conflict` if someone has saved since
   * `draft` was read. What the server dropped is in the result.
   */
  save(draft: RepoRecord | undefined, body: RecordBody, { signal }: CallOptions = {}): Promise<SaveResult> {
    return saveDraft(this.#session, draft, body, { signal });
  }

  /** The draft in which a published record's metadata is corrected. It is opened if need be. */
  async edit(ref: RecordRef, options: CallOptions = {}): Promise<RepoRecord> {
    return editRecord(this.#session, await asRecord(this.#session, ref, options), options);
  }

  /** Publishes, for good. Refuses a draft with a pending or unverified file, or with a field that the server dropped. */
  publish(ref: RecordRef, options: CallOptions = {}): Promise<RepoRecord> {
    return publishDraft(this.#session, ref, options);
  }

  /** Deletes a draft with its files. Of a published record, only the unpublished correction goes. */
  async delete(ref: RecordRef, options: CallOptions = {}): Promise<void> {
    await deleteDraft(this.#session, await locate(this.#session, ref, ["draft", "published"], options), options);
  }

  async #write(record: RepoRecord | undefined, data: RecordSource | RecordSource[], options: UpdateOptions) {
    const session = this.#session;
    const { profile } = session;
    const { signal, set, openAccess } = options;
    const input = await readRecord([data].flat(), { set, profile });
    const base = record ? toBody(record) : withDefaults({ metadata: {} }, profile);
    const body = applyPatch(base, input.patch);
    assertValid([...input.problems, ...newProblems(body, base, { profile, existing: record })], input);
    assertValid(await checkVocabularies(session, body, { known: base, signal }), input);
    const community = record && input.patch.access ? communityOf(record) : undefined;
    if (body.access && isRestrictedCommunity(community))
      enforce(accessRefusal(body.access, { profile, record, community }));
    const published = record && input.patch.access && !openAccess && (await publishedSide(session, record, { signal }));
    if (published && body.access && opensAccess(published.access, body.access)) enforce(refuse("opens_access"));
    const unused = (["community", "share", "doi"] as const).filter((key) => input[key] !== undefined);
    if (unused.length > 0)
      session.notify({ code: "unused", message: `Only a deposit applies ${unused.join(" and ")}.` });
    const open = record && (await editRecord(session, record, { signal }));
    const { draft, dropped } = await saveDraft(session, open, applyPatch(open ? toBody(open) : base, input.patch), {
      signal,
      fields: namedFields(input.patch),
    });
    if (dropped.length > 0) throw droppedError(draft.id, dropped, input);
    return draft;
  }
}

export async function editRecord(session: Session, record: RepoRecord, { signal }: CallOptions = {}) {
  if (record.is_draft) return record;
  // Where a draft is open already, the server returns that one.
  const request = { method: "POST", url: link(record, "draft"), query: { expand: 1 }, repeatable: true, signal };
  return session.http.json(request, RecordSchema);
}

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

export async function deleteDraft(session: Session, draft: RepoRecord, { signal }: CallOptions = {}): Promise<void> {
  enforce(deleteDraftRefusal(draft));
  // A repeat after a lost answer finds nothing, which is the aim.
  await ifFound(session.http.text({ method: "DELETE", url: link(draft, "self"), repeatable: true, signal }));
  await noteDropped(session, draft.id, []);
}

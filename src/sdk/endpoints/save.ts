import { InputError, ifFound, type Problem, StateError } from "../errors.js";
import { isCommunityRule, serverProblems } from "../http/failure.js";
import type { Http } from "../http/http.js";
import { applyPatch, namedFields, toBody, withDefaults } from "../metadata/body.js";
import { differingFields, lostFields } from "../metadata/compare.js";
import { placeProblems } from "../metadata/read.js";
import type { RecordInput, RecordPatch } from "../metadata/types.js";
import { isUnusedDraft } from "../rules/status.js";
import { type CallOptions, expansionFor, type Session, type WritingSession } from "../session.js";
import { noteDropped, within } from "../state/dropped-fields.js";
import type { RecordBody } from "../wire/metadata.js";
import { link, RecordSchema, type RepoRecord } from "../wire/record.js";
import { readSide } from "./locate.js";
import { findByIdentity, untilIndexed } from "./own-records.js";

export interface SaveResult {
  draft: RepoRecord;
  /** All that the server remarked on, missing fields included. */
  problems: Problem[];
  /** What was sent and did not arrive. The draft cannot be published from this machine until it is saved or cleared. */
  dropped: Problem[];
}

export interface SaveOptions extends CallOptions {
  /** The fields that this save sets. Others that an earlier save lost still count as dropped. Default: all. */
  fields?: readonly string[];
  /** Tells the drafts that belong to other work, which a create whose answer was lost must not be taken for. */
  isTaken?(id: string): boolean;
}

/** Replaces a draft's whole body, or makes a new draft. The server says 200 to what it drops, so the answer is checked. */
export async function saveDraft(
  session: WritingSession,
  existing: RepoRecord | undefined,
  body: RecordBody,
  options: SaveOptions = {},
): Promise<SaveResult> {
  const draft = await (existing ? replaceDraft(session, existing, body, options) : create(session, body, options));
  const remarks = serverProblems(draft.errors);
  const dropped = droppedBy(session, body, toBody(draft), remarks);
  await noteDropped(session, draft.id, dropped, options.fields);
  return { draft, problems: [...new Set([...dropped, ...remarks])], dropped };
}

export function droppedError(draftId: string, problems: Problem[], input?: RecordInput): InputError {
  const error = new InputError("fields_dropped", `The server left out part of draft ${draftId}'s metadata.`, {
    problems: input ? placeProblems(problems, input) : problems,
    hint: "Correct these fields, or clear them with null, and save again. The draft will not be published until then.",
  });
  error.recordId = draftId;
  return error;
}

function droppedBy({ profile }: Session, sent: RecordBody, saved: RecordBody, remarks: Problem[]): Problem[] {
  const lost = lostFields(sent, saved, profile);
  const wasSent = (path: string) =>
    path.split(".").reduce<unknown>((value, key) => (value as Record<string, unknown> | null)?.[key], sent) !==
    undefined;
  // Every draft without files gets a remark on `files.enabled`.
  const isAboutWhatWasSent = (field: string) => field !== "files.enabled" && wasSent(field);
  const isAboutWhatWasLost = (field: string) => lost.some((name) => within(field, name));
  const errors = remarks.filter((remark) => remark.severity === "error" && !isCommunityRule(remark));
  const refused = errors.filter(({ field }) => isAboutWhatWasLost(field) || isAboutWhatWasSent(field));
  const unexplained = lost.filter((name) => !refused.some(({ field }) => within(field, name)));
  const message = "The server did not keep this as it was sent, and gave no reason.";
  return [...refused, ...unexplained.map((field): Problem => ({ field, message, severity: "error", code: "dropped" }))];
}

/** The drafts that each client has made and knows of, so that it never takes one of them for a lost one. */
const madeBy = new WeakMap<Http, Set<string>>();

/** How far the clock of a gateway, which dates the answers, may be from the clock that dates the records. */
const CLOCK_TOLERANCE_MS = 15 * 60_000;

/** A repeated POST makes a second draft, so after a failure it looks for the first. */
async function create(session: Session, body: RecordBody, { signal, isTaken }: SaveOptions): Promise<RepoRecord> {
  const { http, profile } = session;
  const made = madeBy.get(http) ?? new Set<string>();
  madeBy.set(http, made);
  const started = Date.now();
  const isFree = (id: string) => !made.has(id) && !isTaken?.(id);
  const mayBeOurs = (draft: RepoRecord) => {
    const msBeforeStart = started + http.rateLimit.clockSkewMs - Date.parse(draft.created);
    // A draft that seems older than our request is taken only if it holds nothing that ours would not.
    const holdsOtherValues = lostFields(toBody(draft), withDefaults(body, profile), profile).length > 0;
    const isRecent = msBeforeStart <= (holdsOtherValues ? 1000 : CLOCK_TOLERANCE_MS);
    return isUnusedDraft(draft) && isRecent && isFree(draft.id);
  };
  const findLost = async () => {
    for (const hit of (await findByIdentity(session, body, { signal })).filter(mayBeOurs)) {
      const draft = await ifFound(readSide(session, hit.id, "draft", { signal }));
      if (!draft || !mayBeOurs(draft)) continue;
      made.add(draft.id);
      return draft;
    }
    return undefined;
  };
  const recover = async () => {
    const lost = await untilIndexed(session, Date.now(), findLost, { signal });
    // Only the answer to a save tells what was dropped, and that answer is lost.
    return lost && replaceDraft(session, lost, body, { signal });
  };
  const request = { method: "POST", url: "/api/records", query: expansionFor(session), json: body, signal };
  const draft = await http.once(() => http.json(request, RecordSchema), recover, signal);
  made.add(draft.id);
  return draft;
}

export function replaceDraft(
  session: Session,
  draft: RepoRecord,
  body: RecordBody,
  { signal }: CallOptions,
): Promise<RepoRecord> {
  // A save without `files` would turn them back on.
  const json = { files: toBody(draft).files, ...body };
  const put = (revision: number) => {
    // The bare revision: the server refuses its own quoted ETag.
    const headers = { "if-match": String(revision) };
    const request = { method: "PUT", url: link(draft, "self"), query: expansionFor(session), headers, json, signal };
    return session.http.json(request, RecordSchema);
  };
  const putAgainUnlessEdited = async (error: unknown) => {
    if (!(error instanceof StateError && error.code === "conflict")) throw error;
    // The revision also moves when no field changes, and by our own save whose answer was lost.
    const current = await readSide(session, draft.id, "draft", { signal });
    const unlikeOurs = differingFields(toBody(current), json, session.profile);
    if (differingFields(toBody(current), toBody(draft)).some((field) => unlikeOurs.includes(field))) throw error;
    return put(current.revision_id);
  };
  return session.http.retry(() => put(draft.revision_id).catch(putAgainUnlessEdited), signal);
}

/** Saves the named fields over a draft as it was read, and throws if the server drops one. */
export async function patchDraft(
  session: WritingSession,
  draft: RepoRecord,
  patch: RecordPatch,
  { signal }: CallOptions = {},
) {
  const body = applyPatch(toBody(draft), patch);
  const saved = await saveDraft(session, draft, body, { signal, fields: namedFields(patch) });
  if (saved.dropped.length > 0) throw droppedError(draft.id, saved.dropped);
  return saved.draft;
}

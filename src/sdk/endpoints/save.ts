import { InputError, ifFound, type Problem, StateError } from "../errors.js";
import { serverProblems } from "../http/failure.js";
import {
  applyPatch,
  differingFields,
  lostFields,
  namedFields,
  placeProblems,
  type RecordInput,
  type RecordPatch,
  toBody,
} from "../metadata/index.js";
import type { CallOptions, Session } from "../session.js";
import type { RecordBody } from "../wire/metadata.js";
import { link, RecordSchema, type RepoRecord } from "../wire/record.js";
import { noteDropped, within } from "./dropped-fields.js";
import { readSide } from "./locate.js";
import { findNamesakes, untilIndexed } from "./own-records.js";

export interface SaveResult {
  draft: RepoRecord;
  /** All that the server remarked on, missing fields included. */
  problems: Problem[];
  /** What was sent and did not arrive. The draft cannot be published from this machine until it is saved or cleared. */
  dropped: Problem[];
}

export interface SaveOptions extends CallOptions {
  /** The fields that this save settles, if not all: what an earlier one lost elsewhere then stays marked. */
  fields?: readonly string[];
}

/** Replaces a draft's whole body, or makes a new draft. The server says 200 to what it drops, so the answer is checked. */
export async function saveDraft(
  session: Session,
  existing: RepoRecord | undefined,
  body: RecordBody,
  options: SaveOptions = {},
): Promise<SaveResult> {
  const draft = await (existing ? replace(session, existing, body, options) : create(session, body, options));
  const remarks = serverProblems(draft.errors);
  const dropped = droppedBy(body, toBody(draft), remarks);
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

function droppedBy(sent: RecordBody, saved: RecordBody, remarks: Problem[]): Problem[] {
  const lost = lostFields(sent, saved);
  const wasSent = (path: string) =>
    path.split(".").reduce<unknown>((value, key) => (value as Record<string, unknown> | null)?.[key], sent) !==
    undefined;
  // Every draft without files gets a remark on `files.enabled`.
  const refused = remarks.filter(
    ({ field, severity }) =>
      severity === "error" &&
      (lost.some((name) => within(field, name)) || (field !== "files.enabled" && wasSent(field))),
  );
  const unexplained = lost.filter((name) => !refused.some(({ field }) => within(field, name)));
  const message = "The server did not keep this as it was sent, and gave no reason.";
  return [...refused, ...unexplained.map((field): Problem => ({ field, message, severity: "error", code: "dropped" }))];
}

/** A repeated POST makes a second draft, so after a failure it looks for the first. */
function create(session: Session, body: RecordBody, { signal }: CallOptions): Promise<RepoRecord> {
  const { http } = session;
  const started = Date.now();
  const request = { method: "POST", url: "/api/records", query: { expand: 1 }, json: body, signal };
  const findMade = async () => {
    for (const hit of await findNamesakes(session, body, { signal })) {
      if (hit.status !== "draft" || Date.parse(hit.created) < started + http.rateLimit.clockSkewMs - 1000) continue;
      const draft = await ifFound(readSide(session, hit.id, "draft", { signal }));
      if (draft && !draft.files.count) return draft;
    }
    return undefined;
  };
  const look = async () => {
    const made = await untilIndexed(Date.now(), findMade, { signal });
    // Only the answer to a save tells what was dropped, and that answer is lost.
    return made && replace(session, made, body, { signal });
  };
  return http.once(() => http.json(request, RecordSchema), look, signal);
}

function replace(session: Session, draft: RepoRecord, body: RecordBody, { signal }: CallOptions): Promise<RepoRecord> {
  // A save without `files` would turn them back on.
  const json = { files: toBody(draft).files, ...body };
  const put = (revision: number) => {
    // The bare revision: the server refuses its own quoted ETag.
    const headers = { "if-match": String(revision) };
    const request = { method: "PUT", url: link(draft, "self"), query: { expand: 1 }, headers, json, signal };
    return session.http.json(request, RecordSchema);
  };
  const putOverOurOwn = async (error: unknown) => {
    if (!(error instanceof StateError && error.code === "conflict")) throw error;
    // The revision also moves when no field changes, and by our own save whose answer was lost.
    const current = await readSide(session, draft.id, "draft", { signal });
    const unlikeOurs = differingFields(toBody(current), json);
    if (differingFields(toBody(current), toBody(draft)).some((field) => unlikeOurs.includes(field))) throw error;
    return put(current.revision_id);
  };
  return session.http.retry(() => put(draft.revision_id).catch(putOverOurOwn), signal);
}

/** Saves the named fields over a draft as it was read, and throws if the server drops one. */
export async function patchDraft(
  session: Session,
  draft: RepoRecord,
  patch: RecordPatch,
  { signal }: CallOptions = {},
) {
  const body = applyPatch(toBody(draft), patch);
  const saved = await saveDraft(session, draft, body, { signal, fields: namedFields(patch) });
  if (saved.dropped.length > 0) throw droppedError(draft.id, saved.dropped);
  return saved.draft;
}

import * as z from "zod";
import { object, text } from "../arguments.js";
import { AuthError, InputError, NotFoundError, StateError } from "../errors.js";
import { type DeletionForm, deletionFormRefusal, deletionRefusal } from "../rules/deletion.js";
import { enforce } from "../rules/refusal.js";
import { CallOptions, type Session } from "../session.js";
import { link } from "../wire/record.js";
import { type RepoRequest, RequestSchema } from "../wire/schemas.js";
import { asRecord, locate, readSide } from "./locate.js";
import type { RecordRef } from "./record-ref.js";
import { askOnce, findOpenRequest, madeRequest } from "./request-parts.js";
import { listVocabulary, type VocabularyEntry } from "./vocabularies.js";

export interface DeletionResult {
  id: string;
  /** With `requested`, the record is still there, and `request` awaits the repository's staff. */
  outcome: "deleted" | "requested";
  request?: RepoRequest;
}

const REQUEST_TYPE = "record-deletion";

/** The reasons that an owner can give. */
export function listDeletionReasons(session: Session, options: CallOptions = {}): Promise<VocabularyEntry[]> {
  return listVocabulary(session, "removal-reasons", { ...options, tags: "deletion-request" });
}

/** The deletion request that is open for this record, if any. */
export async function findDeletionRequest(
  session: Session,
  ref: RecordRef,
  options: CallOptions = {},
): Promise<RepoRequest | undefined> {
  return findOpenRequest(session, { type: REQUEST_TYPE, record: (await asRecord(session, ref, options)).id }, options);
}

/** Deletes one published version, or opens a request for that, as the server decides. Asking twice opens one. */
export async function requestDeletion(
  session: Session,
  ref: RecordRef,
  { signal, ...form }: DeletionForm & CallOptions,
): Promise<DeletionResult> {
  const { http, profile } = session;
  const record = await locate(session, ref, ["published"], { signal });
  const { id } = record;
  enforce(deletionRefusal(record, profile) ?? deletionFormRefusal(form, { record, profile }));
  const reasons = await listDeletionReasons(session, { signal });
  if (!reasons.some((reason) => reason.id === form.reason)) {
    throw new InputError("bad_reason", `"${form.reason}" is not a reason that the server takes.`, {
      hint: `Choose from ${reasons.map((reason) => reason.id).join(", ")}.`,
    });
  }

  // Unlike a request's comments, this one is kept and shown as plain text.
  const json = { reason: form.reason, comment: form.comment?.trim() || undefined };
  const post = { method: "POST", url: link(record, "request_deletion"), json, signal };
  const ask = async (): Promise<DeletionResult> => {
    const { status, text } = await http.text(post).catch(explainRefusal);
    return status === 201
      ? { id, outcome: "requested", request: http.parse(text, RequestSchema, post) }
      : { id, outcome: "deleted" };
  };
  const findOutcome = async (): Promise<DeletionResult | undefined> => {
    try {
      await readSide(session, id, "published", { signal });
    } catch (error) {
      if (error instanceof NotFoundError && error.code === "deleted") return { id, outcome: "deleted" };
      throw error;
    }
    const request = await madeRequest(session, { type: REQUEST_TYPE, record: id }, { signal });
    return request && { id, outcome: "requested", request };
  };
  return askOnce(session, ask, findOutcome, { signal });
}

/** The server says only "Permission denied", whichever of its rules stands in the way. */
function explainRefusal(error: unknown): never {
  if (!(error instanceof AuthError && error.code === "forbidden")) throw error;
  throw new StateError("deletion_refused", "The server does not let you delete this record.", {
    hint: "Deleting is switched off there, its time is over, or you are not the owner. Write to the repository's support.",
    status: error.status,
  });
}

export const DeletionOptions = z.object({
  ...CallOptions.shape,
  /** An id of the vocabulary `removal-reasons`. */
  reason: text.optional(),
  comment: text.optional(),
  checklist: object<DeletionForm["checklist"]>().optional(),
  acknowledged: z.custom<DeletionForm["acknowledged"]>().optional(),
});
export type DeletionOptions = z.infer<typeof DeletionOptions>;

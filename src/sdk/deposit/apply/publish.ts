import * as z from "zod";
import { method } from "../../advice.js";
import { object } from "../../arguments.js";
import { heedCommunityRules, RuleOptions } from "../../endpoints/community-rules.js";
import { listEntries } from "../../endpoints/file-entries.js";
import { readSide } from "../../endpoints/locate.js";
import type { RecordRef } from "../../endpoints/record-ref.js";
import { ChecksumError, InputError, ifFound, NotFoundError, type RepoError, StateError } from "../../errors.js";
import type { HttpRequest } from "../../http/http.js";
import { doiOf } from "../../rules/record-details.js";
import { enforce } from "../../rules/refusal.js";
import { publishRefusal } from "../../rules/status.js";
import { type CallOptions, expansionFor, type Session, type WritingSession } from "../../session.js";
import { listSome } from "../../text.js";
import { UploadNoteKeeper } from "../../transfer/verify/upload-notes.js";
import { link, RecordSchema, type RepoRecord } from "../../wire/record.js";
import { assertNoChanges, type Contents, contentsOf, differences } from "../contents.js";
import { assertVersionOrder, checkDraft, VersionOrderOptions } from "./pre-publish.js";

export const PublishOptions = z.object({
  ...VersionOrderOptions.shape,
  ...RuleOptions.shape,
  /** The draft as it was shown to the user. If its fields, access or files differ by now, nothing is sent. */
  ifUnchanged: object<RepoRecord>().optional(),
});
export type PublishOptions = z.infer<typeof PublishOptions>;

/** What has to hold each time that the request to publish or submit is about to leave. */
export interface Approval extends CallOptions {
  /** What was agreed to. */
  expected: Contents;
  /** The checks that need no draft. They come first, so that little time passes between the read and the request. */
  prepare?(): Promise<void>;
  /** Throws if the freshly read draft is not what was agreed to. */
  verify(draft: RepoRecord): void | Promise<void>;
}

/** The approval of a draft exactly as it is. */
export function approvalOf(shown: RepoRecord, { signal }: CallOptions): Approval {
  const expected = contentsOf(shown);
  return { expected, signal, verify: (draft) => assertNoChanges(differences(expected, contentsOf(draft))) };
}

/**
 * Sends the request that publishes or submits a draft. The server acts on whatever the draft holds at that moment,
 * so the draft is checked right before every attempt, and the result is compared with what was checked.
 */
export class CheckedRequest {
  #expected: Contents;
  #attempts = 0;

  constructor(
    private readonly session: Session,
    private readonly draft: RepoRecord,
    private readonly approval: Approval,
  ) {
    this.#expected = approval.expected;
  }

  /** `findResult` asks the server whether the request has taken effect, and returns `undefined` if it has not. */
  async send<T>(
    request: HttpRequest,
    schema: z.ZodType<T>,
    assertAllowed: (draft: RepoRecord) => void,
    findResult: () => Promise<T | undefined>,
  ): Promise<T> {
    const { http } = this.session;
    const { signal } = this.approval;
    const beforeAttempt = async () => {
      await this.approval.prepare?.();
      const current = await checkDraft(this.session, this.draft, { signal }).catch((error) => {
        // No file was missing when the draft was approved.
        if (error instanceof StateError && error.code === "files_missing") assertNoChanges([`${error.params?.keys}`]);
        throw error;
      });
      assertAllowed(current);
      await this.approval.verify(current);
      this.#expected = contentsOf(current);
      this.#attempts++;
    };
    let answerWasLost = false;
    const lookAfterFailure = () => {
      answerWasLost = true;
      return findResult();
    };
    try {
      return await http.once(() => http.json({ ...request, beforeAttempt, signal }, schema), lookAfterFailure, signal);
    } catch (error) {
      if (answerWasLost && error instanceof StateError && error.code === "changed_meanwhile") {
        error.hint =
          "An earlier attempt got no answer, and may still reach the server. Look at the record before you run this again.";
      }
      if (isSpamRefusal(error)) throw spamError(this.session, error);
      if (this.draft.is_published && isTooLateForFiles(error)) throw tooLateError(this.draft, error);
      // An earlier attempt, or another run, may have taken effect since we last looked.
      const result = suggestsAlreadyDone(error) ? await findResult() : undefined;
      if (result === undefined) throw error;
      return result;
    }
  }

  /** Throws unless the published record, or the draft in review, holds what was checked. */
  async readBack(record: RepoRecord): Promise<void> {
    const actual = contentsOf(record);
    const listsItsFiles = record.files.entries !== undefined;
    if (!listsItsFiles) actual.files = await listEntries(this.session, record, this.approval);
    const mintedNow = (name: string) => name === "pids.doi" && !this.#expected.body.pids?.doi?.identifier;
    const changes = differences(this.#expected, actual).filter((name) => !mintedNow(name));
    if (changes.length === 0) return;
    // Without an attempt of ours, someone else has published, submitted or discarded the draft.
    if (this.#attempts === 0) assertNoChanges(changes);
    throw differsError(record, changes);
  }
}

function suggestsAlreadyDone(error: unknown): boolean {
  if (error instanceof StateError) return error.code === "already_published" || error.code === "in_review";
  return error instanceof NotFoundError || (error instanceof InputError && error.status === 400);
}

function isSpamRefusal(error: unknown): error is InputError {
  return error instanceof InputError && error.status === 400 && /\bspam\b/i.test(error.message);
}

function spamError({ http }: Session, cause: InputError): RepoError {
  return new StateError("taken_for_spam", "The server took this record for spam, and did not publish it.", {
    status: cause.status,
    cause,
    hint:
      "Your account may now be blocked, and every request then fails as if you were not logged in. Do not try again: " +
      `only the support team of ${http.url} can lift the block. Write to them, and name the record.`,
  });
}

function isTooLateForFiles(error: unknown): error is InputError {
  if (!(error instanceof InputError) || error.status !== 400) return false;
  return error.problems?.some(({ field, message }) => field === "_schema" && /file|days/i.test(message)) ?? false;
}

function tooLateError({ id }: RepoRecord, cause: InputError): RepoError {
  return new StateError("files_too_late", `It is too late to publish other files under the DOI of ${id}.`, {
    status: cause.status,
    problems: cause.problems,
    hint: `Zenodo allows that for 45 days after publishing. Discard this draft with ${method("drafts.delete", id)}, and make a new version with ${method("versions.create", id)}.`,
    params: { id },
  });
}

function differsError(record: RepoRecord, changes: string[]): RepoError {
  const params = { id: record.id, doi: doiOf(record) ?? "", changes: listSome(changes, 20) };
  const differs = `differs from what was checked, in: ${params.changes}.`;
  const name = params.doi ? `${record.id} (DOI ${params.doi})` : record.id;
  const error = record.is_draft
    ? new ChecksumError("submitted_differently", `Draft ${record.id} is with the curators, but ${differs}`, { params })
    : new ChecksumError("published_differently", `The public record ${name} ${differs}`, { params });
  error.hint = record.is_draft
    ? `Someone changed it at the last moment. Take it back with ${method("reviews.cancel", record.id)} before it is accepted.`
    : "Someone changed or discarded the draft at the last moment. Look at the record now. Its fields and access can be corrected, and other files need a new version.";
  error.recordId = record.id;
  return error;
}

/** Publishes a draft as it is now, or only as it was shown. */
export async function publishDraft(
  session: WritingSession,
  ref: RecordRef,
  { ifUnchanged, olderVersion, onFindings, signal }: PublishOptions = {},
): Promise<RepoRecord> {
  const draft = await checkDraft(session, ref, { signal });
  await assertVersionOrder(session, draft, { olderVersion, signal });
  enforce(publishRefusal(draft));
  await heedCommunityRules(session, draft, { onFindings, signal });
  return publishApproved(session, draft, approvalOf(ifUnchanged ?? draft, { signal }));
}

/** Publishes a draft, and returns the public record once that is known to hold what was approved. */
export async function publishApproved(
  session: WritingSession,
  draft: RepoRecord,
  approval: Approval,
): Promise<RepoRecord> {
  const assertAllowed = (current: RepoRecord) => enforce(publishRefusal(current));
  assertAllowed(draft);
  // A record under correction was published before too, so only the draft's absence shows that something happened.
  const findPublished = async () => {
    const stillDraft = await ifFound(readSide(session, draft.id, "draft", approval));
    return stillDraft ? undefined : ifFound(readSide(session, draft.id, "published", approval));
  };
  const checked = new CheckedRequest(session, draft, approval);
  const request = { method: "POST", url: link(draft, "publish"), query: expansionFor(session) };
  const published = await checked.send(request, RecordSchema, assertAllowed, findPublished);
  await new UploadNoteKeeper(session.state, draft.id).forgetAll();
  await checked.readBack(published);
  return published;
}

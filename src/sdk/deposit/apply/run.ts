import { addToCommunity } from "../../endpoints/communities.js";
import { assertRulesKept, mayHaveRules, runCommunityRules } from "../../endpoints/community-rules.js";
import { reserveDoi } from "../../endpoints/dois.js";
import { deleteDraft, editRecord } from "../../endpoints/drafts.js";
import { readSide } from "../../endpoints/locate.js";
import { removeReview, setReview } from "../../endpoints/reviews.js";
import { droppedError, patchDraft, saveDraft } from "../../endpoints/save.js";
import { type Problem, type RepoError, StateError } from "../../errors.js";
import { isCommunityRule } from "../../http/failure.js";
import { namedFields, toBody, withDefaults } from "../../metadata/body.js";
import { differingFields } from "../../metadata/compare.js";
import { neverEdited } from "../../rules/status.js";
import type { CallOptions, WritingSession } from "../../session.js";
import { noteDropped, within } from "../../state/dropped-fields.js";
import type { TransferOptions } from "../../transfer/types.js";
import { describeFiles } from "../../transfer/upload/file-metadata.js";
import { importPreviousFiles } from "../../transfer/upload/import-files.js";
import { removeFiles, uploadFiles } from "../../transfer/upload/upload.js";
import { compareFiles, noteWholeInput } from "../../transfer/verify/compare.js";
import { byKey } from "../../wire/file-keys.js";
import type { RecordBody } from "../../wire/metadata.js";
import type { RepoRecord } from "../../wire/record.js";
import { fingerprint } from "../bookmarks.js";
import { assertNoChanges, type Contents, contentsOf, differences } from "../contents.js";
import type { Intent } from "../inspect/intent.js";
import { changeApplied, fieldDigests, seenNow, withSeenBy } from "../memory.js";
import { PER_VERSION, PREVIEW } from "../plan/fields.js";
import type { Plan } from "../plan/plan.js";
import type { Planned } from "../plan/prepare.js";
import { communityNamed } from "../plan/release.js";
import type { ShareStep } from "../plan/share-steps.js";
import { applyShare } from "../plan/shares.js";
import type { Remote } from "../plan/survey.js";
import type { Input } from "../resolve/types.js";
import { resultOf } from "../result.js";
import type { DepositFile, DepositOptions, DepositResult, DepositStep } from "../types.js";
import { openNextVersion } from "./new-version.js";
import { type Approval, publishApproved } from "./publish.js";
import { submitApproved } from "./submit.js";

export interface RunOptions extends TransferOptions, Pick<DepositOptions, "onEvent"> {
  /** Tells the drafts that belong to other work, which a create whose answer was lost must not be taken for. */
  isTaken?(id: string): boolean;
  /** Awaited before every further attempt to publish or submit. Throw to stop. */
  beforeRetry?(): Promise<void>;
}

/** How the work on one input stopped short. */
export interface Stop {
  error?: RepoError;
  /** What was learnt that calls for a new plan. `error` is then for a caller that makes none. */
  planAgain?: Partial<Input>;
}

export function outdatedError(): StateError {
  return new StateError("changed_meanwhile", "Someone else has started or published a new version of this record.", {
    hint: "Nothing was published. Run it again.",
  });
}

const OPENING_STEPS: readonly DepositStep["type"][] = ["create", "correct", "new-version"];
const RELEASING_STEPS: readonly DepositStep["type"][] = ["publish", "submit", "add-to-community"];
const STEPS_THAT_RULES_MISS: readonly DepositStep["type"][] = [
  "set-community",
  "remove-community",
  "reserve-doi",
  "import-files",
  "remove-files",
  "upload",
];

function isReleasing({ type }: DepositStep): boolean {
  return RELEASING_STEPS.includes(type);
}

/** A planned deposit. It runs the plan's steps, and keeps what a later run needs to go on from any of them. */
export class DepositRun {
  /** The draft or record, as last seen. It is missing until it is made. */
  record: RepoRecord | undefined;
  /** When this run last wrote something that the search index has to take in. */
  indexedWriteAt = 0;
  private readonly session: WritingSession;
  private readonly intent: Intent;
  private readonly remote: Remote;
  readonly plan: Plan;
  /** What the rules of the draft's communities found when they were last run. */
  findings: Problem[] = [];
  /** True while the draft may hold something that those rules have not seen. */
  #rulesAreDue: boolean;
  readonly #files: DepositFile[];
  /** The fields as this run found or saved them, to notice an edit that comes between that and publishing. */
  #expected: RecordBody;
  #dropped: Problem[] = [];
  #stepsDone = 0;

  constructor(session: WritingSession, { intent, remote, plan }: Planned) {
    // An update returns the record itself, so it needs all of it.
    this.session = { ...session, idsSuffice: !intent.inPlace && !remote.community && remote.shares.length === 0 };
    [this.intent, this.remote, this.plan] = [intent, remote, plan];
    const { record, base } = plan.target;
    this.record = record;
    this.#rulesAreDue = this.goesOut;
    this.#files = plan.files.map((file) => ({ ...file }));
    this.#expected = record ? toBody(record) : base;
  }

  /** True if the plan publishes, submits or asks a community. */
  get goesOut(): boolean {
    return this.plan.steps.some(isReleasing);
  }

  get current(): RepoRecord {
    if (!this.record) throw new Error("A step came before the record was made.");
    return this.record;
  }

  /** Gets a draft to work in, unless one is open or none is needed. */
  async open(options: RunOptions): Promise<Stop | undefined> {
    await this.#rememberStart();
    const end = this.plan.steps.findIndex(({ type }) => OPENING_STEPS.includes(type)) + 1;
    return this.#runUntil(end, options);
  }

  /** Does all else that can be undone: every step before the one that publishes or submits. */
  async fill(options: RunOptions): Promise<void> {
    this.#assertNothingDropped();
    const firstRelease = this.plan.steps.findIndex(isReleasing);
    await this.#runUntil(firstRelease < 0 ? this.plan.steps.length : firstRelease, options);
    await this.#heedCommunityRules(options);
  }

  /** Does the steps that are left. It may be called much later, since it checks everything again. */
  release(options: RunOptions): Promise<Stop | undefined> {
    return this.#runUntil(this.plan.steps.length, options).catch((error) => {
      if (error instanceof StateError && error.code === "superseded_draft") return { error, planAgain: {} };
      throw error;
    });
  }

  result(): DepositResult {
    const result = resultOf(this.current, this.plan.outcome, this.#files);
    return this.findings.length > 0 ? { ...result, problems: this.findings } : result;
  }

  /** Notes what the plan has found out, which looking alone was not allowed to. */
  async #rememberStart(): Promise<void> {
    const { session, intent, remote, plan, record } = this;
    const toSave = plan.steps.flatMap((step) => (step.type === "save" ? step.fields : []));
    const isUnsaved = (field: string) => toSave.some((name) => within(field, name));
    const droppedBefore = intent.inPlace ? [] : (remote.applied?.dropped ?? []);
    if (record?.is_draft) {
      // Clear the dropped-field mark for fields that now match the server, or that the input no longer sets.
      const settled = [...namedFields(intent.input.patch), ...droppedBefore].filter((field) => !isUnsaved(field));
      await noteDropped(session, record.id, [], settled);
      if (intent.files.length > 0 && !plan.target.imports) await noteWholeInput(session, record, plan.target.files);
    }
    const known = record ?? remote.latest?.record;
    if (known && !intent.inPlace) await this.#rememberFields(known, droppedBefore.filter(isUnsaved));
  }

  /** A deposit takes account of all of a record's fields. An update does so only of those that its file names. */
  async #rememberFields(record: RepoRecord, dropped: string[]): Promise<void> {
    const { session, intent, remote } = this;
    const seen = seenNow(record, remote.latest && fieldDigests(toBody(remote.latest.record)));
    if (intent.inPlace) {
      const earlier = remote.seen;
      if (earlier?.id !== record.id) return;
      const named = namedFields(intent.input.patch);
      const isNamed = ([field]: [string, string]) => named.includes(field);
      const others = Object.entries(earlier.fields).filter((entry) => !isNamed(entry));
      const fields = Object.fromEntries([...others, ...Object.entries(seen.fields).filter(isNamed)]);
      return changeApplied(session, record, (applied) =>
        withSeenBy(applied, intent.origin, { ...earlier, draft: seen.draft, fields }),
      );
    }
    const paths = intent.places.data;
    return changeApplied(session, record, (applied) => ({
      ...seen,
      ...withSeenBy(applied, intent.origin, seen),
      dropped,
      // A run from other paths must not replace these files by mistake.
      ...(paths.length > 0 && { filledFrom: { paths, files: fingerprint(intent).files } }),
      ...(intent.new && { separate: true }),
    }));
  }

  async #runUntil(end: number, options: RunOptions): Promise<Stop | undefined> {
    for (const step of this.plan.steps.slice(this.#stepsDone, end)) {
      if (step.type === "upload" && this.goesOut) await this.#heedCommunityRules(options, { beforeUpload: true });
      if (STEPS_THAT_RULES_MISS.includes(step.type)) this.#rulesAreDue = true;
      options.onEvent?.({ type: "step", step });
      if (step.type === "new-version") {
        const stop = await this.#startVersion(options);
        if (stop) return stop;
      } else await this.#run(step, options);
      this.#stepsDone++;
    }
    return undefined;
  }

  async #run(step: DepositStep, options: RunOptions): Promise<unknown> {
    const { session, remote } = this;
    const call = { signal: options.signal };
    switch (step.type) {
      case "open-access":
        return;
      case "create":
        return this.#save(options);
      case "save":
        await this.#save(options);
        return this.#assertNothingDropped();
      case "correct":
        return this.#takeOpened(await editRecord(session, this.current, call), []);
      case "reserve-doi": {
        const draft = await reserveDoi(session, this.current, call);
        assertNoChanges(this.#editedFields(draft).filter((field) => field !== "pids.doi"));
        return this.#remember(draft);
      }
      case "set-community":
        this.record = (await setReview(session, this.current, remote.community ?? step.community, call)).record;
        return;
      case "remove-community":
        this.record = (await removeReview(session, this.current, call)).record;
        return;
      case "import-files":
        await importPreviousFiles(session, this.current, call);
        return this.#reread(call);
      case "remove-files":
        await removeFiles(session, this.current, step.keys, call);
        return this.#reread(call);
      case "upload":
        return this.#upload(options);
      case "describe-files":
        return describeFiles(session, this.current, this.intent.fileDetails ?? new Map(), call);
      case "set-preview":
        return this.#setPreview(step.key, call);
      case "share":
        return this.#share(step.share, call);
      case "publish":
      case "submit":
        return this.#publishOrSubmit(step, options);
      case "add-to-community": {
        const record = this.plan.target.kind === "published" ? (remote.latest?.record ?? this.current) : this.current;
        const asking = { message: this.intent.message, publish: !step.review, ...call };
        return addToCommunity(session, record, communityNamed(remote, step.community) ?? step.community, asking);
      }
    }
  }

  async #save({ signal, isTaken }: RunOptions): Promise<void> {
    const saving = { fields: namedFields(this.intent.input.patch), isTaken, signal };
    const { draft, dropped, problems } = await saveDraft(this.session, this.record, this.plan.body, saving);
    this.#dropped = dropped;
    this.#takeFindings(problems.filter(isCommunityRule));
    await this.#remember(draft);
  }

  #takeFindings(findings: Problem[]): void {
    const { input } = this.intent;
    this.findings = findings.map((finding) => ({ ...finding, ...input.locate(finding.field) }));
    this.#rulesAreDue = false;
  }

  /** Learns what the communities' rules find, and stops a run that the server would refuse at its end. */
  async #heedCommunityRules({ signal }: CallOptions, { beforeUpload = false } = {}): Promise<void> {
    if (!mayHaveRules(this.current)) this.findings = [];
    else if (this.#rulesAreDue) {
      const current = await this.#reread({ signal });
      assertNoChanges(this.#editedFields(current));
      const { draft, findings } = await runCommunityRules(this.session, current, { signal });
      this.#takeFindings(findings);
      await this.#remember(draft);
    }
    const mayBeMendedByUpload = ({ field }: Problem) => beforeUpload && within(field, "files");
    if (this.goesOut)
      assertRulesKept(
        this.current,
        this.findings.filter((finding) => !mayBeMendedByUpload(finding)),
      );
  }

  /** It is better to stop now than after hours of uploading. */
  #assertNothingDropped(): void {
    if (this.#dropped.length > 0) throw droppedError(this.current.id, this.#dropped, this.intent.input);
  }

  /** The server builds on whatever is newest, and returns an open draft in place of a new one. Both can surprise the plan. */
  async #startVersion({ signal }: CallOptions): Promise<Stop | undefined> {
    const { session } = this;
    const latest = this.remote.latest?.record ?? this.current;
    const draft = await openNextVersion(session, latest, { signal });
    const isFresh = neverEdited(draft) && !draft.files.count;
    const followsLatest = draft.versions.index === (latest.versions.index ?? 0) + 1;
    if (!followsLatest && (await readSide(session, latest.parent.id, "published", { signal })).id !== latest.id) {
      if (isFresh) await deleteDraft(session, draft, { signal });
      return { error: outdatedError(), planAgain: {} };
    }
    const wasOpenBefore = latest.versions.is_latest_draft === false;
    const holdsWork = draft.files.count || (wasOpenBefore && !isFresh);
    if (holdsWork) return { error: outdatedError(), planAgain: { nextVersionId: draft.id } };
    await this.#takeOpened(draft, PER_VERSION);
    return undefined;
  }

  /** Someone may have opened this draft since we looked, so it must still match the plan, apart from the `reset` fields. */
  async #takeOpened(draft: RepoRecord, reset: readonly string[]): Promise<void> {
    const { profile } = this.session;
    const differing = differingFields(
      withDefaults(toBody(draft), profile),
      withDefaults(this.plan.target.base, profile),
      profile,
    );
    this.record = draft;
    assertNoChanges(differing.filter((field) => field !== PREVIEW && !reset.includes(field)));
    await this.#remember(draft);
  }

  async #remember(record: RepoRecord): Promise<void> {
    this.record = record;
    this.#expected = toBody(record);
    this.indexedWriteAt = Date.now();
    await this.#rememberFields(
      record,
      this.#dropped.map(({ field }) => field),
    );
  }

  async #reread(call: CallOptions): Promise<RepoRecord> {
    this.record = await readSide(this.session, this.current.id, "draft", call);
    return this.record;
  }

  /** Importing, replacing and removing files move the preview by themselves, so that is nobody's edit. */
  #editedFields(draft: RepoRecord): string[] {
    return differingFields(toBody(draft), this.#expected).filter((field) => field !== PREVIEW);
  }

  async #upload(options: RunOptions): Promise<void> {
    const findPlanned = byKey(this.#files);
    for (const { key, checksum } of await uploadFiles(this.session, this.current, this.plan.uploads, options)) {
      const file = findPlanned(key);
      if (file) file.checksum = checksum;
    }
  }

  async #setPreview(key: string, call: CallOptions): Promise<void> {
    const draft = await this.#reread(call);
    assertNoChanges(this.#editedFields(draft));
    const isSet = draft.files.default_preview === key;
    await this.#remember(
      isSet ? draft : await patchDraft(this.session, draft, { files: { default_preview: key } }, call),
    );
  }

  async #share(share: ShareStep, call: CallOptions): Promise<void> {
    await applyShare(this.session, this.remote.latest?.record ?? this.current, share, call);
    if (share.subject !== "link" || share.action !== "add") return;
    await changeApplied(this.session, this.current, ({ links }) => ({ links: [...links, share.name] }));
  }

  async #publishOrSubmit(step: Extract<DepositStep, { type: "publish" | "submit" }>, options: RunOptions) {
    const { session, intent } = this;
    const approval = this.#approval(options);
    const community = step.community === undefined ? undefined : this.remote.community;
    if (!community) return this.#remember(await publishApproved(session, this.current, approval));
    const submission = { community, message: intent.message, publish: step.type === "publish" };
    return this.#remember((await submitApproved(session, this.current, submission, approval)).record);
  }

  /** Hours may have passed since the plan was made. What is published must still be exactly what it said. */
  #approval({ signal, beforeRetry }: RunOptions): Approval {
    const { session, intent } = this;
    const expected: Contents = {
      body: this.#expected,
      files: this.#files.filter(({ action }) => action !== "removed"),
    };
    let attempts = 0;
    return {
      expected,
      signal,
      async prepare() {
        if (attempts++ > 0) await beforeRetry?.();
        await intent.sources.assertCurrent({ signal });
      },
      async verify(draft) {
        const actual = contentsOf(draft);
        assertNoChanges(differences(expected, actual).filter((name) => name !== PREVIEW));
        // A file that went up in parts has another kind of checksum at first, which only its content can be set against.
        const findStored = byKey(actual.files);
        if (intent.files.every(({ key }) => findStored(key)?.checksum?.startsWith("md5:"))) return;
        const compared = await compareFiles(session, intent.files, draft, { signal });
        assertNoChanges(compared.filter(({ state }) => state === "changed").map(({ key }) => key));
      },
    };
  }
}

import { addToCommunity } from "../endpoints/communities.js";
import { reserveDoi } from "../endpoints/dois.js";
import { deleteDraft, editRecord } from "../endpoints/drafts.js";
import { noteDropped, within } from "../endpoints/dropped-fields.js";
import { readSide } from "../endpoints/locate.js";
import { neverEdited } from "../endpoints/own-records.js";
import { removeReview, setReview } from "../endpoints/reviews.js";
import { droppedError, patchDraft, saveDraft } from "../endpoints/save.js";
import { StateError } from "../errors.js";
import { differingFields, namedFields, toBody, withDefaults } from "../metadata/index.js";
import type { CallOptions, Session } from "../session.js";
import { compareFiles, removeFiles, type TransferOptions, uploadFiles } from "../transfer/index.js";
import { importPreviousFiles } from "../transfer/upload/import-files.js";
import { byKey } from "../wire/file-keys.js";
import type { RecordBody } from "../wire/metadata.js";
import type { RepoRecord } from "../wire/record.js";
import { fingerprint } from "./bookmarks.js";
import { assertNoChanges, type Contents, contentsOf, differences } from "./contents.js";
import { PER_VERSION, PREVIEW } from "./fields.js";
import type { Intent } from "./intent.js";
import { fieldDigests, rememberFields } from "./memory.js";
import { openNextVersion } from "./new-version.js";
import type { Plan } from "./plan.js";
import { type Approval, publishApproved } from "./publish.js";
import { previewOf, resultOf } from "./result.js";
import { applyShare, type ShareStep } from "./shares.js";
import { submitApproved } from "./submit.js";
import type { Remote } from "./survey.js";
import type { DepositFile, DepositOptions, DepositPreview, DepositResult, DepositStep } from "./types.js";

export interface RunOptions extends TransferOptions, Pick<DepositOptions, "onEvent"> {
  /** Awaited as soon as the record's id is known, and again if a new version gets another. */
  onRecord?(record: RepoRecord): void | Promise<void>;
  /** Tells the drafts that belong to other work, which a create whose answer was lost must not be taken for. */
  isTaken?(id: string): boolean;
  /** Awaited before every attempt to publish or submit. Throw to stop. */
  beforeRelease?(): Promise<void>;
}

/** Another version was started or published after the plan was made, so the deposit has to be planned again. */
export class PlanOutdated extends StateError {
  constructor(readonly nextVersionId?: string) {
    super("changed_meanwhile", "Someone else has started or published a new version of this record.", {
      hint: "Nothing was published. Run it again.",
    });
  }
}

const RELEASING_STEPS: readonly DepositStep["type"][] = ["publish", "submit", "add-to-community"];

export function isReleasing({ type }: DepositStep): boolean {
  return RELEASING_STEPS.includes(type);
}

/** A planned deposit. It runs the plan's steps, and keeps what a later run needs to go on from any of them. */
export class DepositRun {
  /** The draft or record, as last seen. It is missing until it is made. */
  record: RepoRecord | undefined;
  /** When this run last wrote something that the search index has to take in. */
  indexedWriteAt = 0;
  private readonly session: Session;
  readonly #files: DepositFile[];
  readonly #links: string[];
  /** The fields as this run found or saved them, to notice an edit that comes between that and publishing. */
  #expected: RecordBody;
  #stepsDone = 0;

  constructor(
    session: Session,
    private readonly intent: Intent,
    private readonly remote: Remote,
    readonly plan: Plan,
  ) {
    this.session = { ...session, idsSuffice: !remote.community && remote.shares.length === 0 };
    const { record, base } = plan.target;
    this.record = record;
    this.#files = plan.files.map((file) => ({ ...file }));
    this.#expected = record ? toBody(record) : base;
    this.#links = [...(remote.applied?.links ?? [])];
  }

  /** Does all that can be undone: every step before the one that publishes or submits. */
  async complete(options: RunOptions = {}): Promise<void> {
    if (this.record) await options.onRecord?.(this.record);
    await this.#rememberStart();
    const firstRelease = this.plan.steps.findIndex(isReleasing);
    await this.#runUntil(firstRelease < 0 ? this.plan.steps.length : firstRelease, options);
  }

  /** Does the steps that `complete` left. It may be called much later, since it checks everything again. */
  release(options: RunOptions = {}): Promise<void> {
    return this.#runUntil(this.plan.steps.length, options);
  }

  result(): DepositResult {
    return resultOf(this.#current, this.plan.outcome, this.#files);
  }

  preview(): DepositPreview {
    return previewOf(this.plan);
  }

  get #current(): RepoRecord {
    if (!this.record) throw new Error("A step came before the record was made.");
    return this.record;
  }

  async #rememberStart(): Promise<void> {
    const { intent, remote, plan } = this;
    const toSave = plan.steps.flatMap((step) => (step.type === "save" ? step.fields : []));
    const isUnsaved = (field: string) => toSave.some((name) => within(field, name));
    const droppedBefore = remote.applied?.dropped ?? [];
    if (this.record?.is_draft) {
      // Clear the dropped-field mark for fields that now match the server, or that the input no longer sets.
      const settled = [...namedFields(intent.input.patch), ...droppedBefore].filter((field) => !isUnsaved(field));
      await noteDropped(this.session, this.record.id, [], settled);
    }
    const known = this.record ?? remote.latest?.record;
    if (!known) return;
    const published = remote.latest && { published: fieldDigests(toBody(remote.latest.record)) };
    await rememberFields(this.session, known, {
      dropped: droppedBefore.filter(isUnsaved),
      ...published,
      ...this.#origin,
    });
  }

  /** Where the record's files come from, so that a run from other paths does not replace them by mistake. */
  get #origin() {
    const { intent } = this;
    const paths = intent.places.data;
    return {
      ...(paths.length > 0 && { filledFrom: { paths, files: fingerprint(intent).files } }),
      ...(intent.new && { separate: true }),
    };
  }

  async #runUntil(end: number, options: RunOptions): Promise<void> {
    for (const step of this.plan.steps.slice(this.#stepsDone, end)) {
      options.onEvent?.({ type: "step", step });
      await this.#run(step, options);
      this.#stepsDone++;
    }
  }

  async #run(step: DepositStep, options: RunOptions): Promise<unknown> {
    const { session, remote } = this;
    const call = { signal: options.signal };
    switch (step.type) {
      case "open-access":
        return;
      case "create":
      case "save":
        return this.#save(options);
      case "correct":
        return this.#takeOpened(await editRecord(session, this.#current, call), [], options);
      case "new-version":
        return this.#takeOpened(await this.#startVersion(call), PER_VERSION, options);
      case "reserve-doi": {
        const draft = await reserveDoi(session, this.#current, call);
        assertNoChanges(this.#editedFields(draft).filter((field) => field !== "pids.doi"));
        return this.#remember(draft);
      }
      case "set-community":
        this.record = (await setReview(session, this.#current, remote.community ?? step.community, call)).record;
        return;
      case "remove-community":
        this.record = (await removeReview(session, this.#current, call)).record;
        return;
      case "import-files":
        await importPreviousFiles(session, this.#current, call);
        return this.#reread(call);
      case "remove-files":
        await removeFiles(session, this.#current, step.keys, call);
        return this.#reread(call);
      case "upload":
        return this.#upload(options);
      case "set-preview":
        return this.#setPreview(step.key, call);
      case "share":
        return this.#share(step.share, call);
      case "publish":
      case "submit":
        return this.#publishOrSubmit(step, options);
      case "add-to-community": {
        const record = this.plan.target.kind === "published" ? (remote.latest?.record ?? this.#current) : this.#current;
        const asking = { message: this.intent.message, publish: !step.review, ...call };
        return addToCommunity(session, record, remote.community ?? step.community, asking);
      }
    }
  }

  async #save({ signal, isTaken, onRecord }: RunOptions): Promise<void> {
    const { input } = this.intent;
    const isNew = !this.record;
    const saving = { fields: namedFields(input.patch), isTaken, signal };
    const { draft, dropped } = await saveDraft(this.session, this.record, this.plan.body, saving);
    await this.#remember(
      draft,
      dropped.map(({ field }) => field),
    );
    if (isNew) await onRecord?.(draft);
    // It is better to stop now than after hours of uploading.
    if (dropped.length > 0) throw droppedError(draft.id, dropped, input);
  }

  /** The server builds on whatever is newest, and returns an open draft in place of a new one. Both can surprise the plan. */
  async #startVersion({ signal }: CallOptions): Promise<RepoRecord> {
    const { session } = this;
    const latest = this.remote.latest?.record ?? this.#current;
    const draft = await openNextVersion(session, latest, { signal });
    const isFresh = neverEdited(draft) && !draft.files.count;
    const followsLatest = draft.versions.index === (latest.versions.index ?? 0) + 1;
    if (!followsLatest && (await readSide(session, latest.parent.id, "published", { signal })).id !== latest.id) {
      if (isFresh) await deleteDraft(session, draft, { signal });
      throw new PlanOutdated();
    }
    const wasOpenBefore = latest.versions.is_latest_draft === false;
    if (draft.files.count || (wasOpenBefore && !isFresh)) throw new PlanOutdated(draft.id);
    return draft;
  }

  /** Someone may have opened this draft since we looked, so it must still match the plan, apart from the `reset` fields. */
  async #takeOpened(draft: RepoRecord, reset: readonly string[], { onRecord }: RunOptions): Promise<void> {
    const { profile } = this.session;
    const differing = differingFields(
      withDefaults(toBody(draft), profile),
      withDefaults(this.plan.target.base, profile),
      profile,
    );
    this.record = draft;
    assertNoChanges(differing.filter((field) => field !== PREVIEW && !reset.includes(field)));
    await onRecord?.(draft);
    await this.#remember(draft);
  }

  async #remember(record: RepoRecord, dropped: string[] = []): Promise<void> {
    this.record = record;
    this.#expected = toBody(record);
    this.indexedWriteAt = Date.now();
    await rememberFields(this.session, record, { dropped, ...this.#origin });
  }

  async #reread(call: CallOptions): Promise<RepoRecord> {
    this.record = await readSide(this.session, this.#current.id, "draft", call);
    return this.record;
  }

  /** Importing, replacing and removing files move the preview by themselves, so that is nobody's edit. */
  #editedFields(draft: RepoRecord): string[] {
    return differingFields(toBody(draft), this.#expected).filter((field) => field !== PREVIEW);
  }

  async #upload(options: RunOptions): Promise<void> {
    const findPlanned = byKey(this.#files);
    for (const { key, checksum } of await uploadFiles(this.session, this.#current, this.plan.uploads, options)) {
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
    await applyShare(this.session, this.remote.latest?.record ?? this.#current, share, call);
    if (share.subject !== "link" || share.action !== "add") return;
    this.#links.push(share.name);
    await rememberFields(this.session, this.#current, { links: this.#links, body: this.#expected });
  }

  async #publishOrSubmit(step: Extract<DepositStep, { type: "publish" | "submit" }>, options: RunOptions) {
    const { session, intent } = this;
    const approval = this.#approval(options);
    const community = step.community === undefined ? undefined : this.remote.community;
    if (!community) return this.#remember(await publishApproved(session, this.#current, approval));
    const submission = { community, message: intent.message, publish: step.type === "publish" };
    return this.#remember((await submitApproved(session, this.#current, submission, approval)).record);
  }

  /** Hours may have passed since the plan was made. What is published must still be exactly what it said. */
  #approval({ signal, beforeRelease }: RunOptions): Approval {
    const { session, intent } = this;
    const expected: Contents = {
      body: this.#expected,
      files: this.#files.filter(({ action }) => action !== "removed"),
    };
    return {
      expected,
      signal,
      async prepare() {
        await beforeRelease?.();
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

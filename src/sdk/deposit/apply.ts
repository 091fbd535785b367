import { addToCommunity } from "../endpoints/communities.js";
import { reserveDoi } from "../endpoints/dois.js";
import { editRecord } from "../endpoints/drafts.js";
import { noteDropped, within } from "../endpoints/dropped-fields.js";
import { readSide } from "../endpoints/locate.js";
import { removeReview, setReview } from "../endpoints/reviews.js";
import { droppedError, patchDraft, saveDraft } from "../endpoints/save.js";
import { StateError } from "../errors.js";
import { differingFields, namedFields, toBody, withDefaults } from "../metadata/index.js";
import type { Session } from "../session.js";
import { listSome } from "../text.js";
import { assertUnchanged, compareFiles, normalKey, removeFiles, uploadFiles } from "../transfer/index.js";
import { importPreviousFiles } from "../transfer/upload/import-files.js";
import { byKey } from "../wire/file-keys.js";
import type { RecordBody } from "../wire/metadata.js";
import type { RepoRecord } from "../wire/record.js";
import { PER_VERSION, PREVIEW } from "./fields.js";
import type { Intent } from "./intent.js";
import { fieldDigests, rememberFields } from "./memory.js";
import { startVersion } from "./new-version.js";
import type { Plan } from "./plan.js";
import { checkDraft } from "./pre-publish.js";
import { publishDraft } from "./publish.js";
import { applyShare } from "./shares.js";
import { submitReview } from "./submit.js";
import type { Remote } from "./survey.js";
import type { DepositFile, DepositOptions, DepositStep } from "./types.js";

/** Runs a plan's steps, and keeps what a later run needs to go on from any of them. */
export class Applier {
  /** The draft or record, as last seen. Missing until it is made. */
  record: RepoRecord | undefined;
  readonly files: DepositFile[];
  /** When this run last wrote something that the search index has to take in. */
  indexedWriteAt = 0;
  readonly #links: string[];
  /** The fields as this run found or saved them, to notice an edit that comes between that and publishing. */
  #expected: RecordBody;

  constructor(
    private readonly session: Session,
    private readonly run: { intent: Intent; remote: Remote; plan: Plan },
    private readonly options: DepositOptions & { onRecord(record: RepoRecord): Promise<void> },
  ) {
    const { record, base } = run.plan.target;
    this.record = record;
    this.files = run.plan.files.map((file) => ({ ...file }));
    this.#expected = record ? toBody(record) : base;
    this.#links = [...(run.remote.applied?.links ?? [])];
  }

  async apply(): Promise<RepoRecord> {
    const { intent, remote, plan } = this.run;
    if (this.record) await this.options.onRecord(this.record);
    const isUnsaved = (field: string) =>
      plan.steps.some((step) => step.type === "save" && step.fields.some((name) => within(field, name)));
    if (this.record?.is_draft) {
      // What the input names and need not save is right already, and what it no longer names is no longer missed.
      const fields = [...namedFields(intent.input.patch), ...(remote.applied?.dropped ?? [])];
      const settled = fields.filter((field) => !isUnsaved(field));
      await noteDropped(this.session, this.record.id, [], settled);
    }
    const dropped = (remote.applied?.dropped ?? []).filter(isUnsaved);
    const known = this.record ?? remote.latest?.record;
    const published = remote.latest && fieldDigests(toBody(remote.latest.record));
    if (known) await rememberFields(this.session, known, { dropped, published });
    for (const step of plan.steps) {
      this.options.onEvent?.({ type: "step", step });
      await this.#do(step);
    }
    return this.#current;
  }

  get #current(): RepoRecord {
    if (!this.record) throw new Error("A step came before the record was made.");
    return this.record;
  }

  async #do(step: DepositStep): Promise<unknown> {
    const { session } = this;
    const { plan, remote } = this.run;
    const { message, signal } = this.options;
    const call = { signal };
    switch (step.type) {
      case "open-access":
        return;
      case "create":
      case "save":
        return this.#save();
      case "correct":
        return this.#opened(await editRecord(session, this.#current, call), []);
      case "new-version": {
        const latest = remote.latest?.record ?? this.#current;
        return this.#opened(await startVersion(session, latest, { importFiles: false, signal }), PER_VERSION);
      }
      case "reserve-doi":
        return this.#took(await reserveDoi(session, this.#current, call));
      case "set-community":
        await setReview(session, this.#current, remote.community ?? step.community, call);
        return this.#reread();
      case "remove-community":
        await removeReview(session, this.#current, call);
        return this.#reread();
      case "import-files":
        await importPreviousFiles(session, this.#current, call);
        return this.#reread();
      case "remove-files":
        await removeFiles(session, this.#current, step.keys, call);
        return this.#reread();
      case "upload":
        return this.#upload();
      case "set-preview": {
        const draft = await this.#reread();
        this.#assertSame(differingFields(toBody(draft), this.#expected));
        if (draft.files.default_preview === step.key) return this.#took(draft);
        return this.#took(await patchDraft(session, draft, { files: { default_preview: step.key } }, call));
      }
      case "share":
        await applyShare(session, remote.latest?.record ?? this.#current, step.share, call);
        if (step.share.subject !== "link" || step.share.action !== "add") return;
        this.#links.push(step.share.name);
        return rememberFields(session, this.#current, { links: this.#links, body: this.#expected });
      case "publish":
      case "submit": {
        const draft = await this.#finalCheck();
        if (step.community === undefined)
          return this.#took(await publishDraft(session, draft, { ifUnchanged: draft, signal }));
        await submitReview(session, draft, { message, publish: step.type === "publish", signal });
        return this.#took(await readSide(session, draft.id, step.type === "publish" ? "published" : "draft", call));
      }
      case "add-to-community": {
        const community = remote.community ?? step.community;
        const record = plan.target.kind === "published" ? (remote.latest?.record ?? this.#current) : this.#current;
        return addToCommunity(session, record, community, { message, publish: !step.review, signal });
      }
    }
  }

  async #save(): Promise<void> {
    const { intent, plan } = this.run;
    const created = !this.record;
    const fields = namedFields(intent.input.patch);
    const { draft, dropped } = await saveDraft(this.session, this.record, plan.body, {
      fields,
      signal: this.options.signal,
    });
    this.record = draft;
    if (created) await this.options.onRecord(draft);
    await this.#took(
      draft,
      dropped.map(({ field }) => field),
    );
    // Better now than after hours of uploading.
    if (dropped.length > 0) throw droppedError(draft.id, dropped, intent.input);
  }

  /** The server returns an open draft in place of a new one, so it may be one that was started since we looked. */
  async #opened(draft: RepoRecord, reset: readonly string[]): Promise<void> {
    const differing = differingFields(
      withDefaults(toBody(draft), this.session.profile),
      withDefaults(this.run.plan.target.base, this.session.profile),
    );
    this.record = draft;
    this.#assertSame(differing.filter((field) => !reset.includes(field)));
    await this.options.onRecord(draft);
    await this.#took(draft);
  }

  async #took(record: RepoRecord, dropped: string[] = []): Promise<void> {
    this.record = record;
    this.#expected = toBody(record);
    this.indexedWriteAt = Date.now();
    await rememberFields(this.session, record, { dropped });
  }

  async #reread(): Promise<RepoRecord> {
    this.record = await readSide(this.session, this.#current.id, "draft", this.options);
    return this.record;
  }

  async #upload(): Promise<void> {
    const planned = byKey(this.files);
    for (const { key, checksum } of await uploadFiles(
      this.session,
      this.#current,
      this.run.plan.uploads,
      this.options,
    )) {
      const file = planned(key);
      if (file) file.checksum = checksum;
    }
  }

  /** Hours may have passed since the plan: what is published must still be exactly what it said. */
  async #finalCheck(): Promise<RepoRecord> {
    const { signal } = this.options;
    const { files } = this.run.intent;
    const draft = await checkDraft(this.session, this.#current, { signal });
    const compared = await compareFiles(this.session, files, draft, { signal });
    await assertUnchanged(files);
    const planned = new Map(
      this.files.filter(({ action }) => action !== "removed").map((file) => [normalKey(file.key), file]),
    );
    const surprises = compared.filter(({ key, state, checksum }) => {
      const file = planned.get(normalKey(key));
      planned.delete(normalKey(key));
      // The server replaces a multipart digest by an MD5 in its own time.
      const replaced = file?.checksum?.startsWith("md5:") && file.checksum !== checksum;
      return state === "extra" ? !file || replaced : state !== "same";
    });
    this.#assertSame([
      ...differingFields(toBody(draft), this.#expected),
      ...surprises.map(({ key }) => key),
      ...planned.keys(),
    ]);
    return draft;
  }

  #assertSame(differences: string[]): void {
    // Importing, replacing and removing files move the preview by themselves.
    const changes = differences.filter((name) => name !== PREVIEW);
    if (changes.length === 0) return;
    throw new StateError("changed_meanwhile", `Someone changed the draft during this run: ${listSome(changes)}.`, {
      hint: "Nothing was published. Look at their change, then run it again.",
    });
  }
}

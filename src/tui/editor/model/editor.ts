import { forAnyServer } from "../../../sdk/deposit/inspect/check-record.js";
import type { Problem } from "../../../sdk/errors.js";
import { withDefaults } from "../../../sdk/metadata/body.js";
import { validateRecord } from "../../../sdk/metadata/validate.js";
import type { Profile } from "../../../sdk/profile.js";
import { recordActions } from "../../../sdk/rules/actions.js";
import { doiChoiceOf } from "../../../sdk/rules/doi.js";
import { refuse } from "../../../sdk/rules/reasons.js";
import { enforce, type Refusal } from "../../../sdk/rules/refusal.js";
import { Store } from "../../frame/store.js";
import { formFields, type SectionField } from "./form-fields.js";
import { isWithin, type Path } from "./paths.js";
import { joinProblems, sectionOf } from "./problems.js";
import type { OpenDialog } from "./recovery.js";
import { chosenCommunity, type EditorEvent, type EditorState, reduce } from "./state.js";
import { FileStorage, type RecordStorage } from "./storage.js";
import type { Terms } from "./terms.js";
import { accessOf, bodyOf, changedFields, edited, type Work } from "./work.js";

/** The state of one open record or file, and all that follows from it. */
export class Editor {
  readonly store: Store<EditorState>;
  /** What a field would be if the form that is open were saved. Only the recovery follows it, so it redraws nothing. */
  readonly typing = new Store<{ path: Path; value: unknown } | undefined>(undefined);
  /** The values of a dialog whose content is no part of the work until it is confirmed. They are kept for recovery too. */
  readonly openDialog = new Store<OpenDialog | undefined>(undefined);
  readonly fields: readonly SectionField[];
  /** To the curators. It is kept until it is sent, so that a failed submission does not cost it. */
  reviewMessage = "";
  #checked: { inputs: unknown[]; all: Problem[]; shown: Problem[] } | undefined;
  #people: { creators: unknown; contributors: unknown; problems: Problem[] } | undefined;

  constructor(
    initial: EditorState,
    readonly storage: RecordStorage,
    readonly terms: Terms,
    readonly profile: Profile,
    /** Left out where no server is named, so that `profile` is only the stock one. */
    private readonly server?: { release?: number },
  ) {
    this.store = new Store(initial);
    this.fields = formFields(profile, server?.release);
    terms.learn(initial.record, this.fields);
  }

  get state(): EditorState {
    return this.store.get();
  }

  get work(): Work {
    return this.state.work;
  }

  /** The state, together with what has been typed into an open form. This is what recovery keeps. */
  get stateAsTyped(): EditorState {
    const typing = this.typing.get();
    return typing ? { ...this.state, work: edited(this.work, typing.path, typing.value) } : this.state;
  }

  /** The record file, if that is what is being edited. */
  get file(): string | undefined {
    return this.storage instanceof FileStorage ? this.storage.file : undefined;
  }

  readonly dispatch = (event: EditorEvent): void => {
    if ("stored" in event) this.terms.learn(event.stored.record, this.fields);
    this.store.set(reduce(this.state, event));
  };

  /** Why nothing can be changed, for a user who may only look. */
  get readOnly(): Refusal | undefined {
    return this.state.standing.mayEdit ? undefined : refuse("cannot_edit");
  }

  edit(work: Work, from?: Work): void {
    enforce(this.readOnly);
    this.dispatch({ type: "edited", work: edited(work, "metadata", work.metadata), from });
  }

  set(path: Path, value: unknown): void {
    this.edit(edited(this.work, path, value));
  }

  get doiChoice() {
    const { work } = this;
    return work.pids?.doi?.identifier ? doiChoiceOf(work, this.profile) : (work.doi ?? doiChoiceOf(work, this.profile));
  }

  /** Whether each control is shown and allowed. With `saved`, the answer is for the moment after saving. */
  actions({ saved = false } = {}) {
    const { work, record, files, standing } = this.state;
    const actions = recordActions({
      mayEdit: standing.mayEdit,
      profile: this.profile,
      // Saving a change to a published record opens its draft.
      record: record && saved ? { ...record, is_draft: true } : record,
      community: chosenCommunity(this.state),
      access: accessOf(work),
      doi: this.doiChoice,
      files: {
        enabled: work.files?.enabled ?? true,
        count: files.length,
        unfinished: files.filter(({ status }) => status !== "done").length,
      },
    });
    return standing.filesUnlocked ? { ...actions, changeFiles: { shown: actions.changeFiles.shown } } : actions;
  }

  /** A file may leave out what a deposit fills in. */
  validate(work: Work): Problem[] {
    const { profile } = this;
    const body = this.file === undefined ? bodyOf(work) : withDefaults(bodyOf(work), profile);
    const problems = validateRecord(body, { profile, existing: this.state.record });
    return this.server ? problems : problems.map(forAnyServer);
  }

  /** Thousands of creators take longer to check than a key may, so they are checked only when they change. */
  #validateWork(): Problem[] {
    const { creators, contributors, ...metadata } = this.work.metadata;
    const ofPeople = ({ field }: Problem) => sectionOf(field) === "people";
    if (!this.#people || this.#people.creators !== creators || this.#people.contributors !== contributors) {
      const problems = this.validate({ metadata: { creators, contributors } }).filter(ofPeople);
      this.#people = { creators, contributors, problems };
    }
    return [...this.#people.problems, ...this.validate({ ...this.work, metadata }).filter((one) => !ofPeople(one))];
  }

  /** What is wrong now. A blank form does not complain of fields that were never touched. */
  get problems(): Problem[] {
    return this.#check().shown;
  }

  /** All that stands in the way of publishing, touched or not. */
  get errorsLeft(): Problem[] {
    return this.#check().all.filter(({ severity }) => severity === "error");
  }

  /** Checks again only when the work has changed, not for every key or for every byte that is sent. */
  #check() {
    const { work, base, reported, checked, record, files } = this.state;
    const inputs = [work, base, reported, checked, record, files.length];
    if (this.#checked?.inputs.every((input, at) => input === inputs[at])) return this.#checked;
    const touched = changedFields(base, work);
    const invalid = this.#validateWork();
    const all = [...invalid, ...this.#missingFiles()];
    const due = checked ? all : invalid.filter(({ field }) => touched.some((path) => isWithin(field, path)));
    this.#checked = { inputs, all: joinProblems(all, reported), shown: joinProblems(due, reported) };
    return this.#checked;
  }

  #missingFiles(): Problem[] {
    if (this.file !== undefined) return [];
    const refusal = Object.values(this.actions()).find((action) => action.refusal?.code === "no_files")?.refusal;
    return refusal ? [{ field: "files.enabled", message: refusal.reason, severity: "error", code: refusal.code }] : [];
  }
}

import {
  doiChoiceOf,
  forAnyServer,
  type Problem,
  type Profile,
  recordActions,
  validateRecord,
  withDefaults,
} from "../../../sdk/index.js";
import { Store } from "../../parts/index.js";
import { isWithin, type Path } from "./paths.js";
import { joinProblems, sectionOf } from "./problems.js";
import { chosenCommunity, type EditorEvent, type EditorState, reduce } from "./state.js";
import { FileStorage, type RecordStorage } from "./storage.js";
import type { Terms } from "./terms.js";
import { accessOf, bodyOf, changedFields, edited, type Work } from "./work.js";

/** The state of one open record or file, and all that follows from it. */
export class Editor {
  readonly store: Store<EditorState>;
  /** What a field would be if the form that is open were saved. Only the recovery follows it, so it redraws nothing. */
  readonly typing = new Store<{ path: Path; value: unknown } | undefined>(undefined);
  /** To the curators. It is kept until it is sent, so that a failed submission does not cost it. */
  reviewMessage = "";
  #found: { inputs: unknown[]; problems: Problem[] } | undefined;
  #people: { creators: unknown; contributors: unknown; problems: Problem[] } | undefined;

  constructor(
    initial: EditorState,
    readonly storage: RecordStorage,
    readonly terms: Terms,
    readonly profile: Profile,
    /** Whether `profile` is that of a server that was named, and not just the stock one. */
    private readonly hasServer: boolean,
  ) {
    this.store = new Store(initial);
    terms.learn(initial.record);
  }

  get state(): EditorState {
    return this.store.get();
  }

  get work(): Work {
    return this.state.work;
  }

  /** What a dropped line must not lose: the state, with what an open form holds so far. */
  get stateAsTyped(): EditorState {
    const typing = this.typing.get();
    return typing ? { ...this.state, work: edited(this.work, typing.path, typing.value) } : this.state;
  }

  /** The record file, if that is what is being edited. */
  get file(): string | undefined {
    return this.storage instanceof FileStorage ? this.storage.file : undefined;
  }

  readonly dispatch = (event: EditorEvent): void => {
    if ("stored" in event) this.terms.learn(event.stored.record);
    this.store.set(reduce(this.state, event));
  };

  edit(work: Work, from?: Work): void {
    this.dispatch({ type: "edited", work: edited(work, "metadata", work.metadata), from });
  }

  set(path: Path, value: unknown): void {
    this.edit(edited(this.work, path, value));
  }

  get doiChoice() {
    const { work } = this;
    return work.pids?.doi?.identifier ? doiChoiceOf(work, this.profile) : (work.doi ?? doiChoiceOf(work, this.profile));
  }

  /** What the rules say of every control. With `saved`, as they will once the work is saved. */
  actions({ saved = false } = {}) {
    const { work, record, files } = this.state;
    return recordActions({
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
  }

  /** A file may leave out what a deposit fills in. */
  validate(work: Work): Problem[] {
    const { profile } = this;
    const body = this.file === undefined ? bodyOf(work) : withDefaults(bodyOf(work), profile);
    const problems = validateRecord(body, { profile, existing: this.state.record });
    return this.hasServer ? problems : problems.map(forAnyServer);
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

  /** All that is wrong now. It is worked out again only when the work changes, not for every key or byte sent. */
  get problems(): Problem[] {
    const { work, base, reported, checked, record, files } = this.state;
    const inputs = [work, base, reported, checked, record, files.length];
    if (this.#found?.inputs.every((input, at) => input === inputs[at])) return this.#found.problems;
    const touched = changedFields(base, work);
    const found = this.#validateWork().filter(({ field }) => checked || touched.some((path) => isWithin(field, path)));
    const refusals =
      checked && this.file === undefined ? Object.values(this.actions()).map(({ refusal }) => refusal) : [];
    const noFiles = refusals.find((refusal) => refusal?.code === "no_files");
    if (noFiles) found.push({ field: "files.enabled", message: noFiles.reason, severity: "error", code: noFiles.code });
    this.#found = { inputs, problems: joinProblems(found, reported) };
    return this.#found.problems;
  }
}

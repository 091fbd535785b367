import { existsSync, realpathSync } from "node:fs";
import path from "node:path";
import type { RepoClient } from "../../../sdk/client.js";
import { AuthError, InputError, NotFoundError, StateError } from "../../../sdk/errors.js";
import { applyPatch, toBody, withDefaults } from "../../../sdk/metadata/body.js";
import { lostFields } from "../../../sdk/metadata/compare.js";
import { bodyForRelease, withThesisGroup } from "../../../sdk/metadata/fields/releases.js";
import { readRecord } from "../../../sdk/metadata/read.js";
import type { ShareInput } from "../../../sdk/metadata/types.js";
import { writeRecordFile } from "../../../sdk/metadata/write.js";
import type { Profile } from "../../../sdk/profile.js";
import { deletionRefusal } from "../../../sdk/rules/deletion.js";
import { communityOf } from "../../../sdk/rules/record-details.js";
import { statusOf } from "../../../sdk/rules/status.js";
import type { RecordBody } from "../../../sdk/wire/metadata.js";
import type { RepoRecord } from "../../../sdk/wire/record.js";
import type { Path } from "./paths.js";
import type { EditorState, Standing, Stored } from "./state.js";
import { bodyOf, changedFields, type ShareLists, type Work } from "./work.js";

/** Where the work is saved: a draft on a server, or a record file. */
export interface RecordStorage {
  /** Names the unsaved work of this record or file. */
  key(state?: EditorState): string[];
  /** Reads what is stored now. `state` is left out when the editor opens. */
  read(state: EditorState | undefined, signal: AbortSignal): Promise<Stored>;
  /** Throws `conflict` if someone has saved since `state.base` was read. `dropped` are the fields that were not stored. */
  write(state: EditorState, signal: AbortSignal): Promise<{ stored: Stored; dropped: Path[] }>;
}

/** The code of a value that an earlier run lost on the server. */
export const DROPPED_EARLIER = "dropped_earlier";

const conflict = () => new StateError("conflict", "It was changed meanwhile.");

/** Release 12 has only a thesis's university, under a name of its own. The editor shows it as later releases have it. */
function editableBody(record: RepoRecord): RecordBody {
  const body = toBody(record);
  return { ...body, custom_fields: withThesisGroup(body.custom_fields ?? {}) };
}

export class ServerStorage implements RecordStorage {
  constructor(
    private readonly client: RepoClient,
    private readonly ref: string | undefined,
  ) {}

  key(state?: EditorState): string[] {
    return state?.record ? ["record", state.record.id] : ["new"];
  }

  async read(state: EditorState | undefined, signal: AbortSignal): Promise<Stored> {
    const ref = state?.record ?? this.ref;
    if (ref === undefined) return { work: state?.base ?? withDefaults({ metadata: {} }, this.client.profile) };
    const record = await this.client.records.current(ref, { signal });
    const [stored, standing] = await Promise.all([
      this.storedOf(record, state, signal),
      this.#standingOf(record, signal),
    ]);
    if (state || !record.is_draft) return { ...stored, standing };
    const lostEarlier = await this.client.drafts.droppedFields(record, { signal });
    const problems = lostEarlier.map((problem) => ({
      ...problem,
      code: DROPPED_EARLIER,
      params: { message: problem.message },
    }));
    return { ...stored, standing, problems };
  }

  async #standingOf(record: RepoRecord, signal: AbortSignal): Promise<Standing> {
    const { access, deletion, files } = this.client;
    const mayEdit = await access.mayEdit(record, { signal });
    if (!mayEdit || !record.is_published) return { mayEdit, declineReason: await this.#declineReason(record, signal) };
    const [filesUnlocked, deletionRequest] = await Promise.all([
      record.is_draft && files.canChange(record, { signal }),
      deletionRefusal(record, this.client.profile) ? undefined : deletion.pending(record, { signal }),
    ]);
    return { mayEdit, filesUnlocked, deletionRequest };
  }

  async #declineReason({ status, parent }: RepoRecord, signal: AbortSignal): Promise<string | undefined> {
    if (status !== "declined" || !parent.review?.id) return undefined;
    const timeline = await this.client.requests.timeline(parent.review.id, { signal }).catch((error) => {
      if (error instanceof AuthError || error instanceof NotFoundError) return [];
      throw error;
    });
    const decider = timeline.findLast(({ kind }) => kind === "declined")?.author;
    return timeline.findLast(({ kind, author }) => kind === "comment" && author === decider)?.text;
  }

  /** Only a community that was fetched by itself tells what this user may do in it. */
  async storedOf(record: RepoRecord, state: EditorState | undefined, signal: AbortSignal): Promise<Stored> {
    statusOf(record);
    const named = communityOf(record);
    const fetch = (id: string) =>
      this.client.communities.get(id, { signal }).catch((error) => {
        if (error instanceof AuthError || error instanceof NotFoundError) return named;
        throw error;
      });
    const community = named && (state?.communities[named.id] ?? (await fetch(named.id)));
    // The server stores a DOI, but not the answer to whether one is needed, so that is carried over.
    return { work: { ...editableBody(record), community: community?.id, doi: state?.base.doi }, record, community };
  }

  async write(state: EditorState, signal: AbortSignal) {
    const { client } = this;
    const { work, base, record } = state;
    const open = record && (await client.drafts.edit(record, { signal }));
    // Opening a correction can hand back one that someone else had begun.
    const isOthersCorrection = open && !record.is_draft && changedFields(toBody(record), toBody(open)).length > 0;
    if (isOthersCorrection) throw conflict();
    // The server keeps the `pids` of a save that names none.
    const body = { ...bodyOf(work), pids: work.pids ?? {}, custom_fields: work.custom_fields ?? {} };
    const release = await client.serverRelease({ signal });
    const saved = await client.drafts
      .save(open, release ? bodyForRelease(body, release) : body, { signal })
      .catch(async (error) => {
        // A wrong vocabulary id fails the whole save, and the server does not say where it is.
        if (error instanceof InputError && !error.problems) {
          error.problems = await client.drafts.checkVocabularies(body, { known: bodyOf(base), signal });
        }
        throw error;
      });
    const stored: Stored = {
      work: { ...editableBody(saved.draft), community: communityOf(saved.draft)?.id, doi: work.doi },
      record: saved.draft,
      // The server's complaint about missing files would outlast the first upload, so our own rule reports that.
      problems: saved.problems.filter(
        (problem) => problem.field !== "files.enabled" || saved.dropped.includes(problem),
      ),
    };
    const dropped = saved.dropped.map(({ field }) => field);
    return { stored, dropped: work.community === base.community ? dropped : [...dropped, "community"] };
  }
}

function shareLists({ people = {}, groups = {}, links = [] }: ShareInput = {}): ShareLists {
  const listed = (levels: Record<string, string>) =>
    Object.entries(levels).map(([name, permission]) => ({ name, permission }));
  return { people: listed(people), groups: listed(groups), links };
}

function shareInput({ people = [], groups = [], links }: ShareLists = {}): ShareInput {
  const named = (list: typeof people) => Object.fromEntries(list.map(({ name, permission }) => [name, permission]));
  return { people: named(people), groups: named(groups), links } as ShareInput;
}

export class FileStorage implements RecordStorage {
  constructor(
    readonly file: string,
    private readonly profile: Profile,
  ) {}

  key(): string[] {
    return ["file", existsSync(this.file) ? realpathSync(this.file) : path.resolve(this.file)];
  }

  /** No default is filled in, so that saving adds nothing that was not typed. */
  async read(): Promise<Stored> {
    if (!existsSync(this.file)) return { work: { metadata: {} }, problems: [] };
    const { patch, record, community, doi, share, problems } = await readRecord([this.file], { profile: this.profile });
    return {
      work: { ...applyPatch({ metadata: {} }, patch), record, community, doi, share: shareLists(share) },
      problems,
    };
  }

  async write({ work, base }: EditorState) {
    if (changedFields(base, (await this.read()).work).length > 0) throw conflict();
    // The writer leaves a key alone if it is `undefined`, and removes it if it is empty.
    const extra = (name: "record" | "community") => (work[name] === base[name] ? undefined : (work[name] ?? ""));
    const body: Work = { ...bodyOf(work), files: { enabled: true, ...work.files } };
    const extras = {
      record: extra("record") ?? undefined,
      community: extra("community"),
      share: shareInput(work.share),
    };
    await writeRecordFile(this.file, body, { ...extras, doi: work.doi === "external" ? undefined : work.doi });
    const stored = await this.read();
    return { stored, dropped: lostFields(bodyOf(work), bodyOf(stored.work), this.profile) };
  }
}

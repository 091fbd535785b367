import type { Problem } from "../../../sdk/errors.js";
import type { CommunitySummary } from "../../../sdk/rules/community.js";
import type { LocalFile } from "../../../sdk/transfer/sources/types.js";
import type { RepoRecord } from "../../../sdk/wire/record.js";
import type { RepoRequest } from "../../../sdk/wire/schemas.js";
import { isWithin, type Path } from "./paths.js";
import { changedFields, type Work, withFieldsFrom } from "./work.js";

/** What is true of a record for this user, beyond what the record itself says. */
export interface Standing {
  mayEdit: boolean;
  /** Whether the server lets the files of this published record change for now, as Zenodo can. */
  filesUnlocked?: boolean;
  /** The open request to delete the record. */
  deletionRequest?: RepoRequest;
  /** What the curators last wrote on a submission that they declined. */
  declineReason?: string;
}

/** What the server, or the file, holds. */
export interface Stored {
  work: Work;
  /** Left out for a file, and before a new draft's first save. */
  record?: RepoRecord;
  community?: CommunitySummary;
  /** Left out where it was not read again. */
  standing?: Standing;
  /** What was wrong when it was read or saved. */
  problems?: Problem[];
}

export interface FileRow {
  key: string;
  size: number;
  /** `pending` was left unfinished by another run. */
  status: "waiting" | "uploading" | "verifying" | "done" | "failed" | "pending";
  bytes?: number;
  error?: unknown;
  checksum?: string;
  /** The file on disk, until its upload is done. */
  local?: LocalFile;
}

/** The outcome of the last action. */
export interface Flash {
  tone: "success" | "info" | "warning" | "error";
  text: string;
  /** It heads the list of sections with problems, and goes once they are all put right. */
  listsProblems?: boolean;
  /** It tells of a failed upload, and goes once no file is marked as failed. */
  aboutUploads?: boolean;
}

/** A change that can be taken back, by giving these fields their values from `before`. */
interface Step {
  before: Work;
  paths: Path[];
}

export interface EditorState {
  work: Work;
  /** What `work` started from: the changes are the difference. */
  base: Work;
  record?: RepoRecord;
  standing: Standing;
  /** Every community that was met, by id. */
  communities: Record<string, CommunitySummary>;
  /** What the server or the file's reader said. Each stays until its field is changed or saved. */
  reported: Problem[];
  /** Whether missing fields are reported. A blank form starts without, until the first save. */
  checked: boolean;
  history: Step[];
  /** The steps that were undone, until the next edit. */
  undone: Step[];
  files: FileRow[];
  flash?: Flash;
}

export type EditorEvent =
  /** `from` is the work before a run of typing began. It makes the whole run one step to undo. */
  | { type: "edited"; work: Work; from?: Work; community?: CommunitySummary }
  | { type: "undone" | "redone" }
  /** What is stored has been read again, and `work` is the result of merging the user's changes with it. */
  | { type: "rebased"; stored: Stored; work: Work }
  /** The `dropped` fields were not stored, so they stay on screen as they were typed. */
  | { type: "saved"; sent: Work; stored: Stored; dropped: Path[] }
  | { type: "checked"; problems?: Problem[] }
  | { type: "deletionRequested"; request?: RepoRequest }
  | { type: "flashed"; flash?: Flash }
  | { type: "filesListed"; files: FileRow[] }
  | { type: "filesQueued"; files: LocalFile[] }
  | { type: "fileChanged"; key: string; change: Partial<FileRow> }
  | { type: "fileGone"; key: string };

const UNDO_STEPS = 100;

function withCommunity({ communities }: Pick<EditorState, "communities">, community: CommunitySummary | undefined) {
  return community ? { ...communities, [community.id]: community } : communities;
}

export function initialState(stored: Stored, checked: boolean): EditorState {
  const { work, record, community, problems = [], standing = { mayEdit: true } } = stored;
  const communities = withCommunity({ communities: {} }, community);
  return {
    work,
    base: work,
    record,
    standing,
    communities,
    reported: problems,
    checked,
    history: [],
    undone: [],
    files: [],
  };
}

function withWork(state: EditorState, work: Work): EditorState {
  const paths = changedFields(state.work, work);
  const reported = state.reported.filter(({ field }) => !paths.some((path) => isWithin(field, path)));
  return { ...state, work, reported: reported.length === state.reported.length ? state.reported : reported };
}

function withBase(state: EditorState, stored: Stored): EditorState {
  const { work, record, community, problems, standing = state.standing } = stored;
  const communities = withCommunity(state, community);
  return { ...state, base: work, record, standing, communities, reported: problems ?? state.reported };
}

/** The server spells a key in its own normal form. */
export const hasKey = (key: string) => (row: { key: string }) => row.key.normalize() === key.normalize();

export const isRunning = ({ status }: FileRow) => ["waiting", "uploading", "verifying"].includes(status);

export const isStuck = ({ status }: FileRow) => status === "failed" || status === "pending";

export function reduce(state: EditorState, event: EditorEvent): EditorState {
  switch (event.type) {
    case "edited": {
      const before = event.from ?? state.work;
      const earlier = state.history.filter((step) => step.before !== event.from);
      const paths = changedFields(before, event.work);
      const history = paths.length > 0 ? [...earlier, { before, paths }].slice(-UNDO_STEPS) : earlier;
      const flash = state.flash?.tone === "success" ? undefined : state.flash;
      return {
        ...withWork(state, event.work),
        history,
        undone: [],
        flash,
        communities: withCommunity(state, event.community),
      };
    }
    case "undone":
    case "redone": {
      const [from, to] = event.type === "undone" ? (["history", "undone"] as const) : (["undone", "history"] as const);
      const step = state[from].at(-1);
      if (!step) return state;
      return {
        ...withWork(state, withFieldsFrom(state.work, step.before, step.paths)),
        [from]: state[from].slice(0, -1),
        [to]: [...state[to], { before: state.work, paths: step.paths }],
      };
    }
    case "rebased": {
      // Undoing past someone else's change would take that change back too.
      const theirs = changedFields(state.base, event.stored.work);
      // Nor can it go back past a submission or a publication.
      const hasLeftDraft = event.stored.record?.status === "in_review" || event.stored.record?.is_draft === false;
      const history = hasLeftDraft
        ? []
        : state.history.filter(({ paths }) => !paths.some((path) => theirs.includes(path)));
      return { ...withBase(withWork(state, event.work), event.stored), history, undone: [] };
    }
    case "saved": {
      const { sent, stored, dropped } = event;
      const lost = changedFields(stored.work, sent).filter((path) => dropped.some((field) => isWithin(field, path)));
      const work = withFieldsFrom(stored.work, state.work, [...lost, ...changedFields(sent, state.work)]);
      return { ...withBase(state, stored), work };
    }
    case "checked":
      return { ...state, checked: true, reported: event.problems ?? state.reported };
    case "deletionRequested":
      return { ...state, standing: { ...state.standing, deletionRequest: event.request } };
    case "flashed":
      return { ...state, flash: event.flash };
    case "filesListed": {
      const own = state.files.filter(({ local }) => local);
      return { ...state, files: [...event.files.filter(({ key }) => !own.some(hasKey(key))), ...own] };
    }
    case "filesQueued": {
      const queued = event.files.map(
        (local): FileRow => ({ key: local.key, size: local.size, status: "waiting", local }),
      );
      const kept = state.files.map((row) => queued.find(hasKey(row.key)) ?? row);
      return { ...state, files: [...new Set([...kept, ...queued])] };
    }
    case "fileChanged":
      return { ...state, files: state.files.map((row) => (row.key === event.key ? { ...row, ...event.change } : row)) };
    case "fileGone":
      return { ...state, files: state.files.filter((row) => row.key !== event.key) };
  }
}

export function isDirty({ base, work }: EditorState): boolean {
  return changedFields(base, work).length > 0;
}

export function chosenCommunity({ work, communities }: EditorState): CommunitySummary | undefined {
  return work.community ? (communities[work.community] ?? { id: work.community }) : undefined;
}

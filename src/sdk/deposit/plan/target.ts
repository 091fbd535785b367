import { method, option } from "../../advice.js";
import { StateError } from "../../errors.js";
import { namedFields, toBody, withDefaults } from "../../metadata/body.js";
import { differingFields } from "../../metadata/compare.js";
import { enforce } from "../../rules/refusal.js";
import { neverEdited, newVersionRefusal } from "../../rules/status.js";
import { listSome } from "../../text.js";
import { byKey } from "../../wire/file-keys.js";
import type { RecordBody } from "../../wire/metadata.js";
import type { RepoRecord } from "../../wire/record.js";
import type { ComparedFile } from "../compare-input.js";
import { contentsOf, differences } from "../contents.js";
import { blankBody, type Intent } from "../inspect/intent.js";
import { fieldDigests, type LastSeen } from "../memory.js";
import { CASES, classify, type Situation } from "./classify.js";
import { type Baseline, inheritedBody, owningCommunity, PER_VERSION, wantedBody } from "./fields.js";
import type { Remote, Seen } from "./survey.js";
import { isSameVersion, versionOf } from "./version-names.js";

/** Where a deposit's changes go. */
export interface Target {
  /** `published` is a record that stays as it is. */
  kind: "draft" | "correction" | "new-version" | "published";
  /** The draft or record as it stands. It is missing where it is still to be made. */
  record?: RepoRecord;
  base: RecordBody;
  /** The local files against those that the target has, or will have once it has imported them. */
  files: ComparedFile[];
  lost?: string[];
  imports?: boolean;
  baseline?: Baseline;
  notes?: string[];
  /** Why a published record is left alone, corrected or given a new version. */
  why?: string;
}

export function chooseTarget(intent: Intent, remote: Remote): Target {
  const target = findTarget(intent, remote);
  const record = target.record ?? remote.latest?.record;
  if (!intent.pulled || !record) return target;
  return {
    ...target,
    baseline: {
      ...target.baseline,
      record,
      states: [intent.pulled, ...(target.baseline?.known ? target.baseline.states : [])],
      known: true,
    },
  };
}

function findTarget(intent: Intent, remote: Remote): Target {
  const { draft, latest, named, seen } = remote;
  if (named) return namedVersion(intent, remote, named);
  if (latest && intent.copy?.isNextVersion) return nextVersion(intent, remote, latest);
  if (latest) return afterPublishing(intent, remote, latest);
  if (!draft) {
    const files = intent.files.map(
      (local): ComparedFile => ({ key: local.key, size: local.size, state: "new", local }),
    );
    return { kind: "draft", base: blankBody(intent.profile), files };
  }
  const { record } = draft;
  const unknown = neverEdited(record)
    ? undefined
    : { record, states: [{}], exempt: noOnesEdits(intent, record), known: false };
  return { ...draft, kind: "draft", base: toBody(record), baseline: lastSeen(seen, record) ?? unknown };
}

/** An update goes to the version that it names, whatever its `version` or its files are. */
function namedVersion(intent: Intent, { latest, seen }: Remote, named: Seen): Target {
  const { record } = named;
  const base = toBody(record);
  const target = { ...named, base, baseline: baselineOfUpdate(intent, seen, record) };
  if (!latest) return { ...target, kind: "draft" };
  if (!record.is_published) return { ...target, kind: "new-version" };

  const updated = (side: RepoRecord) => ({ ...contentsOf(side), body: wantedBody(intent, toBody(side)) });
  const otherWork = differences(updated(latest.record), updated(record));
  if (intent.publish && !intent.adopt && otherWork.length > 0) throw holdsOtherWork(record, "correction", otherWork);
  const differsFrom = (side: RepoRecord) => differences(contentsOf(side), updated(record), intent.profile).length > 0;
  const changesFiles = record.is_draft && differingFiles(intent, named).length > 0;
  const hasWork = changesFiles || differsFrom(record) || (intent.publish && differsFrom(latest.record));
  return { ...target, kind: hasWork ? "correction" : "published" };
}

/** An update that is typed is meant as it is. One from a file or from another record may be out of date. */
function baselineOfUpdate({ copy }: Intent, seen: LastSeen | undefined, record: RepoRecord): Baseline | undefined {
  const own = lastSeen(seen, record) && lastSeenInAnyVersion(seen, record);
  return own ?? (copy && { record, states: [{}], known: false });
}

/** How far from noon in Greenwich a moment can be and still fall on that day somewhere. */
const DAY_IN_ANY_ZONE_MS = 26 * 3_600_000;

/** The fields that may differ from the input though nobody edited them: a default date, and `1.1` for `v1.1`. */
function noOnesEdits({ input }: Intent, draft: RepoRecord): string[] {
  const msFromCreation = Math.abs(Date.parse(draft.created) - Date.parse(`${draft.metadata.publication_date}T12:00Z`));
  const hasDefaultDate = msFromCreation <= DAY_IN_ANY_ZONE_MS;
  return [
    ...(isSameVersion(draft, input.patch) ? ["metadata.version"] : []),
    ...(hasDefaultDate ? ["metadata.publication_date"] : []),
  ];
}

/** The record's fields as the input's file last saw them, if that was this very version. */
function lastSeen(seen: LastSeen | undefined, record: RepoRecord): Baseline | undefined {
  return seen?.id === record.id ? { record, states: [seen.fields], known: true } : undefined;
}

/** The same for any version. Our last draft may have been published or discarded since, and neither is an edit. */
function lastSeenInAnyVersion(seen: LastSeen | undefined, record: RepoRecord, exempt?: string[]): Baseline | undefined {
  return seen && { record, states: [seen.fields, seen.published ?? seen.fields], exempt, known: true };
}

function differingFiles(intent: Intent, { files }: Seen): string[] {
  const differs = ({ state, isRecordFile }: ComparedFile) =>
    state === "extra" ? intent.prune && !isRecordFile : state !== "same";
  return files.filter(differs).map(({ key }) => key);
}

function versionStanding({ input }: Intent, { sameVersion }: Remote, latest: Seen): Situation["version"] {
  if (versionOf(input.patch) === undefined) return "unnamed";
  if (isSameVersion(input.patch, latest.record)) return "latest";
  return sameVersion ? "earlier" : "new";
}

function afterPublishing(intent: Intent, remote: Remote, latest: Seen): Target {
  const compared = remote.sameVersion ?? latest;
  const base = toBody(compared.record);
  const fields = differingFields(base, wantedBody(intent, base, owningCommunity(intent, remote)), intent.profile);
  const files = differingFiles(intent, compared);
  const version = versionOf(intent.input.patch);
  const chosen = classify({
    version: versionStanding(intent, remote, latest),
    filesDiffer: files.length > 0 || fields.includes("files.enabled"),
    fieldsDiffer: fields.length > 0,
    hasFiles: intent.files.length > 0,
    nextDraftMeant: Boolean(remote.draftMeant),
    correction: remote.unlocked ? "unlocked" : remote.correction ? "open" : "none",
    newVersion: Boolean(intent.newVersion),
    reserveDoi: Boolean(intent.reserveDoi),
    adopt: Boolean(intent.adopt),
  });
  const { action, why } = CASES[chosen];

  if (action === "refuse") {
    const message = `Version ${version} is already published as ${compared.record.id}, with other files: ${listSome(files)}.`;
    throw new StateError("version_exists", message, {
      hint: `Give these files a new \`version\`, in the record file. Or use ${option("set", ["version=…"])}.`,
    });
  }
  if (action === "already-published") {
    const notes =
      chosen === "version-keeps-its-fields"
        ? [`Version ${version} is already published with these files, so it keeps its ${listSome(fields)}.`]
        : notesOnUnchanged(intent, remote);
    return { kind: "published", record: compared.record, base, files: compared.files, notes, why };
  }
  // A title and creators are too little evidence to change what is public.
  if (remote.foundBy === "title" && !remote.draftMeant) {
    const { id } = latest.record;
    const message = `Your published record ${id} has this title and these creators, but differs in ${listSome([...files, ...fields])}.`;
    throw new StateError("published_differs", message, {
      hint: `Add ${option("record", id)} to correct it or make its next version. Or add ${option("new")} for a separate record.`,
      params: { id },
    });
  }
  return { ...(action === "next-version" ? nextVersion : correction)(intent, remote, latest), why };
}

function notesOnUnchanged(intent: Intent, { draft, correction: pending }: Remote): string[] {
  const waiting = [draft?.record, pending].filter((record) => record !== undefined);
  const notes = waiting.map(({ id }) => `The unpublished draft ${id} is left as it is.`);
  if (intent.reserveDoi && intent.files.length === 0) {
    notes.push("This DOI is the published version's. To reserve the next one's, give a new `version`.");
  }
  return notes;
}

/** The fields in which a draft departs from where it started, other than as this input would have it. */
function othersEdits(intent: Intent, start: RecordBody, draft: RepoRecord): string[] {
  const unlikeOurs = differingFields(toBody(draft), wantedBody(intent, start), intent.profile);
  return differingFields(toBody(draft), start, intent.profile).filter((field) => unlikeOurs.includes(field));
}

/** The draft's files that are neither from our folder, perhaps half sent or damaged, nor from the last version. */
function othersFiles(draft: Seen, latest: RepoRecord): string[] {
  const findInDraft = byKey(contentsOf(draft.record).files);
  const findPublished = byKey(contentsOf(latest).files);
  return draft.files
    .filter(({ key, state, local, unfinished }) => {
      const entry = findInDraft(key);
      const inherited = entry?.checksum && entry.checksum === findPublished(key)?.checksum;
      const ours = local && (state !== "changed" || unfinished || entry?.size === local.size);
      return !inherited && !ours;
    })
    .map(({ key }) => key);
}

function holdsOtherWork({ id }: RepoRecord, kind: string, signs: string[]): StateError {
  return new StateError(
    "foreign_draft",
    `There is an unpublished ${kind}, ${id}, that holds other work: ${listSome(signs)}.`,
    {
      hint: `Add ${option("adopt")} to continue it. You can discard it with ${method("drafts.delete", id)}.`,
      params: { id, signs: signs.join(", ") },
    },
  );
}

function correction(intent: Intent, { correction: draft, unlocked, seen }: Remote, latest: Seen): Target {
  const record = draft ?? latest.record;
  if (draft && !intent.adopt) {
    // The draft that we left may be gone, and this one may be someone else's under the same id. Only the fields tell.
    const leftOpenByUs = seen?.id === record.id && seen.draft;
    const current = fieldDigests(toBody(draft));
    const named = namedFields(intent.input.patch);
    const isOurs = (field: string) => leftOpenByUs && (named.includes(field) || seen.fields[field] === current[field]);
    const edits = othersEdits(intent, toBody(latest.record), draft).filter((field) => !isOurs(field));
    if (edits.length > 0) throw holdsOtherWork(record, "correction", edits);
    if (unlocked) assertUnlockedFilesAgree(intent, unlocked, latest);
  }
  const baseline = lastSeenInAnyVersion(seen, record);
  return {
    kind: "correction",
    record,
    base: toBody(record),
    files: (unlocked ?? latest).files,
    lost: unlocked?.lost,
    baseline,
  };
}

/** Unlocked files change under the same DOI, so a deposit neither changes them nor publishes a change unasked. */
function assertUnlockedFilesAgree(intent: Intent, unlocked: Seen, latest: Seen): void {
  const { record } = unlocked;
  const toChange = differingFiles(intent, unlocked);
  if (toChange.length > 0) {
    const message = `The files of published record ${record.id} are unlocked, and these differ from yours: ${listSome(toChange)}.`;
    throw new StateError("files_unlocked", message, {
      hint: `Add ${option("adopt")} to change them under the same DOI. To make a new version instead, discard the correction with ${method("drafts.delete", record.id)}.`,
      params: { id: record.id },
    });
  }
  const inDraft = new Set(unlocked.files.map(({ key }) => key));
  const removedByOthers = intent.prune ? [] : latest.files.map(({ key }) => key).filter((key) => !inDraft.has(key));
  const signs = [...othersFiles(unlocked, latest.record), ...removedByOthers];
  if (signs.length > 0) throw holdsOtherWork(record, "correction", signs);
}

function nextVersion(intent: Intent, { draft, seen }: Remote, latest: Seen): Target {
  enforce(newVersionRefusal(latest.record, intent.profile));
  const start = inheritedBody(latest.record, intent.profile);
  const imported = { kind: "new-version", files: latest.files, imports: true } as const;
  const renewed = [...PER_VERSION, "metadata.version"];
  // A copied version brings all its own fields, so no edit to the version before it can be lost.
  const inherited = intent.copy ? undefined : lastSeenInAnyVersion(seen, latest.record, renewed);
  if (!draft) return { ...imported, base: start, baseline: inherited };

  const { record } = draft;
  const ours = lastSeen(seen, record);
  const notEdits = [...PER_VERSION, ...noOnesEdits(intent, record)];
  const edits = othersEdits(intent, start, record).filter((field) => !notEdits.includes(field));
  if (!ours && !intent.adopt) {
    const signs = [...(isSameVersion(record, intent.input.patch) ? [] : edits), ...othersFiles(draft, latest.record)];
    if (signs.length > 0) throw holdsOtherWork(record, "next version", signs);
  }
  const current = fieldDigests(toBody(record));
  const unedited = Object.fromEntries(Object.entries(current).filter(([field]) => !edits.includes(field)));
  const unknown = intent.adopt ? undefined : { record, states: [unedited], known: false };
  const baseline = ours ?? lastSeenInAnyVersion(seen, record, renewed) ?? unknown;
  const base = withDefaults(toBody(record), intent.profile);
  if (record.files.count) return { ...draft, kind: "new-version", base, baseline };
  // The import brings the last version's preview along.
  const files = { ...start.files, ...base.files, enabled: record.files.enabled };
  return { ...imported, record, baseline, base: { ...base, files } };
}

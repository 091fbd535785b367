import { StateError } from "../errors.js";
import { differingFields, namedFields, toBody, withDefaults } from "../metadata/index.js";
import { enforce, newVersionRefusal } from "../rules/index.js";
import { listSome } from "../text.js";
import type { FileComparison } from "../transfer/index.js";
import type { RecordBody } from "../wire/metadata.js";
import type { RepoRecord } from "../wire/record.js";
import { type Baseline, homeOf, inheritedBody, neverEdited, PER_VERSION, versionOf, wantedBody } from "./fields.js";
import { blankBody, type Intent } from "./intent.js";
import { fieldDigests, fingerprint } from "./memory.js";
import type { Remote, Seen } from "./survey.js";

/** Where a deposit's changes go. */
export interface Target {
  /** `published` is a record that stays as it is. */
  kind: "draft" | "correction" | "new-version" | "published";
  /** The draft or record as it stands; missing where it is still to be made. */
  record?: RepoRecord;
  base: RecordBody;
  /** The local files against those that the target has, or will have once it has imported them. */
  files: FileComparison[];
  imports?: boolean;
  baseline?: Baseline;
  notes?: string[];
}

export function chooseTarget(intent: Intent, remote: Remote): Target {
  const { draft, latest, bookmark, applied } = remote;
  const seen = draft ?? latest;
  if (!seen) {
    const files = intent.files.map(
      (local): FileComparison => ({ key: local.key, size: local.size, state: "new", local }),
    );
    return { kind: "draft", base: blankBody(intent.profile), files };
  }
  if (bookmark && intent.input.patch.metadata?.title !== undefined) {
    const now = fingerprint(intent);
    // With no files, nothing tells a new title from a new record. That matters once a DOI is at stake.
    const unvouched = intent.files.length === 0 && Boolean(latest || intent.reserveDoi);
    const otherFiles =
      unvouched ||
      now.files !== bookmark.files ||
      seen.files.some((file) => file.state === "changed" && !file.unfinished);
    if (
      now.title !== bookmark.title &&
      otherFiles &&
      intent.input.patch.metadata.title !== seen.record.metadata.title
    ) {
      throw new StateError(
        "other_deposit",
        `These paths last went to record ${seen.record.id}, under another title${unvouched ? "" : " and with other files"}.`,
        {
          hint: `Add --record ${seen.record.id} to continue that record, or --new to start another.`,
        },
      );
    }
  }
  if (latest) return inChain(intent, remote, latest);
  const { record, files } = seen;
  const baseline = neverEdited(record) ? undefined : { record, states: [{}], known: false };
  return { kind: "draft", record, base: toBody(record), files, baseline: remembered(applied, record) ?? baseline };
}

function remembered(applied: Remote["applied"], record: RepoRecord): Baseline | undefined {
  return applied?.id === record.id ? { record, states: [applied.fields], known: true } : undefined;
}

/** For any other record of the chain. Our last draft may have been published since, or discarded: both are no edit. */
function rememberedOfChain(applied: Remote["applied"], record: RepoRecord, exempt?: string[]): Baseline | undefined {
  return applied && { record, states: [applied.fields, applied.published ?? applied.fields], exempt, known: true };
}

function differingFiles(intent: Intent, { files }: Seen): string[] {
  return files.filter(({ state }) => (state === "extra" ? intent.prune : state !== "same")).map(({ key }) => key);
}

function unchanged({ record, files }: Seen, ...notes: string[]): Target {
  return { kind: "published", record, base: toBody(record), files, notes };
}

/** Among published versions, the choice is to do nothing, to correct the newest, or to make the next. */
function inChain(intent: Intent, remote: Remote, latest: Seen): Target {
  const version = versionOf(intent.input.patch);
  const released =
    version === undefined ? undefined : version === versionOf(latest.record) ? latest : remote.sameVersion;
  const compared = released ?? latest;
  const base = toBody(compared.record);
  const fields = differingFields(base, wantedBody(intent, base, homeOf(intent, remote)));
  const files = differingFiles(intent, compared);
  const otherFiles = files.length > 0 || fields.includes("files.enabled");
  if (released && otherFiles) {
    throw new StateError(
      "version_exists",
      `Version ${version} is already published as ${released.record.id}, with other files: ${listSome(files)}.`,
      {
        hint: "Give these files a new version, in the record file or with --set version=…",
      },
    );
  }
  if (released && fields.length > 0 && (released !== latest || intent.newVersion)) {
    return unchanged(
      released,
      `Version ${version} is already published with these files, so it keeps its ${listSome(fields)}.`,
    );
  }

  const asked = intent.newVersion || remote.draftMeant;
  const preparing = intent.files.length === 0 && (remote.draftMeant || (intent.newVersion && intent.reserveDoi));
  const next = !released && (otherFiles || version !== undefined || preparing || (asked && fields.length > 0));
  if (!next && fields.length === 0 && !(intent.adopt && remote.correction && compared === latest)) {
    const waiting = [remote.draft?.record, remote.correction].flatMap((draft) => draft ?? []);
    const notes = waiting.map(({ id }) => `The unpublished draft ${id} is left as it is.`);
    if (intent.reserveDoi && intent.files.length === 0)
      notes.push(
        "This DOI is the published version's. To reserve the next one's, give a new version or --new-version.",
      );
    return unchanged(compared, ...notes);
  }
  if (remote.foundBy === "namesake" && !remote.draftMeant) {
    const { id } = latest.record;
    throw new StateError(
      "published_differs",
      `Your published record ${id} has this title and these creators, but differs in ${listSome([...files, ...fields])}.`,
      {
        hint: `Add --record ${id} to correct it or make its next version, or --new for a separate record.`,
      },
    );
  }
  return next ? nextVersion(intent, remote, latest) : correction(intent, remote, latest);
}

/** The fields in which a draft departs from where it started, other than as this input would have it. */
function foreignEdits(intent: Intent, start: RecordBody, draft: RepoRecord): string[] {
  const unlikeOurs = differingFields(toBody(draft), wantedBody(intent, start));
  return differingFields(toBody(draft), start).filter((field) => unlikeOurs.includes(field));
}

function foreignDraft({ id }: RepoRecord, kind: string, signs: string[]): StateError {
  return new StateError(
    "foreign_draft",
    `There is an unpublished ${kind}, ${id}, that holds other work: ${listSome(signs)}.`,
    {
      hint: `Add --adopt to continue it, or discard it with \`repo draft delete ${id}\`.`,
    },
  );
}

function correction(intent: Intent, { correction: draft, applied }: Remote, latest: Seen): Target {
  const record = draft ?? latest.record;
  const ours = applied?.id === record.id && applied.draft;
  if (draft && !intent.adopt) {
    // The draft that we left may be gone, and this one someone else's under the same id: only the fields tell.
    const current = fieldDigests(toBody(draft));
    const named = namedFields(intent.input.patch);
    const edits = foreignEdits(intent, toBody(latest.record), draft).filter(
      (field) => !(ours && (named.includes(field) || applied.fields[field] === current[field])),
    );
    if (edits.length > 0) throw foreignDraft(record, "correction", edits);
  }
  const baseline = rememberedOfChain(applied, record);
  return { kind: "correction", record, base: toBody(record), files: latest.files, baseline };
}

function nextVersion(intent: Intent, { draft, applied }: Remote, latest: Seen): Target {
  enforce(newVersionRefusal(latest.record, intent.profile));
  const start = inheritedBody(latest.record, intent.profile);
  const imported = { kind: "new-version", files: latest.files, imports: true } as const;
  const renewed = [...PER_VERSION, "metadata.version"];
  if (!draft) return { ...imported, base: start, baseline: rememberedOfChain(applied, latest.record, renewed) };

  const { record } = draft;
  const own = remembered(applied, record);
  const edits = foreignEdits(intent, start, record).filter((field) => !PER_VERSION.includes(field));
  if (!own && !intent.adopt) {
    const sameVersion = versionOf(record) !== undefined && versionOf(record) === versionOf(intent.input.patch);
    const signs = [...(sameVersion ? [] : edits), ...foreignFiles(draft, latest.record)];
    if (signs.length > 0) throw foreignDraft(record, "next version", signs);
  }
  const current = fieldDigests(toBody(record));
  const unedited = Object.fromEntries(Object.entries(current).filter(([field]) => !edits.includes(field)));
  const baseline =
    own ??
    rememberedOfChain(applied, record, renewed) ??
    (intent.adopt ? undefined : { record, states: [unedited], known: false });
  const target = { record, base: withDefaults(toBody(record), intent.profile), baseline };
  if (record.files.count) return { ...target, kind: "new-version", files: draft.files };
  // The import brings the last version's preview along.
  const preview = { ...start.files, ...target.base.files, enabled: record.files.enabled };
  return { ...target, ...imported, base: { ...target.base, files: preview } };
}

/** The draft's files that are neither from our folder, perhaps half sent or damaged, nor from the last version. */
function foreignFiles(draft: Seen, latest: RepoRecord): string[] {
  return draft.files
    .filter(({ key, state, local, unfinished }) => {
      const entry = draft.record.files.entries?.[key];
      const inherited = entry?.checksum && entry.checksum === latest.files.entries?.[key]?.checksum;
      const ours = local && (state !== "changed" || unfinished || entry?.size === local.size);
      return !inherited && !ours;
    })
    .map(({ key }) => key);
}

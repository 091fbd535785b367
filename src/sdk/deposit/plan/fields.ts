import { method, option } from "../../advice.js";
import { StateError } from "../../errors.js";
import { applyPatch, toBody, withDefaults } from "../../metadata/body.js";
import { placeProblems } from "../../metadata/read.js";
import type { RecordPatch } from "../../metadata/types.js";
import type { Profile } from "../../profile.js";
import { accessInCommunity } from "../../rules/access.js";
import { type CommunitySummary, isRestrictedCommunity } from "../../rules/community.js";
import { doiChoiceOf, hasMintedDoi } from "../../rules/doi.js";
import { communityOf, isInCommunity } from "../../rules/record-details.js";
import { listSome } from "../../text.js";
import type { RecordBody } from "../../wire/metadata.js";
import type { RepoRecord } from "../../wire/record.js";
import type { Intent } from "../inspect/intent.js";
import { fieldDigests } from "../memory.js";
import type { Remote } from "./survey.js";
import { isSameVersion, type Versioned } from "./version-names.js";

export const PREVIEW = "files.default_preview";

/** The fields that the server itself resets or fills in when it starts a version. */
export const PER_VERSION = ["metadata.publication_date", "pids.doi", PREVIEW];

/** What the next version of a record starts from. */
export function inheritedBody(latest: RepoRecord, profile: Profile): RecordBody {
  const reset = { metadata: { version: null, publication_date: null } };
  return withDefaults({ ...applyPatch(toBody(latest), reset), pids: {} }, profile);
}

/** `base` as the input would have it, as far as the record's community allows. */
export function wantedBody(
  { input, files, profile }: Intent,
  base: RecordBody,
  community?: CommunitySummary,
): RecordBody {
  const patch = { ...input.patch };
  if (files.length > 0) patch.files = { ...patch.files, enabled: true };
  // A minted DOI belongs to one version. A record file that was copied from the server names it, but cannot move it.
  if (hasMintedDoi({ pids: { doi: patch.pids?.doi ?? {} } })) patch.pids = undefined;
  if (input.doi && base.pids?.doi && doiChoiceOf(base, profile) !== input.doi) patch.pids = { doi: null };
  const body = applyPatch(base, patch);
  if (!body.access || !isRestrictedCommunity(community)) return body;
  return { ...body, access: accessInCommunity(body.access, community) };
}

/** The community that the record is in or, before its first release, is meant for. */
export function owningCommunity({ input }: Intent, remote: Remote): CommunitySummary | undefined {
  const { community, draft, latest } = remote;
  if (latest) return community && isInCommunity(latest.record, community) ? community : communityOf(latest.record);
  if (remote.communityIsOptional || input.community === null) return undefined;
  return community ?? (draft && communityOf(draft.record));
}

/** The values that a record's fields are known to have had, as digests. Any other value is someone's edit. */
export interface Baseline {
  record: RepoRecord;
  states: Record<string, string>[];
  /** Fields that the deposit does not carry over from `record`, so that no edit to them can be lost. */
  exempt?: readonly string[];
  /** `false` where this machine has never seen the record, so that only what it holds now is known. */
  known: boolean;
}

/** Stops a deposit from overwriting what someone changed on the server. */
export function assertNoEdits(
  intent: Intent,
  { record, states, exempt = [], known }: Baseline,
  changed: string[],
): void {
  const current = fieldDigests(toBody(record));
  // Replacing the previewed file resets the preview, which is nobody's edit.
  const mayBeEdit = (field: string) => field !== PREVIEW && !exempt.includes(field);
  // A pulled table holds only the start of each digest.
  const isAsIn = (state: Baseline["states"][number], field: string) =>
    state[field] === undefined ? current[field] === undefined : current[field]?.startsWith(state[field]);
  const edited = changed.filter((field) => mayBeEdit(field) && !states.some((state) => isAsIn(state, field)));
  if (edited.length === 0 || intent.overwrite) return;
  const why = known
    ? "were changed on the server since the last run"
    : "differ from the input, and may be someone's edit: this machine has no record of the last run";
  const message = "The server has another value here.";
  throw new StateError("edited_on_server", `Fields of record ${record.id} ${why}: ${listSome(edited)}.`, {
    problems: placeProblems(
      edited.map((field) => ({ field, message, severity: "error" })),
      intent.input,
    ),
    hint: `Add ${option("overwrite")} to replace them, or take them into the file. ${method("drafts.diff", record.id)} shows both sides.`,
    params: { id: record.id },
  });
}

/** The patch with the version as `body` spells it, if the two differ by no more than a tag's `v`. */
export function withSpellingOf(body: Versioned, patch: RecordPatch): RecordPatch {
  if (!isSameVersion(body, patch)) return patch;
  return { ...patch, metadata: { ...patch.metadata, version: body.metadata?.version } };
}

export function externalDoiOf({ pids }: Pick<RecordBody, "pids">): string | undefined {
  return pids?.doi?.provider === "external" ? pids.doi.identifier?.toLowerCase() : undefined;
}

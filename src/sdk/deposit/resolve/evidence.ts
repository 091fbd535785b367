import { option } from "../../advice.js";
import { StateError } from "../../errors.js";
import { toBody } from "../../metadata/body.js";
import { differingFields } from "../../metadata/compare.js";
import { creatorsOf } from "../../metadata/identity.js";
import type { Session } from "../../session.js";
import { listSome } from "../../text.js";
import type { FileComparison, ProgressOptions } from "../../transfer/types.js";
import type { RepoRecord } from "../../wire/record.js";
import { fingerprint } from "../bookmarks.js";
import { compareInput } from "../compare-input.js";
import { type Intent, namedBody } from "../inspect/intent.js";
import { readApplied } from "../memory.js";
import type { FoundBy } from "../types.js";
import { type Doubt, type Evidence, isDoubt, judge, VERDICTS } from "./judge.js";
import type { Found, Inquiry } from "./types.js";

export const isOpen = ({ found, error }: Inquiry) => !found && !error;

export function claim(inquiry: Inquiry, record: RepoRecord, by: FoundBy): void {
  const bookmark = inquiry.leads.find((lead) => lead.bookmark?.conceptId === record.parent.id)?.bookmark;
  inquiry.found = { record, by, bookmark };
}

/** Has the evidence judged, and acts on the verdict. `ids` name the records that it is about. */
export function decide(inquiry: Inquiry, evidence: Evidence, ids: readonly string[]): void {
  const verdict = judge({ ...evidence, wantsOwnRecord: inquiry.wantsOwnRecord });
  if (isDoubt(verdict)) inquiry.error ??= doubtError(verdict, evidence, ids);
  else if (VERDICTS[verdict] === "pass-over") inquiry.found = undefined;
}

export const hasOtherContent = ({ state, unfinished }: FileComparison) => state === "changed" && !unfinished;

/** Sets an input against the record that it led to, and against what went to that record from this machine. */
export async function gatherEvidence(session: Session, intent: Intent, found: Found, options: ProgressOptions) {
  const { record, by, bookmark } = found;
  const now = fingerprint(intent);
  const [named, held] = [namedBody(intent), toBody(record)];
  const { title, creators } = named.metadata;
  const titleIsNew = title !== undefined && differingFields(named, held).includes("metadata.title");
  const creatorsAreNew = creators !== undefined && creatorsOf(named) !== creatorsOf(held);
  const paths = intent.places.data;
  // Neither a title nor the bookmark of a run without data says where the record's files came from.
  const sourceIsUnknown = paths.length > 0 && (by === "title" || bookmark?.paths?.length === 0);
  const filledFrom = sourceIsUnknown ? (await readApplied(session, record.parent.id))?.filledFrom : undefined;
  const hasOtherPaths = filledFrom !== undefined && paths.join("\0") !== filledFrom.paths.join("\0");
  const evidence: Evidence = {
    foundBy: by,
    otherTitle: titleIsNew && now.title !== bookmark?.title,
    otherCreators: creatorsAreNew && now.creators !== bookmark?.creators,
    hasFiles: intent.files.length > 0,
    doiAtStake: record.is_published || record.status === "new_version_draft" || intent.reserveDoi,
    filledFromElsewhere: hasOtherPaths && !record.is_published && Boolean(record.files.count),
  };
  // Reading the files can take long, and by themselves they raise no doubt.
  const filesMatter = by !== "name" && evidence.hasFiles && (evidence.otherTitle || evidence.filledFromElsewhere);
  if (!filesMatter) return evidence;

  const compared = await compareInput(session, intent, record, options);
  const files = compared.filter(({ isRecordFile }) => !isRecordFile);
  // A list of files that counted the record file cannot be set against one that does not.
  const listBefore = files.length < compared.length ? undefined : (filledFrom ?? bookmark)?.files;
  // A draft may lack files only because its upload was interrupted.
  const isAddedOrGone = ({ state }: FileComparison) => state === "extra" || (state === "new" && record.is_published);
  const hasOtherList = listBefore === undefined ? files.some(isAddedOrGone) : listBefore !== now.files;
  return { ...evidence, otherFiles: hasOtherList || files.some(hasOtherContent) };
}

function doubtError(doubt: Doubt, { foundBy }: Evidence, ids: readonly string[]): StateError {
  const [id = ""] = ids;
  const wentTo = `${foundBy === "key" ? "This key" : "These paths"} last went to record ${id}`;
  const messages: Record<Doubt, string> = {
    deleted: `${wentTo}, which has been deleted since.`,
    "several-records":
      foundBy === "title"
        ? `You have records with this title and these creators, and nothing tells which is meant: ${listSome(ids)}.`
        : `The results file and this machine's memory name different records for this key: ${listSome(ids)}.`,
    "fits-another-record": `By its files, title or paths this is record ${ids.at(-1)}, but its key does not lead there. The keys may have shifted.`,
    "fits-another-input": `Another row fits record ${id} too, or fits it better than this one. The keys may have shifted.`,
    "filled-from-elsewhere": `Your draft ${id} has this title and these creators, but was filled with other files, from other paths.`,
    "title-without-files": `Record ${id} has another title, and with no files nothing tells a new title from a new dataset.`,
    "title-and-files": `${wentTo}, under another title and with other files.`,
    "title-and-creators": `${wentTo}, under another title and with other creators.`,
  };
  const stop = (code: "record_deleted" | "ambiguous_record" | "other_deposit", hint: string) =>
    new StateError(code, messages[doubt], { hint, params: { id } });
  if (doubt === "deleted")
    return stop(
      "record_deleted",
      `Add ${option("new")} to deposit them as a new record. Or name another with ${option("record")}.`,
    );
  if (doubt === "several-records")
    return stop("ambiguous_record", `Name one with ${option("record")}. Or add ${option("new")} for another.`);
  return stop(
    "other_deposit",
    `Add ${option("record", id)} to continue that record. Or add ${option("new")} to start another.`,
  );
}

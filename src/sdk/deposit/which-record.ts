import { creatorsOf } from "../endpoints/own-records.js";
import { StateError } from "../errors.js";
import { differingFields, toBody } from "../metadata/index.js";
import { fingerprint } from "./bookmarks.js";
import { type Intent, namedBody } from "./intent.js";
import type { Remote, Seen } from "./survey.js";
import type { FoundBy } from "./types.js";

/** What is known for and against a record that was found. */
export interface Evidence {
  foundBy: FoundBy;
  /** Each of these three says that the input differs from what went to the record before. */
  otherTitle: boolean;
  otherCreators: boolean;
  otherFiles: boolean;
  hasFiles: boolean;
  /** Whether the record has a DOI, or this run would reserve one. */
  doiAtStake: boolean;
  /** Whether local state says that other paths filled the record's draft. */
  filledFromElsewhere: boolean;
}

export type Doubt = "title-and-files" | "title-and-creators" | "title-without-files" | "filled-from-elsewhere";

/** Why a guess should not be trusted, if there is a reason. */
export function doubtAbout(evidence: Evidence): Doubt | undefined {
  const { foundBy, otherTitle, otherCreators, otherFiles, hasFiles, doiAtStake } = evidence;
  if (foundBy === "name") return undefined;
  if (evidence.filledFromElsewhere && otherFiles) return "filled-from-elsewhere";
  if (foundBy === "title" || !otherTitle) return undefined;
  // With no files, nothing tells a new title from a new record.
  if (!hasFiles && doiAtStake) return "title-without-files";
  if (otherFiles) return "title-and-files";
  return otherCreators ? "title-and-creators" : undefined;
}

function gatherEvidence(intent: Intent, remote: Remote, foundBy: FoundBy, { record, files }: Seen): Evidence {
  const { bookmark, applied, draft, latest } = remote;
  const now = fingerprint(intent);
  const [named, held] = [namedBody(intent), toBody(record)];
  const { title, creators } = named.metadata;
  const titleIsNew = title !== undefined && differingFields(named, held).includes("metadata.title");
  const creatorsAreNew = creators !== undefined && creatorsOf(named) !== creatorsOf(held);
  const otherContent = files.some(({ state, unfinished }) => state === "changed" && !unfinished);
  const paths = intent.places.data;
  // A bookmark that a run without data has left says nothing about where the files came from.
  const bookmarkKnowsFiles = bookmark !== undefined && bookmark.paths?.length !== 0;
  const filledFrom = bookmarkKnowsFiles || paths.length === 0 ? undefined : applied?.filledFrom;
  const hasOtherPaths = filledFrom !== undefined && paths.join("\0") !== filledFrom.paths.join("\0");
  return {
    foundBy,
    otherTitle: titleIsNew && now.title !== bookmark?.title,
    otherCreators: creatorsAreNew && now.creators !== bookmark?.creators,
    otherFiles: otherContent || now.files !== (filledFrom ?? bookmark)?.files,
    hasFiles: intent.files.length > 0,
    doiAtStake: Boolean(latest || intent.reserveDoi),
    filledFromElsewhere: hasOtherPaths && Boolean(draft?.record.files.count),
  };
}

const DIFFERENCES = {
  "title-and-files": "under another title and with other files",
  "title-and-creators": "under another title and with other creators",
  "title-without-files": "under another title",
};

/** Stops a deposit whose record was only guessed, if the evidence says that it is another dataset's. */
export function assertRightRecord(intent: Intent, remote: Remote): void {
  const seen = remote.draft ?? remote.latest;
  if (!seen || !remote.foundBy) return;
  const doubt = doubtAbout(gatherEvidence(intent, remote, remote.foundBy, seen));
  if (!doubt) return;
  const { id } = seen.record;
  const message =
    doubt === "filled-from-elsewhere"
      ? `Your draft ${id} has this title and these creators, but was filled with other files, from ${remote.applied?.filledFrom?.paths.join(", ")}.`
      : `These paths last went to record ${id}, ${DIFFERENCES[doubt]}.`;
  throw new StateError("other_deposit", message, {
    hint: "Name that record with `record` to continue it, or pass `new` to start another.",
    params: { id },
  });
}

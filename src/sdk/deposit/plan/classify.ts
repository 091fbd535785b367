/** What a deposit knows about a record that has been published before. */
export interface Situation {
  /** Whether the input names a `version`, and which published version has that name. */
  version: "unnamed" | "new" | "latest" | "earlier";
  /** Both are compared with the version of that name, or else with the newest. */
  filesDiffer: boolean;
  fieldsDiffer: boolean;
  hasFiles: boolean;
  /** Whether the id or the search led to the draft of the next version, and not to a published one. */
  nextDraftMeant: boolean;
  /** The state of the newest version's pending correction. Its files can change only once they are unlocked. */
  correction: "none" | "open" | "unlocked";
  newVersion: boolean;
  reserveDoi: boolean;
  adopt: boolean;
}

/** What a deposit can do with a published record, by its reason. */
export const CASES = {
  "unlocked-files": { action: "correction", why: "its files are unlocked, and differ" },
  "version-has-other-files": { action: "refuse", why: "this version is published with other files" },
  "version-keeps-its-fields": { action: "already-published", why: "this version is published with these files" },
  "files-differ": { action: "next-version", why: "the files differ from those of the newest version" },
  "version-is-new": { action: "next-version", why: "no published version has this `version`" },
  "next-draft-meant": { action: "next-version", why: "the draft of the next version was meant" },
  "reserving-next-doi": { action: "next-version", why: "the next version's DOI was asked for" },
  "version-asked-for": { action: "next-version", why: "fields differ, and a new version was asked for" },
  "fields-differ": { action: "correction", why: "only fields differ" },
  "correction-adopted": { action: "correction", why: "its pending correction is adopted" },
  "nothing-differs": { action: "already-published", why: "nothing differs" },
} as const;

export type Case = keyof typeof CASES;

/** Decides between leaving a published record alone, correcting it and making its next version. */
export function classify(situation: Situation): Case {
  if (changesUnlockedFiles(situation)) return "unlocked-files";
  const namesPublishedVersion = situation.version === "latest" || situation.version === "earlier";
  const aboutVersions = namesPublishedVersion ? reasonToKeepVersion(situation) : reasonForNextVersion(situation);
  return aboutVersions ?? reasonForCorrection(situation) ?? "nothing-differs";
}

function isAboutNewest({ version }: Situation): boolean {
  return version === "unnamed" || version === "latest";
}

function changesUnlockedFiles(situation: Situation): boolean {
  const wantsNextVersion = situation.newVersion || situation.nextDraftMeant;
  return situation.correction === "unlocked" && situation.filesDiffer && isAboutNewest(situation) && !wantsNextVersion;
}

/** A `version` is published once, and only the newest one is ever corrected by a deposit. */
function reasonToKeepVersion({ version, filesDiffer, fieldsDiffer, newVersion }: Situation): Case | undefined {
  if (filesDiffer) return "version-has-other-files";
  if (fieldsDiffer && (version === "earlier" || newVersion)) return "version-keeps-its-fields";
  return undefined;
}

function reasonForNextVersion(situation: Situation): Case | undefined {
  const { fieldsDiffer, hasFiles, newVersion } = situation;
  if (situation.filesDiffer) return "files-differ";
  if (situation.version === "new") return "version-is-new";
  if (situation.nextDraftMeant && (fieldsDiffer || !hasFiles)) return "next-draft-meant";
  if (newVersion && situation.reserveDoi && !hasFiles) return "reserving-next-doi";
  if (newVersion && fieldsDiffer) return "version-asked-for";
  return undefined;
}

function reasonForCorrection(situation: Situation): Case | undefined {
  if (situation.fieldsDiffer) return "fields-differ";
  if (situation.adopt && situation.correction !== "none" && isAboutNewest(situation)) return "correction-adopted";
  return undefined;
}

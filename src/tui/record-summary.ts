import { isDeepStrictEqual } from "node:util";
import { changedFields, withLines } from "../sdk/deposit/changes.js";
import { summarize } from "../sdk/deposit/plan/summary.js";
import { toBody } from "../sdk/metadata/body.js";
import type { Profile } from "../sdk/profile.js";
import { type AccessState, accessStatus, liftedEmbargo } from "../sdk/rules/access.js";
import { totalSize } from "../sdk/transfer/size.js";
import type { RecordBody } from "../sdk/wire/metadata.js";
import type { RepoRecord } from "../sdk/wire/record.js";
import { showDate, showSize, t } from "./i18n.js";
import type { Look } from "./parts/text.js";
import type { TextBlock } from "./parts/text-view.js";
import { firstFew } from "./wording.js";

const MAX_CREATORS = 10;
const DIFF_LOOKS: Record<string, Look> = { "+": "success", "-": "error" };

export const labelled = (label: string, value: string) => t("editor:form.pair", { label, value });

/** The name of an access status, what it means, and the embargo that has run out, if one has. */
export function accessTexts(access: AccessState): { label: string; lines: string[] } {
  const status = accessStatus(access);
  const lifted = liftedEmbargo(access);
  const { until, reason, active } = access.embargo ?? {};
  const lines = [t(`editor:access.means.${status}`, { until: showDate(until ?? "") })];
  if (lifted) lines.push(t("editor:access.lifted", { date: showDate(lifted.on) }));
  if ((lifted || active) && reason) lines.push(labelled(t("editor:access.reason"), reason));
  return { label: t(`editor:access.label.${status}`), lines };
}

export function filesText(files: readonly { size: number }[]): string {
  return t("home.fileCount", { count: files.length, size: showSize(totalSize(files)) });
}

/** Whether a file manager would hide a file of this name, or the folder that it is in. */
export const isHidden = (name: string) => name.split(/[\\/]/).some((part) => part.startsWith("."));

/** What publishing or accepting makes public, from the record as the server has it. Every file is named. */
export function publicSummary(record: RepoRecord, community?: string): TextBlock[] {
  const { title, creators, version, doi, access, files, licences } = summarize(record);
  const licenceNames = licences.map((id, at) => record.metadata.rights?.[at]?.title?.en ?? id);
  const keys = files.map(({ key }) => key);
  const hidden = keys.filter(isHidden);
  const hiddenWarning = `${t("editor:browser.hidden", { count: hidden.length })} ${hidden.join(", ")}`;
  const { label, lines } = accessTexts(access);
  return [
    { text: title, look: "strong" },
    firstFew(creators, String, MAX_CREATORS).join("; "),
    { text: labelled(label, lines[0] ?? ""), look: "warning" },
    licenceNames.length > 0
      ? labelled(t("editor:field.licences"), licenceNames.join("; "))
      : { text: t("editor:release.noLicence"), look: "warning" },
    ...(community ? [labelled(t("editor:section.community"), community)] : []),
    ...(version ? [labelled(t("editor:field.version"), version)] : []),
    ...(doi ? [labelled("DOI", doi)] : []),
    ...(hidden.length > 0 ? [{ text: hiddenWarning, look: "warning" as const }] : []),
    record.files.enabled ? labelled(filesText(files), keys.join(", ")) : t("editor:files.metadataOnly"),
  ];
}

/** The lines of a record file that differ between two bodies, as a dry run shows them. */
export async function changeBlocks(before: RecordBody, after: RecordBody, profile: Profile): Promise<TextBlock[]> {
  const changes = await withLines(changedFields(before, after, profile));
  return changes.flatMap(({ lines }) => lines).map((text) => ({ text, look: DIFF_LOOKS[text.charAt(0)] }));
}

function fileChanges(before: RepoRecord, after: RepoRecord): TextBlock[] {
  const checksums = ({ files }: RepoRecord) =>
    new Map(Object.values(files.entries ?? {}).map((file) => [file.key, file.checksum]));
  const [old, now] = [checksums(before), checksums(after)];
  return [...new Set([...old.keys(), ...now.keys()])].flatMap((key) => {
    const sign = !old.has(key) ? "+" : now.has(key) ? "~" : "-";
    const isSame = sign === "~" && old.get(key) === now.get(key);
    return isSame ? [] : { text: `${sign} ${key}`, look: DIFF_LOOKS[sign] ?? "warning" };
  });
}

/** What a correction or a new version changes in the published record. It is empty for a first publication. */
export async function changesToPublic(
  draft: RepoRecord,
  published: RepoRecord | undefined,
  profile: Profile,
): Promise<TextBlock[]> {
  if (!published) return [];
  // Each version has a DOI of its own, which is no news.
  const bodyOf = (record: RepoRecord) => ({ ...toBody(record), ...(!draft.is_published && { pids: {} }) });
  const fields = await changeBlocks(bodyOf(published), bodyOf(draft), profile);
  const changes = [...fields, ...fileChanges(published, draft)];
  return [
    { text: t("editor:release.changes"), look: "accent" },
    ...(changes.length > 0 ? changes : [t("editor:form.none")]),
    "",
  ];
}

/** Whether two readings of a record would publish the same thing. A file can change without a new revision. */
export function isSameContent(a: RepoRecord, b: RepoRecord): boolean {
  const fingerprint = (record: RepoRecord) => {
    const files = Object.values(record.files.entries ?? {}).map(({ key, checksum }) => `${key} ${checksum}`);
    return { body: toBody(record), files: files.sort() };
  };
  return isDeepStrictEqual(fingerprint(a), fingerprint(b));
}

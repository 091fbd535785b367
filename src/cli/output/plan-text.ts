import { withLines } from "../../sdk/deposit/changes.js";
import { describeShare } from "../../sdk/deposit/plan/share-steps.js";
import type { PublicSummary } from "../../sdk/deposit/plan/summary.js";
import type { DepositPlan, DepositStep } from "../../sdk/deposit/types.js";
import type { RemovedEntries } from "../../sdk/metadata/removed-entries.js";
import { ACCESS_STATUSES, accessMessage, accessStatus } from "../../sdk/rules/access.js";
import { count, formatSize, listSome, plainLine } from "../../sdk/text.js";
import { totalSize } from "../../sdk/transfer/size.js";
import type { Access } from "../../sdk/wire/metadata.js";
import { fileLines } from "./plan-files.js";
import { labelledLines } from "./record-text.js";

const MAX_ENTRIES = 20;

function accessLabel(access: Access): string {
  const { label } = ACCESS_STATUSES[accessStatus(access)];
  return access.embargo?.active ? `${label} until ${access.embargo.until}` : label;
}

export function removalText({ field, entries }: RemovedEntries): string {
  const more = entries.length > MAX_ENTRIES ? ` and ${entries.length - MAX_ENTRIES} more` : "";
  return `remove from ${field}: ${entries.slice(0, MAX_ENTRIES).join("; ")}${more}`;
}

function saveText({ fields, removes = [] }: Extract<DepositStep, { type: "save" }>): string {
  const saving = fields.length > 0 ? `Save ${fields.join(", ")}` : "Save the metadata";
  return [saving, ...removes.map(removalText)].join(", and ");
}

function uploadText({ keys, bytes, replaces = [] }: Extract<DepositStep, { type: "upload" }>): string {
  const heading = `Upload ${count(keys.length, "file")}, ${formatSize(bytes)}`;
  if (replaces.length === 0) return `${heading}: ${listSome(keys)}`;
  const added = keys.filter((key) => !replaces.includes(key));
  return `${heading}: replace ${listSome(replaces)}${added.length > 0 ? `; add ${listSome(added)}` : ""}`;
}

/** One step of a deposit, in words. */
export function stepText(step: DepositStep): string {
  switch (step.type) {
    case "open-access":
      return `OPEN ACCESS: from "${accessLabel(step.before)}" to "${accessLabel(step.after)}"`;
    case "create":
      return "Create a draft";
    case "new-version":
      return "Start a new version";
    case "correct":
      return "Correct the published record in place, as a draft first";
    case "save":
      return saveText(step);
    case "reserve-doi":
      return "Reserve the DOI";
    case "set-community":
      return `Choose the community ${step.community}`;
    case "remove-community":
      return "Take the community off";
    case "import-files":
      return "Take over the last version's files";
    case "remove-files":
      return `Remove ${count(step.keys.length, "file")}: ${listSome(step.keys)}`;
    case "upload":
      return uploadText(step);
    case "describe-files":
      return `Set the metadata of ${listSome(step.keys)}`;
    case "set-preview":
      return `Show ${step.key} as the preview`;
    case "share":
      return describeShare(step.share).replace(/^./, (first) => first.toUpperCase());
    case "publish":
      return step.community ? `Publish in ${step.community}` : "Publish";
    case "submit":
      return `Submit to ${step.community} for review`;
    case "add-to-community":
      return step.review ? `Ask ${step.community} to include it` : `Add it to ${step.community}`;
  }
}

/** The values that a plan changes, and its files. */
export async function planDetails(plan: Pick<DepositPlan, "changes" | "files" | "archives">, showsAll?: boolean) {
  const fields = (await withLines(plan.changes)).flatMap(({ lines }) => lines);
  const section = (heading: string, lines: string[]) => (lines.length > 0 ? ["", heading, ...lines] : []);
  return [...section("Fields:", fields), ...section("Files:", fileLines(plan, showsAll))];
}

export function partiesText(names: readonly string[]): string {
  const shown = names.slice(0, 3).join("; ");
  return names.length > 3 ? `${shown} and ${count(names.length - 3, "other")}` : shown;
}

/** What publishing makes public, to read before saying yes. */
export function summaryLines(summary: PublicSummary): string[] {
  const { title, creators, version, doi, licences, access, files } = summary;
  const size = formatSize(totalSize(files));
  return labelledLines([
    ["Title", title],
    ["Creators", partiesText(creators)],
    ["Version", version],
    ["DOI", summary.outside_doi ? `${doi}, an outside DOI; this server gives it none` : doi],
    ["Licence", licences.join(", ") || "none"],
    ["Access", accessMessage(access)],
    ["Files", files.length > 0 ? `${files.length}, ${size}: ${listSome(files.map(({ key }) => key))}` : "none"],
  ]);
}

/** The same in one line, for a list of drafts. */
export function summaryLine({ title, access, files }: PublicSummary): string {
  return plainLine(
    `"${title}", ${count(files.length, "file")}, ${formatSize(totalSize(files))}, ${accessLabel(access)}`,
  );
}

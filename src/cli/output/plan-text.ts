import {
  ACCESS_STATUSES,
  type Access,
  accessMessage,
  accessStatus,
  count,
  type DepositStep,
  describeShare,
  formatSize,
  listSome,
  type PublicSummary,
  totalSize,
} from "../../sdk/index.js";
import { factLines } from "./record-text.js";

function accessLabel(access: Access): string {
  const { label } = ACCESS_STATUSES[accessStatus(access)];
  return access.embargo?.active ? `${label} until ${access.embargo.until}` : label;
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
      return step.fields.length > 0 ? `Save ${step.fields.join(", ")}` : "Save the metadata";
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
      return `Upload ${count(step.keys.length, "file")}, ${formatSize(step.bytes)}: ${listSome(step.keys)}`;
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

export function partiesText(names: readonly string[]): string {
  const shown = names.slice(0, 3).join("; ");
  return names.length > 3 ? `${shown} and ${count(names.length - 3, "other")}` : shown;
}

/** What publishing makes public, to read before saying yes. */
export function summaryLines({ title, creators, version, doi, licences, access, files }: PublicSummary): string[] {
  const size = formatSize(totalSize(files));
  return factLines([
    ["Title", title],
    ["Creators", partiesText(creators)],
    ["Version", version],
    ["DOI", doi],
    ["Licence", licences.join(", ") || "none"],
    ["Access", accessMessage(access)],
    ["Files", files.length > 0 ? `${files.length}, ${size}: ${listSome(files.map(({ key }) => key))}` : "none"],
  ]);
}

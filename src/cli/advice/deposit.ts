import type { AdviceTable } from "./table.js";

const USAGE_ADVICE: Record<string, string> = {
  prune_and_keep: "Give either --prune or --keep.",
  new_and_record: "Give either --new or --record.",
  new_and_new_version: "Give either --new or --new-version.",
  empty_record: "Give the record's id after --record.",
  prune_everything: "Name the files to keep, or drop --prune.",
  all_tags_unpublished: "Add --publish, or --dry-run to see the plan.",
  copy_needs_publish: "Add --publish and --all-versions.",
  own_doi: "Drop --reserve-doi.",
  no_file_for_id: "Name one with --meta, or drop --write-id.",
};

/** Other tables have advice for some of these codes too, where a deposit is not the cause. */
const inDeposit =
  (advice: (id: string | number | undefined) => string) =>
  ({ situation, id }: Record<string, string | number>) =>
    situation === "deposit" ? advice(id) : undefined;

/** Advice about deposits, drafts and publishing. */
export const DEPOSIT_ADVICE: AdviceTable = {
  usage: ({ situation }) => USAGE_ADVICE[String(situation)],
  record_deleted: "Add --new to deposit them as a new record, or name another with --record.",
  ambiguous_record: "Name one with --record, or add --new for another.",
  other_deposit: ({ id }) => `Add --record ${id} to continue that record, or --new to start another.`,
  published_differs: ({ id }) =>
    `Add --record ${id} to correct it or make its next version, or --new for a separate record.`,
  duplicate_record: ({ id, own, deleted }) =>
    deleted
      ? `Another run probably made it at the same time. Run this again once that has finished, with --record ${id} to be certain, or add --new for a separate record.`
      : `Add --record ${id} or --record ${own} to say which one you mean. \`repo draft delete ${own}\` removes the draft.`,
  index_behind: ({ id }) => `Run it again later. If you are sure that there is none, add --record ${id}.`,
  unused_draft: ({ id }) => `\`repo draft delete ${id}\` removes it.`,
  new_once: ({ id }) => `To continue, give --record ${id} in place of --new, which would start another record.`,
  superseded_draft: ({ concept }) => `Continue with the one that \`repo version new ${concept}\` names.`,
  version_exists: ({ situation }) =>
    situation ? undefined : "Give these files a new version, in the record file or with --set version=…",
  version_older: ({ situation }) =>
    situation
      ? "Add --new to copy the versions, in order, to another record."
      : "Add --older-version if that is meant.",
  table_exists: "Choose another name, or add --force.",
  row_loses_details: ({ id }) =>
    `Edit a table from \`repo pull ${id} --table FILE\`, which has every part, or add --overwrite.`,
  foreign_draft: ({ id }) => `Add --adopt to continue it, or discard it with \`repo draft delete ${id}\`.`,
  files_unlocked: ({ id }) =>
    `Add --adopt to change them under the same DOI. To make a new version instead, discard the correction with \`repo draft delete ${id}\`.`,
  edited_on_server: ({ id }) =>
    `Add --overwrite to replace them, or take them into the file. \`repo diff ${id}\` shows both sides.`,
  other_versions_open: ({ id }) =>
    `Restrict them all with \`repo access set ${id} --files restricted --all-versions --publish\`, or add --this-version to restrict this version alone.`,
  extra_files: "Add --prune to remove what you did not give, or --keep to keep it.",
  review_not_needed: "Add --publish to publish it, or drop --submit to keep it as a draft.",
  submitted_differently: ({ id }) =>
    `Someone changed it at the last moment. Take it back with \`repo review cancel ${id}\` before it is accepted.`,
  in_review: inDeposit(
    (id) => `Add --adopt to change it under review, or take it back with \`repo review cancel ${id}\`.`,
  ),
  has_files: inDeposit(() => "Add --prune to remove them and make it metadata-only."),
  no_files: inDeposit(() => "Name a file or a folder, or set `metadata_only: true`."),
  no_community: inDeposit(() => "Name one as `community` in the record file."),
};

/** A plan's note with flags in place of the SDK's options. */
export function withFlags(note: string): string {
  return note.replace(/\bPass (?=`)/g, "Add ").replace(/`(prune|keep|submit|communities|shares)`/g, "--$1");
}

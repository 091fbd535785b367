// How far the record is from being ready: what it still needs, and how much of its files has been sent.
import { totalSize } from "../../../sdk/transfer/size.js";
import { showNumber, showSize, t } from "../../i18n.js";
import { labelled } from "../../record-summary.js";
import type { Editor } from "../model/editor.js";
import { labelOf } from "../model/field-text.js";
import { isWithin } from "../model/paths.js";
import { sectionOf } from "../model/problems.js";
import { type FileRow, isRunning } from "../model/state.js";

export function percentOf(bytes: number, size: number): string {
  return `${showNumber(Math.floor((100 * bytes) / Math.max(size, 1)))}%`;
}

/** The files that this editor has sent or is sending. */
const uploadsAmong = (files: readonly FileRow[]) => files.filter(({ bytes, local }) => bytes !== undefined || local);

export function percentSent(files: readonly FileRow[]): string {
  const uploads = uploadsAmong(files);
  const sent = uploads.map(({ status, bytes = 0, size }) => ({ size: status === "done" ? size : bytes }));
  return percentOf(totalSize(sent), totalSize(uploads));
}

/** Such as `Progress: 45% · 3 GB · ✓ 12/100`, while any upload runs. */
export function uploadProgress(files: readonly FileRow[]): string | undefined {
  if (!files.some(isRunning)) return undefined;
  const uploads = uploadsAmong(files);
  const done = `✓ ${showNumber(uploads.filter(({ status }) => status === "done").length)}/${showNumber(uploads.length)}`;
  return labelled(t("editor:files.progress"), [percentSent(files), showSize(totalSize(uploads)), done].join(" · "));
}

/** The label of the field that has a problem, or else of its section. */
export function labelOfProblem({ fields }: Editor, { field }: { field: string }): string {
  const holder = fields.find(({ path }) => isWithin(field, path));
  return holder ? labelOf(holder) : t(`editor:section.${sectionOf(field)}`);
}

/** The labels of the fields that must be filled in or put right before publishing. */
export function stillNeeded(editor: Editor): string[] {
  return [...new Set(editor.errorsLeft.map((problem) => labelOfProblem(editor, problem)))];
}

export function statusLine(editor: Editor, { withNeeded }: { withNeeded: boolean }): string {
  const needed = withNeeded ? stillNeeded(editor).join(", ") : "";
  return [uploadProgress(editor.state.files), needed && labelled(t("editor:checklist.title"), needed)]
    .filter(Boolean)
    .join("   ");
}

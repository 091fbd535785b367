import { showAgo, t } from "../../i18n.js";
import { ask } from "../../parts/confirm.js";
import type { TextBlock } from "../../parts/text-view.js";
import { type EditorContext, isOnServer } from "../context.js";
import { fieldLabels } from "../dialogs/conflicts.js";
import { editCustomField } from "../dialogs/custom-field.js";
import type { LeftOver, OpenDialog, Unsaved } from "../model/recovery.js";
import { changedFields } from "../model/work.js";
import { editEmbargo } from "./access.js";
import { enterOwnDoi } from "./doi.js";
import { resumeUploads } from "./files.js";
import { flash, mergeWithStored } from "./save.js";

function unfinishedUploads({ editor }: EditorContext, { uploads }: Unsaved): Unsaved["uploads"] {
  const done = editor.state.files.filter(({ status }) => status === "done").map(({ key }) => key);
  return uploads.filter(({ key }) => !done.includes(key));
}

/** What restoring would bring back. It is nothing where the same changes were saved by other means. */
function whatIsMissing(context: EditorContext, unsaved: Unsaved): TextBlock[] {
  const { editor } = context;
  const differing = changedFields(editor.work, unsaved.work);
  const paths = changedFields(unsaved.base, unsaved.work).filter((path) => differing.includes(path));
  const count = unfinishedUploads(context, unsaved).length;
  return [
    ...(paths.length > 0 ? [t("editor:leave.unsaved", { fields: fieldLabels(editor, paths) })] : []),
    ...(count > 0 ? [t("editor:recover.uploads", { count })] : []),
    ...(unsaved.dialog ? [t("editor:recover.dialog")] : []),
  ];
}

function reopenDialog(context: EditorContext, { kind, field, values }: OpenDialog): Promise<void> {
  if (kind === "customField") return editCustomField(context, field, values);
  return kind === "embargo" ? editEmbargo(context, values) : enterOwnDoi(context, values);
}

/** Returns `false` if the user backs out of a conflict. */
async function restore(context: EditorContext, { unsaved, discard }: LeftOver): Promise<boolean> {
  const { ui, editor, server, recovery } = context;
  for (const [key, name] of Object.entries(unsaved.names)) editor.terms.names.set(key, name);
  const { base, record } = editor.state;
  const chosen = unsaved.work.community;
  const fetchCommunity = (id: string) =>
    ui
      .busy(t("frame.loading"), async (signal) => server?.client.communities.get(id, { signal }))
      .catch(() => undefined);
  const community = chosen && chosen !== base.community ? await fetchCommunity(chosen) : undefined;
  if (!(await mergeWithStored(context, { work: base, record, community }, unsaved))) return false;
  flash(context, "success", t("editor:recover.restored"));
  const uploads = unfinishedUploads(context, unsaved);
  if (isOnServer(context) && uploads.length > 0) await resumeUploads(context, uploads);
  const { dialog } = unsaved;
  if (dialog) ui.perform({ run: () => reopenDialog(context, dialog) });
  // The old copy goes only once this editor has its own on disk.
  if (await recovery.flush()) await discard();
  return true;
}

/** Offers what earlier editors left, one by one. Returns `false` if the user cancels, which leaves it all on disk. */
export async function offerLeftOvers(context: EditorContext, leftOvers: readonly LeftOver[]): Promise<boolean> {
  const { ui, editor } = context;
  if (editor.readOnly) return true;
  const isNewDraft = isOnServer(context) && !editor.state.record;
  if (!isNewDraft && leftOvers.some(({ inUse }) => inUse)) flash(context, "warning", t("editor:recover.openElsewhere"));
  for (const leftOver of leftOvers.filter(({ inUse }) => !inUse)) {
    const { unsaved } = leftOver;
    const missing = whatIsMissing(context, unsaved);
    const question = {
      title: t("editor:recover.title", { ago: showAgo(unsaved.at) }),
      text: [{ text: unsaved.work.metadata.title ?? t("frame.untitled"), look: "strong" as const }, ...missing],
      answers: [
        { value: "restore", label: t("editor:recover.restore") },
        { value: "keep", label: t("editor:leave.keep") },
        { value: "discard", label: t("editor:leave.discard") },
      ],
    };
    const answer = missing.length === 0 ? "discard" : await ask(ui, question);
    if (answer === undefined) return false;
    if (answer === "restore") return restore(context, leftOver);
    if (answer === "discard") await leftOver.discard();
  }
  return true;
}

import { t } from "../../i18n.js";
import { ask } from "../../parts/confirm.js";
import type { EditorContext } from "../context.js";
import { fieldLabels } from "../dialogs/conflicts.js";
import { isDirty, isRunning } from "../model/state.js";
import { changedFields } from "../model/work.js";
import { save } from "./save.js";

/** Asks first if there is unsaved work or a running upload. */
export async function mayLeave(context: EditorContext): Promise<boolean> {
  const { ui, editor, recovery } = context;
  const dirty = isDirty(editor.state);
  const count = editor.state.files.filter(isRunning).length;
  if (!dirty && count === 0) return true;
  const fields = fieldLabels(editor, changedFields(editor.state.base, editor.work));
  const answer = await ask(ui, {
    title: t("editor:leave.title"),
    text: [
      ...(dirty ? [t("editor:leave.unsaved", { fields })] : []),
      ...(count > 0 ? [t("editor:leave.uploads", { count })] : []),
    ],
    answers: dirty
      ? (["save", "keep", "discard"] as const).map((value) => ({ value, label: t(`editor:leave.${value}`) }))
      : [{ value: "keep" as const, label: t("editor:leave.stop") }],
    danger: count > 0,
  });
  if (answer === "save") await save(context);
  // A value that the server dropped is still unsaved.
  if (!answer || (answer === "save" && isDirty(editor.state))) return false;
  if (answer === "discard") editor.dispatch({ type: "edited", work: editor.state.base });
  const isKept = await recovery.close();
  return isKept || !isDirty(editor.state);
}

import { ask, showAgo, showList, t } from "../../parts/index.js";
import { type EditorContext, isOnServer } from "../context.js";
import { fieldLabel } from "../dialogs/conflicts.js";
import type { Unsaved } from "../model/recovery.js";
import { isDirty, isRunning } from "../model/state.js";
import { changedFields } from "../model/work.js";
import { resumeUploads } from "./files.js";
import { flash, mergeWithStored, save } from "./save.js";

/** Asks first if there is unsaved work or a running upload. */
export async function mayLeave(context: EditorContext): Promise<boolean> {
  const { ui, editor, recovery } = context;
  const dirty = isDirty(editor.state);
  const count = editor.state.files.filter(isRunning).length;
  if (!dirty && count === 0) return true;
  const fields = showList([...new Set(changedFields(editor.state.base, editor.work).map(fieldLabel))]);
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
  await recovery.flush();
  return true;
}

/** Offers what an earlier run left. Returns `false` if the user would not decide, which leaves it on disk. */
export async function offerUnsaved(context: EditorContext, unsaved: Unsaved): Promise<boolean> {
  const { ui, editor, recovery } = context;
  const { base, work } = editor.state;
  const paths = changedFields(unsaved.base, unsaved.work).filter((path) =>
    changedFields(work, unsaved.work).includes(path),
  );
  const done = editor.state.files.filter(({ status }) => status === "done").map(({ key }) => key);
  const uploads = unsaved.uploads.filter(({ key }) => !done.includes(key));
  const answer =
    paths.length + uploads.length === 0
      ? "discard"
      : await ask(ui, {
          title: t("editor:recover.title", { ago: showAgo(unsaved.at) }),
          text: [
            { text: unsaved.work.metadata.title ?? t("frame.untitled"), look: "strong" },
            ...(paths.length > 0
              ? [t("editor:leave.unsaved", { fields: showList([...new Set(paths.map(fieldLabel))]) })]
              : []),
            ...(uploads.length > 0 ? [t("editor:recover.uploads", { count: uploads.length })] : []),
          ],
          answers: [
            { value: "restore", label: t("editor:recover.restore") },
            { value: "discard", label: t("editor:leave.discard") },
          ],
        });
  if (answer === "discard") await recovery.discard();
  if (answer !== "restore") return answer !== undefined;
  for (const [key, name] of Object.entries(unsaved.names)) editor.terms.names.set(key, name);
  const { record } = editor.state;
  const wanted = unsaved.work.community;
  const community =
    wanted && wanted !== base.community
      ? await ui
          .busy(t("frame.loading"), async (signal) => context.server?.client.communities.get(wanted, { signal }))
          .catch(() => undefined)
      : undefined;
  if (!(await mergeWithStored(context, { work: base, record, community }, unsaved))) return false;
  flash(context, "success", t("editor:recover.restored"));
  if (isOnServer(context) && uploads.length > 0) void resumeUploads(context, uploads);
  return true;
}

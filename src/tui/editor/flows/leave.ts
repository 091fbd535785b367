import { ask, showAgo, showList, t } from "../../parts/index.js";
import { type Desk, isOnServer } from "../desk.js";
import { unitLabel } from "../dialogs/clashes.js";
import type { Unsaved } from "../model/recovery.js";
import { isDirty, isRunning } from "../model/state.js";
import { changedUnits } from "../model/work.js";
import { resumeUploads } from "./files.js";
import { flash, save, takeIn } from "./save.js";

/** Asks first if there is unsaved work or a running upload. */
export async function mayLeave(desk: Desk): Promise<boolean> {
  const { ui, editor, recovery } = desk;
  const dirty = isDirty(editor.state);
  const count = editor.state.files.filter(isRunning).length;
  if (!dirty && count === 0) return true;
  const fields = showList([...new Set(changedUnits(editor.state.base, editor.work).map(unitLabel))]);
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
  if (answer === "save") await save(desk);
  // A value that the server dropped is still unsaved.
  if (!answer || (answer === "save" && isDirty(editor.state))) return false;
  if (answer === "discard") editor.dispatch({ type: "edited", work: editor.state.base });
  await recovery.flush();
  return true;
}

/** Offers what an earlier run left. Returns `false` if the user would not decide, which leaves it on disk. */
export async function offerUnsaved(desk: Desk, unsaved: Unsaved): Promise<boolean> {
  const { ui, editor, recovery } = desk;
  const { base, work } = editor.state;
  const units = changedUnits(unsaved.base, unsaved.work).filter((unit) =>
    changedUnits(work, unsaved.work).includes(unit),
  );
  const done = editor.state.files.filter(({ status }) => status === "done").map(({ key }) => key);
  const uploads = unsaved.uploads.filter(({ key }) => !done.includes(key));
  const answer =
    units.length + uploads.length === 0
      ? "discard"
      : await ask(ui, {
          title: t("editor:recover.title", { ago: showAgo(unsaved.at) }),
          text: [
            { text: unsaved.work.metadata.title ?? t("frame.untitled"), look: "strong" },
            ...(units.length > 0
              ? [t("editor:leave.unsaved", { fields: showList([...new Set(units.map(unitLabel))]) })]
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
          .busy(t("frame.loading"), async (signal) => desk.server?.client.communities.get(wanted, { signal }))
          .catch(() => undefined)
      : undefined;
  if (!(await takeIn(desk, { work: base, record, community }, unsaved))) return false;
  flash(desk, "success", t("editor:recover.restored"));
  if (isOnServer(desk) && uploads.length > 0) void resumeUploads(desk, uploads);
  return true;
}

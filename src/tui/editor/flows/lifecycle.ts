import { previewUrl, requestUrl } from "../../../sdk/index.js";
import { confirm, t } from "../../parts/index.js";
import { type Desk, type ServerDesk, savedRecord } from "../desk.js";
import { askDeletion } from "../dialogs/deletion.js";
import { showOutcome } from "../dialogs/outcome.js";
import { showPreview } from "../dialogs/preview.js";
import { mayLeave } from "./leave.js";
import { adopt, attempt, flash, storeIfNeeded } from "./save.js";

export function preview(desk: Desk): Promise<void> {
  const { editor, server } = desk;
  return attempt(desk, "editor:failed.preview", async () => {
    if (server && !(await storeIfNeeded(desk))) return;
    const { record } = editor.state;
    await showPreview(desk, record && previewUrl(record));
  });
}

export function newVersion(desk: ServerDesk): Promise<void> {
  return attempt(desk, "editor:failed.newVersion", async () => {
    if (!(await mayLeave(desk))) return;
    const { versions } = desk.server.client;
    const { id } = await desk.ui.busy(t("frame.loading"), (signal) => versions.create(savedRecord(desk), { signal }));
    desk.open({ record: id });
  });
}

/** Of a published record, only the correction goes, and the record is opened again as it is public. */
export function deleteDraft(desk: ServerDesk): Promise<void> {
  const { ui, server } = desk;
  const record = savedRecord(desk);
  const kind = record.is_published ? "discardChanges" : "deleteDraft";
  return attempt(desk, "editor:failed.delete", async () => {
    const label = t(`editor:action.${kind}`);
    const text = [{ text: record.metadata.title ?? record.id, look: "strong" as const }, t(`editor:about.${kind}`)];
    if (!(await confirm(ui, { title: label, text, action: label, danger: true }))) return;
    await ui.busy(t("editor:busy.deleting"), async (signal) => {
      for (const { key, local } of desk.editor.state.files) if (local) await server.uploads.remove(record, key, signal);
      await server.client.drafts.delete(record, { signal });
    });
    await desk.recovery.discard();
    if (record.is_published) return desk.open({ record: record.id });
    closeDeleted(desk, record.id);
  });
}

function closeDeleted({ ui, close }: Desk, id: string): void {
  const text = t("editor:flash.deleted", { id });
  ui.farewell.push(text);
  ui.flash(text);
  close();
}

export function requestDeletion(desk: ServerDesk): Promise<void> {
  const { ui, server } = desk;
  const record = savedRecord(desk);
  return attempt(desk, "editor:failed.delete", async () => {
    const { deletion } = server.client;
    const [reasons, pending] = await ui.busy(t("frame.loading"), (signal) =>
      Promise.all([deletion.reasons({ signal }), deletion.pending(record, { signal })]),
    );
    const result = pending ? { outcome: "requested", request: pending } : await askDeletion(desk, record, reasons);
    if (!result) return;
    if (result.outcome === "deleted") {
      await desk.recovery.discard();
      return closeDeleted(desk, record.id);
    }
    const text = t("editor:deletion.requested");
    flash(desk, "success", text);
    await showOutcome(desk, {
      title: t("editor:action.requestDeletion"),
      text,
      url: result.request && requestUrl(result.request),
    });
  });
}

export function cancelReview(desk: ServerDesk): Promise<void> {
  const label = t("editor:action.cancelReview");
  return attempt(desk, "editor:failed.cancelReview", async () => {
    if (
      !(await confirm(desk.ui, { title: label, text: [t("editor:about.cancelReview")], action: label, danger: true }))
    )
      return;
    const { reviews } = desk.server.client;
    await adopt(
      desk,
      t("frame.saving"),
      async (signal) => (await reviews.cancel(savedRecord(desk), { signal })).record,
    );
  });
}

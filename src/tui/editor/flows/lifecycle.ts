import { requestUrl } from "../../../sdk/endpoints/requests.js";
import { AuthError } from "../../../sdk/errors.js";
import { refuse } from "../../../sdk/rules/reasons.js";
import { previewUrl } from "../../../sdk/rules/record-details.js";
import { refused } from "../../../sdk/rules/refusal.js";
import { t } from "../../i18n.js";
import { confirm } from "../../parts/confirm.js";
import { type EditorContext, type ServerContext, savedRecord } from "../context.js";
import { askDeletion } from "../dialogs/deletion.js";
import { showOutcome } from "../dialogs/outcome.js";
import { showPreview } from "../dialogs/preview.js";
import { mayLeave } from "./leave.js";
import { applyServerAction, flash, runAction, saveIfNeeded } from "./save.js";

export function preview(context: EditorContext): Promise<void> {
  const { editor, server } = context;
  return runAction(context, "editor:failed.preview", async () => {
    if (server && !(await saveIfNeeded(context))) return;
    const { record } = editor.state;
    await showPreview(context, record && previewUrl(record));
  });
}

/** On a published record, the right to edit is read from the search index, which learns of a new grant only later. */
export async function tryEditing(context: ServerContext): Promise<void> {
  const { drafts } = context.server.client;
  try {
    await context.ui.busy(t("frame.loading"), (signal) => drafts.edit(savedRecord(context), { signal }));
  } catch (error) {
    throw error instanceof AuthError ? refused(refuse("cannot_edit")) : error;
  }
  context.open({ record: savedRecord(context).id });
}

export function newVersion(context: ServerContext): Promise<void> {
  return runAction(context, "editor:failed.newVersion", async () => {
    if (!(await mayLeave(context))) return;
    const { versions } = context.server.client;
    const { id } = await context.ui.busy(t("frame.loading"), (signal) =>
      versions.create(savedRecord(context), { signal }),
    );
    context.open({ record: id });
  });
}

/** For a published record, this discards only the correction, and then opens the record as it is published. */
export function deleteDraft(context: ServerContext): Promise<void> {
  const { ui, server } = context;
  const record = savedRecord(context);
  const kind = record.is_published ? "discardChanges" : "deleteDraft";
  return runAction(context, "editor:failed.delete", async () => {
    const label = t(`editor:action.${kind}`);
    const text = [{ text: record.metadata.title ?? record.id, look: "strong" as const }, t(`editor:about.${kind}`)];
    if (!(await confirm(ui, { title: label, text, action: label, danger: true }))) return;
    await ui.busy(t("editor:busy.deleting"), async (signal) => {
      for (const { key, local } of context.editor.state.files)
        if (local) await server.uploads.remove(record, key, signal);
      await server.client.drafts.delete(record, { signal });
    });
    await context.recovery.discard();
    if (record.is_published) return context.open({ record: record.id });
    closeDeleted(context, record.id);
  });
}

function closeDeleted({ ui, close }: EditorContext, id: string): void {
  const text = t("editor:flash.deleted", { id });
  ui.linesAfterExit.push(text);
  ui.flash(text);
  close();
}

export function requestDeletion(context: ServerContext): Promise<void> {
  const { ui, server } = context;
  const record = savedRecord(context);
  return runAction(context, "editor:failed.delete", async () => {
    const { deletion } = server.client;
    const [reasons, pending] = await ui.busy(t("frame.loading"), (signal) =>
      Promise.all([deletion.reasons({ signal }), deletion.pending(record, { signal })]),
    );
    const result = pending ? { outcome: "requested", request: pending } : await askDeletion(context, record, reasons);
    if (!result) return;
    if (result.outcome === "deleted") {
      await context.recovery.discard();
      return closeDeleted(context, record.id);
    }
    context.editor.dispatch({ type: "deletionRequested", request: result.request });
    const text = t("editor:deletion.requested");
    flash(context, "success", text);
    await showOutcome(context, {
      title: t("editor:action.requestDeletion"),
      text,
      url: result.request && requestUrl(result.request),
    });
  });
}

export function cancelReview(context: ServerContext): Promise<void> {
  const label = t("editor:action.cancelReview");
  return runAction(context, "editor:failed.cancelReview", async () => {
    if (
      !(await confirm(context.ui, {
        title: label,
        text: [t("editor:about.cancelReview")],
        action: label,
        danger: true,
      }))
    )
      return;
    const { reviews } = context.server.client;
    await applyServerAction(
      context,
      t("frame.saving"),
      async (signal) => (await reviews.cancel(savedRecord(context), { signal })).record,
    );
  });
}

import { changeAccess, enforce, type LocalFile, quotaRefusal, scanFiles } from "../../../sdk/index.js";
import { confirm, firstFew, t } from "../../parts/index.js";
import { type EditorContext, type ServerContext, savedRecord } from "../context.js";
import { browseFiles } from "../dialogs/file-browser.js";
import type { Unsaved } from "../model/recovery.js";
import { type FileRow, hasKey, isRunning } from "../model/state.js";
import { accessOf, edited } from "../model/work.js";
import { withAccess } from "./access.js";
import { flash, reload, runAction, saveIfNeeded } from "./save.js";

/** Starts these uploads, but for names that are taken. An unfinished file of the same name is carried on. */
async function sendFiles(context: ServerContext, files: LocalFile[]): Promise<void> {
  const { editor, server } = context;
  const rows = editor.state.files;
  const taken = files.filter(({ key }) =>
    rows.some((row) => hasKey(key)(row) && (row.status === "done" || isRunning(row))),
  );
  const fresh = files.filter((file) => !taken.includes(file));
  if (fresh.length > 0) {
    enforce(editor.actions().changeFiles.refusal);
    enforce(quotaRefusal(editor.profile, [...rows.filter(({ key }) => !fresh.some(hasKey(key))), ...fresh]));
    if (!(await saveIfNeeded(context))) return;
    server.uploads.start(savedRecord(context), fresh);
  }
  if (taken.length > 0) {
    flash(
      context,
      "warning",
      t("editor:files.exist", { count: taken.length, names: firstFew(taken, ({ key }) => key).join(", ") }),
    );
  }
}

/** Opens the file browser, on `typed` if paths were typed or dropped. */
export function addFiles(context: ServerContext, typed = ""): Promise<void> {
  const { ui, editor, server, cursor } = context;
  return runAction(context, "editor:failed.upload", async () => {
    const chosen = await browseFiles(ui, typed);
    if (!chosen) return;
    cursor.set({ pane: "fields", section: "files", row: 0 });
    const options = { zip: chosen.zip, skipEmpty: !editor.profile.emptyFiles };
    const files = await ui.busy(t("editor:busy.scanning"), (signal) =>
      scanFiles(server.client.session, chosen.paths, { ...options, signal }),
    );
    await sendFiles(context, files);
  });
}

/** Goes on with unfinished uploads. Each source is looked at again, since a change to it may be why it failed. */
export function resumeUploads(context: ServerContext, uploads: Unsaved["uploads"]): Promise<void> {
  const { session } = context.server.client;
  return runAction(context, "editor:failed.upload", async () => {
    const scan = async ({ key, path, zip }: (typeof uploads)[number], signal: AbortSignal) =>
      (await scanFiles(session, [path], { zip, signal })).map((file) => ({ ...file, key }));
    const scans = await context.ui.busy(t("editor:busy.scanning"), (signal) =>
      Promise.allSettled(uploads.map((one) => scan(one, signal))),
    );
    await sendFiles(
      context,
      scans.flatMap((result) => (result.status === "fulfilled" ? result.value : [])),
    );
    for (const result of scans) if (result.status === "rejected") throw result.reason;
  });
}

/** Of a file that another run left, the source is not known, so it is asked for. */
export function retryFile(context: ServerContext, { key, local }: FileRow): Promise<void> {
  return local ? resumeUploads(context, [{ key, path: local.path, zip: local.kind === "zip" }]) : addFiles(context);
}

export function removeFile(context: ServerContext, file: FileRow): Promise<void> {
  const { ui, editor, server } = context;
  return runAction(context, "editor:failed.delete", async () => {
    const label = t(isRunning(file) ? "editor:files.cancel" : "editor:files.delete");
    if (!(await confirm(ui, { title: label, text: [file.key], action: label, danger: true }))) return;
    await ui.busy(t("editor:busy.deleting"), (signal) => server.uploads.remove(savedRecord(context), file.key, signal));
    if (editor.work.files?.default_preview === file.key) editor.set("files.default_preview", undefined);
    // The server has cleared it too, which must not pass for someone else's change.
    if (editor.state.base.files?.default_preview === file.key) await reload(context);
  });
}

export function importFiles(context: ServerContext): Promise<void> {
  const { client, uploads } = context.server;
  return runAction(context, "editor:failed.import", async () => {
    if (!(await saveIfNeeded(context))) return;
    await context.ui.busy(t("frame.loading"), async (signal) => {
      await client.files.importPrevious(savedRecord(context), { signal });
      await uploads.list(savedRecord(context), signal);
    });
  });
}

/** With no files to hold back, their access goes back to public. */
export function toggleMetadataOnly({ editor }: EditorContext): void {
  const { work } = editor;
  const next = edited(work, "files", { enabled: !(work.files?.enabled ?? true) });
  const { record, files } = accessOf(work);
  editor.edit(record === files ? next : withAccess(next, changeAccess(accessOf(work), { files: "public" })));
}

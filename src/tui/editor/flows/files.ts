import { changeAccess, enforce, type LocalFile, quotaRefusal, scanFiles } from "../../../sdk/index.js";
import { confirm, t } from "../../parts/index.js";
import { type Desk, type ServerDesk, savedRecord } from "../desk.js";
import { browseFiles } from "../dialogs/browser.js";
import { type FileRow, isDirty, isKey, isRunning } from "../model/state.js";
import { someOf } from "../model/summary.js";
import { accessOf, edited } from "../model/work.js";
import { withAccess } from "./access.js";
import { attempt, flash, reload, store } from "./save.js";

/** Starts these uploads, but for names that are taken. An unfinished file of the same name is carried on. */
export async function sendFiles(desk: ServerDesk, files: LocalFile[]): Promise<void> {
  const { editor, server } = desk;
  const rows = editor.state.files;
  const taken = files.filter(({ key }) =>
    rows.some((row) => isKey(key)(row) && (row.status === "done" || isRunning(row))),
  );
  const fresh = files.filter((file) => !taken.includes(file));
  if (fresh.length > 0) {
    enforce(editor.actions().changeFiles.refusal);
    enforce(quotaRefusal(editor.profile, [...rows.filter(({ key }) => !fresh.some(isKey(key))), ...fresh]));
    if ((isDirty(editor.state) || !editor.state.record) && !(await store(desk))) return;
    server.uploads.start(savedRecord(desk), fresh);
  }
  if (taken.length > 0) {
    flash(
      desk,
      "warning",
      t("editor:files.exist", { count: taken.length, names: someOf(taken, ({ key }) => key).join(", ") }),
    );
  }
}

/** Opens the file browser, on `typed` if paths were typed or dropped. */
export function addFiles(desk: ServerDesk, typed = ""): Promise<void> {
  const { ui, editor, server, cursor } = desk;
  return attempt(desk, "editor:failed.upload", async () => {
    const chosen = await browseFiles(ui, typed);
    if (!chosen) return;
    cursor.set({ pane: "fields", section: "files", row: 0 });
    const options = { zip: chosen.zip, skipEmpty: !editor.profile.emptyFiles };
    const files = await ui.busy(t("editor:busy.scanning"), (signal) =>
      scanFiles(server.client.session, chosen.paths, { ...options, signal }),
    );
    await sendFiles(desk, files);
  });
}

/** The source is looked at again, since a change to it may be why the upload failed. */
export function retryFile(desk: ServerDesk, { key, local }: FileRow): Promise<void> {
  if (!local) return addFiles(desk);
  return attempt(desk, "editor:failed.upload", async () => {
    const files = await desk.ui.busy(t("editor:busy.scanning"), (signal) =>
      scanFiles(desk.server.client.session, [local.path], { zip: local.kind === "zip", signal }),
    );
    await sendFiles(
      desk,
      files.map((file) => ({ ...file, key })),
    );
  });
}

export function removeFile(desk: ServerDesk, file: FileRow): Promise<void> {
  const { ui, editor, server } = desk;
  return attempt(desk, "editor:failed.delete", async () => {
    const label = t(isRunning(file) ? "editor:files.cancel" : "editor:files.delete");
    if (!(await confirm(ui, { title: label, text: [file.key], action: label, danger: true }))) return;
    await ui.busy(t("editor:busy.deleting"), (signal) => server.uploads.remove(savedRecord(desk), file.key, signal));
    if (editor.work.files?.default_preview === file.key) editor.set("files.default_preview", undefined);
    // The server has cleared it too, which must not pass for someone else's change.
    if (editor.state.base.files?.default_preview === file.key) await reload(desk);
  });
}

export function importFiles(desk: ServerDesk): Promise<void> {
  const { client, uploads } = desk.server;
  return attempt(desk, "editor:failed.import", async () => {
    if (isDirty(desk.editor.state) && !(await store(desk))) return;
    await desk.ui.busy(t("frame.loading"), async (signal) => {
      await client.files.importPrevious(savedRecord(desk), { signal });
      await uploads.list(savedRecord(desk), signal);
    });
  });
}

/** With no files to hold back, their access goes back to public. */
export function toggleMetadataOnly({ editor }: Desk): void {
  const { work } = editor;
  const next = edited(work, "files", { enabled: !(work.files?.enabled ?? true) });
  const { record, files } = accessOf(work);
  editor.edit(record === files ? next : withAccess(next, changeAccess(accessOf(work), { files: "public" })));
}

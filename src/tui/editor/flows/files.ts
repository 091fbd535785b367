import { statSync } from "node:fs";
import { changeAccess } from "../../../sdk/rules/access.js";
import { enforce } from "../../../sdk/rules/refusal.js";
import { totalSize } from "../../../sdk/transfer/size.js";
import type { LocalFile } from "../../../sdk/transfer/sources/types.js";
import { quotaRefusal } from "../../../sdk/transfer/upload/quota.js";
import { compareFiles } from "../../../sdk/transfer/verify/compare.js";
import { showSize, t } from "../../i18n.js";
import { ask, confirm } from "../../parts/confirm.js";
import type { TextBlock } from "../../parts/text-view.js";
import { firstFew } from "../../wording.js";
import { type EditorContext, type ServerContext, savedRecord } from "../context.js";
import { browseFiles } from "../dialogs/file-browser.js";
import { HIDDEN, hiddenNames, uploadSource } from "../model/hidden-files.js";
import type { Unsaved } from "../model/recovery.js";
import { type FileRow, hasKey, isRunning } from "../model/state.js";
import { accessOf, edited } from "../model/work.js";
import { withAccess } from "./access.js";
import { flash, reload, runAction, saveIfNeeded } from "./save.js";

/** Those of these files that differ from the draft's files of the same names, if the user wants them replaced. */
async function replacements(context: ServerContext, files: LocalFile[]): Promise<LocalFile[]> {
  const { ui, editor, server } = context;
  const finished = files.filter(({ key }) =>
    editor.state.files.some((row) => hasKey(key)(row) && row.status === "done"),
  );
  if (finished.length === 0) return [];
  const compared = await ui.busy(t("editor:busy.scanning"), (signal) =>
    compareFiles(server.client.session, finished, savedRecord(context), { signal }),
  );
  const changed = compared.flatMap(({ state, local }) => (state === "changed" && local ? local : []));
  const action = t("editor:files.replace");
  const text = [t("editor:files.differ"), ...changed.map(({ key }) => ({ text: key, indent: 2 }))];
  return changed.length > 0 && (await confirm(ui, { title: action, text, action, danger: true })) ? changed : [];
}

/** Starts these uploads. A file that the draft has is skipped, unless its upload is unfinished or it is to be replaced. */
async function sendFiles(context: ServerContext, files: LocalFile[]): Promise<void> {
  const { editor, server } = context;
  const replacing = await replacements(context, files);
  const rows = editor.state.files;
  const isTaken = ({ key }: LocalFile) =>
    rows.some((row) => hasKey(key)(row) && (row.status === "done" || isRunning(row)));
  const taken = files.filter((file) => isTaken(file) && !replacing.includes(file));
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

/** Says what a folder would send, since the browser showed only its top level and no hidden file. */
async function confirmUpload({ ui }: ServerContext, files: readonly LocalFile[]) {
  const hidden = hiddenNames(files);
  const count = files.reduce((sum, { sources }) => sum + sources.length, 0);
  const hiddenBlocks: TextBlock[] = [
    { text: t("editor:browser.hidden", { count: hidden.length }), look: "warning" },
    ...hidden.map((text) => ({ text, indent: 2, look: "warning" as const })),
  ];
  const withOrWithout = [
    { value: "visible", label: t("editor:browser.withoutHidden") },
    { value: "all", label: t("editor:browser.withHidden") },
  ];
  return ask(ui, {
    title: t("editor:action.changeFiles"),
    text: [
      { text: t("home.fileCount", { count, size: showSize(totalSize(files)) }), look: "strong" },
      ...(hidden.length > 0 ? [...hiddenBlocks, ""] : []),
      ...files.filter(({ key }) => !hidden.includes(key)).map(({ key, size }) => `${key} · ${showSize(size)}`),
    ],
    answers: hidden.length > 0 ? withOrWithout : [{ value: "all", label: t("editor:browser.upload") }],
  });
}

/** Opens the file browser, on `typed` if paths were typed or dropped. */
export function addFiles(context: ServerContext, typed = ""): Promise<void> {
  const { ui, editor, server, cursor } = context;
  return runAction(context, "editor:failed.upload", async () => {
    const chosen = await browseFiles(ui, typed);
    if (!chosen) return;
    cursor.set({ pane: "fields", section: "files", row: 0 });
    const options = { zip: chosen.zip, skipEmpty: !editor.profile.emptyFiles };
    const scan = (exclude?: string[]) =>
      ui.busy(t("editor:busy.scanning"), (signal) =>
        server.client.files.scan(chosen.paths, { ...options, exclude, signal }),
      );
    const files = await scan();
    const hasFolder = chosen.paths.some((path) => statSync(path).isDirectory());
    const needsLook = hasFolder || hiddenNames(files).length > 0;
    const answer = needsLook ? await confirmUpload(context, files) : "all";
    if (answer === undefined) return;
    if (answer === "all") return sendFiles(context, files);
    // A zip must be packed again. Plain files are only picked from those that were listed.
    await sendFiles(
      context,
      chosen.zip ? await scan([HIDDEN]) : files.filter((file) => hiddenNames([file]).length === 0),
    );
  });
}

/** Goes on with unfinished uploads. Each source is looked at again, since a change to it may be why it failed. */
export function resumeUploads(context: ServerContext, uploads: Unsaved["uploads"]): Promise<void> {
  const { client } = context.server;
  return runAction(context, "editor:failed.upload", async () => {
    const scan = async ({ key, path, zip, skipHidden }: (typeof uploads)[number], signal: AbortSignal) => {
      const files = await client.files.scan([path], { zip, exclude: skipHidden ? [HIDDEN] : [], signal });
      return files.map((file) => ({ ...file, key }));
    };
    const scans = await context.ui.busy(t("editor:busy.scanning"), (signal) =>
      Promise.allSettled(uploads.map((upload) => scan(upload, signal))),
    );
    await sendFiles(
      context,
      scans.flatMap((result) => (result.status === "fulfilled" ? result.value : [])),
    );
    for (const result of scans) if (result.status === "rejected") throw result.reason;
  });
}

/** If another run left the files unfinished, their place on disk is not known, so the file browser opens. */
export function retryFiles(context: ServerContext, files: readonly FileRow[]): Promise<void> {
  const sources = files.flatMap(({ local }) => (local ? [uploadSource(local)] : []));
  return sources.length > 0 ? resumeUploads(context, sources) : addFiles(context);
}

export function removeLabel(files: readonly FileRow[]): string {
  if (files.length > 1) return t("editor:files.deleteSeveral", { count: files.length });
  return t(files.some(isRunning) ? "editor:files.cancel" : "editor:files.delete");
}

export function removeFiles(context: ServerContext, files: readonly FileRow[]): Promise<void> {
  const { ui, editor, server } = context;
  const keys = files.map(({ key }) => key);
  const isGone = (key: string | null | undefined) => Boolean(key) && !editor.state.files.some((row) => row.key === key);
  return runAction(context, "editor:failed.delete", async () => {
    const label = removeLabel(files);
    if (!(await confirm(ui, { title: label, text: keys, action: label, danger: true }))) return;
    try {
      await ui.busy(t("editor:busy.deleting"), async (signal) => {
        for (const key of keys) await server.uploads.remove(savedRecord(context), key, signal);
      });
    } finally {
      if (isGone(editor.work.files?.default_preview)) editor.set("files.default_preview", undefined);
    }
    // The server has cleared it too, which must not pass for someone else's change.
    if (isGone(editor.state.base.files?.default_preview)) await reload(context);
  });
}

export function importFiles(context: ServerContext): Promise<void> {
  const { client } = context.server;
  return runAction(context, "editor:failed.import", async () => {
    if (!(await saveIfNeeded(context))) return;
    await context.ui.busy(t("frame.loading"), (signal) =>
      client.files.importPrevious(savedRecord(context), { signal }),
    );
    // The default preview comes along with the files, so the draft is read again too.
    await reload(context);
  });
}

/** With no files to hold back, their access goes back to public. */
export function toggleMetadataOnly({ editor }: EditorContext): void {
  const { work } = editor;
  const next = edited(work, "files", { enabled: !(work.files?.enabled ?? true) });
  const { record, files } = accessOf(work);
  editor.edit(record === files ? next : withAccess(next, changeAccess(accessOf(work), { files: "public" })));
}
